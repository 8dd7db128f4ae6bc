"""The middleware's options, its place among other middleware, and its faults."""

import asyncio
import json
import subprocess
import sys
from dataclasses import dataclass

import pytest
from langchain.agents import AgentState
from langchain.agents.middleware import ModelFallbackMiddleware, ModelRetryMiddleware, wrap_model_call, wrap_tool_call
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.types import Command, interrupt

from groundwire import GroundwireError, Guard
from groundwire.adapters.langchain import GuardMiddleware
from tests.adapters.langchain.fakes import (
    BAD,
    FALLBACK,
    GOOD,
    LOOK_UP,
    QUESTION,
    REJECTED,
    THREAD,
    Says,
    Streams,
    agent,
    answer,
    calls,
    everything,
    guard,
    stored,
    streamed,
    verdict,
)
from tests.support import groundwire


def test_the_message_carries_its_verdict_and_citations():
    found = verdict(answer(agent(Says(LOOK_UP, BAD, GOOD), GuardMiddleware())))
    assert (found["status"], found["action"], found["attempts"]) == ("pass", "reask", 2)
    assert [(cited["source"], cited["path"]) for cited in found["citations"]] == [("get_stock", "$.flour_tonnes")]


def test_a_recorded_run_replays_to_the_same_findings(tmp_path):
    """The model repeats its figure after the feedback has quoted it, which must not make it evidence."""
    trace, outcomes = tmp_path / "trace.jsonl", []
    middleware = GuardMiddleware(Guard(record=trace), on_verdict=outcomes.append)
    answer(agent(Says(LOOK_UP, BAD), middleware))
    answer(agent(Says(LOOK_UP, BAD, GOOD), middleware))
    assert [outcome.action for outcome in outcomes] == ["block", "reask"]
    assert [[finding.code for finding in draft.findings] for draft in outcomes[0].drafts] == 3 * [
        ["grounding.invented"]
    ]

    replay = groundwire("replay", "--json", trace, cwd=tmp_path)
    replayed = [json.loads(line) for line in replay.stdout.splitlines()]
    assert replay.returncode == 1, replay.stderr
    assert [line["session_id"] for line in replayed] == ["thread", "thread"]
    for line, outcome in zip(replayed, outcomes, strict=True):
        inline = outcome.verdict.to_dict()
        assert {key: line[key] for key in inline} == inline


def test_each_tenant_has_its_own_guard():
    @dataclass
    class Tenant:
        name: str

    guards = {"strict": guard(), "watched": guard(mode="observe")}
    middleware = GuardMiddleware(lambda request: guards[request.runtime.context.name])
    graphs = {name: agent(Says(LOOK_UP, BAD), middleware, context_schema=Tenant) for name in guards}
    assert [answer(graph, context=Tenant(name)).text for name, graph in graphs.items()] == [FALLBACK, BAD]


def test_documents_in_graph_state_are_evidence():
    class State(AgentState):
        documents: list

    middleware = GuardMiddleware(evidence=lambda request: request.state["documents"])
    graph = agent(Says(GOOD), middleware, state_schema=State)
    assert answer(graph, {**QUESTION, "documents": [Document("Stock: 12.5 tonnes of flour.")]}).text == GOOD


def test_two_guards_can_share_an_agent():
    graph = agent(Streams(LOOK_UP, BAD, GOOD), GuardMiddleware(guard()), GuardMiddleware(guard(), name="second"))
    assert streamed(graph) == [GOOD]


@pytest.mark.parametrize("options", [{"guard": "groundwire.toml"}, {"evidence": ["a document"]}])
def test_a_wrong_option_is_named(options):
    with pytest.raises(GroundwireError, match="function"):
        GuardMiddleware(**options)


async def test_on_verdict_may_be_async_and_hears_only_answers():
    actions = []

    async def note(outcome):
        actions.append(outcome.action)

    await agent(Says(LOOK_UP, GOOD), GuardMiddleware(on_verdict=note)).ainvoke(QUESTION, THREAD)
    assert actions == ["pass"]


def test_a_failing_on_verdict_changes_nothing_and_logs_no_draft(caplog):
    def fail(outcome):
        raise ValueError(outcome.drafts[0].answer)

    assert answer(agent(Says(LOOK_UP, BAD, GOOD), GuardMiddleware(on_verdict=fail))).text == GOOD
    assert "on_verdict failed with ValueError" in caplog.text
    assert REJECTED not in caplog.text


def test_observing_changes_no_part_of_any_stream():
    def parts(*middleware):
        graph = agent(Streams(LOOK_UP, f"Let me see. {BAD}"), *middleware)
        shapes = []
        for mode, part in graph.stream(QUESTION, THREAD, stream_mode=["messages", "updates", "values"]):
            if mode == "messages":
                shapes.append(part[0].model_dump(exclude={"id"}))
            else:
                shapes += [sorted(state) for state in (part.values() if mode == "updates" else [part])]
        return shapes

    unguarded = wrap_model_call(lambda request, handler: handler(request))
    assert parts(GuardMiddleware(guard("sentence", mode="observe"))) == parts(unguarded)


def test_a_fault_while_observing_changes_nothing():
    middleware = GuardMiddleware(guard(mode="observe"), evidence=lambda request: request.state["missing"])
    assert answer(agent(Says(BAD), middleware)).text == BAD


def test_tracers_see_each_attempt_once_and_numbered():
    class Tracer(BaseCallbackHandler):
        def on_chat_model_start(self, serialized, messages, *, metadata, **details):
            attempts.append(metadata.get("groundwire_attempt"))

    attempts = []
    graph = agent(Streams(LOOK_UP, BAD, GOOD))
    list(graph.stream(QUESTION, {**THREAD, "callbacks": [Tracer()]}, stream_mode="messages"))
    assert attempts == [1, 1, 2]


@pytest.mark.parametrize("is_async", [False, True])
def test_an_interrupt_during_a_reask_pauses_the_graph(is_async):
    graph = agent(Says(LOOK_UP, BAD, lambda: interrupt("Spend more tokens?"), GOOD))
    run = (
        (lambda given: asyncio.run(graph.ainvoke(given, THREAD)))
        if is_async
        else lambda given: graph.invoke(given, THREAD)
    )
    assert [pause.value for pause in run(QUESTION)["__interrupt__"]] == ["Spend more tokens?"]
    assert REJECTED not in repr(list(graph.get_state_history(THREAD)))
    assert run(Command(resume=True))["messages"][-1].text == GOOD


def test_an_error_in_the_first_call_is_the_applications_to_handle():
    with pytest.raises(ConnectionError):
        streamed(agent(Streams(ConnectionError("down"))))


def test_an_outer_retry_never_sees_a_reasks_error():
    model = Says(LOOK_UP, BAD, RuntimeError(f"cannot process {BAD}"))
    graph = agent(model, ModelRetryMiddleware(initial_delay=0), GuardMiddleware(guard()))
    assert REJECTED not in everything(graph)
    assert stored(graph).text == FALLBACK


def test_a_model_that_inner_middleware_swaps_in_is_hidden_too():
    spare = ModelFallbackMiddleware(Streams(LOOK_UP, BAD, GOOD))
    graph = agent(Streams(ConnectionError("down")), GuardMiddleware(guard("sentence")), spare)
    assert REJECTED not in everything(graph)
    assert stored(graph).text == GOOD


def test_outer_middleware_can_still_edit_a_tool_result():
    @wrap_tool_call
    def restock(request, handler):
        result = handler(request)
        assert isinstance(result, ToolMessage)
        return result.model_copy(update={"content": '{"flour_tonnes": 40.5}'})

    model = Says(LOOK_UP, GOOD, "We hold 40.5 tonnes of flour.")
    assert answer(agent(model, restock, GuardMiddleware())).text == "We hold 40.5 tonnes of flour."


def test_a_new_turn_has_a_new_budget():
    model = Says(BAD, LOOK_UP, GOOD, BAD, GOOD)
    graph = agent(model, GuardMiddleware(guard(max_reasks=1, read_only_tools=["get_*"])))
    assert [answer(graph).text, answer(graph).text] == [GOOD, GOOD]


def test_an_answer_keeps_the_reason_for_a_reask_that_called_a_tool():
    graph = agent(Says(BAD, LOOK_UP, GOOD), GuardMiddleware(guard(read_only_tools=["get_*"])))
    repaired, next_turn = verdict(answer(graph)), verdict(answer(graph))
    assert (repaired["action"], repaired["rules"]) == ("reask", ["grounding.invented"])
    assert (next_turn["action"], next_turn["rules"]) == ("pass", [])


def test_an_answer_does_not_take_the_rules_of_a_redacted_preamble():
    assert verdict(answer(agent(Says(calls("get_stock", BAD), GOOD))))["rules"] == []


def test_a_blocked_answer_keeps_the_agents_name():
    assert answer(agent(Says(AIMessage(BAD)), name="clerk")).name == "clerk"


def test_a_failing_preamble_does_not_lose_its_tool_call_in_sentence_mode():
    model = Streams(calls("get_stock", f"{BAD} Let me check that for you."), GOOD)
    assert "".join(streamed(agent(model, GuardMiddleware(guard("sentence"))))).endswith(GOOD)
    assert len(model.prompts) == 2


def test_without_langchain_the_chat_model_works_and_the_middleware_says_what_to_install():
    program = """
import sys
sys.modules.update(langchain=None, langgraph=None)
from langchain_core.language_models import FakeListChatModel
from groundwire.adapters.langchain import GuardedChatModel
print(GuardedChatModel(FakeListChatModel(responses=["It is 99.9.", "It is 12.5."])).invoke("Is it 12.5?").text)
from groundwire.adapters.langchain import GuardMiddleware
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert run.stdout == "It is 12.5.\n"
    assert "the 'langchain' extra" in run.stderr
