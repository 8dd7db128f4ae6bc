import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from examples.metrics_narrator.bundles import KINDS, cases
from groundwire.evals.runs.output import read_run
from tests.support import cli

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "examples" / "metrics_narrator"


def evaluate(folder, output, *arguments):
    done = cli("eval", "--config", folder / "groundwire.evals.toml", "--output", output, "--json", *arguments)
    return done.returncode, json.loads(done.stdout)["suites"][0]


def test_the_stored_bundles_are_the_seeded_ones():
    stored = [json.loads(line) for line in (FOLDER / "evals" / "bundles.jsonl").read_text().splitlines()]
    assert stored == list(cases())
    assert Counter(case["tags"][0] for case in stored) == dict.fromkeys(KINDS, 25)


def test_the_guard_mends_each_planted_mistake_and_nothing_else(tmp_path):
    _, suite = evaluate(FOLDER, tmp_path)
    changes = {case["id"]: json.loads(case["question"].partition("\n")[0])["change_pct"] for case in cases()}
    planted = {name for name, change in changes.items() if change is None or change < -50}
    assert {case["id"] for case in suite["cases"] if case["data"].get("action") == "reask"} == planted
    assert suite["passed"] == 100


@pytest.mark.parametrize(
    ("name", "setting", "gate"),
    [
        ("groundwire.toml", "max_reasks", "pass rate"),
        ("groundwire.evals.toml", "max_cost_per_answer", "cost per answer"),
        ("groundwire.evals.toml", "max_p95_latency", "p95 latency"),
    ],
)
def test_each_gate_can_fail_the_build(tmp_path, name, setting, gate):
    path = shutil.copytree(FOLDER, tmp_path / "copy", ignore=shutil.ignore_patterns("results")) / name
    path.write_text(re.sub(f"{setting} = .*", f"{setting} = 0", path.read_text()))
    code, suite = evaluate(path.parent, tmp_path, "--case", "003-*")
    assert (code, gate in [each["name"] for each in suite["gates"] if not each["passed"]]) == (1, True)


@pytest.mark.parametrize("name", ["local", "hosted"])
def test_the_benchmark_calls_no_model_without_live(tmp_path, name):
    done = cli("eval", "--config", ROOT / "benchmarks" / "live" / f"{name}.toml", "--output", tmp_path)
    assert "runs only with --live" in done.stdout


def test_the_stored_run_asked_todays_bundles_in_every_arm():
    [suite] = read_run(ROOT / "benchmarks" / "live" / "smollm2-360m.json").suites
    asked = [(case["question"], arm) for case in cases() for arm in ("bare", "instructed", "guarded")]
    assert [(case.question, case.arm) for case in suite.cases] == asked
