import pytest

from tests.eval_project import BAD, case, unchecked

TOKENS = {"model": "house-1", "input_tokens": 1000, "output_tokens": 500}
PRICES = '[prices]\n"house-*" = { input = 2, output = 8 }'


@pytest.mark.parametrize(
    ("cases", "holds", "breaks", "gate"),
    [
        ([case("a"), case("b", BAD)], "min_pass_rate = 0.5", "min_pass_rate = 0.51", "pass rate"),
        ([case("a"), unchecked("b")], "max_unchecked_share = 0.5", "max_unchecked_share = 0.49", "unchecked share"),
        (
            [case("a", cost=0.002), case("b", **TOKENS)],
            "max_cost_per_answer = 0.004",
            "max_cost_per_answer = 0.0039",
            "cost per answer",
        ),
        (
            [case(number, latency=number) for number in range(1, 21)],
            "max_p95_latency = 19",
            "max_p95_latency = 18.9",
            "p95 latency",
        ),
    ],
)
def test_each_gate_holds_at_its_limit_and_fails_the_build_past_it(project, cases, holds, breaks, gate):
    project.cases(*cases)
    project.suite("replay", f"gates = {{ {holds} }}", PRICES)
    assert project.eval().returncode == 0
    project.suite("replay", f"gates = {{ {breaks} }}", PRICES)
    done = project.eval()
    assert (done.returncode, project.failed_gates) == (1, [gate])
    assert f"gate failed: {gate}" in done.stdout


def test_without_gates_one_failure_fails_the_build(project):
    project.cases(case("a"), case("b", BAD))
    project.suite("replay")
    done = project.eval()
    assert (done.returncode, project.failed_gates) == (1, ["failures"])
    assert "error[grounding.invented]" in done.stdout


def test_a_metric_can_fail_the_build(project):
    project.cases(case("found", BAD, expect="grounding.invented"), case("missed", expect="grounding.invented"))
    project.suite("corpus", "gates = { min_pass_rate = 0, min_metrics = { recall = 0.5 } }")
    assert project.eval().returncode == 0
    project.suite("corpus", "[suites.corpus.gates]", "min_pass_rate = 0", "min_metrics.recall = 0.6")
    assert (project.eval().returncode, project.failed_gates) == (1, ["recall"])


@pytest.mark.parametrize("miss", [case("miss", BAD), unchecked("miss")])
def test_a_safety_suite_fails_on_one_miss_whatever_the_rates(project, miss):
    project.cases(*map(case, range(9)), miss)
    project.suite("replay", "safety = true", "gates = { min_pass_rate = 0.5, max_unchecked_share = 0.5 }")
    assert (project.eval("--allow-unchecked").returncode, project.failed_gates) == (1, ["safety misses"])


def test_an_advisory_suite_never_fails_the_build(project):
    project.cases(case("a", BAD))
    project.suite("replay", "advisory = true", "[suites.corpus]", "paths = []", "advisory = true")
    assert project.eval().returncode == 0
    assert [suite["status"] for suite in project.run["suites"]] == ["fail", "error"]


def test_unchecked_cases_fail_the_build_unless_forgiven_and_never_count_as_passes(project):
    project.cases(case("a"), unchecked("b"))
    project.suite("replay")
    assert project.eval().returncode == 1
    assert project.eval("--allow-unchecked").returncode == 0
    project.suite("replay", "gates = { min_pass_rate = 0.9 }")
    assert (project.eval("--allow-unchecked").returncode, project.failed_gates) == (1, ["pass rate"])


@pytest.mark.parametrize(
    ("cases", "gates", "cause"),
    [
        ([], "", "empty"),
        ([unchecked("a")], "max_unchecked_share = 1", "no case could be checked"),
        ([case("a", cost=0), case("b", **TOKENS)], "max_cost_per_answer = 9", "no known cost"),
        ([case("a")], "max_p95_latency = 9", "no known latency"),
        ([case("a")], "min_metrics = { uplift = 0 }", "'uplift', which was not measured"),
    ],
)
def test_what_cannot_be_measured_is_an_error(project, cases, gates, cause):
    project.cases(*cases)
    project.suite("replay", f"gates = {{ {gates} }}")
    done = project.eval()
    assert (done.returncode, project.run["status"]) == (2, "error")
    assert cause in done.stdout


@pytest.mark.parametrize("advisory", ["true", "false"])
def test_a_run_of_only_an_empty_suite_is_an_error(project, advisory):
    project.configure(f"[suites.replay]\npaths = []\nadvisory = {advisory}")
    assert project.eval().returncode == 2
    assert project.first["reason"] == "the suite has no cases"


def test_listed_prices_are_used_unless_overridden(project):
    project.cases(case("a", **{**TOKENS, "model": "gpt-4o-mini"}))
    project.suite("replay")
    project.eval()
    assert 0 < project.first["cost_per_answer"] < 0.005
    project.suite("replay", '[prices]\n"gpt-4o-mini" = { input = 1000, output = 0 }')
    project.eval()
    assert project.first["cost_per_answer"] == 1
