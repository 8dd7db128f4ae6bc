import json
import os
import signal
import socket
import sys

import pytest

from tests.evals.serve.harness import BAD, GOOD, JSON, PROTOBUF, RENT, command, serving, until
from tests.evals.traces.builders import calls, chain, model, otlp, returns, user
from tests.support import chat, cli

TOKEN = "c2f9d1e07b5a48c3a6e1"
PROMPT = [user("What is the rent?"), calls("rent"), returns(RENT)]


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("GROUNDWIRE_TOKEN", raising=False)


@pytest.fixture
def binds(monkeypatch):
    """The addresses that the command asks for. It is given none."""
    asked = []

    def refuse(address, **_):
        asked.append(address[0])
        raise PermissionError(13, "")

    monkeypatch.setattr(socket, "create_server", refuse)
    return asked


def test_sigterm_grades_what_was_accepted_under_the_policy_and_the_token(tmp_path):
    (tmp_path / "groundwire.toml").write_text('[repair]\nsteps = []\nfallback = "No answer."')
    environment = {**os.environ, "GROUNDWIRE_TOKEN": TOKEN}
    with command("--json", "--settle", 600, cwd=tmp_path, env=environment) as (process, client):
        assert client.get("/metrics").status_code == 401
        client.headers["authorization"] = f"Bearer {TOKEN}"
        assert client.check(chat(BAD, RENT))["text"] == "No answer."
        for span in (model(PROMPT, GOOD, trace=2), model(PROMPT, BAD, chain())):
            assert client.post("/v1/traces", content=otlp(span), headers=JSON).status_code == 200
        assert client.count("serve_pending") == 2
        process.send_signal(signal.SIGTERM)
        out, err = process.communicate(timeout=60)
    verdicts = [json.loads(line) for line in out.splitlines()]
    assert [(int(each["trace_id"], 16), each["status"]) for each in verdicts] == [(2, "pass"), (1, "fail")]
    assert (process.returncode, err.partition(" (")[0]) == (0, "2 answers: 1 passed, 1 failed, 0 unchecked")


def test_a_failing_answer_is_printed_at_once_with_its_trace_and_a_closed_pipe_stops_nothing():
    with command("--settle", 0) as (process, client):
        client.post("/v1/traces", content=otlp(model(PROMPT, BAD, trace=0xABC)), headers=JSON)
        assert "grounding.invented" in process.stdout.readline()
        assert f"trace {0xABC:032x}" in process.stdout.readline()
        process.stdout.close()
        for trace in (2, 3):
            client.post("/v1/traces", content=otlp(model(PROMPT, BAD, trace=trace)), headers=JSON)
            until(lambda trace=trace: client.count("answers_total") == trace)


@pytest.mark.parametrize(
    "header", [None, "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", b"\xff"]
)
def test_every_route_but_health_needs_the_token(header):
    with serving(token=TOKEN) as client:
        routes = [("POST", f"/v1/{name}") for name in ("check", "traces", "logs")]
        routes += [("GET", "/metrics"), ("GET", "/openapi.json"), ("GET", "/healthz/../metrics"), ("GET", "/healthz")]
        headers = PROTOBUF | ({"authorization": header} if header else {})
        assert [client.request(*route, headers=headers).status_code for route in routes] == [401] * 6 + [200]
        assert client.post("/v1/logs", headers=PROTOBUF | {"authorization": f"bearer {TOKEN}"}).status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_any_address_but_loopback_needs_a_token(host, binds, tmp_path):
    done = cli("serve", "--host", host)
    assert (done.returncode, "set GROUNDWIRE_TOKEN" in done.stderr, binds) == (2, True, [])
    (path := tmp_path / "token").write_text(f"{TOKEN}\n")
    cli("serve", "--host", host, "--token-file", path)
    assert binds == [host]


def test_the_default_is_loopback(binds):
    assert "cannot listen on 127.0.0.1, port 8484: Permission denied" in cli("serve").stderr
    assert "expected an IP address" in cli("serve", "--host", "").stderr
    assert binds == ["127.0.0.1"]


@pytest.mark.parametrize("text", ["", "hunter2", "two words in a long phrase", None])
def test_a_weak_or_missing_token_is_refused_and_not_shown(text, binds, tmp_path):
    if text is not None:
        (tmp_path / "secret").write_text(text)
    done = cli("serve", "--token-file", tmp_path / "secret")
    assert (done.returncode, binds, "secret: " in done.stderr) == (2, [], True)
    assert not text or text not in done.stderr


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, "already in use" in done.stderr) == (2, True)


def test_the_missing_extra_is_named(monkeypatch, binds):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "pip install 'groundwire[serve]'" in cli("serve").stderr
