"""Turn the passage's figures into claims."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from ....evidence.measures import noted_scale
from ....figures import Figure, Reading, read_hint
from ....text.folding import fold
from ....text.words import Cue, Word, of_kind
from .claim import Claim
from .moods import Moods
from .passage import BREAKS, Passage

_DIRECTION_BEFORE, _DIRECTION_AFTER, _YARDSTICK = 6, 3, 5
_LAST_DAY, _UNIT_REACH = 31, 16
_SIDES = re.compile(r" [×x] (?:[\d.,]+ [×x] )?(?=\d)")
_JOINS_DAYS = re.compile(r",? (?:and|or|&|to|through|until) |, |/|–")
_WAYS = frozenset(("rise", "fall", "more", "less", "surplus", "shortfall"))


def claims_of(passage: Passage, allow: tuple[str, ...], is_partial: bool) -> list[Claim]:
    """One for each figure, and for each end of a range."""
    moods, allowed = Moods(passage, is_partial), _allowed(passage.text, allow)
    scale = noted_scale(passage.reading.text)
    claims: list[Claim] = []
    reached = 0
    for figure, (first, last) in zip(passage.figures, passage.places, strict=True):
        sentence = passage.sentence_of[first]
        floor = max(reached, passage.sentences[sentence].first)
        is_an_article = figure.spelled and "article" in passage.word_cues[first] and last - first == 1  # "un 7 %"
        reached = reached if is_an_article else 0 if figure.kind in ("date", "time", "identifier") else last
        after = _leading_cues(passage, first, floor)
        for end in figure.ends or (figure,):
            read = _in_its_cell(passage, sentence, end, last)
            if read.kind == "quantity" and not read.unit:
                read = _with_the_last_sides_unit(passage, read)
                read = _as_a_further_day(passage, claims[-1], read, last) if claims else read
            text = passage.text[end.start : end.end]
            claim = Claim(read, text, first, last, sentence, after=after, in_range=bool(figure.ends), noted_scale=scale)
            claim.mood = "assumed" if allowed and allowed.issuperset(_digits(passage.text, end)) else moods.of(claim)
            claim.direction = 0 if claim.is_name else _direction(passage, claim, floor)
            claims.append(claim)
    return claims


def _leading_cues(passage: Passage, first: int, floor: int) -> frozenset[Cue]:
    start, floor = first, max(floor, first - 3)
    while start > floor and (word := passage.words[start - 1]).cues and (not word.stem or "versus" in word.cues):
        start -= 1
    return passage.cues(start, first)


def _with_the_last_sides_unit(passage: Passage, figure: Figure) -> Figure:
    """The 80 of "80 × 45 cm" is in centimetres too."""
    sides = _SIDES.match(passage.text, figure.end)
    last = passage.figures_between(sides.end(), sides.end() + _UNIT_REACH)[:1] if sides else []
    is_a_size = last and last[0].unit and last[0].unit.dimension == "length"
    return replace(figure, unit=last[0].unit, code="", moments=()) if is_a_size else figure


def _as_a_further_day(passage: Passage, previous: Claim, figure: Figure, last: int) -> Figure:
    """The 19 of "May 17 or 19" is a day of May."""
    date = previous.figure
    if date.kind != "date" or figure.unit or not 1 <= figure.value <= _LAST_DAY:
        return figure
    is_joined = _JOINS_DAYS.fullmatch(passage.text, date.end, figure.start)
    counts = any(word.stem for word in passage.words[last : min(last + 1, passage.sentences[previous.sentence].last)])
    if (
        not is_joined
        or counts
        or figure.spelled
        or figure.step != 1
        or not 0 < (date.moments[0].day or 0) < figure.value
    ):
        return figure
    return replace(figure, kind="date", moments=(date.moments[0]._replace(day=int(figure.value)),), code="")


def _in_its_cell(passage: Passage, sentence: int, figure: Figure, last: int) -> Figure:
    """A bare number with the unit, currency and scale that its column's header gives it."""
    block = passage.block_of(sentence)
    if figure.kind == "ordinal" and passage.words[last : last + 1] and passage.words[last].plain == "percentile":
        return replace(figure, kind="quantity", moments=())
    if block.header is None or figure.kind not in ("quantity", "money") or figure.unit:
        return figure
    if figure.end - figure.start < len(passage.text[block.start : block.end].strip()) - 2:
        return figure
    if figure.sign == "()":  # an accountant's minus, since it fills the cell
        figure = replace(figure, value=-figure.value, sign="-", alternatives=())
    header = passage.blocks[block.header]
    hint = read_hint(passage.text[header.start : header.end])
    if hint.scale != 1 and figure.scale == 1:
        value, step = figure.value * hint.scale, figure.step * hint.scale
        others = tuple(Reading(each * hint.scale, size * hint.scale) for each, size in figure.alternatives)
        figure = replace(figure, value=value, step=step, alternatives=others, scale=hint.scale, moments=(), code="")
    if figure.kind == "money" or not (hint.currencies or hint.unit):
        return figure
    kind = "money" if hint.currencies else "percent" if hint.unit and hint.unit.name == "percent" else figure.kind
    return replace(figure, kind=kind, currencies=hint.currencies, unit=hint.unit, moments=())


def _direction(passage: Passage, claim: Claim, floor: int) -> int:
    """Which way its own sign, or the nearest word in its clause, says that it goes."""
    if claim.figure.sign in ("+", "-"):
        return 1 if claim.figure.sign == "+" else -1
    following = _past_an_aside(passage, claim.last)
    if _WAYS.isdisjoint(passage.cues(max(0, claim.first - _DIRECTION_BEFORE), following + _DIRECTION_AFTER)):
        return 0
    words, end = passage.words, passage.sentences[claim.sentence].last
    after = range(following, min(end, following + _DIRECTION_AFTER))
    before = range(claim.first - 1, max(floor, claim.first - _DIRECTION_BEFORE) - 1, -1)
    alone = (
        word.cues
        for word in words[claim.last : end][:1]
        if not any(each.stem or each.cues for each in words[claim.last + 1 : end][:1])
    )
    if way := sum(("surplus" in cues) - ("shortfall" in cues) for cues in alone):
        return way
    if way := _against_a_yardstick(words[following : min(end, following + _YARDSTICK)]):
        return way
    is_taken_off = (
        "deduction" in claim.after | passage.cues(max(floor, claim.first - 2), claim.first)
        and "than" not in claim.after
    )
    is_taken_off = is_taken_off or (
        "less" in words[claim.first - 1].cues and (passage.follows_a_figure(claim.first - 1))
    )  # "$90 less $5"
    if is_taken_off or not claim.after.isdisjoint(("level", "than", "versus")):
        before = range(0)
    leading = (
        words[max(0, claim.first - 2)].cues if passage.language != "en" and claim.first - 2 >= floor else frozenset()
    )
    if leading & {"more", "less"} and "of" in claim.after and not claim.figure.hedge:
        return way_of(leading)  # "supérieur de 5 €"
    if (
        "level" in claim.after
        and passage.cues(after.start, after.stop).isdisjoint(("more", "less"))
        and passage.language == "de"
    ):
        after = range(0)  # "auf 3 % gesunken"
    for positions in (after, before):
        for at in positions:
            word = words[at]
            if (word.plain in BREAKS and word.plain != ":") or "conjunction" in word.cues or word.plain[0].isdigit():
                break
            is_an_object = "than" in word.cues or ("preposition" in word.cues and "by" not in claim.after)
            if positions is before and is_an_object and word.plain.isascii():
                break
            if way := way_of(word.cues):
                is_next_figures = positions is after and not (at == following and "preposition" in word.cues)
                is_next_figures = is_next_figures and _leads_to_a_figure(words[at + 1 : min(end, at + 3)])
                is_bound = (
                    positions is before and claim.figure.hedge not in ("", "about", "nearly") and at >= claim.first - 2
                )
                if not is_next_figures and not (is_bound and word.cues & {"more", "less"}):
                    return way
    return 0


def _against_a_yardstick(following: list[Word]) -> int:
    """As in "$40 over the estimate", and unlike "$40 over the year"."""
    way = sum(("surplus" in word.cues) - ("shortfall" in word.cues) for word in following[:1])
    return way if way and any(word.stem in of_kind("allowance") for word in following) else 0


def _past_an_aside(passage: Passage, at: int) -> int:
    """The word after a figure, past a second one in brackets: "$500 (7%) below"."""
    ahead = passage.plains[at : at + _DIRECTION_AFTER + 1]
    return at + ahead.index(")") + 1 if ")" in ahead and ahead[0] == "(" else at


def _leads_to_a_figure(words: list[Word]) -> bool:
    return any(
        word.plain[0].isdigit()
        for word in takewhile(lambda word: word.plain not in BREAKS and "than" not in word.cues, words)
    )


def way_of(cues: frozenset[str]) -> int:
    return ("rise" in cues or "more" in cues) - ("fall" in cues or "less" in cues)


def _allowed(text: str, allow: tuple[str, ...]) -> set[int]:
    """The characters that the allow-list covers. Case and digit script do not matter."""
    covered = set[int]()
    for entry in allow:
        folded, pattern = fold(text), rf"(?<!\d)(?<!\d[.,]){re.escape(fold(entry).text)}(?![.,]?\d)"
        for found in re.finditer(pattern, folded.text, re.IGNORECASE):
            covered.update(range(*folded.span(*found.span())))
    return covered


def _digits(text: str, figure: Figure) -> Iterator[int]:
    return (at for at in range(figure.start, figure.end) if figure.spelled or text[at].isdecimal())
