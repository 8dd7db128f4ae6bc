"""Open a gate on a LangChain conversation, and report what came of it."""

import inspect
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig

from groundwire import Conversation, Guard, Outcome
from groundwire.formats import read_messages
from groundwire.gate import Gate

from .replies import METADATA_KEY

logger = logging.getLogger("groundwire")

OnVerdict = Callable[[Outcome], object]

ECHO_KEY = "groundwire_echo"
"""Marks a tool message that only repeats the model's structured answer."""
_DEFAULT_ECHO = "Returning structured response:"


def open_gate(
    guard: Guard, messages: Sequence[BaseMessage], evidence: object, config: RunnableConfig, gaps: tuple[str, ...] = ()
) -> Gate:
    history = Conversation(read_messages([message for message in messages if not _is_echo(message)]), gaps=gaps)
    thread = config.get("configurable", {}).get("thread_id")
    session_id = None if thread is None else str(thread)
    return guard.gate(history, evidence=evidence, reasks_used=_reasks_used(messages), session_id=session_id)


def is_summary(message: BaseMessage) -> bool:
    return message.additional_kwargs.get("lc_source") == "summarization"


def follows_tool(messages: Sequence[BaseMessage]) -> bool:
    return bool(messages) and isinstance(messages[-1], ToolMessage)


def observes(guard: Guard) -> bool:
    return guard.policy.mode == "observe"


def report(on_verdict: OnVerdict | None, outcome: Outcome) -> object:
    """Tell the application about an answer. Tool calls with no text beside them are not one."""
    if on_verdict and outcome.verdict.graders:
        with harmless("on_verdict"):
            return on_verdict(outcome)
    return None


async def areport(on_verdict: OnVerdict | None, outcome: Outcome) -> None:
    if inspect.isawaitable(pending := report(on_verdict, outcome)):
        with harmless("on_verdict"):
            await pending


@contextmanager
def harmless(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # its text could quote a rejected draft
        logger.warning("%s failed with %s; the answer is unaffected", what, type(error).__name__)
        logger.debug("the error of %s", what, exc_info=True)


def _is_echo(message: BaseMessage) -> bool:
    if not isinstance(message, ToolMessage):
        return False
    return ECHO_KEY in message.response_metadata or message.text.startswith(_DEFAULT_ECHO)


def _reasks_used(messages: Sequence[BaseMessage]) -> int:
    """Read from the turn's own messages, so that the count outlives a tool call, an interrupt or a restart."""
    used = 0
    for message in reversed(messages):
        if isinstance(message, HumanMessage) and not is_summary(message):
            break
        if isinstance(message, AIMessage):
            if not message.tool_calls:
                break
            used += message.response_metadata.get(METADATA_KEY, {}).get("attempts", 1) - 1
    return used
