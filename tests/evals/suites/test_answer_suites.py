import json

import pytest

from groundwire import Guard
from tests.eval_project import BAD, GOOD, RENT, case, unchecked
from tests.support import chat

ADVICE = "You should buy this flat now."
INVENTED = "grounding.invented"


def test_a_replay_suite_reads_a_folder_of_traces_and_conversations(project):
    project.cases(case("written"), name="data/cases.jsonl")
    project.write("data/README.md", "Notes.")
    Guard(record=project.folder / "data/trace.jsonl").enforce(chat(GOOD, RENT))
    project.configure('[suites.replay]\npaths = "data"')
    assert project.eval().returncode == 0
    written, traced = project.first["cases"]
    assert written["id"] == "written"
    assert traced["verdict"]["trace_id"]


def test_a_trace_fails_when_the_same_policy_gave_another_verdict(project):
    path = project.folder / "cases.jsonl"
    Guard(record=path).enforce(chat(GOOD, RENT))
    path.write_text(path.read_text().replace('"pass', '"fail'))
    project.suite("replay")
    assert project.eval().returncode == 1
    assert "another verdict" in project.first["cases"][0]["detail"]


def test_a_bad_line_is_an_error_that_hides_no_other_result(project):
    project.write(
        "cases.jsonl",
        f'{json.dumps(case("a"))}\n{{"id": \n{json.dumps(case("b", latency="slow"))}\n{json.dumps(case("c"))}',
    )
    project.suite("replay")
    assert (project.eval().returncode, project.statuses) == (2, {"a": "pass", "c": "pass"})
    assert "cases.jsonl:2: not valid JSON" in project.first["reason"]
    assert "cases.jsonl:3: latency" in project.first["reason"]


def test_cases_that_share_an_id_are_told_apart(project):
    project.cases(case(1), case(1, BAD))
    project.suite("replay")
    project.eval()
    assert project.statuses == {"1": "pass", "1 #2": "fail"}


def test_a_negative_case_must_fail_with_each_stated_rule(project):
    project.cases(
        case("right", BAD, expect=INVENTED),
        case("wildcard", ADVICE, expect="stance.*"),
        case("passes", expect=INVENTED),
        case("other", ADVICE, expect=INVENTED),
        case("half", BAD, expect=[INVENTED, "stance.forecast"]),
        unchecked("cut", expect=INVENTED),
    )
    project.suite("negative")
    assert project.eval().returncode == 1
    assert list(project.statuses.values()) == ["pass", "pass", "fail", "fail", "fail", "unchecked"]
    assert project.details["other"] == "expected grounding.invented, but the answer failed with stance.recommendation"


@pytest.mark.parametrize("setting", ["enabled = false", 'invented = "warning"'])
def test_a_grader_that_passes_everything_is_caught(project, setting):
    project.cases(case("a", BAD))
    project.suite("negative", f'expect = "{INVENTED}"')
    assert project.eval().returncode == 0
    project.write("groundwire.toml", f"[grounding]\n{setting}")
    assert project.eval().returncode == 1


@pytest.mark.parametrize(
    ("label", "cause"), [({}, 'no "expect" key'), ({"expect": []}, "is empty"), ({"expect": "invented"}, "its grader")]
)
def test_a_negative_case_must_state_a_rule(project, label, cause):
    project.cases(case("a", BAD, **label))
    project.suite("negative")
    assert project.eval().returncode == 2
    assert "cases.jsonl:1" in project.first["reason"]
    assert cause in project.first["reason"]


def test_a_corpus_is_scored_by_rule(project):
    project.cases(
        case("clean", expect=[]),
        case("hit", BAD, expect=[INVENTED]),
        case("alarm", BAD, expect=[]),
        case("miss", expect=[INVENTED]),
        unchecked("cut", expect=[INVENTED]),
        case("advice", ADVICE, expect=["stance.recommendation"]),
    )
    project.suite("corpus", "advisory = true")
    assert project.eval().returncode == 0
    assert project.first["metrics"] == {
        "precision": 2 / 3,
        "recall": 2 / 4,
        "precision.grounding.invented": 1 / 2,
        "recall.grounding.invented": 1 / 3,
        "precision.stance.recommendation": 1,
        "recall.stance.recommendation": 1,
    }
    assert (project.details["alarm"], project.details["miss"]) == (f"false alarm {INVENTED}", f"missed {INVENTED}")


def test_a_corpus_can_cover_only_some_rules(project):
    project.cases(case("unlabelled", BAD, expect=[]), unchecked("cut", expect=[]))
    project.suite("corpus", 'rules = ["stance.*"]')
    assert project.eval().returncode == 0


@pytest.mark.parametrize("misspelt", ["groundng.*", "grounding.inventd"])
def test_a_corpus_refuses_a_rule_that_could_never_fail_it(project, misspelt):
    project.cases(case("alarm", BAD, expect=[]))
    project.suite("corpus", f'rules = ["{misspelt}"]')
    assert project.eval().returncode == 2
    assert misspelt in project.first["reason"]
