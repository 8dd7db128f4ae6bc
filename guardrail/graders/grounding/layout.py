"""Which words of an answer speak about a claim, from its own clause out to the heading above it."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from ...evidence.words import listed
from .answer import Answer, Claim, Sentence

_MAX_LINES = 12
"""How far along a list a claim's siblings are read."""
_MAX_DISTANCE = 60
"""How many sentences back a parent item or a heading is looked for."""
_MAX_ANTECEDENTS = 3
_MAX_CLAUSES = 16
_MAX_WORDS = 150


@cache
def _marks() -> frozenset[str]:
    """The words that may end a clause, and the brackets within which they do not."""
    return listed("separators").union(",;،؛()")


class Layout:
    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._marks = answer.positions(_marks())
        self._clauses: dict[tuple[Sentence, str], dict[int, range]] = {}

    def clause(self, claim: Claim) -> range:
        """The words that belong to this claim and to no other of its sentence."""
        return self._clauses_like(claim)[claim.first]

    def turn(self, clause: range) -> int | None:
        """Where a clause turns from the record last named to another one: "the other flight", "a year earlier"."""
        words = self._answer.words[clause.start : clause.stop]
        if listed("contrasts").isdisjoint(words) or not listed("persons").isdisjoint(words):
            return None
        return next(at for at, word in enumerate(words, clause.start) if word in listed("contrasts"))

    def has_own_subject(self, claim: Claim, clause: range) -> bool:
        """Whether a later clause turns to the reader or the writer: "and you are done by 5pm"."""
        lead = self._answer.words[clause.start : claim.first]
        return clause.start > claim.sentence.first and not listed("speakers").isdisjoint(lead[:3])

    def scopes(self, claim: Claim) -> Iterator[list[range]]:
        """The rest of a claim's sentence, as groups of word ranges of equal rank, the nearest group first."""
        sentence = claim.sentence
        whole = range(max(sentence.first, claim.first - _MAX_WORDS), min(sentence.last, claim.last + _MAX_WORDS))
        if claim.header:
            yield [whole, claim.header]
        else:
            clauses = self._clauses_like(claim)
            own = clauses[claim.first]
            if len(clauses) <= _MAX_CLAUSES:
                yield from ([clauses[first]] for first in reversed(clauses) if first < claim.first)
            words, separators = self._answer.words, listed("separators")
            stop = next((at for at in range(own.stop, whole.stop) if words[at] in separators), whole.stop)
            yield [range(whole.start, stop)]

    def surroundings(self, claim: Claim) -> Iterator[list[range]]:
        """The scopes that the answer's structure gives: the other lines of a claim's list, then its parents."""
        answer, sentence = self._answer, claim.sentence
        if self._is_entry(sentence):
            children, siblings = self._relatives(sentence)
            for lines in (children, siblings):
                yield [_words(line) for line in lines if not _has_rival(line, claim)]
        for parent in self._parents(sentence):
            if not _has_rival(parent, claim) or answer.units[parent.unit].kind == "item":
                yield [_words(parent)]

    def _clauses_like(self, claim: Claim) -> dict[int, range]:
        """A sentence cut between its amounts, or between its dates or times, by the first word of each."""
        family = claim.figure.kind if claim.is_name else ""
        if (clauses := self._clauses.get((claim.sentence, family))) is None:
            sentence, clauses = claim.sentence, {}
            start, previous = sentence.first, None
            for other in sentence.claims:
                if (other.figure.kind if other.is_name else "") == family:
                    if previous and previous.first != other.first:
                        end, following = self._cut(previous.last, other.first)
                        clauses[previous.first], start = range(start, end), following
                    previous = other
            assert previous
            clauses[previous.first] = range(start, self._break(previous.last, sentence.last))
            self._clauses[sentence, family] = clauses
        return clauses

    def _break(self, start: int, stop: int) -> int:
        """The first conjunction or comma between two positions that is outside brackets, or else `stop`."""
        words, depth = self._answer.words, 0
        for at in self._marks[bisect_left(self._marks, start) : bisect_left(self._marks, stop)]:
            word = words[at]
            if word in "()":
                depth += 1 if word == "(" else -1
            elif depth <= 0 and at not in self._answer.in_figure:
                return at
        return stop

    def _cut(self, start: int, stop: int) -> tuple[int, int]:
        """Where one claim's words end and the next one's begin. With nothing to part them, both have them all."""
        if (at := self._break(start, stop)) < stop:
            return at, at
        words = self._answer.words
        if start < stop and words[start] == "(" and ")" in words[start:stop]:
            at = words.index(")", start) + 1  # "$282 (business) - $177 (economy)"
            return at, at
        for at in range(stop - 1, start - 1, -1):
            if words[at] in listed("weak_separators") or self._answer.written[at][0] in listed("joined_separators"):
                return at, at
        if start < stop and words[start] in listed("fillers") and words[stop - 1] in listed("partitives"):
            return start, start  # "$4M on revenue of $6M"
        return stop, start

    def antecedents(self, claim: Claim) -> Iterator[list[range]]:
        """Earlier sentences of the paragraph that a pronoun leads back to, or that lack a figure of this kind."""
        answer, sentence = self._answer, claim.sentence
        for earlier in answer.sentences[max(0, sentence.position - _MAX_ANTECEDENTS) : sentence.position][::-1]:
            if "\n" in answer.words[earlier.first : earlier.last][-1:]:
                return
            has_pronoun = not listed("pronouns").isdisjoint(answer.words[sentence.first : sentence.last])
            if not has_pronoun and (
                sentence is not claim.sentence or claim is not sentence.claims[0] or _has_rival(earlier, claim)
            ):
                return
            yield [_words(earlier)]
            sentence = earlier

    def _is_entry(self, sentence: Sentence) -> bool:
        """A list item, or a line of the form `Label: value`."""
        answer = self._answer
        unit = answer.units[sentence.unit]
        if unit.kind != "sentence":
            return unit.kind == "item"
        starts_line = not unit.start or answer.text[unit.start - 1] == "\n"
        return starts_line and ":" in answer.words[sentence.first : min(sentence.last - 2, sentence.first + 5)]

    def _depth(self, sentence: Sentence) -> int:
        unit = self._answer.units[sentence.unit]
        if unit.kind == "item":  # bullets under a numbered item belong to it, even when they are not indented
            return 2 + 2 * unit.indent + (not self._answer.text[unit.start + unit.indent].isdecimal())
        return 1 if unit.kind == "row" or self._is_entry(sentence) else -1 if unit.kind == "heading" else 0

    def _relatives(self, sentence: Sentence) -> tuple[list[Sentence], list[Sentence]]:
        lines, depth = self._answer.sentences, self._depth(sentence)
        children, siblings = list[Sentence](), list[Sentence]()
        before = lines[max(0, sentence.position - _MAX_LINES) : sentence.position][::-1]
        after = lines[sentence.position + 1 : sentence.position + _MAX_LINES]
        for side in (before, after):
            is_own = side is after
            for line in side:
                if not self._is_entry(line) or self._depth(line) < depth:
                    break
                if self._depth(line) == depth:
                    siblings.append(line)
                    is_own = False
                elif is_own:
                    children.append(line)
        return children, siblings

    def _parents(self, sentence: Sentence) -> Iterator[Sentence]:
        answer, depth = self._answer, self._depth(sentence)
        for line in answer.sentences[max(0, sentence.position - _MAX_DISTANCE) : sentence.position][::-1]:
            if answer.units[line.unit].kind != "blank" and (outer := self._depth(line)) < depth:
                yield line
                if (depth := outer) < 0:
                    return


def _words(sentence: Sentence) -> range:
    return range(sentence.first, min(sentence.last, sentence.first + _MAX_WORDS))


def _has_rival(line: Sentence, claim: Claim) -> bool:
    """A line with a figure of the same kind is about its own record."""
    figure = claim.figure
    return any(
        other.figure.kind == figure.kind and other.is_name == claim.is_name and other.figure.unit == figure.unit
        for other in line.claims
    )
