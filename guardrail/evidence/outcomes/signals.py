"""The signs in a result that say how the call went."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ... import languages
from ...formats.neutral import ToolCall
from ...text.folding import fold
from ..decoding import Mixed
from ..effects import Effect, listed, name_words
from .outcome import CallStatus

MAX_DEPTH = 3
_MAX_PROSE = 400
"""Only the opening of a longer text speaks of the call. The rest is content."""
_MAX_STATUS = 60
_MAX_NOTICES = 5
_HIGHEST_HTTP_CODE = 599
_HTTP_KEYS = frozenset(
    ("status", "statuscode", "code", "httpstatus", "httpcode", "httpstatuscode", "responsecode", "http")
)
_FLAGS = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}
_EXIT_KEYS = frozenset(("exitcode", "returncode", "exitstatus"))
_ROW_COUNT_KEYS = frozenset(("rowsaffected", "affectedrows", "rowsupdated", "matchedcount", "deletedcount"))
_EXIT_LINE = re.compile(r"\b(?:exit(?:ed with)?|return) ?(?:code|status):? [1-9]|\(exit [1-9]")
_PAIR = re.compile(r"\b(\w+)(?:=|: (?=\w+(?:$|[,;|\n])))(\w+)")
_DONE = re.compile(r"(?<!not )(?<!be )(?<!been )(?<!already )(?<!0 )\b[a-z]+\b(?!:? 0)")
_RAW_FAILURE = re.compile(
    r"<(?:title|h1)>\s*[45]\d\d\b|<(?:\w+:)?(?:[Ee]rror|[Ff]ault)>\s*(?!</|0<|false<|none<)\S"
    r"|^[\w.]+(?:Error|Exception|Refused|Denied|Rejected|NotFound|Failure):"
)
_TAG = re.compile(r"<[^<>]*>?")
_MAX_MARKUP = 2000
_HTTP_LINE = re.compile(
    r"(?:http\S* |status(?: code)?:? )([2-5]\d\d)\b|([2-5]\d\d):? (?:ok|created|accepted|bad|unauthori|payment"
    r"|forbidden|not|no content|conflict|gone|unprocess|locked|too many|internal|service|gateway|client|server"
    r"|request)"
)


class Signal(NamedTuple):
    status: CallStatus
    reason: str
    is_preview: bool = False


def words_of(kind: str) -> frozenset[str]:
    return listed("results", kind)


def is_timeout(result: str) -> bool:
    return bool(_phrases("timeout_phrases").search(_plain(result)))


def raw_failure(result: str) -> Signal | None:
    """An error page, an XML fault or an exception's line, whose fields say nothing once they are decoded."""
    found = _RAW_FAILURE.search(result[:_MAX_MARKUP])
    return (
        Signal("failed", " ".join(_TAG.sub(" ", result[found.start() : _MAX_MARKUP]).split())[:120]) if found else None
    )


@dataclass(frozen=True, slots=True)
class ResultReader:
    call: ToolCall
    effect: Effect
    """Only in an action's result must a word such as "declined" be about the call. Elsewhere it may be data."""

    def read(self, data: Any, depth: int = 0) -> Signal | None:
        """The worst sign. An envelope may say "ok" around a payment that was declined."""
        order = ("failed", "pending", "succeeded")
        return min(self._signals(data, depth), key=lambda s: (order.index(s.status), not s.is_preview), default=None)

    @property
    def _writes(self) -> bool:
        return self.effect == "writes"

    def _signals(self, data: Any, depth: int) -> Iterator[Signal]:
        if isinstance(data, str):
            yield from self._prose(data)
        elif isinstance(data, dict):
            yield from self._record(data, depth)
        elif isinstance(data, Mixed):
            for part in data[: 3 if self._writes else 1]:
                yield from self._signals(part, depth)
        elif isinstance(data, list) and len(data) == 1 and (self._writes or _is_text_block(data[0])):
            yield from self._signals(data[0], depth)
        elif isinstance(data, bool) and self._writes:
            yield Signal("succeeded" if data else "failed", str(data).lower())

    def _record(self, record: dict[Any, Any], depth: int) -> Iterator[Signal]:
        own = [signal for key, value in record.items() if (signal := self._field(str(key), value))]
        if any(signal.status == "succeeded" and self._is_own_verb(signal.reason.rpartition(" ")[2]) for signal in own):
            own = [signal for signal in own if not signal.reason.endswith(": false")]  # scheduled, so not yet sent
        elif any(map(_is_held_back, own)):
            own = [signal for signal in own if not signal.reason.endswith(": false")]  # a draft, so not yet sent
        if self._writes and not any(self._is_own_verb(word) for signal in own for word in name_words(signal.reason)):
            own += self._hints(record, is_known=bool(own))
        yield from own
        is_settled = any(
            signal.status != "succeeded" or any(map(self._is_success, name_words(signal.reason))) for signal in own
        )
        for key, value in record.items():
            words = name_words(str(key))
            if self._writes and isinstance(value, str) and "".join(words) in words_of("message_keys"):
                is_echo = value in self.call.arguments
                found = [] if is_echo else self._prose(value)
                yield from (s for s in found if not own or not is_settled)
            elif depth >= MAX_DEPTH or (own and not self._writes):
                continue
            elif self._writes and not own and isinstance(value, list) and any(map(_is_severe, value[:_MAX_NOTICES])):
                yield Signal("failed", _shown(str(key), value))
            elif "".join(words) in words_of("wrappers"):
                if not (isinstance(value, str) and value in self.call.arguments):
                    yield from self._signals(value, depth + 1)
            elif self._writes and isinstance(value, dict) and self._is_subject(words, record, is_known=bool(own)):
                yield from self._signals(value, depth + 1)

    def _hints(self, record: dict[Any, Any], *, is_known: bool) -> list[Signal]:
        """Weaker signs: flags and counts of what changed, and a word such as "denied" under any key."""
        unasked = {str(key): value for key, value in record.items() if f'"{key}"' not in self.call.arguments}
        keys = words_of("effect_keys") | (frozenset() if is_known else words_of("receipt_keys"))
        if "id" in record:
            keys &= {"changed"}  # the other flags of a record describe the record, and not the call
        if not is_known and not listed("verbs", "send").isdisjoint(name_words(self.call.name)):
            keys |= words_of("delivery_keys")
        effects = {key: value for key, value in unasked.items() if key.lower() in keys and isinstance(value, int)}
        if effects:
            return [] if any(effects.values()) else [Signal("failed", _shown(*next(iter(effects.items()))))]
        if not is_known and (refusal := self._refusal(record)):
            return [refusal]
        for key, value in () if is_known else unasked.items():
            word = value.lower() if isinstance(value, str) else ""
            if word in self.call.arguments.lower() or self._was_asked_for(word):
                continue
            if key.lower() in words_of("code_keys") and _is_an_error_code(value):
                return [Signal("failed", _shown(key, value))]
            if not words_of("past_keys").isdisjoint(name_words(key)):
                continue
            if word in words_of("refusals") | {"queued"} and not self._is_own_verb(word):
                return [Signal("pending" if word == "queued" else "failed", _shown(key, value))]
            if word.endswith("_required") and not words_of("gates").isdisjoint(name_words(word)):
                return [Signal("pending", _shown(key, value))]
            if word in words_of("delivery_keys"):
                return [Signal("succeeded", _shown(key, value))]
        return []

    def _refusal(self, record: dict[Any, Any]) -> Signal | None:
        """A record that holds nothing but a message with an error's number, or with a null where the result belongs."""
        rest = {str(key): value for key, value in record.items() if key not in words_of("message_keys")}
        if len(rest) != 1 or len(record) == 1 or _phrases("success_phrases").search(_plain(str(record))):
            return None
        ((key, value),) = rest.items()
        is_numbered = key == "code" and type(value) is int and value > _HIGHEST_HTTP_CODE
        is_empty = value is None and key.lower() not in words_of("error_keys") | words_of("wrappers")
        return Signal("failed", _shown(key, value)) if is_numbered or is_empty else None

    def _is_success(self, word: str) -> bool:
        return word in words_of("finished") or self._is_own_verb(word)

    def _is_subject(self, key: tuple[str, ...], record: dict[Any, Any], *, is_known: bool) -> bool:
        """Whether an inner record is what the call made. Another, such as the card that paid, has its own status."""
        name = set(name_words(self.call.name))
        if is_known:
            return name >= set(key)
        is_alone = sum(isinstance(other, dict) for other in record.values()) == 1
        return not name.isdisjoint(key) or (is_alone and words_of("side_jobs").isdisjoint(key))

    def _field(self, key: str, value: Any) -> Signal | None:
        words = name_words(key)
        joined = "".join(words)
        is_error_detail = len(words) == 2 and words[0] in words_of("error_prefixes") and words[1] in words_of("details")
        if joined in words_of("error_keys") or (is_error_detail and (self._writes or words[0] == "error")):
            is_count = type(value) is int and joined == "errors"
            is_empty = not value or str(value).lower() in ("none", "null", "0", "ok", "false")
            return None if is_empty or is_count else Signal("failed", _shown(key, value))
        status: CallStatus | None = None
        if isinstance(value, bool):
            return self._flag(words, value, _shown(key, value))
        is_flag = self._writes and (joined in ("ok", "success") or (type(value) is str and self._is_own_flag(words)))
        if is_flag and (flag := _FLAGS.get(str(value).lower())) is not None:
            return self._flag(words, flag, _shown(key, value))
        if isinstance(value, int | str) and joined in _HTTP_KEYS and re.fullmatch(r"\d{3}", str(value)):
            status = _http(int(value))
        elif isinstance(value, int):
            did_nothing = self._writes and not value and (joined in _ROW_COUNT_KEYS or self._is_own_verb(joined))
            status = "failed" if did_nothing or (joined in _EXIT_KEYS and value) else None
        elif isinstance(value, str) and len(value) < _MAX_STATUS and self._is_status_key(words):
            return self._status(key, value)
        elif isinstance(value, dict) and joined in ("status", "state"):
            named = (value[name] for name in ("code", "name", "value", "status") if isinstance(value.get(name), str))
            return next((self._field(key, name) for name in named), None)
        return Signal(status, _shown(key, value)) if status else None

    def _flag(self, words: tuple[str, ...], value: bool, shown: str) -> Signal | None:
        words = words[1:] if words[:1] == ("is",) else words
        joined = "".join(words)
        if joined in words_of("success_keys") or (self._writes and self._is_own_flag(words)):
            return Signal("succeeded" if value else "failed", shown)
        if not self._writes or not value:
            return None
        if joined in words_of("previewed") and joined not in name_words(self.call.name):
            return Signal("pending", shown, is_preview=True)
        is_gate = not words_of("gates").isdisjoint(words) and not words_of("pending").isdisjoint(words)
        return Signal("pending", shown) if is_gate or joined in ("pending", "queued") else None

    def _is_own_flag(self, words: tuple[str, ...]) -> bool:
        """Whether a key says that the call did its job, as `booked` does after `book_table`."""
        if len(words) != 1 or f'"{words[0]}"' in self.call.arguments:
            return False
        is_a_draft = words[0] == "sent" and not listed("tools", "preparations").isdisjoint(name_words(self.call.name))
        return (words[0] in words_of("verdict_keys") and not is_a_draft) or self._is_own_verb(words[0])

    def _is_status_key(self, words: tuple[str, ...]) -> bool:
        if "".join(words) in words_of("status_keys"):
            return True
        if not self._writes or not words or words[-1] not in words_of("status_keys"):
            return False
        return not {*_nouns_of(self.call.name), *words_of("subjects")}.isdisjoint(words)

    def _status(self, key: str, value: str) -> Signal | None:
        words, shown = set(name_words(value)), _shown(key, value)
        words |= {"".join(name_words(value))} & words_of("failed")  # as `SOLD_OUT`
        if self.effect == "reads":
            return Signal("failed", shown) if "error" in words or words == {"not", "found"} else None
        if self._was_asked_for(value.lower()):
            return Signal("succeeded", shown)
        if "partial" in words or "partially" in words:
            return None
        name = name_words(self.call.name)
        if "(" in value and any(map(self._is_own_verb, words)) and words_of("gates").isdisjoint(words):
            return Signal("succeeded", shown)  # the record's own status, with a note of what was done to it
        words = {word for word in words if word not in name and not self._is_own_verb(word)}
        if not listed("tools", "starting").isdisjoint(name) and listed("tools", "jobs").isdisjoint(name):
            words.discard("running")
        if words & words_of("previewed"):
            return Signal("pending", shown, is_preview=True)
        if words & words_of("next_steps") and words_of("settling").isdisjoint(name):
            words -= words_of("pending")
        if (waits := words & words_of("pending")) and not words & words_of("failed"):
            return Signal("pending", shown) if self._writes or waits != {"pending"} else None
        was_ended = words & words_of("ended") and self._writes and listed("tools", "stopping").isdisjoint(name)
        was_ended = was_ended or (words & words_of("bounced") and not listed("verbs", "pay").isdisjoint(name))
        was_not_set = self._writes and f'"{key}":' in self.call.arguments and words.isdisjoint(words_of("finished"))
        is_failure = was_ended or (was_not_set and words) or words & words_of("failed") or words & words_of("negations")
        return Signal("failed" if is_failure else "succeeded", shown)

    def _was_asked_for(self, status: str) -> bool:
        """As "declined" is by `response: decline`."""
        arguments = self.call.arguments.lower()
        return any(f'"{status.removesuffix(ending)}"' in arguments for ending in ("", "d", "ed"))

    def _is_own_verb(self, word: str) -> bool:
        """Whether the word is the past form of the tool's verb, as "declined" is for `decline_invitation`."""
        return word in past_forms(self.call.name)

    def _prose(self, text: str) -> Iterator[Signal]:
        plain, shown = _plain(text).lstrip("[<*#!❌⚠️ "), text.strip().partition("\n")[0][:120]
        if (line := _HTTP_LINE.match(plain)) and (status := _http(int(line[1] or line[2]))):
            yield Signal(status, shown)
        elif _phrases("failure_openings").match(plain) and not plain.startswith(("no error", "0 error")):
            yield Signal("failed", shown)
        if not self._writes:
            return
        pairs = (self._field(*pair) for pair in _PAIR.findall(text[:_MAX_PROSE]))
        if signal := next((one for one in pairs if one and one.status != "succeeded"), None):
            yield signal
            return
        succeeded = _phrases("success_phrases").search(plain)
        failed = _phrases("failure_phrases").search(plain) or _phrases("timeout_phrases").search(plain)
        own = next((word for word in _DONE.finditer(plain) if self._is_own_verb(word[0])), None)
        is_said_first = own and failed and own.start() < failed.start() and "." in plain[own.end() : failed.start()]
        if _EXIT_LINE.search(plain):
            yield Signal("failed", shown)
        elif _phrases("pending_phrases").search(plain) and not (failed and failed[0] in words_of("failed")):
            yield Signal("pending", shown)
        elif _phrases("preview_phrases").search(plain):
            yield Signal("pending", shown, is_preview=True)
        elif is_said_first or (own and not own.start() and not failed):
            yield Signal("succeeded", shown)
        elif failed and not self._is_own_verb(failed[0]) and not (succeeded and succeeded.start() < failed.start()):
            yield Signal("failed", shown)
        elif succeeded:
            yield Signal("succeeded", shown)


def _is_an_error_code(value: Any) -> bool:
    """As `ENDPOINT_UNREACHABLE` and `ErrorResponse` are."""
    words = name_words(value) if isinstance(value, str) and " " not in value and not value.islower() else ()
    return len(words) > 1 and not (words_of("refusals") | words_of("code_words")).isdisjoint(words)


def awaits_a_decision(reason: str) -> bool:
    """Unlike a queued job or a new order, which is as good as done."""
    return not words_of("gates").isdisjoint(name_words(reason))


def _is_held_back(signal: Signal) -> bool:
    """A bare "pending" may be the status of a record that the call failed to change."""
    is_waiting = awaits_a_decision(signal.reason) or "queued" in signal.reason.lower()
    return signal.status == "pending" and (signal.is_preview or is_waiting)


@lru_cache(maxsize=1024)
def past_forms(tool: str) -> frozenset[str]:
    irregular = dict(pair.split(":") for pair in words_of("irregular"))
    return frozenset(
        form
        for own in name_words(tool)
        for form in (irregular.get(own), f"{own.removesuffix('e')}ed", f"{own}{own[-1]}ed", f"{own[:-1]}ied")
        if form
    )


def _nouns_of(tool: str) -> Iterator[str]:
    """Each word of its name, and the nouns that a verb gives: "booking", "payment" and "cancellation"."""
    for own in name_words(tool):
        roots = (own, own.removesuffix("e"), own + own[-1])
        yield from (root + ending for root in roots for ending in ("", "ing", "ment", "ion", "ation", "al"))


def _shown(key: str, value: Any) -> str:
    return f"{key}: {str(value).lower() if isinstance(value, bool) else value}"[:120]


def _http(code: int) -> CallStatus | None:
    return "pending" if code == 202 else "succeeded" if 200 <= code < 300 else "failed" if 400 <= code < 600 else None


def _is_severe(notice: Any) -> bool:
    return isinstance(notice, dict) and str(notice.get("severity", "")).lower() in ("error", "fatal")


def _is_text_block(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") == "text"


def _plain(text: str) -> str:
    return fold(text[:_MAX_PROSE]).text.strip().lower().replace("_", " ")


@cache
def _phrases(key: str) -> re.Pattern[str]:
    results = [language.get("results", {}) for language in languages.tables("actions").values()]
    return re.compile("|".join(fold(phrase).text for table in results for phrase in table.get(key, ())))
