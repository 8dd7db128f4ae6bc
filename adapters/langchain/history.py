"""Open a gate on a LangChain conversation."""

from collections.abc import Iterator, Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig

from groundwire import Conversation, Guard, Message
from groundwire.enforcement.gate import Gate
from groundwire.formats import read_messages

from .._shared.attempts import Record, count_reasks
from .._shared.delegation import Delegation, remembered
from ._compat import is_summary
from .replies import METADATA_KEY
from .summaries import with_replaced_messages

ECHO_KEY = "groundwire_echo"
"""Marks a tool message that only repeats the model's structured answer."""
DELEGATION_KEY = "groundwire_delegation"
"""On a tool message that holds an agent's prose: what that agent's tools returned."""
_DEFAULT_ECHO = "Returning structured response:"


def open_gate(
    guard: Guard, messages: Sequence[BaseMessage], evidence: object, config: RunnableConfig, gaps: tuple[str, ...] = ()
) -> Gate:
    messages, are_whole = with_replaced_messages(messages)
    history = Conversation(
        read_history(messages), gaps=gaps if are_whole else (*gaps, "earlier messages were summarised")
    )
    thread = config.get("configurable", {}).get("thread_id")
    session_id = None if thread is None else str(thread)
    reasks_used = count_reasks(turn_records(messages))
    return guard.gate(history, evidence=evidence, reasks_used=reasks_used, session_id=session_id)


def read_history(messages: Sequence[BaseMessage]) -> tuple[Message, ...]:
    return read_messages([each for message in messages if not is_echo(message) for each in _readable(message)])


def follows_tool(messages: Sequence[BaseMessage]) -> bool:
    return bool(messages) and isinstance(messages[-1], ToolMessage)


def is_echo(message: BaseMessage) -> bool:
    if not isinstance(message, ToolMessage):
        return False
    return ECHO_KEY in message.response_metadata or message.text.startswith(_DEFAULT_ECHO)


def _readable(message: BaseMessage) -> Sequence[object]:
    if not isinstance(message, ToolMessage):
        return [message]
    [result], record = read_messages([message]), message.response_metadata.get(DELEGATION_KEY)
    delegation = Delegation.from_json(record) if record else remembered.find(result)
    return delegation.in_place_of(result) if delegation else [result]


def turn_records(messages: Sequence[BaseMessage]) -> Iterator[Record]:
    """Read from the turn's own messages, so that a re-ask outlives a tool call, an interrupt or a restart."""
    for message in reversed(messages):
        if isinstance(message, HumanMessage) and not is_summary(message):
            break
        if isinstance(message, AIMessage):
            if not message.tool_calls:
                break
            yield message.response_metadata.get(METADATA_KEY, {})
