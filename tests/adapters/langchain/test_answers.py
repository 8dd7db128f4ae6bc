"""What counts as the answer: blocks, structured responses and the results of `return_direct` tools."""

import json
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain.agents.middleware import ModelRetryMiddleware
from langchain.agents.structured_output import ProviderStrategy, StructuredOutputValidationError, ToolStrategy
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from pydantic import BaseModel

from groundwire import Guard, Policy
from groundwire.adapters.langchain import GuardMiddleware
from groundwire.adapters.langchain.content import with_text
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
from tests.support import OMISSION


def text(words, **more):
    return {"type": "text", "text": words, **more}


def test_a_clean_answer_keeps_every_block():
    blocks = [{"type": "thinking", "thinking": "Maybe 77.", "signature": "s"}, text("We hold 12"), text(".5 tonnes.")]
    message = answer(agent(Says(LOOK_UP, AIMessage(blocks, id="own", response_metadata={"id": "response"}))))
    assert (message.content, message.id, message.response_metadata["id"]) == (blocks, "own", "response")


def test_a_figure_that_spans_two_blocks_is_read_whole():
    assert answer(agent(Says(LOOK_UP, AIMessage([text("We hold 12.5"), text("9 tonnes.")])))).text == FALLBACK


def test_redaction_keeps_the_citations_of_the_blocks_that_remain():
    cited = text(GOOD, annotations=[{"type": "citation", "start_index": 8, "end_index": 12}])
    draft = AIMessage([cited, text(f" It is worth ${REJECTED}.")])
    assert answer(agent(Says(LOOK_UP, draft), GuardMiddleware(guard(steps=["redact"])))).content == [
        cited,
        text(OMISSION),
    ]


@given(st.lists(st.text("ab ", max_size=3) | st.none(), max_size=5), st.text("ab ", max_size=8))
def test_edited_blocks_spell_the_new_text_and_keep_the_other_blocks(pieces, wanted):
    blocks = [{"type": "image"} if piece is None else text(piece) for piece in pieces]
    edited = with_text(blocks, wanted)
    assert AIMessage(edited).text == wanted
    assert wanted.isspace() or all(block["text"].strip() for block in edited if "text" in block)
    assert edited.count({"type": "image"}) == pieces.count(None)


@pytest.mark.parametrize(
    "quoting",
    [
        AIMessage([{"type": "thinking", "thinking": f"Not {REJECTED}.", "signature": "s"}, text(GOOD)]),
        AIMessage([{"type": "reasoning", "id": "rs", "summary": [text(f"Not {REJECTED}.")]}, text(GOOD)]),
        AIMessage([{"type": "reasoning", "reasoning": f"Not {REJECTED}."}, text(GOOD)]),
        AIMessage(GOOD, additional_kwargs={"reasoning_content": f"Not {REJECTED}."}),
        AIMessage(f"{GOOD} It is worth ${REJECTED}.", response_metadata={"logprobs": [{"token": REJECTED}]}),
    ],
)
def test_nothing_beside_a_repaired_answer_quotes_the_draft(quoting):
    graph = agent(Says(LOOK_UP, BAD, quoting))
    assert REJECTED not in everything(graph)
    assert stored(graph).text.removesuffix(OMISSION).strip() == GOOD


def refusals(words, **fields):
    """Each way in which langchain-openai reports a refusal."""
    block = {"type": "refusal", "refusal": words}
    return [
        AIMessage([text("No. "), block], **fields),
        AIMessage([{"type": "non_standard", "value": block}], **fields),
        AIMessage("", additional_kwargs={"refusal": words}, **fields),
    ]


@pytest.mark.parametrize("refusal", [*refusals(f"{GOOD} {BAD}"), *refusals(BAD, tool_calls=LOOK_UP.tool_calls)])
def test_what_fails_in_a_refusal_is_dropped(refusal):
    graph = agent(Says(calls("get_stock", call_id="first"), refusal, GOOD), GuardMiddleware(guard(steps=["redact"])))
    assert REJECTED not in everything(graph)
    assert stored(graph).text.removesuffix(OMISSION).endswith(GOOD)


@pytest.mark.parametrize("refusal", refusals("I cannot help with that."))
def test_a_refusal_that_passes_is_unchanged_and_survives_a_reask(refusal):
    message = answer(agent(Says(refusal)))
    assert (message.content, message.additional_kwargs) == (refusal.content, refusal.additional_kwargs)
    assert answer(agent(Says(BAD, refusal))).text.endswith("I cannot help with that.")


def test_signed_reasoning_stays_with_the_tool_call_that_needs_it():
    thinking = {"type": "thinking", "thinking": "I should look.", "signature": "s"}
    use = {"type": "tool_use", "id": "call_get_stock", "name": "get_stock", "input": {}}
    messages = agent(Says(calls("get_stock", [thinking, text(BAD), use]), GOOD)).invoke(QUESTION, THREAD)["messages"]
    assert messages[1].content == [thinking, use]


def test_a_streamed_answer_is_sent_once_and_stored_as_it_was_sent():
    graph = agent(Streams(LOOK_UP, f"I looked. {BAD} That is all.", GOOD), GuardMiddleware(guard("sentence")))
    chunks = [chunk for chunk, _ in graph.stream(QUESTION, THREAD, stream_mode="messages") if chunk.text][1:]
    assert [(chunk.text, chunk.id) for chunk in chunks] == [("I looked. ", stored(graph).id), (GOOD, stored(graph).id)]
    assert stored(graph).text == f"I looked. {GOOD}"
    assert verdict(chunks[-1])["action"] == "reask"


def test_a_stream_that_inner_middleware_restarts_is_not_cut_short():
    broken = ["I looked. ", "We ", "hold ", ConnectionError("reset")]
    model = Streams(LOOK_UP, broken, f"I looked. {GOOD}")
    graph = agent(model, GuardMiddleware(guard("sentence")), ModelRetryMiddleware(initial_delay=0))
    assert "".join(streamed(graph)) == stored(graph).text == f"I looked. {GOOD}"


def test_a_model_tagged_nostream_stays_off_the_stream():
    assert streamed(agent(Streams(LOOK_UP, GOOD, tags=["nostream"]))) == []


def test_a_model_that_a_grader_calls_stays_off_the_stream():
    class Judge:
        name = "judge"

        def grade(self, conversation):
            heard.append(Streams("The judge speaks.").invoke(conversation.answer))
            return []

    heard = []
    judged = Guard(Policy.model_validate({"stream": {"mode": "sentence"}}), graders=[Judge()])
    assert streamed(agent(Streams(LOOK_UP, f"I looked. {GOOD}"), GuardMiddleware(judged))) == ["I looked. ", GOOD]
    assert heard


class Stock(BaseModel):
    flour_tonnes: float


def as_call(tonnes, content=""):
    return calls("Stock", content, flour_tonnes=tonnes)


def as_json(tonnes):
    return json.dumps({"flour_tonnes": tonnes})


STRATEGIES = [(ToolStrategy(Stock), as_call), (ProviderStrategy(Stock), as_json)]


@pytest.mark.parametrize("stream", ["buffer", "sentence"])
@pytest.mark.parametrize(("strategy", "says"), STRATEGIES)
def test_every_copy_of_a_structured_answer_is_repaired(strategy, says, stream):
    graph = agent(
        Streams(LOOK_UP, says(87654.25), says(12.5)), GuardMiddleware(guard(stream)), response_format=strategy
    )
    assert "87654.25" not in everything(graph)
    assert graph.get_state(THREAD).values["structured_response"] == Stock(flour_tonnes=12.5)


@pytest.mark.parametrize(("strategy", "says"), STRATEGIES)
def test_a_blocked_structured_answer_ends_the_run_even_with_no_tools(strategy, says):
    model = Says(says(87654.25))
    state = agent(model, tools=[], response_format=strategy).invoke(QUESTION, {**THREAD, "recursion_limit": 5})
    assert (state.get("structured_response"), state["messages"][-1].text) == (None, FALLBACK)
    assert len(model.prompts) == 3


def test_a_blocked_structured_answer_does_not_return_the_turn_befores():
    graph = agent(Says(LOOK_UP, as_call(12.5), as_call(87654.25)), response_format=ToolStrategy(Stock))
    assert [graph.invoke(QUESTION, THREAD).get("structured_response") for _ in range(2)] == [
        Stock(flour_tonnes=12.5),
        None,
    ]


def test_text_beside_a_structured_answer_is_graded():
    graph = agent(Says(LOOK_UP, as_call(12.5, BAD), as_call(12.5)), response_format=ToolStrategy(Stock))
    assert REJECTED not in everything(graph)


def test_a_structured_answer_that_fails_its_schema_is_graded_too():
    graph = agent(Says(LOOK_UP, as_call(f"{REJECTED} tonnes"), as_call(12.5)), response_format=ToolStrategy(Stock))
    assert REJECTED not in everything(graph)


@pytest.mark.parametrize(
    ("strategy", "says"), [(ToolStrategy(Stock, handle_errors=False), as_call), (ProviderStrategy(Stock), as_json)]
)
def test_a_schema_error_is_raised_only_for_an_answer_that_passes(strategy, says):
    with pytest.raises(StructuredOutputValidationError, match="plenty") as raised:
        answer(agent(Says(LOOK_UP, says(f"{REJECTED} tonnes"), says("plenty")), response_format=strategy))
    assert REJECTED not in "".join(traceback.format_exception(raised.value))


def test_the_echo_of_a_structured_answer_is_not_evidence():
    class Defaulted(Stock):
        sacks: int = 87654

    model = Says(LOOK_UP, calls("Defaulted", flour_tonnes=12.5), calls("Defaulted", flour_tonnes=87654))
    graph = agent(model, response_format=ToolStrategy(Defaulted))
    assert "87654" in answer(graph).text
    assert answer(graph).text == FALLBACK


def direct(result, *first_replies, **options):
    @tool(return_direct=True)
    def report():
        """Write the report."""
        return result

    return agent(Says(*first_replies, calls("report")), GuardMiddleware(guard(**options)), tools=[report])


def test_a_direct_result_keeps_the_reason_for_the_reask_that_led_to_it():
    message = answer(direct(GOOD, BAD, read_only_tools=["report"]))
    assert (verdict(message)["action"], verdict(message)["rules"]) == ("reask", ["grounding.invented"])


def test_a_direct_result_is_its_own_source():
    message = answer(direct(GOOD))
    assert (type(message), message.text, verdict(message)["action"]) == (ToolMessage, GOOD, "pass")


def test_a_direct_result_that_fails_reaches_no_stream():
    graph = direct(BAD, evidence={"untrusted_tools": ["report"]})
    assert REJECTED not in everything(graph)
    assert stored(graph).text == FALLBACK


async def test_a_direct_result_that_fails_reaches_no_event():
    graph = direct("You should buy shares in the mill.")
    assert "shares" not in repr([event async for event in graph.astream_events(QUESTION, THREAD)])
    assert stored(graph).text == FALLBACK


def test_a_direct_result_is_left_alone_when_observing():
    assert answer(direct(BAD, mode="observe", evidence={"untrusted_tools": ["report"]})).text == BAD


@pytest.mark.filterwarnings("ignore")
async def test_the_older_and_newer_event_streams_carry_only_the_answer():
    logged = repr([patch async for patch in agent(Streams(LOOK_UP, BAD, GOOD)).astream_log(QUESTION, THREAD)])
    events = repr(list(agent(Streams(LOOK_UP, BAD, GOOD)).stream_events(QUESTION, THREAD, version="v3")))
    for seen in (logged, events):
        assert GOOD in seen
        assert REJECTED not in seen
