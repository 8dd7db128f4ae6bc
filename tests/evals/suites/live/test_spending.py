import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from groundwire.testing import Reply
from tests.evals.suites.live.harness import BAD, GOOD, RENT, configure, copies, live_suite, run_live

DOLLAR_A_REPLY = {"scripted-*": {"input": 0, "output": 10_000}}


def longest(text):
    return Reply(text, output_tokens=100)


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("answer", [GOOD, BAD])
def test_the_cap_is_never_passed(tmp_path, endpoint, concurrency, answer):
    target, requests = endpoint(longest(answer), max_tokens=100, concurrency=concurrency)
    run = run_live(tmp_path, target, copies(20), "--max-cost", 4.5, prices=DOLLAR_A_REPLY)
    assert (run.code, run.record["spent"], len(requests)) == (2, 4, 4)
    assert "cost cap" in run.suite["reason"]
    if answer == GOOD:
        assert len(run.cases) == 4
    else:  # a re-ask that the cap stopped is no block
        assert all(case["data"]["turns"] == 3 for case in run.cases)


def test_what_was_set_aside_and_not_spent_is_free_again(tmp_path, endpoint):
    target, _ = endpoint(Reply(GOOD, output_tokens=1), max_tokens=100, concurrency=8)
    run = run_live(tmp_path, target, copies(12), "--max-cost", 1.5, prices=DOLLAR_A_REPLY)
    assert (run.code, run.record["spent"]) == (0, 0.12)


def test_the_prompt_counts_towards_the_worst_case(tmp_path, endpoint):
    target, requests = endpoint(GOOD)
    prices = {"scripted-*": {"input": 100, "output": 0}}
    run = run_live(tmp_path, target, [{**RENT, "question": "م" * 6000}], "--max-cost", 1, prices=prices)
    assert (run.code, requests) == (2, [])


def test_an_unknown_price_under_a_cap_is_an_error(tmp_path, endpoint):
    target, requests = endpoint(GOOD)
    run = run_live(tmp_path, target, [RENT], "--max-cost", 1)
    assert (run.code, requests) == (2, [])
    assert f"the price of {target['model']} is unknown" in run.suite["reason"]


def test_a_server_that_ignores_the_token_limit_stops_the_run(tmp_path, endpoint):
    target, requests = endpoint(longest(GOOD), max_tokens=10, concurrency=1)
    run = run_live(tmp_path, target, copies(3), "--max-cost", 50, prices=DOLLAR_A_REPLY)
    assert (run.code, len(requests)) == (2, 1)


def test_a_rate_limit_is_retried_for_free(tmp_path, endpoint):
    target, requests = endpoint(*[Reply("Busy.", status=429)] * 3, longest(GOOD), max_tokens=100)
    run = run_live(tmp_path, target, [RENT], "--max-cost", 1, prices=DOLLAR_A_REPLY)
    assert (run.code, len(requests), run.case["data"]["turns"], run.record["spent"]) == (0, 4, 1, 1)


def test_retries_are_bounded(tmp_path, endpoint):
    target, requests = endpoint(Reply("Busy.", status=429), retries=2)
    assert "answered 429: Busy." in run_live(tmp_path, target).case["detail"]
    assert len(requests) == 3


def test_a_call_that_timed_out_counts_as_its_worst_case(tmp_path, endpoint):
    target, _ = endpoint(Reply(GOOD, pause_at=0), max_tokens=100, timeout=0.05)
    run = run_live(tmp_path, target, prices=DOLLAR_A_REPLY)
    assert (run.case["status"], run.record["spent"]) == ("unchecked", 1)


def test_concurrency_is_reached_and_bounded(tmp_path, importable):
    together, threads = threading.Barrier(3, timeout=10), set()

    def agent(messages):
        threads.add(threading.get_ident())
        together.wait()
        return GOOD

    assert run_live(tmp_path, {"function": importable(agent), "concurrency": 3}, copies(9)).code == 0
    assert len(threads) == 3


def test_an_interrupted_run_keeps_what_it_has(tmp_path, endpoint):
    target, requests = endpoint(GOOD, GOOD, Reply(GOOD, pause_at=0), concurrency=1)
    arguments = configure(tmp_path, {"live": live_suite(tmp_path, target, copies(50))})
    results = tmp_path / "out" / "latest.json"
    command = [Path(sys.executable).with_name("groundwire"), *arguments, "--live"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (len(requests) > 2 and "rent-1" in results.read_text()):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
    record = json.loads(results.read_text())
    assert (process.returncode, record["status"]) == (2, "incomplete")
    assert 2 <= record["suites"][0]["passed"] < 50
