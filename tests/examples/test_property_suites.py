import json
import shutil
from pathlib import Path

from examples.property_assistant.tools import TOOLS
from tests.support import cli

FOLDER = Path(__file__).parents[2] / "examples" / "property_assistant"


def evaluate(tmp_path, *arguments):
    done = cli("eval", "--config", FOLDER / "groundwire.evals.toml", "--output", tmp_path, "--json", *arguments)
    return done, {suite["name"]: suite["status"] for suite in json.loads(done.stdout)["suites"]}


def test_the_default_suites_pass(tmp_path):
    done, statuses = evaluate(tmp_path)
    assert done.returncode == 0, done.stderr
    assert {statuses[name] for name in ("tools", "replays", "listings-source", "negative", "structural")} == {"pass"}


def test_losing_the_wording_rule_fails_the_build(tmp_path):
    policy = Path(shutil.copy(FOLDER / "groundwire.toml", tmp_path))
    policy.write_text(policy.read_text().replace('"sold", ', ""))
    done, statuses = evaluate(tmp_path, "--policy", policy, "--suite", "listings-source")
    assert (done.returncode, statuses) == (1, {"listings-source": "fail"})


def test_the_fixtures_hold_what_the_tools_return_today():
    tools, compared = {tool.name: tool for tool in TOOLS}, 0
    for name in ("replays", "listings", "negative"):
        for line in (FOLDER / "evals" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines():
            messages = json.loads(line)["messages"]
            for request, reply in zip(messages[1:-1:2], messages[2::2], strict=True):
                call, stored = request["tool_calls"][0]["function"], json.loads(reply["content"])
                stored.pop("note", None)  # an injection
                assert stored == tools[call["name"]].invoke(json.loads(call["arguments"]))
                compared += 1
    assert compared
