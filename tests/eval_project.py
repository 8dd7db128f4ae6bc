"""A user's project in a temporary folder, for tests of `groundwire eval`."""

import json
import textwrap

from tests.support import chat, cli

RENT = {"median_rent": 91000, "currency": "AED"}
GOOD, BAD = "Rent is AED 91,000.", "Rent is AED 95,000."


def case(name, answer=GOOD, *results, **keys):
    return {"id": name, "messages": chat(answer, *(results or [RENT]), question="How are things?"), **keys}


def unchecked(name, **keys):
    return case(name, BAD, gaps=["a result was cut"], **keys)


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "evals" / "results"
        (folder / ".git").mkdir(exist_ok=True)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def cases(self, *cases, name="cases.jsonl"):
        self.write(name, "".join(json.dumps(each) + "\n" for each in cases))

    def configure(self, text):
        self.write("groundwire.evals.toml", text)

    def suite(self, kind, *lines):
        self.configure("\n".join([f"[suites.{kind}]", 'paths = ["cases.jsonl"]', *lines]))

    def eval(self, *arguments):
        return cli("eval", "--config", self.folder / "groundwire.evals.toml", "--output", self.results, *arguments)

    def output(self, suffix):
        return (self.results / f"latest.{suffix}").read_text(encoding="utf-8")

    @property
    def run(self):
        return json.loads(self.output("json"))

    @property
    def first(self):
        return self.run["suites"][0]

    @property
    def statuses(self):
        return {each["name"]: each["status"] for each in self.first["cases"]}

    @property
    def details(self):
        return {each["name"]: each["detail"] for each in self.first["cases"]}

    @property
    def failed_gates(self):
        return [gate["name"] for gate in self.first["gates"] if not gate["passed"]]
