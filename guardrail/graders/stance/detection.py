"""The deterministic tier: find the cues that an answer asserts in its own voice."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from ...text.folding import fold, lower
from .grammar import Cue, Grammar, grammars
from .passage import Passage
from .patterns import Pattern
from .rules import Hit

_QUESTION_TAIL = 2000
"""A long message ends with what it asks."""
_SAMPLE = 2000


def detect(question: str, answer: str, rules: Iterable[str]) -> list[Hit]:
    """Where the answer breaks these rules, in order. Hits of one rule never overlap."""
    question, folded, rules = question[-_QUESTION_TAIL:], fold(answer), frozenset(rules)
    hits = [
        Hit(hit.rule, *folded.span(hit.start, hit.end))
        for grammar in _languages_of(answer, question)
        for hit in _Reading(question, Passage(folded.text, grammar)).hits(rules)
    ]
    return _joined(hits, answer)


def _languages_of(answer: str, question: str) -> Iterator[Grammar]:
    """Each language whose script the answer uses, unless another with that script fits much better."""
    present = [grammar for grammar in grammars() if grammar.script.search(answer)]
    for grammar in present:
        rivals = [other for other in present if other is not grammar and other.script == grammar.script]
        if all(_fit(other, answer, question) <= 3 * _fit(grammar, answer, question) for other in rivals):
            yield grammar


def _fit(grammar: Grammar, answer: str, question: str) -> int:
    """The question only decides for an answer that is too short to show its language."""
    return 2 * grammar.likeness(answer[:_SAMPLE] + answer[-_SAMPLE:]) + min(grammar.likeness(question), 4)


class _Reading:
    """One answer, read in one language."""

    def __init__(self, question: str, answer: Passage) -> None:
        self._question_text, self._answer = fold(question).text, answer

    @cached_property
    def _question(self) -> Passage:
        return Passage(self._question_text, self._answer.grammar)

    def hits(self, rules: frozenset[str]) -> Iterator[Hit]:
        answer = self._answer
        spans = [(place.start, place.end) for place in answer.places]
        candidates = answer.grammar.gate(rules).candidates(lower(self._question_text), answer.text, spans)
        for index, cues in enumerate(candidates):
            for cue in cues:
                if not (cue.opening and index) and self._suits_question(cue):
                    yield from self._asserted(cue, index)

    def _suits_question(self, cue: Cue) -> bool:
        return cue.asked is None or self._question.holds(cue.asked)

    def _asserted(self, cue: Cue, index: int) -> Iterator[Hit]:
        sentence = self._answer.sentence(index)
        if not cue.match.occurs(sentence) or not self._suits_context(cue, index):
            return
        for first, last in cue.match.matches(sentence):
            hit = Hit(cue.rule, sentence.spans[first][0], sentence.spans[last][1])
            if not any(self._is_framed(frame, index, last, hit) for frame in cue.excuses):
                yield hit

    def _suits_context(self, cue: Cue, index: int) -> bool:
        return (
            (cue.beside is None or self._answer.holds(cue.beside, index, index))
            and (cue.unless is None or not self._answer.holds(cue.unless, index, index))
            and (cue.about is None or self._is_about(cue.about, index))
            and (cue.not_about is None or not self._is_about(cue.not_about, index))
            and (cue.not_asked is None or not self._question.holds(cue.not_asked))
            and not (cue.financial and self._is_everyday(index))
        )

    def _is_everyday(self, index: int) -> bool:
        named = self._answer.grammar.named
        return self._is_about(named("everyday"), index) and not self._answer.holds(named("finance"), index, index)

    def _is_about(self, topic: Pattern, index: int) -> bool:
        return self._answer.holds(topic, index - 2, index + 1) or self._question.holds(topic)

    def _is_framed(self, frame: str, index: int, position: int, hit: Hit) -> bool:
        answer = self._answer
        if frame == "report":
            if answer.holds(answer.grammar.named("adoption"), index, index + 1):
                return False
            if answer.is_quoted(hit.start, hit.end):
                return True
        if answer.sentence(index).framed(frame) >> position & 1:
            return True
        if (lead_in := answer.places[index].lead_in) is None:
            return False
        # A frame that is still open at the colon of "The bank says:" covers the list below it.
        introduction = answer.sentence(lead_in)
        return bool(introduction.framed(frame) >> max(len(introduction.spans) - 2, 0))


def _joined(hits: list[Hit], answer: str) -> list[Hit]:
    """Make one hit of those of a rule that overlap or touch."""
    joined: list[Hit] = []
    for hit in sorted(hits):
        last = joined[-1] if joined else None
        if last and last.rule == hit.rule and answer[last.end : hit.start] in ("", " "):
            joined[-1] = last._replace(end=max(last.end, hit.end))
        else:
            joined.append(hit)
    return sorted(joined, key=lambda hit: hit.start)
