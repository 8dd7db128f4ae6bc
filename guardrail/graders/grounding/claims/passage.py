"""The answer as words in sentences, with how much each word bears on each place in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, count, repeat
from math import exp, log
from operator import attrgetter, contains, itemgetter, or_

from .... import languages
from ....figures import Figure, find_figures
from ....model.grader import Unchecked
from ....model.limits import MAX_FIGURES
from ....model.locks import cached_property
from ....text.reading import Block, Reading
from ....text.segments import sentences
from ....text.words import Cue, Word, vocabulary
from ..weights import SCOPE, STEP
from .layout import Layout, Sentence
from .ways import DEPENDENT, with_its_way

COMMAS = frozenset(",،;؛—–|")
BREAKS = COMMAS | frozenset("():=")

_MAX_BACKGROUND = 600
_MAX_LABEL_WORDS = 10
_PHRASE = 4
_END = attrgetter("end")
_PLAIN, _CUES = itemgetter(0), itemgetter(2)
_CLAUSE_ENDS, _PHRASE_ENDS = COMMAS | {"(", ")"}, COMMAS | set(")+=")
_NO_CUES: frozenset[Cue] = frozenset()
_COSTS = [
    {"": 0.0} | {step: -log(STEP[f"{step}_{side}"]) for step in ("word", "comma", "conjunction", "link", "figure")}
    for side in ("before", "after")
]


class Passage(Layout):
    def __init__(self, reading: Reading, background: Sequence[str], locale: str | None) -> None:
        """`background` is the question, and then the answer before it."""
        self.language = languages.detect(reading.text, *background)
        blocks = list(reading.blocks)
        self.text, self.figures = reading.text, find_figures(reading.text, locale, MAX_FIGURES + 1)
        if len(self.figures) > MAX_FIGURES:
            raise Unchecked(f"the answer has more figures than the limit of {MAX_FIGURES:,}")
        for text in background:
            text, start = text[-_MAX_BACKGROUND:], len(self.text) + 1
            for figure in find_figures(text, locale):
                self.figures.append(figure)
                for each in (figure, *figure.ends):
                    each.start, each.end = each.start + start, each.end + start
            blocks.append(Block("paragraph", start, start + len(text), None))
            self.text += "\n" + text
        self.words, self.starts = vocabulary(self.language).tokens(self.text)
        self.plains: list[str] = list(map(_PLAIN, self.words))
        self.word_cues: list[frozenset[Cue]] = list(map(_CUES, self.words))
        is_a_conjunction = map(contains, self.word_cues, repeat("conjunction"))
        self._ends_a_clause = bytes(map(or_, map(_CLAUSE_ENDS.__contains__, self.plains), is_a_conjunction))
        self.places = [self.words_at(figure.start, figure.end) for figure in self.figures]
        """The words of each figure."""
        super().__init__(reading, blocks, (self._sentences(*each) for each in enumerate(blocks)))
        self.sentence_of = [0] * (len(self.words) + 1)
        for number, (first, last, _, _) in enumerate(self.sentences):
            self.sentence_of[first:last] = [number] * (last - first)
        self._labels: dict[int, list[int]] = {}
        dependent = {cues for cues in set(self.word_cues) if not DEPENDENT.isdisjoint(cues)}
        for at in list(compress(count(), map(dependent.__contains__, self.word_cues))) if dependent else ():
            first, last = self.clause(at, at + 1)
            self.words[at] = with_its_way(self.words[at], self.words[first:at], self.words[at + 1 : last])
            self.word_cues[at] = self.words[at].cues

    def words_at(self, start: int, end: int) -> tuple[int, int]:
        """The words that a stretch of the text touches."""
        first = bisect_left(self.starts, start)
        if first == len(self.starts) or (first and self.starts[first - 1] + len(self.plains[first - 1]) > start):
            first -= 1
        return first, max(first + 1, bisect_left(self.starts, end))

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Where some words are in the passage's text."""
        end = self.starts[last - 1] + len(self.plains[last - 1])
        while end < len(self.text) and (self.text[end].isalnum() or "\u064b" <= self.text[end] <= "\u0670"):
            end += 1  # marks that the plain word lacks
        return self.starts[first], min(end, len(self.text))

    def initial(self, at: int) -> str:
        """A word's first character, as it is written."""
        return self.text[self.starts[at]]

    def is_question(self, sentence: int) -> bool:
        first, last, _, _ = self.sentences[sentence]
        return any(map("?؟".__contains__, self.plains[max(first, last - 2) : last]))

    def cues(self, first: int, last: int) -> frozenset[Cue]:
        return _NO_CUES.union(*self.word_cues[first:last])

    def clause(self, first: int, last: int) -> tuple[int, int]:
        """The words around these, as far as a comma, a bracket or a conjunction."""
        opening, end, _, _ = self.sentences[self.sentence_of[first]]
        opening, end = max(opening, first - 30), min(end, last + 30)
        if first > opening:
            first = self._ends_a_clause.rfind(1, opening, first) + 1 or opening
        if last < end and (last := self._ends_a_clause.find(1, last, end)) < 0:
            last = end
        return first, last

    def phrase(self, first: int, last: int) -> list[int]:
        """The words of a figure's own phrase: "net income of $5", "$5 in closing costs", or its cell's headers."""
        opening, end, number, _ = self.sentences[self.sentence_of[first]]
        words, block = self.words, self.blocks[number]
        after = last + (last < end and words[last].plain == "in")
        found = self._content(range(after, min(end, after + _PHRASE)))
        before = first - 1
        while before >= max(opening, first - _PHRASE) and not words[before].stem and not _parts_phrases(words[before]):
            before -= 1
        leading = self._content(range(before, max(opening - 1, before - _PHRASE), -1))
        if leading and (not self.is_taken(leading[0]) or words[first - 1].plain == "("):
            found += leading
        if block.kind == "cell":
            found += [] if block.header is None else self._label(block.header)
            found += self._label(self.rows[block.row][0])
        return found

    def own_clause(self, first: int, last: int) -> list[int]:
        """The words of a figure's clause and of its line's label, without those that follow another figure."""
        opening, _, _, label_end = self.sentences[self.sentence_of[first]]
        start, end = self.clause(first, last)
        taken = self._taken
        return [
            at for at in (*range(opening, min(label_end, start)), *range(start, end)) if taken.get(at, first) == first
        ]

    def _content(self, places: range) -> list[int]:
        """The places up to the first that has a filler, a number or the end of a phrase."""
        found = []
        for at in places:
            plain, stem, cues = self.words[at]
            if not stem or plain[0].isdigit() or "conjunction" in cues:
                break
            found.append(at)
        return found

    def _label(self, block: int) -> list[int]:
        """The words by which a header, or a row's first cell, names other cells."""
        if (found := self._labels.get(block)) is None:
            spans = (range(*self.sentences[each][:2]) for each in self.in_block[block])
            found = self._labels[block] = [at for span in spans for at in span[:_MAX_LABEL_WORDS]]
        return found

    def bearings(self, first: int, last: int) -> dict[int, float]:
        """How much each word of their own sentence bears on some words, from 0 to 1."""
        opening, end, _, label_end = self.sentences[self.sentence_of[first]]
        (before, after), taken = self._distances, self._taken
        origin, least = before[first], STEP["least_before"]
        if first > opening and self.words[first - 1].plain == "(" and (last == end or not self.words[last].stem):
            origin = before[first - 1]  # "Marina (4.2%)" is as close as "Marina: 4.2%"
        found = {at: max(exp(before[at + 1] - origin), least) for at in range(max(opening, first - 40), first)}
        found |= {at: exp(after[last] - after[at]) for at in range(last, min(end, last + 20))}
        for at in taken.keys() & found.keys():
            if taken[at] != first and (at < first or taken[at] > first):
                found[at] *= STEP["taken"]
        for at in range(opening, min(label_end, first)):
            found[at] = max(found.get(at, 0), SCOPE["line_label"])
        return found | dict.fromkeys(range(first, last), 1.0)

    def follows_a_figure(self, at: int) -> bool:
        """Whether only small words stand between a word and the figure before it, as in "15 of her 18"."""
        start = self.starts[at]
        near = slice(bisect_right(self.figures, start - 16, key=_END), bisect_left(self.figures, start, key=_END))
        ends = (last for _, last in self.places[near])
        return any(not any(word.stem for word in self.words[end:at]) for end in ends)

    def figures_between(self, start: int, end: int) -> list[Figure]:
        return self.figures[bisect_right(self.figures, start, key=_END) : bisect_right(self.figures, end, key=_END)]

    def is_in_a_figure(self, at: int) -> bool:
        following = bisect_right(self.figures, self.starts[at], key=_END)
        return following < len(self.figures) and self.figures[following].start <= self.starts[at]

    def is_taken(self, at: int) -> bool:
        """Whether a word follows a figure as a part of its phrase, as "Marina" does in "$90 in Marina"."""
        return at in self._taken

    @cached_property
    def items(self) -> dict[int | None, int]:
        """How many list items or table rows each block governs."""
        found: dict[int | None, set[object]] = {}
        for number, block in enumerate(self.blocks):
            if block.kind in ("item", "cell"):
                found.setdefault(block.parent, set()).add(number if block.row is None else ("row", block.row))
        return {parent: len(items) for parent, items in found.items()}

    @cached_property
    def zoned(self) -> list[Figure]:
        """The times that are given with a zone."""
        return [end for figure in self.figures for end in figure.ends or (figure,) if end.zone]

    def _sentences(self, number: int, block: Block) -> Iterator[Sentence]:
        start, text = block.start, self.text
        while start < block.end:
            end = block.end if (newline := text.find("\n", start, block.end)) < 0 else newline
            for low, high in sentences(text, start, end):
                first, last = bisect_left(self.starts, low), bisect_left(self.starts, high)
                colon = text.find(": ", low, high)
                label_end = bisect_left(self.starts, colon) if colon > 0 else first
                if first < last:
                    yield Sentence(first, last, number, label_end if label_end - first <= _MAX_LABEL_WORDS else first)
            start = end + 1

    @cached_property
    def _taken(self) -> dict[int, int]:
        """For each noun that belongs to a figure, that figure's first word."""
        taken: dict[int, int] = {}
        placed = list(zip(self.figures, self.places, strict=True))
        amounts = {first for figure, (first, _) in placed if figure.kind == "money"}
        for figure, (first, last) in placed:
            end = min(self.sentences[self.sentence_of[first]].last, first + 6) if _is_an_amount(figure) else last
            stop = last
            while stop < end and stop not in amounts and _step(self.words[stop]) in ("word", ""):
                stop += 1
            is_before_another = stop in amounts and "of" in self.word_cues[stop - 1]  # "$900 for a fee of $20"
            for at in range(last, stop):
                if is_before_another and not self.words[at].stem:
                    break
                taken[at] = first
        return taken

    @cached_property
    def _distances(self) -> list[list[float]]:
        """The running cost of looking back, and that of looking ahead."""
        steps = list(map(_step, self.words))
        for figure, (first, last) in zip(self.figures, self.places, strict=True):
            steps[first:last] = ["figure" if _is_an_amount(figure) else "", *[""] * (last - first - 1)]
        return [list(accumulate(map(costs.__getitem__, steps), initial=0.0)) for costs in _COSTS]


def _is_an_amount(figure: Figure) -> bool:
    return figure.kind not in ("date", "time", "identifier") and figure.claim and not figure.moments


def _step(word: Word) -> str:
    if word.plain in COMMAS or word.plain in ")+":
        return "comma"
    if cues := word.cues:
        if "conjunction" in cues:
            return "conjunction"
        if "link" in cues or ("preposition" in cues and not word.plain.isascii()):
            return "link"
    return "word" if word.stem else ""


def _parts_phrases(word: Word) -> bool:
    return word.plain in _PHRASE_ENDS or "conjunction" in word.cues
