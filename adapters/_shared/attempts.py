"""The model's attempts at one answer, and which of them is delivered."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

from groundwire import Outcome
from groundwire.enforcement.gate import Gate
from groundwire.enforcement.ladder import Exchange

Reply = TypeVar("Reply")


def is_untouched(outcome: Outcome) -> bool:
    """Whether the model's first reply goes out as it is."""
    return outcome.action in ("pass", "allow", "observe")


Record = Mapping[str, Any]
"""An outcome, as a message's metadata holds it."""


def count_reasks(records: Iterable[Record]) -> int:
    return sum(record.get("attempts", 1) - 1 for record in records)


def record_of(outcome: Outcome, earlier: Iterable[Record]) -> dict[str, Any]:
    """A re-ask that calls a tool is answered at a later gate, which never saw the draft that was the reason for it."""
    record = outcome.to_dict()
    reasons = {rule for each in earlier if count_reasks([each]) for rule in each.get("rules", ())}
    return {**record, "rules": sorted(reasons.union(record["rules"]))}


class Attempts(Generic[Reply]):
    """Takes replies of a framework's own type through a gate.

    Args:
        gate: The gate for this answer.
        read: Gives a reply as a message that the guard can read.
        carry_over: Given the reply before and a re-ask's reply, adds to the second what the provider's own tools did
            for the first. That work is evidence, and must stay in the history so that it is never done again.
    """

    outcome: Outcome

    def __init__(self, gate: Gate, read: Callable[[Reply], object], carry_over: Callable[[Reply, Reply], Reply]):
        self.gate, self._read, self._carry_over = gate, read, carry_over
        self.replies: list[Reply] = []
        self._messages: list[object] = []

    def settle(self, first: Reply, reask: Callable[[Exchange, Reply], Reply]) -> Outcome:
        """`reask` is given the drafts with their feedback, and the latest reply."""
        self.outcome = self.gate.finish(self._add(first), lambda exchange: self._add(reask(exchange, self.replies[-1])))
        return self.outcome

    async def asettle(self, first: Reply, reask: Callable[[Exchange, Reply], Awaitable[Reply]]) -> Outcome:
        async def again(exchange: Exchange) -> object:
            return self._add(await reask(exchange, self.replies[-1]))

        self.outcome = await self.gate.afinish(self._add(first), again)
        return self.outcome

    @property
    def source(self) -> Reply:
        """The reply that the outcome's text was made from, or the last if none was."""
        heard = zip(self.replies, self._messages, strict=True)
        return next((reply for reply, message in heard if message is self.outcome.reply), self.replies[-1])

    @property
    def is_blocked(self) -> bool:
        return self.outcome.reply is None

    def _add(self, reply: Reply) -> object:
        if self.replies:
            reply = self._carry_over(self.replies[-1], reply)
        self._messages.append(self._read(reply))
        self.replies.append(reply)
        return self._messages[-1]
