"""Run a real agent under the guard and under OpenInference, then replay what they recorded."""

import json
from dataclasses import dataclass, field

import pytest
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from groundwire import Finding, Guard, Policy
from groundwire.adapters.langchain import GuardMiddleware
from tests.adapters.langchain.fakes import BAD, GOOD, LOOK_UP, Says, Streams, agent, answer, calls, streamed
from tests.evals.traces.builders import assistant, graded, model, outcomes, run, user
from tests.support import chat, cli, guard_with

MIXED = f"{GOOD} It is kept in the cold store. We sold 87,654 tonnes."


@dataclass
class Production:
    """An application with one tracer provider, whose spans end up in `path`."""

    path: object
    exporter: InMemorySpanExporter = field(default_factory=InMemorySpanExporter)
    provider: TracerProvider = field(default_factory=TracerProvider)
    outcomes: list = field(default_factory=list)

    def run(self, model, *, ask=answer, evidence=None, record=None, **tables):
        guard = Guard(Policy.model_validate(tables), tracer_provider=self.provider, record=record)
        ask(agent(model, GuardMiddleware(guard, evidence=evidence, on_verdict=self.outcomes.append)))
        self.path.write_bytes(encode_spans(self.exporter.get_finished_spans()).SerializeToString())
        return guard


@pytest.fixture
def production(tmp_path):
    production = Production(tmp_path / "trace.pb")
    production.provider.add_span_processor(SimpleSpanProcessor(production.exporter))
    LangChainInstrumentor().instrument(tracer_provider=production.provider, skip_dep_check=True)
    yield production
    LangChainInstrumentor().uninstrument()


@pytest.mark.parametrize("content", [True, False])
@pytest.mark.parametrize(
    ("replies", "action"), [([GOOD], "pass"), ([BAD, GOOD], "reask"), ([MIXED], "redact"), ([BAD], "block")]
)
def test_replay_gives_the_guards_verdict_once(production, replies, action, content):
    guard = production.run(Says(LOOK_UP, *replies), telemetry={"content": content})

    [result], problems = run(production.path, guard)

    assert (result.details["recorded"]["action"], result.details["parity"], problems) == (action, "agree", [])
    assert result.verdict == production.outcomes[-1].verdict
    assert result.details["session_id"] == "thread"


@pytest.mark.parametrize("content", [True, False])
def test_a_stream_that_the_guard_stopped(production, content):
    model = Streams(LOOK_UP, f"{GOOD} We sold 87,654 tonnes. That is all there is to say.", "It is in the cold store.")
    guard = production.run(model, ask=streamed, stream={"mode": "sentence"}, telemetry={"content": content})

    [result], _ = run(production.path, guard)

    assert (result.verdict, result.details["parity"]) == (production.outcomes[-1].verdict, "agree")


def test_a_recorded_file_joins_the_applications_own_traces(production, tmp_path):
    guard = production.run(Says(LOOK_UP, BAD, GOOD), record=tmp_path / "guard.jsonl")

    for paths in (tmp_path, tmp_path / "guard.jsonl"):
        [result], _ = run(paths, guard)
        assert (result.verdict.answer, result.details["parity"]) == (GOOD, "agree")


def test_text_beside_tool_calls_is_replayed_only_where_the_guard_graded_it(production):
    guard = production.run(Says(calls("get_stock", "Let me look."), GOOD))

    assert outcomes(run(production.path, guard)[0]) == [("Let me look.", "pass"), (GOOD, "pass")]

    others = [span for span in production.exporter.get_finished_spans() if span.name != "groundwire.guard"]
    production.path.write_bytes(encode_spans(others).SerializeToString())
    assert outcomes(run(production.path, guard)[0]) == [(GOOD, "pass")]


def test_evidence_that_only_the_guard_had(production):
    guard = production.run(Says("The limit is 4,200 EUR."), evidence=lambda request: [{"limit_eur": 4200}])

    [result], _ = run(production.path, guard)

    assert (result.verdict.status, result.details["parity"]) == ("unchecked", "evidence_differs")
    assert "lacks evidence that the guard had" in result.verdict.reasons["grounding"]


def test_a_guard_span_alone_and_without_content_is_unchecked(production):
    guard = Guard(tracer_provider=production.provider)
    guard.enforce(chat(GOOD, {"flour_tonnes": 12.5}))
    production.path.write_bytes(encode_spans(production.exporter.get_finished_spans()).SerializeToString())

    [result], _ = run(production.path, guard)

    assert (result.verdict.status, result.details["parity"]) == ("unchecked", "not_captured")
    assert "[telemetry] content = true" in result.verdict.reasons["grounding"]


def test_drafts_are_told_by_their_feedback_where_the_guards_span_is_missing():
    asked = [user("Is it 12.5 tonnes?")]
    feedback = user("[groundwire feedback] 87,654 has no source.")

    assert graded(model(asked, BAD), model([*asked, assistant(BAD), feedback], BAD, trace=2)) == [(BAD, "fail")]


@dataclass(frozen=True)
class Moody:
    """Its verdict depends on something that its settings do not show."""

    name = "moody"
    objections = []  # noqa: RUF012

    def grade(self, conversation):
        return [Finding("moody", "no", 0, 0, "", reason) for reason in self.objections]


def test_a_disagreement_fails_the_run_even_if_replay_passes(tmp_path, monkeypatch):
    (policy := tmp_path / "groundwire.toml").write_text(f'[[graders]]\nuse = "{__name__}:Moody"\n')
    with monkeypatch.context() as patch:
        patch.setattr(Moody, "objections", ["Not today."])
        Guard.from_file(policy, record=tmp_path / "guard.jsonl").enforce(chat("Hello."))

    done = cli("replay", tmp_path / "guard.jsonl", "--policy", policy, "--json")

    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "pass")
    assert "gave fail (moody.no) in production, and pass here" in done.stderr


def test_another_policy_shows_what_would_change(tmp_path):
    guard = Guard(record=tmp_path / "guard.jsonl")
    for messages in (chat(BAD), chat(GOOD, question="Is it 12.5 tonnes?"), chat("Hello.")):
        guard.enforce(messages)
    (policy := tmp_path / "new.toml").write_text('[evidence]\nroles = ["tool"]\n[grounding]\nallow = ["87,654"]\n')

    results, _ = run(tmp_path / "guard.jsonl", Guard.from_file(policy))
    printed = cli("replay", tmp_path / "guard.jsonl", "--policy", policy).stdout

    assert [result.details["change"] for result in results] == ["released", "blocked", None]
    assert f"newly released: fail (grounding.invented) under policy {guard.fingerprint}, pass under" in printed
    assert "1 newly blocked, 1 newly released" in printed


def test_masked_content_is_never_a_disagreement(tmp_path):
    guard = Guard(guard_with(leaks={"enabled": True}).policy, record=tmp_path / "guard.jsonl")
    outcome = guard.enforce(chat("The card is 4111 1111 1111 1111.", {"card": "4111 1111 1111 1111"}))

    [result], _ = run(tmp_path / "guard.jsonl", guard)

    assert outcome.action == "block"
    assert result.details["parity"] == "agree"
