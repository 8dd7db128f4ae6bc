"""Find an answer's claims: each word that may report an action is read in its clause."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from ...model.grader import Unchecked
from ...model.locks import cached_property
from ...text.folding import Folded, fold
from ...text.reading import Block, Reading, read_answer
from ...text.segments import sentences
from .claims import Claim, Voice
from .kinds import MONEY, head_kinds
from .vocabulary import WORD, Senses, listed, pattern, plain, senses, terms

_Span = tuple[int, int]

_VOICES: tuple[Voice, ...] = ("own", "fresh", "state", "label")
_REACH = 240
"""How many characters on each side of a verb are read, which bounds the work on a sentence that never ends."""
_PARTICLE_REACH = 5
_MAX_VERBS = 5000
_MAX_CELLS = 20
_PUNCTUATION = r"[;؛—]|[,:،–](?![\d$])|(?<!\d)[,:،–]| - "
_QUOTED = re.compile(r'"[^"\n]{12,300}"|“[^”\n]{12,300}”|«[^»\n]{12,300}»|„[^“\n]{12,300}“')
_BRACKETED = re.compile(r"\([^()]*\)")
_ASIDE = re.compile(r" ?\([^()]*\)|\[x\]")
_LIST_TAIL = re.compile(r"(?:[,،](?: [^\s,،]++){1,9})++\s*$")
_WHOLE_WORD = re.compile(rf"(?<![^\W\d_]){WORD.pattern}")
_LINE = re.compile(r".+")
_MARKERS = str.maketrans("<>\n", "   ")
_SEPARATORS = str.maketrans(dict.fromkeys('!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~0123456789', " "))


def find_claims(answer: str, extra: Senses, *, is_lenient: bool = False) -> Iterator[Claim]:
    """`extra` holds verbs that no language file has. With `is_lenient`, a verb counts however its clause is built."""
    reading = read_answer(answer)
    text = plain(reading.text)
    words = set(text.translate(_SEPARATORS).split() if text.isascii() else WORD.findall(text))
    known = {
        word: senses().get(word, ()) + extra.get(word, ())
        for word in (senses().keys() & words) | (extra.keys() & words)
    }
    if len(text) > _MAX_VERBS and sum(word in known for word in WORD.findall(text)) > _MAX_VERBS:
        raise Unchecked(f"the answer has more than {_MAX_VERBS:,} verbs of action")
    is_aligned = len(text) == len(reading.text)
    for index, block in enumerate(reading.blocks if known else ()):
        part = text[block.start : block.end] if is_aligned else plain(reading.text[block.start : block.end])
        if block.kind not in ("code", "header") and (verbs := _find_words(part, known)):
            folded = fold(reading.text[block.start : block.end])
            yield from _Passage(reading, index, folded, part, known, is_lenient).claims(verbs)


def _find_words(text: str, wanted: Iterable[str]) -> list[re.Match[str]]:
    """In order. Few are wanted, so a search for each is quicker than a look at every word."""
    found = []
    for word in wanted:
        at = text.find(word)
        while at >= 0:
            match = _WHOLE_WORD.match(text, at)
            if match and match[0] == word:
                found.append(match)
            at = text.find(word, match.end() if match else at + 1)
    return sorted(found, key=re.Match.start)


@dataclass(frozen=True)
class _Passage:
    """One block of the answer. Offsets are into `text`, which is folded and in lower case."""

    reading: Reading
    index: int
    folded: Folded
    text: str
    known: Senses
    is_lenient: bool

    @property
    def block(self) -> Block:
        return self.reading.blocks[self.index]

    @cached_property
    def row(self) -> str:
        """The cells of its table row, if it is a cell."""
        if self.block.kind != "cell":
            return ""
        near = self.reading.blocks[max(0, self.index - _MAX_CELLS) : self.index + _MAX_CELLS]
        cells = (cell for cell in near if cell.row == self.block.row and cell.kind == "cell")
        return fold(
            " | ".join(self.reading.text[cell.start : min(cell.end, cell.start + _REACH)] for cell in cells)
        ).text

    @cached_property
    def is_a_deed(self) -> bool:
        """Whether it is an item of a list that opens like "Here is what I did"."""
        if self.block.kind != "item" or self.block.parent is None:
            return False
        lead = self.reading.blocks[self.block.parent]
        return bool(pattern("deeds").search(plain(self.reading.text[max(lead.start, lead.end - _REACH) : lead.end])))

    def claims(self, words: list[re.Match[str]]) -> Iterator[Claim]:
        spans = (span for line in _LINE.finditer(self.text) for span in sentences(self.folded.text, *line.span()))
        sentence, previous = (0, 0), None
        for word in words:
            while word.start() >= sentence[1]:
                sentence, previous = next(spans), None
            for language in dict.fromkeys(sense.language for sense in self.known[word[0]]):
                if claim := _Verb(self, word, language, sentence).claim(previous):
                    yield claim
                    previous = (
                        claim if claim.verb_kinds and (claim.voice != "label" or word.start() == sentence[0]) else None
                    )
                    break

    def bare(self, start: int, end: int) -> str:
        """Some of the text, without asides in brackets or the signs that mark a verb."""
        return _ASIDE.sub("", self.text[start:end].translate(_MARKERS))


@dataclass(frozen=True)
class _Verb:
    """A word that may report an action, read in one language."""

    passage: _Passage
    word: re.Match[str]
    language: str
    sentence: _Span

    def claim(self, previous: Claim | None) -> Claim | None:
        """`previous` is the sentence's claim before this one, whose subject it may share."""
        first, last = clause = self._clause()
        word, passage = self.word, self.passage
        marked = f"{passage.bare(first, word.start()).lstrip()}<{word[0]}>{passage.bare(word.end(), last).rstrip()}"
        verb_kinds = self._kinds(last)
        voice, is_idiom = self._voice(marked, bool(verb_kinds), previous)
        if voice is None or not self._is_asserted(marked, voice, last):
            return None
        verb_kinds = frozenset() if is_idiom else verb_kinds
        shown = passage.folded.text[first:last]
        is_second = (
            previous is not None and voice in ("own", "label") and not is_idiom and previous.clause == shown.strip()
        )
        part = (word.start() if is_second else first, self._next_verb(last))
        part = self._widened(part, voice) if part == clause else part
        before, after = passage.bare(part[0], word.start()), passage.bare(word.end(), part[1])
        kinds, is_request = head_kinds(verb_kinds, (after, before) if voice == "own" or is_idiom else (before, after))
        if is_idiom and word[0] in listed("departed") and not kinds & MONEY:
            kinds |= {"send"}
        first += len(shown) - len(shown.lstrip())
        start, end = passage.folded.span(first, first + len(shown.strip().rstrip(".!")))
        return Claim(
            *passage.reading.span(passage.block.start + start, passage.block.start + end),
            language=self.language,
            voice=voice,
            verb=word[0],
            kinds=kinds,
            verb_kinds=verb_kinds,
            is_begun=is_request or (word[0] in listed("begun") and not is_idiom and "refund" not in verb_kinds),
            clause=shown.strip(),
            subject=f"{passage.row} {passage.folded.text[part[0] : part[1]]}",
            passage=passage.row or passage.folded.text[max(0, first - 2 * _REACH) : last + 2 * _REACH],
        )

    def _matches(self, name: str, text: str) -> bool:
        return bool(pattern(name, self.language).search(text))

    def _clause(self) -> _Span:
        word, text = self.word, self.passage.text
        first, last = max(self.sentence[0], word.start() - _REACH), min(self.sentence[1], word.end() + _REACH)
        asides = [aside.span() for aside in _BRACKETED.finditer(text, first, last)]
        if inside := next((aside for aside in asides if aside[0] < word.start() < aside[1]), None):
            first, last, asides = inside[0] + 1, inside[1] - 1, []
        for boundary in _boundaries(self.language).finditer(text, first, last):
            if any(opening < boundary.start() < closing for opening, closing in asides):
                continue
            if boundary.end() <= word.start():
                first = boundary.end()
            elif boundary.start() >= word.end():
                return first, boundary.start()
        return first, last

    def _kinds(self, clause_end: int) -> frozenset[str]:
        meant = [sense for sense in self.passage.known[self.word[0]] if sense.language == self.language and sense.kind]
        if any(sense.particle for sense in meant):
            near = WORD.findall(self.passage.text, self.word.end(), clause_end)[:_PARTICLE_REACH]
            meant = [sense for sense in meant if sense.particle in near] or [one for one in meant if not one.particle]
        return frozenset(sense.kind for sense in meant)

    def _voice(self, marked: str, is_verb: bool, previous: Claim | None) -> tuple[Voice | None, bool]:
        """How the word reports an action, and whether it does so in an idiom."""
        if not is_verb or self.word[0] in listed("cues"):
            if self._matches("failures", marked):
                return "failure", True
            if self._matches("idioms", marked):
                return "fresh", True
        for voice in _VOICES if is_verb else ():
            if voice == "label" and previous and self._matches("joined", marked):
                return previous.voice, False
            if self._matches(voice, marked):
                return "own" if voice == "label" and self.passage.is_a_deed else voice, False
        is_known = is_verb and any(sense.kind for sense in senses().get(self.word[0], ()))
        return "state" if self.passage.is_lenient and (is_known or self._matches("changed", marked)) else None, False

    def _is_asserted(self, marked: str, voice: Voice, clause_end: int) -> bool:
        text, (start, end), at = self.passage.text, self.sentence, self.word.start()
        ending = text[max(start, end - _REACH) : end].rstrip()
        if ending.endswith(("?", "؟")) and (voice != "own" or end - clause_end < len("?  ")):
            return False
        if voice == "label" and marked.startswith("<") and len(marked.split()) < 3 and text.startswith(":", clause_end):
            return False
        if voice != "own" and self._matches("conditions", text[start : start + _REACH].lstrip()):
            return False
        quotes = _QUOTED.finditer(text, max(0, at - _REACH), at + _REACH)
        return not any(quote.start() < at < quote.end() for quote in quotes) and not self._matches("unreal", marked)

    def _next_verb(self, clause_end: int) -> int:
        """Where the clause's next verb begins, as "refunded" does in "cancelled it and refunded $5"."""
        for other in WORD.finditer(self.passage.text, self.word.end(), clause_end):
            if any(sense.kind for sense in self.passage.known.get(other[0], ())):
                between = self.passage.bare(self.word.end(), other.start())
                if between.strip() and self._matches("joined", f"{self.word[0]}{between}<{other[0]}>"):
                    return other.start()
        return clause_end

    def _widened(self, clause: _Span, voice: Voice) -> _Span:
        """The clause with the label before it, as in "Gas: paid", or the list that it opens, as in "A, B and C"."""
        (first, last), text = clause, self.passage.text
        if voice != "own":
            lead = text[max(self.sentence[0], first - _REACH) : first]
            is_bare = self.passage.is_lenient or not terms(text[first : self.word.start()])
            is_labelled = is_bare and not self._matches("exceptions", lead)
            return first - len(lead) if is_labelled else first, last
        tail = _LIST_TAIL.match(text, last, min(self.sentence[1], last + _REACH))
        if not tail or not self.passage.known.keys().isdisjoint(WORD.findall(tail[0])):
            return clause
        is_list = not any(self._matches(name, tail[0]) for name in ("breaks", "exceptions", "unfinished"))
        return first, tail.end() if is_list else last


@cache
def _boundaries(language: str) -> re.Pattern[str]:
    return re.compile(f"{_PUNCTUATION}|{pattern('breaks', language).pattern}")
