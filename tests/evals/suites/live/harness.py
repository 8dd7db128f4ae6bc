"""Run a suite that calls a model, as `groundwire eval --live` does."""

import json
from dataclasses import dataclass

from tests.support import cli

RENT = {"id": "rent", "question": "What is the rent?", "results": {"get_rent": {"median": 91000}}}
GOOD, BAD = "The rent is 91,000.", "The rent is 77,000."


@dataclass
class Run:
    code: int
    record: dict
    output: str

    @property
    def suite(self):
        return self.record["suites"][-1]

    @property
    def metrics(self):
        return self.suite["metrics"]

    @property
    def cases(self):
        return self.suite["cases"]

    @property
    def case(self):
        [scored] = [case for case in self.cases if case["scored"]]
        return scored


def configure(folder, suites, policy="", **top):
    (folder / "groundwire.toml").write_text(policy)
    (folder / "evals.toml").write_text(_toml({**top, "suites": suites}), encoding="utf-8")
    return ["eval", "--config", folder / "evals.toml", "--output", folder / "out", "--json"]


def live_suite(folder, target, cases=(RENT,), **settings):
    (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    return {"kind": "live", "paths": "cases.jsonl", "arms": ["guarded"], "target": target, **settings}


def evaluate(folder, suites, *flags, **top):
    done = cli(*configure(folder, suites, **top), *flags)
    return Run(done.returncode, json.loads(done.stdout or "{}"), done.stdout + done.stderr)


def run_live(folder, target, cases=(RENT,), *flags, policy="", prices=None, **settings):
    suites = {"live": live_suite(folder, target, cases, **settings)}
    return evaluate(folder, suites, "--live", *flags, policy=policy, prices=prices or {})


def copies(count):
    return [{**RENT, "id": f"rent-{number}"} for number in range(count)]


def _toml(tables):
    return "".join(f"{key} = {_inline(value)}\n" for key, value in tables.items())


def _inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False)
