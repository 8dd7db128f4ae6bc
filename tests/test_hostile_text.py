"""Text from outside stays text, in whichever field it comes and whichever command prints it."""

import json
import re
import sys

import pytest

from groundwire.text import jsontext
from tests.evals.serve.harness import JSON, command
from tests.evals.traces.builders import calls, model, otlp, returns, user
from tests.support import chat, cli

POISON = "\x1b[2J\x1b]0;t\x07\x1b[8m\x9b2J\x08\r\x00\u202e\ud800 [link=x][blink]a[/] :smile:"
OUR_COLOURS = re.compile(r"\x1b\[(?:[012]|(?:[12];)?3\d)m")
PROGRESS_BAR = re.compile(r"\r?\x1b\[(?:\?25[lh]|1A|2K)\r?")
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def trace(text):
    prompt = [user(text), calls(text, text, key=text), returns({text: 91000, "note": text}, text)]
    more = {"gen_ai.request.model": text}
    return otlp(model(prompt, f"{text} It is 91,001. {text}", session=text, more=more, service=text, name=text))


def conversations(text):
    messages = chat(f"{text} It is 91,001. {text}", {text: 91000}, question=text, tool=text)
    records = [{"id": text, "messages": messages}, {"messages": messages, "gaps": [text]}]
    return "\n".join(map(json.dumps, [*records, {"messages": [{"role": text, "content": text}]}])).encode()


INPUTS = {"check": conversations, "replay": trace, "show": trace}


def assert_inert(printed):
    assert "[blink]a[/] :smile:" in printed
    assert CONTROL.findall(OUR_COLOURS.sub("", printed)) == []


@pytest.fixture(autouse=True)
def terminal(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.mark.parametrize("options", [(), ("--json",)], ids=["text", "json"])
@pytest.mark.parametrize("name", INPUTS)
def test_no_field_drives_the_terminal(name, options, tmp_path):
    (path := tmp_path / "\x1b[2J.jsonl").write_bytes(INPUTS[name](POISON))
    done = cli(name, path, *options)
    assert_inert(PROGRESS_BAR.sub("", done.stdout + done.stderr))


def test_nor_the_sidecars():
    with command() as (process, client):
        client.post("/v1/traces", content=trace(POISON), headers=JSON).raise_for_status()
        process.terminate()
        printed = "".join(process.communicate())
    assert OUR_COLOURS.search(printed)
    assert_inert(printed)


@pytest.mark.parametrize("name", INPUTS)
def test_no_field_is_run_or_imported(name, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("def run(*_): pass")
    monkeypatch.syspath_prepend(tmp_path)
    payloads = [
        "planted:run",
        "__import__('planted').run()",
        "[Row(a=__import__('planted').run())]",
        "{{ cycler.__init__.__globals__.__builtins__.__import__('planted') }}",
        "!!python/object/apply:planted.run []",
        "cplanted\nrun\n(tR.",
        jsontext.dumps({"lc": 1, "type": "constructor", "id": ["planted", "run"], "kwargs": {}}),
    ]
    (path := tmp_path / "input.jsonl").write_bytes(b"\n".join(map(INPUTS[name], payloads)))
    done = cli(name, path, *{"show": (), "replay": ("--workers=1",)}.get(name, ("--html", tmp_path / "report.html")))
    assert done.stdout.count("91,001") + done.stderr.count("91,001") >= len(payloads)
    assert "planted" not in sys.modules
