"""What each extra is for, done once from end to end in the working folder. `.ci/check-extras` runs these."""

import gzip
import json
import os
import re
import secrets
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from groundwire import Guard, Policy
from tests.evals.stores import mocks

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
TRACE = ROOT / "tests/evals/traces/recordings/openinference_openai.jsonl.gz"
ANSWERS_IN_TRACE = 5
SAMPLES = ROOT / "tests/evals/traces/exports/samples"
GOOD, BAD = "We hold 12.5 tonnes of flour.", "We hold 99.9 tonnes of flour."
QUESTION = {"role": "user", "content": "We have 12.5 tonnes of flour. How much is that?"}


def run(*command, status=0):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def groundwire(*arguments, status=0):
    return run(PROGRAMS / "groundwire", *arguments, status=status)


def replayed(*arguments):
    return [json.loads(line)["status"] for line in groundwire("replay", *arguments, "--json", status=1).splitlines()]


def fetch(url, body=None, **headers):
    request = Request(url, body and json.dumps(body).encode(), {"content-type": "application/json", **headers})
    with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
        return response.read().decode()


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def base():
    groundwire("demo")
    groundwire("init")
    groundwire("eval")
    assert len(replayed(TRACE, "--html", "report.html")) == ANSWERS_IN_TRACE
    guard = Guard(Policy(), record="recorded.jsonl")
    assert guard.enforce([QUESTION, ("assistant", BAD)]).action == "block"
    assert replayed("recorded.jsonl") == ["fail"]
    nested = "> Item | Tonnes\n> --- | ---\n> [Flour](#9) | **12.5**\n> Rye | 9&#57;.9"
    assert [error.text for error in guard.check([QUESTION, ("assistant", nested)]).errors] == ["9&#57;.9"]
    assert guard.check([("assistant", "It is 111222333.")], evidence=[{"bsn": "111222333"}]).graders["leaks"] == "fail"


def example(name):
    assert run(sys.executable, "-m", f"examples.frameworks.{name}").startswith(f"{GOOD}\n[reask]")


def litellm():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, key = f"http://127.0.0.1:{port}", f"sk-{secrets.token_hex(16)}"
    environment = os.environ | {"LITELLM_MASTER_KEY": key, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    options = ["--config", ROOT / "examples/frameworks/litellm_proxy.yaml", "--host", "127.0.0.1", "--port", str(port)]
    with started(PROGRAMS / "litellm", *options, env=environment) as proxy:
        deadline, is_up = time.monotonic() + 600, False
        while not is_up:
            assert proxy.poll() is None, "the proxy stopped"
            assert time.monotonic() < deadline, "the proxy did not start"
            time.sleep(0.5)
            with suppress(OSError):
                is_up = fetch(f"{url}/health/liveliness")
        request = {"model": "scripted", "messages": [QUESTION]}
        reply = json.loads(fetch(f"{url}/chat/completions", request, authorization=f"Bearer {key}"))
    assert (reply["groundwire"]["action"], "99.9" in json.dumps(reply["choices"])) == ("block", False)


def semantic():
    guard, question = Guard(Policy(stance={"semantic": True})), ("user", "Which of the two flats is cheaper?")
    answers = ("Frankly, the smaller flat is the one I would snap up.", "The smaller flat is cheaper.")
    assert [guard.check([question, ("assistant", text)]).graders["stance"] for text in answers] == ["fail", "pass"]


def traces():
    import zstandard

    Path("trace.jsonl.zst").write_bytes(zstandard.compress(gzip.decompress(TRACE.read_bytes())))
    assert replayed(Path("trace.jsonl.zst").absolute().as_uri()) == replayed(TRACE)
    assert replayed(SAMPLES / "phoenix_dataframe.parquet")


def dask():
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    scheduler = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with LocalCluster(n_workers=1, threads_per_worker=1, scheduler_kwargs=scheduler, **loopback) as cluster:
        assert replayed(TRACE, "--scheduler", cluster.scheduler_address) == replayed(TRACE)


def evals():
    from groundwire.evals.replay import Prices
    from groundwire.evals.suites.live.sql import why_not_read_only
    from tests.model_server import ModelServer, Responder

    assert Prices().cost("gpt-4o-mini", 1_000_000, 0) > 0
    assert [bool(why_not_read_only(sql)) for sql in ("SELECT a FROM t", "DELETE FROM t")] == [False, True]
    question = {"id": "a", "question": "How much flour?", "results": {"stock": {"flour_tonnes": 12.5}}}
    call = {"id": "a", "tool": "dict", "input": {"a": 1}, "schema": {"type": "object", "required": ["a"]}}
    for name, case in {"questions": question, "calls": call}.items():
        Path(f"{name}.jsonl").write_text(json.dumps(case))
    with ModelServer() as server:
        Path("groundwire.evals.toml").write_text(
            '[suites.tools]\ntools = "builtins:dict"\npaths = "calls.jsonl"\n'
            '[suites.live]\npaths = "questions.jsonl"\narms = ["guarded"]\n'
            f'target = {{ url = "{server.openai_url}", model = "{server.add(Responder(lambda _: "Some."))}" }}\n'
        )
        groundwire("eval", "--live")
    suites = json.loads(Path("evals/results/latest.json").read_text(encoding="utf-8"))["suites"]
    assert [(suite["passed"], suite["total"]) for suite in suites] == [(1, 1), (1, 1)]


def otlp():
    paths = set()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            paths.add(self.rfile.read(int(self.headers["content-length"])) and self.path)
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        replayed(TRACE, "--export", f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
    assert paths == {"/v1/logs", "/v1/metrics"}


def serve():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started(PROGRAMS / "groundwire", "serve", "--port=0", "--json", **pipes) as sidecar:
        found = re.match(r"listening on (\S+)", greeting := sidecar.stderr.readline())
        assert found, greeting + sidecar.stderr.read()
        url, messages = found[1], [QUESTION, {"role": "assistant", "content": BAD}]
        with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=120) as stalled:
            stalled.sendall(b"POST /v1/ch")
            assert json.loads(fetch(f"{url}/v1/check", {"messages": messages}))["action"] == "feedback"
            for line in gzip.decompress(TRACE.read_bytes()).splitlines():
                fetch(f"{url}/v1/traces", json.loads(line))
            assert "groundwire_answers_total" in fetch(f"{url}/metrics", accept="application/openmetrics-text")
            assert "CheckResponse" in fetch(f"{url}/openapi.json")
            assert stalled.recv(99).startswith(b"HTTP/1.1 408")
        sidecar.terminate()
        verdicts, errors = sidecar.communicate(timeout=120)
    assert (sidecar.returncode, len(verdicts.splitlines())) == (0, ANSWERS_IN_TRACE), errors


def sample(name):
    text = (SAMPLES / name).read_text(encoding="utf-8")
    return list(map(json.loads, text.splitlines())) if name.endswith(".jsonl") else json.loads(text)


def read_and_score(store):
    with store:
        assert sorted(replayed(f"{store.scheme}://{mocks.PROJECT}", "--write-scores")) == ["fail", "pass"]
    assert sorted(label for _, label in store.scores.values()) == ["fail", "pass"]


def phoenix():
    read_and_score(mocks.MockPhoenix(sample("phoenix_rest.json")))


def langfuse():
    read_and_score(mocks.MockLangfuse(sample("langfuse_events.jsonl")))


def langsmith():
    runs = {}
    for half in sample("langsmith_runs.jsonl"):  # a run's start and its end
        runs.setdefault(half["id"], {}).update(half)
    read_and_score(mocks.MockLangSmith(list(runs.values())))


def mlflow():
    """The client's own store in a folder stands in for a server."""
    os.environ.update(MLFLOW_TRACKING_URI=Path("store").absolute().as_uri(), MLFLOW_ALLOW_FILE_STORE="true")
    os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="")
    import mlflow

    mlflow.set_experiment("flour")
    with mlflow.start_span("chat", span_type="CHAT_MODEL") as span:
        span.set_inputs({"messages": [QUESTION]})
        span.set_outputs({"choices": [{"message": {"role": "assistant", "content": BAD}}]})
    mlflow.flush_trace_async_logging()
    assert replayed("mlflow://flour", "--write-scores") == ["fail"]
    assert [score.value for score in mlflow.get_trace(span.trace_id).info.assessments] == ["fail"]


JOBS = {
    "langchain": partial(example, "langchain_agent"),
    "openai": partial(example, "openai_client"),
    "anthropic": partial(example, "anthropic_client"),
    "openai-agents": partial(example, "openai_agent"),
    "pydantic-ai": partial(example, "pydantic_ai_agent"),
    **{job.__name__: job for job in (base, litellm, semantic, traces, dask, evals, otlp, serve)},
    **{job.__name__: job for job in (phoenix, langfuse, langsmith, mlflow)},
}
