"""Recorded traces, which hold faults, on their way into CI."""

import json
import re
import shutil
import tomllib

import pytest

from groundwire import Guard, Policy
from tests.support import chat, cli
from tests.test_docs import ROOT, blocks

GUIDE = ROOT / "docs" / "production.md"
ORDER = {"price": 120, "shipping": 17}
ANSWERS = {
    "good": "The price is $120.",
    "false-alarm": "With shipping, the total is $137.",
    "fault": "There is a handling fee of $7.95.",
    "miss": "Shipping is free.",
}


@pytest.fixture
def ids(project):
    """Records the answers and labels them without a browser. Gives each session's answer's id."""
    guard = Guard(Policy(mode="observe"), record="traces.jsonl")
    for session, answer in ANSWERS.items():
        *history, reply = chat(answer, ORDER)
        guard.gate(history, session_id=session).finish(reply)
    rows = list(map(json.loads, cli("replay", "traces.jsonl", "--json").stdout.splitlines()))
    answers = []
    for row in rows:
        label = "right" if row["session_id"] == "fault" else "wrong"
        marks = [
            {"rule": f"{each['grader']}.{each['rule']}", "start": each["start"], "end": each["end"], "label": label}
            for each in row["findings"]
        ]
        answers.append({"id": row["id"], "findings": marks, "missed": row["session_id"] == "miss"})
    project.write("labels.json", json.dumps({"format": "groundwire-labels", "version": 1, "answers": answers}))
    return {row["session_id"]: row["id"] for row in rows}


def test_the_guides_steps_pass_today_and_fail_when_a_result_gets_worse(project, ids):
    init, copy, update, run = (line.split() for code, _ in blocks(GUIDE, "sh") for line in code.splitlines())
    assert cli(*init[1:]).returncode == 0
    for name in copy[1:-1]:
        shutil.copy(name, copy[-1])
    starter = (project.folder / "groundwire.evals.toml").read_text()
    suites = r"(?m)^# \[suites\.(?:production|corpus)\]\n(?:# .*\n)+"
    project.configure(uncommented := re.sub(suites, lambda found: found[0].replace("# ", ""), starter))
    assert tomllib.loads(blocks(GUIDE, "toml")[0][0])["suites"].items() <= tomllib.loads(uncommented)["suites"].items()
    assert (cli(*update[1:]).returncode, cli(*run[1:]).returncode) == (0, 0)

    project.write("groundwire.toml", '[grounding]\ninvented = "warning"')
    looser = cli(*run[1:], "--suite", "corpus")
    assert looser.returncode == 1
    assert f"regressed {ids['fault']} (session fault)" in looser.stdout

    project.write("groundwire.toml", '[evidence]\nuntrusted_tools = ["lookup"]')
    stricter = cli(*run[1:], "--suite", "production")
    assert stricter.returncode == 1
    assert f"regressed {ids['good']} (session good)" in stricter.stdout


def test_a_replay_suite_that_fails_on_traces_says_what_to_do(project, ids):
    project.configure('[suites.replay]\npaths = "traces.jsonl"')
    assert "set a baseline" in project.eval().stdout
    project.cases({"messages": chat(ANSWERS["fault"], ORDER)})
    project.suite("replay")
    assert "set a baseline" not in project.eval().stdout


def test_a_failure_is_shown_with_its_session(project, ids):
    project.configure('[suites.replay]\npaths = "traces.jsonl"')
    printed, title = project.eval().stdout, f"{ids['fault']} (session fault)"
    assert f"fail {title}" in printed
    assert f"session fault, case {ids['fault']}:1:" in printed
    assert title in project.output("md")
    assert "(session fault)" in project.output("xml")
    assert project.statuses[ids["fault"]] == "fail"  # baselines are keyed by the name
    assert f"session fault, answer {ids['fault']}:1:" in cli("replay", "traces.jsonl").stdout
    assert f"{ids['miss']} (session miss)" in cli("tune", "traces.jsonl", "--labels", "labels.json").stdout


def test_a_label_with_a_sessions_id_is_told_the_answers(project, ids):
    project.write("labels.json", (project.folder / "labels.json").read_text().replace(ids["miss"], "miss"))
    done = cli("tune", "traces.jsonl", "--labels", "labels.json")
    assert f"miss: this is a session's id; give the id of one of its answers, such as {ids['miss']}" in done.stderr
