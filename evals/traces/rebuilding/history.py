"""What a model had read when it replied. Its own input says, unless that was hidden, cut or kept by the provider."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from groundwire import Message

from ..content import Transcript, read_documents, read_tool_result, read_transcript
from ..content.damage import Loss
from ..steps import Step
from .calls import Call, opening_of
from .replies import Reply, read_reply
from .tree import Tree

_NEARBY_CALLS = 8
_MOST_CARRIED = 2000
"""Messages carried over from earlier calls, so that a session id that everyone shares stays cheap."""


@dataclass(frozen=True, slots=True)
class History:
    messages: list[Message]
    loss: Loss | None = None


class Historian:
    def __init__(self, tree: Tree, calls: list[Call], answer_tools: Collection[str]) -> None:
        self._tree, self._calls, self._answer_tools = tree, calls, answer_tools
        self._histories: dict[Call, History] = {}
        self._replies: dict[Call, Reply] = {}
        self._results: dict[int, Reply] = {}
        self._continued: dict[Call, Call] = {}
        """By the response id, or the conversation id, that a request names."""
        self._before_in_session: dict[Call, Call] = {}
        self._issuers: defaultdict[str, list[Call]] = defaultdict(list)
        self._requested: set[tuple[str, str]] = set()
        self._by_opening: dict[tuple[str | None, str | None], list[Call]] | None = None
        by_id: dict[str | None, Call] = {}
        by_session: dict[str, Call] = {}
        for call in calls:
            previous = call.known("previous_id")
            if previous in by_id and previous:
                self._continued[call] = by_id[previous]
            by_id[call.known("response_id")] = call
            if previous and previous.startswith("conv_"):
                by_id[previous] = call
            if call.session and not tree.enclosing_tool(call.step):
                if call.session in by_session:
                    self._before_in_session[call] = by_session[call.session]
                by_session[call.session] = call
            for made in call.reply.calls:
                self._issuers[made.id].append(call)
                self._requested.add((call.step.trace_id, made.name))
        self._sequels = {earlier: later for later, earlier in (self._before_in_session | self._continued).items()}

    def sequel(self, call: Call) -> Call | None:
        """The request that continues this response, else the session's next."""
        return self._sequels.get(call)

    def reply(self, call: Call) -> Reply:
        """The call's own, else what the span around it returned or what the next request repeated."""
        if call.reply.is_whole:
            return call.reply
        if call not in self._replies:
            found = (reply for reply in self._copies_of_reply(call) if reply.is_whole and (reply.text or reply.calls))
            self._replies[call] = replace(next(found, call.reply), before=())
        return self._replies[call]

    def result_of(self, span: Step) -> Reply:
        """What an agent or a chain returned."""
        if id(span) not in self._results:
            self._results[id(span)] = read_reply(span.outputs, self._tree.limits(span))
        return self._results[id(span)]

    def wrappers(self, call: Call) -> Iterator[Step]:
        """The agents and chains around a call, nearest first."""
        for step in call.steps:
            for above in self._tree.ancestors(step):
                if above.kind in ("tool", "aside"):
                    break
                if above.kind in ("agent", "chain"):
                    yield above

    def evidence(self, call: Call) -> History:
        """The history, with the tools that the provider or the application ran and the documents retrieved."""
        history, reply = self._history(call), self.reply(call)
        own = [message for message in reply.before if message not in history.messages]
        messages = self._without_echoes(history.messages + own)
        if not any(message.role == "system" for message in messages):  # it may be on the agent's span alone
            system = next((span.system for span in self.wrappers(call) if span.system), None)
            messages[:0] = read_transcript(system, "system", call.limits).whole if system else ()
        messages += self._unrequested(call, messages)
        loss = history.loss or (reply.loss if reply.before else None)
        if call.step.kind == "agent" and not loss:
            results = [read_tool_result(tool, call.limits) for tool in self._inner_tools(call.step)]
            messages += [result for result in results if result and result.text not in {m.text for m in messages}]
            loss = None if all(results) and any(message.role == "tool" for message in messages) else "unlinked"
        return History(messages, loss)

    def _history(self, call: Call) -> History:
        """Works back to a call that stands alone, then forward. A chain can be too long for recursion."""
        chain: list[tuple[Call, Call | None]] = []
        link: Call | None = call
        while link and link not in self._histories:
            chain.append((link, link := self._predecessor(link)))
        for each, before in reversed(chain):
            self._histories[each] = self._restore(each, before) if each.prompt.loss else self._extend(each, before)
        return self._histories[call]

    def _predecessor(self, call: Call) -> Call | None:
        """The call whose history this one's is built on, if its own input is not enough."""
        messages, before = call.prompt.messages, call.earlier or self._before_in_session.get(call)
        if call.prompt.loss:
            is_other = before and call.opening and before.opening and call.opening != before.opening
            return self._continued.get(call) or (None if is_other else before)
        if any(message.role == "assistant" for message in messages) and call.opening is not None:
            return None
        if call in self._continued:
            return self._continued[call]
        if call.known("previous_id"):  # where no response id is recorded, time has to tell
            return before if before and not before.known("response_id") else None
        if call.opening is None:
            issuers = (issuer for message in messages for issuer in self._issuers.get(message.call_id or "", ()))
            earlier = [issuer for issuer in issuers if issuer.step.start < call.step.start]
            return before if before in earlier or not earlier else earlier[-1]
        # Once a session has sent tool results on their own, its next question is sent on its own too.
        return before if before and before.opening is None else None

    def _extend(self, call: Call, before: Call | None) -> History:
        own = call.prompt.messages
        if before is None:
            previous = call.known("previous_id") or ""
            is_first = previous.startswith("conv_") or any(message.role == "assistant" for message in own)
            return History(own, "unlinked" if call.opening is None or (previous and not is_first) else None)
        earlier = self._through_reply(before)
        fresh = [message for message in own if message.role != "system" or message not in earlier.messages]
        return History(earlier.messages + fresh, earlier.loss)

    def _through_reply(self, call: Call) -> History:
        history, reply = self._histories[call], self.reply(call)
        messages = [*history.messages, *reply.before, reply.message]
        if len(messages) > (most := _MOST_CARRIED // 10 if history.loss else _MOST_CARRIED):
            return History(messages[-most:], history.loss or "unlinked")
        return History(messages, history.loss)

    def _restore(self, call: Call, before: Call | None) -> History:
        """Piece together an input that was hidden or cut."""
        own, loss = call.prompt, call.prompt.loss
        if state := self._from_state(call):
            found = History(state)
        elif before and before is call.earlier and self._led_to_tools(before, call):
            found = self._after_tools(before, call)
        else:
            found = self._from_request(call, before)
        known = {(message.role, message.text) for message in found.messages}
        further = [m for m in (own.messages if found.loss else own.whole) if (m.role, m.text) not in known]
        system = [message for message in further if message.role == "system"]
        lost_system = any(message.role == "system" for message in own.damaged)
        if lost_system and not any(message.role == "system" and message.text for message in found.messages):
            found = History(found.messages, loss)
        if found.loss and not before:
            rest = [message for message in found.messages if message not in own.messages]
            return History(own.messages + rest, loss)
        rest = [message for message in further if message.role not in ("system", "assistant")]
        return History(system + found.messages + rest, loss if found.loss else None)

    def _from_state(self, call: Call) -> list[Message] | None:
        """An agent often returns its whole history."""
        reply = self.reply(call)
        for wrapper in self.wrappers(call) if reply.is_whole and not reply.calls else ():
            state = self.result_of(wrapper)
            messages = list(state.before)
            is_whole = not (state.loss or state.calls or Transcript(messages).lacks_results)
            if is_whole and state.text.strip() == reply.text.strip() and opening_of(messages) is not None:
                return messages
        return None

    def _led_to_tools(self, before: Call, call: Call) -> bool:
        return bool(self.reply(before).calls or self._tools_between(before, call))

    def _tools_between(self, before: Call, call: Call) -> list[Step]:
        return [step for step in self._tree.sources(call.step, since=before.step.start) if step.kind == "tool"]

    def _after_tools(self, before: Call, call: Call) -> History:
        """The previous call's history, and the result of each tool that it asked for."""
        earlier, reply = self._through_reply(before), self.reply(before)
        sent = {message.call_id: message for message in call.prompt.whole if message.role == "tool"}
        spans = self._tools_between(before, call)
        results: list[Message | None] = []
        for made in reply.calls:
            matches = [span for span in spans if span.call_id == made.id]
            matches = matches or [span for span in spans if span.name == made.name and not span.call_id]
            spans = [span for span in spans if not matches or span is not matches[0]]
            results.append(sent.get(made.id) or (read_tool_result(matches[0], call.limits) if matches else None))
        results += [sent.get(span.call_id or "") or read_tool_result(span, call.limits) for span in spans]
        return History(earlier.messages + list(filter(None, results)), earlier.loss if all(results) else "dropped")

    def _from_request(self, call: Call, before: Call | None) -> History:
        """A turn's first call: the messages that its agent was given, after the session's earlier turns."""
        earlier = self._through_reply(before) if before else History([])
        for wrapper in self.wrappers(call):
            for payload in wrapper.inputs:
                given = read_transcript(payload, "user", call.limits)
                if given.loss or given.lacks_results or given.is_bare or opening_of(given.messages) is None:
                    continue
                if any(message.role == "assistant" for message in given.messages):
                    return History(given.messages)
                # The agent may have been given only the new message, and kept the rest itself.
                is_later_turn = any(message.role in ("assistant", "tool") for message in call.prompt.messages)
                loss = earlier.loss or ("unlinked" if is_later_turn and not before else None)
                return History(earlier.messages + given.messages, loss)
        return History(earlier.messages, "hidden")

    def _copies_of_reply(self, call: Call) -> Iterator[Reply]:
        for wrapper in self.wrappers(call):
            if call.later and any(above is wrapper for above in self._tree.ancestors(call.later.step)):
                break  # it returned a later call's reply
            yield self.result_of(wrapper)
        if call.prompt.loss:
            return
        own = [(message.role, message.text) for message in call.prompt.messages if message.role != "system"]
        for later in self.repeats(call):
            messages = [message for message in later.prompt.messages if message.role != "system"]
            if [(message.role, message.text) for message in messages[: len(own)]] == own:
                said = [m for m in messages[len(own) : len(own) + 1] if m.role == "assistant"]
                yield from (Reply(m.text, m.calls, is_whole=m not in later.prompt.damaged) for m in said)

    def repeats(self, call: Call) -> Iterator[Call]:
        """The next few calls that may belong to the same conversation."""
        if self._by_opening is None:
            self._by_opening = defaultdict(list)
            for each in self._calls:
                self._by_opening[each.session, each.opening].append(each)
        same = self._by_opening[call.session, call.opening]
        position = bisect_left(same, call.step.start, key=lambda other: other.step.start)
        return (other for other in same[position : position + _NEARBY_CALLS] if other is not call)

    def _unrequested(self, call: Call, messages: list[Message]) -> list[Message]:
        """Retrieved documents, and the results of tools that the application ran unasked, since the last answer."""
        before = call.earlier
        while before and (before.reply.calls or not before.reply.is_whole):
            before = before.earlier
        found: list[Message] = []
        for step in self._tree.sources(call.step, since=before.step.end if before else 0):
            if step.kind == "retriever":
                found += read_documents(step, call.limits)
            elif (step.trace_id, step.name) not in self._requested and step.name not in self._answer_tools:
                asked = any(made.name == step.name for message in messages for made in message.calls)
                found += [result] if not asked and (result := read_tool_result(step, call.limits)) else []
        texts = [message.text for message in messages if message.role != "assistant"] if found else []
        return [message for message in dict.fromkeys(found) if not any(message.text in text for text in texts)]

    def _inner_tools(self, agent: Step) -> list[Step]:
        steps = self._tree.sources(agent, since=agent.start, until=agent.end)
        return [step for step in steps if step.kind == "tool" and step.name not in self._answer_tools]

    def _without_echoes(self, messages: list[Message]) -> list[Message]:
        """An answer tool returns what the model passed to it."""
        echoed = {made.id for message in messages for made in message.calls if made.name in self._answer_tools}
        return [
            message
            for message in messages
            if message.role != "tool" or not (message.call_id in echoed or message.name in self._answer_tools)
        ]
