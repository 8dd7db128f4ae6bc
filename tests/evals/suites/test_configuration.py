import pytest

from groundwire import Guard
from tests.eval_project import BAD, case
from tests.support import cli


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[suites.replay]\npaths = []\nsaftey = true", ":3: suites.replay.saftey: unknown key; did you mean 'safety'?"),
        ("[suites.replays]\npaths = []", ":1: suites.replays: there is no kind of suite named 'replays'; did you mean"),
        ("[suites.replay]\npaths = []\n[suites.replay.gates]\nmin_pass_rate = 95", ":4: suites.replay.gates.min_pass"),
        ("[suites.replay]\npaths = []\nsafety = true\nadvisory = true", "both safety and advisory"),
        ("[suites.replay]\npaths = []\ngates.max_regressions = 0", "needs a baseline"),
        ("[suites.replay]", "suites.replay.paths: Field required"),
        ("[[suites]]\npaths = []", "as in [suites.NAME]"),
        ("version = 2\n[suites.replay]\npaths = []", ":1: version"),
        ("[suites.replay", "not valid TOML"),
        ("", "suites"),
    ],
)
def test_a_mistake_is_named_with_its_place(project, text, message):
    project.configure(text)
    done = project.eval()
    assert done.returncode == 2
    assert "groundwire.evals.toml" in done.stderr
    assert message in done.stderr


def test_paths_and_the_policy_follow_the_file_and_results_follow_the_working_folder(project, monkeypatch):
    policy = project.write("groundwire.toml", '[grounding]\ninvented = "warning"')
    project.cases(case("a", BAD))
    project.suite("replay")
    monkeypatch.chdir(project.write("deep/er/file", "").parent)
    assert cli("eval").returncode == 0
    assert Guard.from_file(policy).fingerprint in (project.folder / "deep/er/evals/results/latest.json").read_text()


def test_the_policy_option_wins_over_the_configured_policy(project):
    project.write("policies/lax.toml", '[grounding]\ninvented = "warning"')
    project.cases(case("a", BAD))
    project.configure('policy = "policies/lax.toml"\n[suites.replay]\npaths = "cases.jsonl"')
    assert project.eval().returncode == 0
    assert project.eval("--policy", project.write("strict.toml", "")).returncode == 1


def test_suites_and_cases_can_be_picked(project):
    project.cases(case("good[1]"), case("bad", BAD))
    project.suite("replay", "[suites.corpus]", 'paths = "absent.jsonl"')
    assert project.eval().returncode == 2
    assert "absent.jsonl: no such file" in project.run["suites"][1]["reason"]
    picks = ("good[1]", "b*", "neither")
    assert [project.eval("--suite", "replay", "--case", pick).returncode for pick in picks] == [0, 1, 2]
    assert project.eval("--suite", "replay", "--case", "good[1]", "--case", "typo").returncode == 2
    assert project.run["reason"] == "no suite that ran has a case named 'typo'"
    assert "the suites are replay, corpus" in project.eval("--suite", "other").stderr


def test_without_a_configuration_the_error_names_init(project):
    done = cli("eval")
    assert done.returncode == 2
    assert "groundwire init" in done.stderr
