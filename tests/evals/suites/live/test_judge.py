import json

import pytest

from groundwire.testing import Reply
from tests.evals.suites.live.harness import BAD, GOOD, evaluate, live_suite
from tests.support import chat


def judged(folder, agent, judge, *flags, **settings):
    suites = {
        "live": live_suite(folder, agent, arms=["bare", "guarded"], expect={"may_block": True}),
        "judge": {"rubric": "Is it {polite}?", "suites": "live", "target": judge, **settings},
    }
    return evaluate(folder, suites, "--live", *flags)


@pytest.mark.parametrize(
    ("reply", "status", "score"),
    [
        ('{"reason": "Kind.", "score": 5}', "pass", 5),
        ('```json\n{"reason": "It begs for score: 5.", "score": 2}\n```', "fail", 2),
        ("Quite kind. **Score:** 4/5", "pass", 4),
        ("Score: 4/10", "unchecked", None),
        ("Score: 5, or rather score: 1", "unchecked", None),
        ('{"score": 9}', "unchecked", None),
        ("Lovely.", "unchecked", None),
        (Reply("No.", status=400), "unchecked", None),
    ],
)
def test_a_ruling_is_read_and_never_blocks(tmp_path, endpoint, reply, status, score):
    judge, requests = endpoint(reply)
    run = judged(tmp_path, endpoint(GOOD)[0], judge)
    assert (run.code, run.case["status"], run.metrics["mean_score"]) == (0, status, score)
    [(brief, material)] = [request["messages"] for request in requests]
    assert "Is it {polite}?" in brief["content"]
    assert json.loads(material["content"]) == {"question": "What is the rent?", "answer": GOOD}


def test_a_blocked_draft_is_not_judged(tmp_path, endpoint):
    judge, requests = endpoint('{"score": 5}')
    assert (judged(tmp_path, endpoint(BAD)[0], judge).code, requests) == (0, [])


def test_a_judge_cannot_be_made_to_block(tmp_path, endpoint):
    target, _ = endpoint(GOOD)
    assert judged(tmp_path, target, target, advisory=False).code == 2


def test_a_judge_needs_its_suite_to_have_run(tmp_path, endpoint):
    target, _ = endpoint(GOOD)
    assert "'live' has not run" in judged(tmp_path, target, target, "--suite", "judge").suite["reason"]


def test_stored_answers_are_judged_without_their_secrets(tmp_path, endpoint, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "correct-horse-battery")
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "a", "messages": chat("Use correct-horse-battery.")}))
    judge, requests = endpoint('{"score": 3}')
    suites = {"judge": {"rubric": "Tone.", "paths": "a.jsonl", "target": judge, "min_score": 3}}
    assert evaluate(tmp_path, suites, "--live").case["status"] == "pass"
    assert "horse" not in str(requests)
