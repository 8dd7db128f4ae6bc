import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from groundwire import Guard, Policy
from groundwire.telemetry import recording
from tests.support import chat, cli

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "traces.jsonl"


def in_a_child(work):
    if pid := os.fork():
        return pid
    try:
        signal.alarm(20)
        work()
        os._exit(0)
    finally:
        os._exit(1)


def test_a_torn_write_costs_only_itself(path):
    guard = Guard(record=path)
    for answer in ("Before.", "Torn."):
        guard.enforce(chat(answer))
    os.truncate(path, path.stat().st_size - 200)
    guard.enforce(chat("After."))
    replayed = cli("replay", path, "--json").stdout.splitlines()
    assert [json.loads(line)["answer"] for line in replayed] == ["Before.", "After."]


def test_a_reply_that_only_calls_a_tool_has_a_line_but_is_no_answer(path):
    guard, messages = Guard(record=path), chat("It is 12.5.", {"stock": 12.5})
    guard.enforce(messages[:2])
    guard.enforce(messages)
    assert len(path.read_text().splitlines()) == 2
    assert len(cli("replay", path, "--json").stdout.splitlines()) == 1


def test_a_child_forked_during_a_write_can_record(path, monkeypatch):
    guard, writing, forked = Guard(record=path), threading.Event(), threading.Event()
    guard.enforce(chat("First."))

    def slowly(file):
        if not writing.is_set():
            writing.set()
            forked.wait(0.2)  # a fork that waits for the write is as good as one that needs no lock
        return False

    monkeypatch.setattr(recording, "_ends_mid_line", slowly)
    with ThreadPoolExecutor() as pool:
        pool.submit(guard.enforce, chat("Parent."))
        writing.wait()
        child = in_a_child(lambda: guard.enforce(chat("Child.")))
        forked.set()
    assert os.waitpid(child, 0)[1] == 0
    assert len(path.read_text().splitlines()) == 3


def test_processes_share_the_file_line_by_line(path):
    guard, messages = Guard(record=path), chat("Fine.", "word " * 20_000)
    guard.enforce(messages)
    children = [in_a_child(lambda: [guard.enforce(messages) for _ in range(10)]) for _ in range(3)]
    assert [os.waitpid(child, 0)[1] for child in children] == [0, 0, 0]
    assert len([json.loads(line) for line in path.read_text().splitlines()]) == 31


def test_a_file_that_others_could_read_is_made_private(path):
    guard = Guard(record=path)
    path.unlink()
    path.touch()
    path.chmod(0o644)
    guard.enforce(chat("Fine."))
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_pipe_can_be_recorded_to(path):
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        Guard(record=path).enforce(chat("Fine."))
        assert "resourceSpans" in json.loads(pipe.read())


@pytest.mark.parametrize("mode", ["enforce", "observe"])
def test_secrets_that_the_user_typed_are_recorded_nowhere(path, mode):
    card, key = "4111 1111 1111 1111", "sk-" + "a1B2c3D4" * 4
    call = {"id": "c", "type": "function", "function": {"name": "get_card", "arguments": json.dumps({"number": card})}}
    messages = [
        ("user", f"My card is {card} and my key is {key}."),
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "{}"},
        ("assistant", f"Card {card} has a limit of 7,531."),
    ]
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter := InMemorySpanExporter()))
    guard = Guard(Policy(mode=mode, telemetry={"content": True}), record=path, tracer_provider=provider)
    guard.enforce(messages, lambda _: f"I have noted {card}.")
    recorded = path.read_text() + exporter.get_finished_spans()[0].to_json()
    assert "My card is" in recorded
    assert [secret for secret in ("4111 1111", key) if secret in recorded] == []
