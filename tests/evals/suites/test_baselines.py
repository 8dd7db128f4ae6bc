import json
import shutil
from pathlib import Path

import pytest

from tests.eval_project import BAD, case

STORED = Path(__file__).parent / "stored"
SETTINGS = ('baseline = "baseline.json"', "[suites.replay.gates]", "min_pass_rate = 0")


@pytest.fixture
def baseline(project):
    project.cases(case("stays"), case("breaks"), case("mends", BAD), case("shifts", BAD), case("goes"))
    project.suite("replay", *SETTINGS)
    return Path(shutil.copy(STORED / "baseline-v1.json", project.folder / "baseline.json"))


def change_cases(project):
    shifted = case("shifts", "You should buy this flat now.")
    project.cases(case("stays"), case("breaks", BAD), case("mends"), shifted, case("comes"))


def test_a_version_1_baseline_is_read(project, baseline):
    assert (project.eval().returncode, project.first["changes"]) == (0, [])


def test_a_regression_fails_the_build_with_a_diff_and_leaves_the_baseline_alone(project, baseline):
    change_cases(project)
    done = project.eval()
    assert (done.returncode, project.failed_gates) == (1, ["regressions"])
    assert [line.strip() for line in done.stdout.splitlines() if "baseline:" in line] == [
        "baseline: regressed breaks: pass → fail [grounding.invented]",
        "baseline: fixed mends: fail [grounding.invented] → pass",
        "baseline: changed shifts: fail [grounding.invented] → fail [stance.recommendation]",
        "baseline: added comes: pass",
        "baseline: removed goes: pass",
    ]
    assert baseline.read_bytes() == (STORED / "baseline-v1.json").read_bytes()
    project.suite("replay", *SETTINGS, "max_regressions = 1")
    assert project.eval().returncode == 0


def test_update_accepts_the_changes(project, baseline):
    change_cases(project)
    assert project.eval("--update").returncode == 0
    assert (project.eval().returncode, project.first["changes"]) == (0, [])


def test_updating_one_case_keeps_the_others(project, baseline):
    before = json.loads(baseline.read_text())["cases"]
    change_cases(project)
    assert f"updated: {baseline}" in project.eval("--update", "--case", "mends").stdout
    assert json.loads(baseline.read_text())["cases"] == {**before, "mends": {"status": "pass"}}


def test_another_policy_shows_as_a_diff(project, baseline):
    project.eval("--policy", project.write("lax.toml", '[grounding]\ninvented = "warning"'))
    assert [(change["kind"], change["name"]) for change in project.first["changes"]] == [
        ("fixed", "mends"),
        ("fixed", "shifts"),
    ]


def test_a_missing_baseline_is_an_error_until_it_is_written(project, baseline):
    baseline.unlink()
    assert (project.eval().returncode, baseline.exists()) == (2, False)
    assert "--update" in project.first["reason"]
    assert (project.eval("--update").returncode, project.eval().returncode) == (0, 0)


def test_an_unfinished_suite_does_not_update(project, baseline):
    project.cases(case("stays"), {"messages": 3})
    assert project.eval("--update").returncode == 2
    assert baseline.read_bytes() == (STORED / "baseline-v1.json").read_bytes()


@pytest.mark.parametrize("text", ['{"version": 2, "policy": "a", "cases": {}}', "<<<<<<< HEAD", '{"name": "mine"}'])
def test_a_file_that_is_no_baseline_is_not_overwritten(project, baseline, text):
    baseline.write_text(text)
    assert (project.eval("--update").returncode, baseline.read_text()) == (2, text)
