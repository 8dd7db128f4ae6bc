"""Find every cell that has a claim's value, whatever its kind."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from decimal import Decimal

from ... import figures
from ...evidence.cells import LONG_CODE, Cell, Document
from ...evidence.index import MIN_ID
from ...evidence.tree import Node
from ...evidence.words import listed, split_key
from ...figures import Figure, Moment
from ...figures.measures import UNITS
from . import amounts, measures, signs
from .answer import Answer, Claim, Match
from .effort import Effort

_UNIX_TIMES = ((3e8, 4e9), (3e11, 4e12))
"""Seconds and milliseconds, from 1979 to 2096."""
_WHOLE = r"(?<![^\W_])(?<!\d[.,:/]){}(?![^\W_])(?![.,:/]\d)"
"""Not inside a longer word, number or timestamp."""
_MAX_TEXT = 5_000
_SHORT_FORM = re.compile(r"v?[0-9]++\.[0-9]++|(?=.*[a-f])[0-9a-f]{7,}+")
_STOPWATCH = re.compile(r"[0-9]{1,2}(?::[0-5][0-9]){1,2}")
_LABEL_REACH = 2
_DIGITS = re.compile(r"[0-9]+")
_WORD = re.compile(r"[^\W\d_]+")


class Lookup:
    def __init__(
        self, answer: Answer, documents: list[Document], rounded: bool, named: Container[Node], effort: Effort
    ) -> None:
        self._answer, self._documents, self._rounded = answer, documents, rounded
        self._named, self._effort = named, effort

    def match(self, claim: Claim) -> None:
        """Give a claim its matches, and settle whether it is a name or an amount."""
        figure = claim.figure
        claim.matches = self._matches(claim)
        claim.is_name = figure.kind in ("date", "time", "identifier")
        if figure.kind == "ordinal":  # "the 14th" may be a day
            claim.is_name = any(match.cell.figure and match.cell.figure.kind == "date" for match in claim.matches)
        if figure.kind == "quantity" and not figure.unit and not figure.spelled and not claim.is_name:
            is_id = figure.value >= MIN_ID and any(not match.cell.is_amount for match in claim.matches)
            claim.is_name = is_id or (not claim.matches and (bool(figure.moments) or len(figure.code) >= LONG_CODE))

    def _matches(self, claim: Claim) -> list[Match]:
        figure = claim.figure
        if figure.kind in ("date", "time"):
            cells = self._moments(figure) or self._unix_times(figure) or self._pieced_together(figure)
            cells = cells or self._stopwatch(claim)
        elif figure.kind == "identifier":
            cells = self._codes(figure)
        else:
            cells = self._moments(figure) if figure.moments else self._codes(figure) if figure.code else []
            if (
                found := self._amounts(claim)
                or self._parts(claim)
                or self._scaled_by_a_note(claim)
                or self._spent_on(claim)
            ):
                return [*map(Match, cells), *found]
        return [Match(cell) for cell in cells or self._verbatim(claim) or self._shortened(claim)]

    def _amounts(self, claim: Claim) -> list[Match]:
        found = amounts.find(claim.figure, self._documents, self._rounded, self._named)
        if claim.figure.kind == "quantity" and not claim.figure.unit and claim.last < claim.sentence.last:
            noun = self._answer.written[claim.last]
            found = [match for match in found if not noun.islower() or measures.may_count(noun, match.cell)]
        for match in found:
            match.fault = match.fault or signs.fault(self._answer, claim, match.cell)
        return found

    def _parts(self, claim: Claim) -> list[Match]:
        """A compound such as "5 ft 11 in" may be stored as its parts."""
        found = [self._amounts(replace(claim, figure=part)) for part in claim.figure.parts]
        return found[0] if found and all(found) else []

    def _scaled_by_a_note(self, claim: Claim) -> list[Match]:
        """A table's scale may be given anywhere in its document: "Amounts are in millions"."""
        figure = claim.figure
        if figure.scale == 1:
            return []
        noted = [document for document in self._documents if figure.scale in document.index.hints.noted_scales]
        bare = replace(figure, value=figure.value / figure.scale, step=figure.step / figure.scale, alternatives=())
        found = amounts.find(bare, noted, self._rounded, self._named)
        return [match for match in found if not match.cell.figure or match.cell.figure.scale == 1]

    def _spent_on(self, claim: Claim) -> list[Match]:
        """Money under a key that looks like a count: "$96 on utilities"."""
        if claim.figure.kind != "money":
            return []
        label = {*self._answer.before(claim, _LABEL_REACH), *self._answer.after(claim, _LABEL_REACH)[1:]}
        bare = replace(claim.figure, kind="quantity", currencies=frozenset())
        found = amounts.find(bare, self._documents, self._rounded, self._named)
        spent = (match for match in found if measures.may_be_spent_on(match.cell, label))
        return [
            match for match in spent if not (held := match.cell.measure.currencies) or held & claim.figure.currencies
        ]

    def _stopwatch(self, claim: Claim) -> list[Cell]:
        """A length of time written as a time of day is: 1:35 for 95 seconds."""
        if not (found := _STOPWATCH.fullmatch(claim.text)):
            return []
        total = sum(int(part) * 60**place for place, part in enumerate(reversed(found[0].split(":"))))
        lengths = (Figure("quantity", 0, 0, Decimal(total), unit=UNITS[name]) for name in ("s", "min"))
        matches = (match for length in lengths for match in amounts.find(length, self._documents, self._rounded))
        return [match.cell for match in matches if not match.fault and any(hint.unit for hint in match.cell.measure)]

    def _moments(self, figure: Figure) -> list[Cell]:
        return [cell for moment in figure.moments for cell in self._at(moment)]

    def _at(self, moment: Moment) -> Iterator[Cell]:
        for document in self._documents:
            yield from document.cells(document.index.moments(moment))

    def _unix_times(self, figure: Figure) -> list[Cell]:
        cells = []
        for document in self._documents:
            positions = [at for low, high in _UNIX_TIMES for at in document.index.between(low, high)]
            self._effort.spend(len(positions))
            for cell in document.numbers(positions):
                held = None if cell.name.is_money or cell.name.is_identity else figures.from_unix(cell.value)
                if held and any(held.within(moment) for moment in figure.moments):
                    cells.append(cell)
        return cells

    def _pieced_together(self, figure: Figure) -> list[Cell]:
        """A date whose year stands apart from the rest of it, as when a user writes "May 20" and a tool "2024"."""
        for moment in figure.moments:
            if not moment.year or not (years := self._years(moment)):
                continue
            rest = self._at(moment._replace(year=None))
            if cells := [cell for cell in rest if cell.figure and not cell.figure.moments[0].year]:
                return cells
            if cells := [year for year in years if _has_month_and_day(year, moment)]:
                return cells
        return []

    def _years(self, moment: Moment) -> list[Cell]:
        year = Figure("quantity", 0, 0, Decimal(moment.year or 0))
        numbers = [match.cell for match in amounts.find(year, self._documents, rounded=False)]
        return [*numbers, *self._at(Moment(moment.year, calendar=moment.calendar))]

    def _codes(self, figure: Figure) -> list[Cell]:
        documents = self._documents
        cells = [cell for document in documents for cell in document.cells(document.index.codes.get(figure.code, ()))]
        if cells or figure.kind != "identifier":
            return cells
        digits = figure.value or (Decimal(figure.code) if figure.code.isdecimal() else 0)
        if not digits:
            return []
        # "HTTP 429" and "#4417" may be stored as a bare number, but not as part of another identifier.
        number = Figure("quantity", 0, 0, Decimal(digits))
        found = [match.cell for match in amounts.find(number, documents, rounded=False)]
        return [cell for cell in found if not cell.figure or not cell.figure.code or cell.figure.code.isdecimal()]

    def _verbatim(self, claim: Claim) -> list[Cell]:
        """A copy always has a source, even where the words around it made the parser read the two differently."""
        figure = claim.figure
        is_heading = not listed("sections").isdisjoint(self._answer.before(claim, 1))
        if figure.kind not in ("identifier", "date", "time") and not figure.code and not is_heading:
            return []
        digits = max(_DIGITS.findall(claim.text), key=len, default="")
        likely = [document for document in self._documents if digits in document.source.text]
        if not likely:
            return []
        self._effort.spend(sum(len(document.index.tree.strings) for document in likely))
        pattern = re.compile(_WHOLE.format(re.escape(claim.text)), re.IGNORECASE)
        return [cell for document in likely if (cell := document.holds_text(pattern))][:1]

    def _shortened(self, claim: Claim) -> list[Cell]:
        """A version without its last part, or the start of a hash."""
        if not _SHORT_FORM.fullmatch(claim.text):
            return []
        start = claim.text.upper().lstrip("V") + "." * ("." in claim.text)
        for document in self._documents:
            self._effort.spend(len(codes := document.index.codes))
            if longer := next((code for code in codes if code.startswith(start)), None):
                return document.cells(codes[longer][:1])
        return []


def _has_month_and_day(year: Cell, moment: Moment) -> bool:
    """Whether the rest of a date is in the fields beside its year, or in the words around it."""
    if not moment.month or (year.figure and year.figure.kind == "date"):
        return False
    if year.in_prose or year.is_embedded:
        return not moment.day and any(
            figures.month_of(word) == moment.month for word in _WORD.findall(year.text, 0, _MAX_TEXT)
        )
    held = {
        split_key(key)[-1].lower(): value
        for key, value in year.node.entries()
        if isinstance(key, str) and split_key(key)
    }
    month = held.get("month")
    month = figures.month_of(month) if isinstance(month, str) else month
    return month == moment.month and moment.day in (None, held.get("day"))
