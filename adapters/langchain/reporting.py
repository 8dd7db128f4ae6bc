"""Tell the application about each answer. Nothing that goes wrong here changes one."""

import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from langchain_core.runnables import RunnableConfig

from groundwire import Guard, Outcome

from .audience import Audience

logger = logging.getLogger("groundwire")

OnVerdict = Callable[[Outcome], object]


def observes(guard: Guard) -> bool:
    return guard.policy.mode == "observe"


@contextmanager
def observing(config: RunnableConfig) -> Iterator[None]:
    """Neither an error nor a model that a grader calls may reach the client."""
    with _harmless("observing"), Audience(config).hidden():
        yield


def report(on_verdict: OnVerdict | None, outcome: Outcome) -> object:
    """Tool calls with no text beside them are not an answer."""
    if on_verdict and outcome.verdict.graders:
        with _harmless("on_verdict"):
            return on_verdict(outcome)
    return None


async def areport(on_verdict: OnVerdict | None, outcome: Outcome) -> None:
    if inspect.isawaitable(pending := report(on_verdict, outcome)):
        with _harmless("on_verdict"):
            await pending


@contextmanager
def _harmless(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # its text could quote a rejected draft
        logger.warning("%s failed with %s; the answer is unaffected", what, type(error).__name__)
        logger.debug("the error of %s", what, exc_info=True)
