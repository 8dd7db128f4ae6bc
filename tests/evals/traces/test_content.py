import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundwire.evals.traces import Step
from groundwire.evals.traces.content import read_tool_result, read_transcript
from tests.evals.traces.builders import assistant, calls, returns, user

RESULT = '{"price": 41.5}'
REQUESTS = {
    "genai": [user("Price?"), calls("quote"), returns(RESULT)],
    "anthropic": {
        "messages": [
            {"role": "user", "content": "Price?"},
            {
                "role": "assistant",
                "content": [{"type": "thinking", "thinking": "9"}, {"type": "tool_use", "name": "q"}],
            },
            {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": RESULT}]}]},
        ]
    },
    "gemini": {
        "contents": [
            {"role": "user", "parts": [{"text": "Price?"}]},
            {"role": "model", "parts": [{"text": "9", "thought": True}, {"functionCall": {"name": "quote"}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "quote", "response": RESULT}}]},
        ]
    },
    "bedrock": [
        {"role": "user", "content": [{"text": "Price?"}]},
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "7", "name": "quote", "input": {}}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "7", "content": [{"json": RESULT}]}}]},
    ],
    "vercel 4": [
        {"role": "user", "content": [{"type": "text", "text": "Price?"}]},
        {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "7", "toolName": "quote", "args": {}}]},
        {"role": "tool", "content": [{"type": "tool-result", "toolCallId": "7", "result": RESULT}]},
    ],
    "responses": {
        "input": [
            {"role": "user", "content": "Price?"},
            {"type": "reasoning", "summary": [{"type": "summary_text", "text": "9"}]},
            {"type": "function_call", "call_id": "7", "name": "quote", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "7", "output": RESULT},
        ]
    },
}


def said(transcript):
    return [(message.role, message.text) for message in transcript.messages]


@pytest.mark.parametrize("name", REQUESTS)
def test_each_providers_request(name):
    transcript = read_transcript(json.dumps(REQUESTS[name]), "user")

    assert said(transcript) == [("user", "Price?"), ("assistant", ""), ("tool", RESULT)]
    assert transcript.loss is None


@pytest.mark.parametrize("name", REQUESTS)
def test_a_cut_at_any_place_is_noticed(name):
    payload = json.dumps(REQUESTS[name])

    assert all(read_transcript(payload[:end], "user").loss for end in range(3, len(payload)))


def test_a_cut_number_is_not_kept_as_another_number():
    payload = json.dumps([user("The total is 12345 euros")])

    assert said(read_transcript(payload[: payload.index("45")], "user")) == [("user", "The total is ")]


@pytest.mark.parametrize("text", ["__REDACTED__", "<elided>", "redacted-by-litellm", "[Scrubbed due to 'secret']"])
def test_placeholders_are_hidden_content(text):
    assert read_transcript([user(text)], "user").loss == "hidden"


def test_text_that_only_mentions_redaction_is_whole():
    assert read_transcript([user("The report was redacted by our lawyers and then truncated.")], "user").loss is None


@pytest.mark.parametrize("answer", ['{"total": 12, "text": "twelve"}', "[1, 2]", '{"type": "refund", "amount": 3}'])
def test_a_structured_answer_is_kept_whole(answer):
    assert said(read_transcript(answer, "assistant")) == [("assistant", answer)]
    assert said(read_transcript([assistant(answer)], "assistant")) == [("assistant", answer)]


@pytest.mark.parametrize(
    "payload",
    [
        RESULT,
        [{"text": RESULT}],
        {"output": RESULT, "kwargs": {"tags": ["step:9"]}},
        {"type": "tool", "data": {"content": RESULT, "tool_call_id": "call_99", "id": "77"}},
        {"output": {"lc": 1, "id": ["ToolMessage"], "kwargs": {"content": RESULT, "tool_call_id": "call_99"}}},
        {"raw_input": {"kwargs": {"price": 99}}, "raw_output": RESULT},
    ],
)
def test_a_tool_result_loses_its_wrapping(payload):
    payload = payload if isinstance(payload, str) else json.dumps(payload)

    assert read_tool_result(Step("tool", outputs=(payload,)), ()).text == RESULT


def test_a_failed_tool_gives_its_error_without_the_stack():
    step = Step("tool", error='Timeout(503)Traceback (most recent call last):\n File "a.py", line 88')

    assert read_tool_result(step, ()).text == "Timeout(503)"


KEYS = st.sampled_from(
    [
        "role",
        "type",
        "content",
        "parts",
        "text",
        "messages",
        "tool_calls",
        "function",
        "kwargs",
        "lc",
        "id",
        "data",
        "choices",
    ]
)
WORDS = st.sampled_from(
    ["user", "assistant", "tool", "text", "tool_call", "tool_result", "function_call", "document", "__REDACTED__"]
)
DATA = st.recursive(
    st.none() | st.integers() | WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner)
)


@given(DATA, st.sampled_from(["user", "assistant"]))
def test_any_data_can_be_read(data, role):
    assert all(isinstance(message.text, str) for message in read_transcript(data, role).messages)
