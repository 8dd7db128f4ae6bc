"""Find every fact that has a claim's value, whatever its kind. Floats find them, and decimals confirm them."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice, product

from ....evidence.document import Document
from ....evidence.facts import Fact
from ....evidence.fields import name_of
from ....evidence.library import Library
from ....evidence.strings import figures_in_key, is_number
from ....evidence.tables import ABSENT, Column
from ....figures import Figure
from ..budget import Budget
from ..claims import Claim, Mentions, Passage
from .moments import moment_supports
from .short_forms import short_forms
from .signs import sign_conflict
from .support import Conflict, Support
from .units import conversions, factors
from .windows import Window, is_a_count, windows

_ONE_DIGIT = 10
_MAX_CANDIDATES = 60
"""For one figure in one source. Past it, only the records that the answer names are read."""
_JUST_UNDER, _JUST_OVER = 1 - 1e-9, 1 + 1e-9
_WHOLE = r"(?<![^\W_])(?<!\d[.,:/]){}(?![^\W_])(?![.,:/]\d)"
"""Not inside a longer word, number or timestamp."""
_SHORT_FORM = re.compile(r"v?[0-9]++\.[0-9]++|(?=.*[a-f])[0-9a-f]{7,}+")
_MIN_VERBATIM = 3
_YEAR_IN = {"week": 52, "month": 12, "day": 365}


class Lookup:
    def __init__(self, passage: Passage, library: Library, mentions: Mentions, rounded: bool, budget: Budget) -> None:
        self._passage, self._library, self._mentions = passage, library, mentions
        self._rounded, self._budget = rounded, budget
        self._moments: dict[Hashable, list[Support]] = {}

    def supports(self, claim: Claim) -> list[Support]:
        found = self._admitted(claim, self._by_value(claim))
        if claim.is_stated and all(support.conflict for support in found):
            found += self._admitted(claim, list(self._by_text(claim)))
        self._budget.spend(len(found))
        return found

    def operand_supports(self, claim: Claim) -> list[Support]:
        """An operand has no unit or sign of its own, and may give 15% as 0.15, or an increase of 15% as 1.15."""
        figure = claim.figure
        shares = [] if claim.is_name or figure.step >= 1 else [abs(figure.value), abs(abs(figure.value) - 1)]
        forms = [
            replace(figure, kind="percent", value=share * 100, step=figure.step * 100, alternatives=())
            for share in shares
        ]
        forms += [] if claim.is_name else [replace(figure, kind=kind) for kind in ("money", "percent")]
        found = [each for form in (figure, *forms) for each in self._by_value(replace(claim, figure=form))]
        sound = [each for each in found if not each.conflict or each.conflict.about == "sign"]
        sound = [each for each in sound if each.fact.column.role != "argument" and self._library.is_source(each.fact)]
        return [
            each._replace(conflict=None) for each in sound if each.is_exact or abs(figure.value) >= 100 * figure.step
        ]

    def agrees(self, claim: Claim, fact: Fact) -> bool:
        """Whether a fact has the claim's value."""
        figure = claim.figure
        if fact.figure and fact.sort != "amount":
            is_same_code = bool(figure.code) and figure.code in (fact.figure.code, *fact.figure.short_codes)
            return is_same_code or any(held.within(said) for held in fact.figure.moments for said in figure.moments)
        noted = self._noted(figure, self._library.document(fact.column.table))
        support = _compared(figure, fact, windows(figure, self._rounded), noted)
        return support is not None and not support.conflict

    def _by_value(self, claim: Claim) -> list[Support]:
        figure, documents = claim.figure, self._library.documents
        found = list(self._by_moment(figure, self._zone(claim))) if figure.moments else []
        if figure.kind == "ordinal":  # "the 14th" may be a day, but only a date's own
            found = found if not figure.spelled else []
        if figure.code:
            coded = (fact for document in documents for fact in islice(document.with_code(figure.code), 3000))
            found += [Support(fact) for fact in coded if claim.is_name or fact.sort == "identifier"]
        if figure.kind == "identifier" and figure.code.lstrip("*").isdecimal():
            found += self._amounts(replace(claim, figure=replace(figure, step=Decimal(0))))
        elif not claim.is_name:
            found += self._amounts(claim)
            if claim.noted_scale != 1 and figure.scale == 1:
                scaled = replace(figure, value=figure.value * claim.noted_scale, step=figure.step * claim.noted_scale)
                found += self._amounts(replace(claim, figure=replace(scaled, alternatives=())))
            if not found and figure.parts:  # "5 ft 11 in" may be stored as its parts
                parts = [self._amounts(replace(claim, figure=part)) for part in figure.parts]
                found = parts[0] if all(parts) else []
        return found

    def _by_moment(self, figure: Figure, zone: str) -> list[Support]:
        key = figure.kind, figure.moments, figure.zone, zone
        if (found := self._moments.get(key)) is None:
            found = self._moments[key] = moment_supports(self._library, figure, zone)
        return found

    def _amounts(self, claim: Claim) -> list[Support]:
        figure, found = claim.figure, []
        spans = windows(figure, self._rounded)
        rough = [(float(low), float(high)) for low, high in spans]
        for document in filter(len, self._library.documents):
            cells: list[tuple[Column, int]] = []
            noted = self._noted(figure, document)
            for factor in factors(figure, document.hints, noted):
                for low, high in rough:
                    cells += document.between(low / factor * _JUST_UNDER, high / factor * _JUST_OVER)
            if len(cells) > _MAX_CANDIDATES:
                self._budget.spend(len(cells) // 20)
                named = {table: self._mentions.named_rows(table) for table in {column.table for column, _ in cells}}
                cells.sort(key=lambda cell: cell[0].table.size > 1 and cell[1] not in named[cell[0].table])
            for column, row in dict.fromkeys(cells[: 3 * _MAX_CANDIDATES]):
                facts = document.at(column, row)
                self._budget.spend(len(facts) // 20)
                for fact in facts:
                    if (not fact.figure or is_number(fact.figure)) and (
                        support := _compared(figure, fact, spans, noted)
                    ):
                        conflict = support.conflict or sign_conflict(self._passage, self._library, claim, fact)
                        found.append(support._replace(conflict=conflict) if conflict else support)
        return found

    def _noted(self, figure: Figure, document: Document) -> tuple[Decimal, ...]:
        """The scales that a note in the source, or in the system prompt, may give a number."""
        if figure.scale == 1 and figure.kind != "money":
            return ()
        if figure.scale < 1:  # "85p" copies a number that is stored in pence
            return (figure.scale,)
        return self._library.noted_scale, document.noted_scale if figure.scale != 1 else min(
            document.noted_scale, Decimal(1)
        )

    def _zone(self, claim: Claim) -> str:
        if claim.figure.zone or not claim.is_name or not self._passage.zoned:
            return claim.figure.zone
        start, end = self._passage.span(*self._passage.sentences[claim.sentence][:2])
        return next((figure.zone for figure in self._passage.zoned if start <= figure.start < end), "")

    def _by_text(self, claim: Claim) -> Iterator[Support]:
        """A figure may restate a field's name, or be written in the source in a way that reads as something else."""
        figure = claim.figure
        if figure.kind != "money" and figure.kind != "identifier":
            yield from (Support(fact, "key") for fact in self._keys(claim))
        if len(claim.text) >= _MIN_VERBATIM and figure.kind not in ("money", "percent") and not figure.spelled:
            yield from self._written_as([claim.text])
        yield from self._written_as(short_forms(self._passage, claim))
        if _SHORT_FORM.fullmatch(claim.text):  # a version without its last part, or the start of a hash
            start = claim.text.upper().lstrip("V") + "." * ("." in claim.text)
            for document in self._library.documents:
                self._budget.spend(len(codes := document.codes()) // 20)
                for code in islice((code for code in codes if code.startswith(start)), 1):
                    yield from map(Support, document.with_code(code))
        is_an_ending = "ending" in self._passage.cues(max(0, claim.first - 2), claim.first)
        for document in self._library.documents if is_an_ending and len(claim.text) >= _MIN_VERBATIM else ():
            self._budget.spend(len(codes := document.codes()) // 20)
            for code in islice((code for code in codes if code.endswith(claim.text)), 1):
                yield from map(Support, document.with_code(code))
        if figure.kind == "ordinal":
            for document in self._library.documents:
                for table in (table for table in document.tables if table.columns and 0 < figure.value <= table.size):
                    yield Support(document.name_fact(table.columns[0], int(figure.value) - 1), "position")

    def _written_as(self, forms: Iterable[str]) -> Iterator[Support]:
        for form, document in product(forms, self._library.documents):
            if form.lower() in document.lowered:
                fact = document.containing(re.compile(_WHOLE.format(re.escape(form)), re.IGNORECASE))
                yield from map(Support, filter(None, [fact]))

    def _keys(self, claim: Claim) -> Iterator[Fact]:
        figure = claim.figure
        is_a_year = figure.unit is not None and _YEAR_IN.get(figure.unit.name) == figure.value
        for document in self._library.documents:
            for field, (column, *_) in document.labels.columns_of_field.items():
                held = (each for key in (*field, *column.table.name, document.name) for each in figures_in_key(key))
                if any(_is_same(figure, each) for each in held) or (is_a_year and "annual" in name_of(field).words):
                    filled = (row for row, value in enumerate(column.values) if value is not ABSENT)
                    yield document.name_fact(column, next(filled, 0))
            for column, places in document.strings.items():
                is_a_key = column.role == "key" or (column.table.size == 1 and name_of(column.field).is_a("limit"))
                keys = islice(places.items(), 200 if is_a_key else 0)  # as in `"period": "last_30_days"`
                yield from (
                    document.name_fact(column, rows[0])
                    for key, rows in keys
                    if any(_is_same(figure, each) for each in figures_in_key(key))
                )

    def _admitted(self, claim: Claim, supports: list[Support]) -> list[Support]:
        admitted = []
        for support in supports:
            if support.fact.column.role != "argument":
                if self._library.is_source(support.fact):
                    admitted.append(support)
            elif self._reports_the_call(claim, support.fact):
                admitted.append(support._replace(kind="argument"))
        return admitted

    def _reports_the_call(self, claim: Claim, asked: Fact) -> bool:
        """Arguments say what was asked: a period, a filter or a limit, or what an action was done with."""
        outcome = self._library.outcome(asked.column.table)
        if outcome and outcome.has_side_effect and not asked.name.is_a("limit"):
            said = self._passage.cues(*self._passage.sentences[claim.sentence][:2])
            is_only_tried = asked.sort in ("date", "time") or not said.isdisjoint(("negation", "trouble"))
            return (outcome.status != "failed" or is_only_tried) and not asked.in_prose
        if claim.is_name or claim.may_be_year or claim.mood == "background":
            return asked.sort != "identifier" or not outcome or outcome.status != "failed"
        if asked.figure and asked.shown != asked.text and claim.figure.kind == "quantity" and not asked.in_prose:
            return True  # a part of the name that was searched for
        if claim.text == asked.text and claim.figure.kind == "quantity":
            return True  # an id, since it is given as a string
        opening = self._passage.sentences[claim.sentence].first
        is_bound = claim.figure.hedge not in ("", "about", "nearly") or "filter" in self._passage.cues(
            opening, claim.first
        )
        return is_bound or (
            claim.figure.kind == "quantity" and (asked.name.is_a("limit") or bool(asked.figure and asked.figure.unit))
        )


def _compared(figure: Figure, fact: Fact, spans: list[Window], noted: tuple[Decimal, ...]) -> Support | None:
    stated = abs(figure.value)
    stored = [reading.value for reading in fact.figure.readings] if fact.figure else [fact.value]
    for factor, conflict in conversions(figure, fact, noted):
        for number in stored:
            size = abs(number) * factor
            if size == stated:
                return Support(fact, "value", True, factor, conflict)
            # A wrong unit on a value that only rounds to the figure is a coincidence; a wrong currency seldom is.
            if (
                factor == 1
                and figure.kind == "percent"
                and size < 1
                and not fact.measure.certain.unit
                and fact.name.is_a("ratio")
            ):
                conflict = conflict or Conflict("scale", "fractions of 1")  # 0.729 is 72.9%, and not 0.73%
            may_round = (
                fact.sort == "amount"
                and not is_a_count(figure)
                and (not conflict or conflict.about in ("currency", "scale"))
            )
            if (
                may_round
                and any(low <= size <= high for low, high in spans)
                and not _is_a_loose_percentage(figure, fact)
            ):
                return Support(fact, "value", False, factor, conflict)
    return None


def _is_a_loose_percentage(figure: Figure, fact: Fact) -> bool:
    """Nearly any table has a number that rounds to "4%", so one that nothing marks as a rate must be exact."""
    is_unmarked = not fact.measure.likely.unit and fact.name.kinds.isdisjoint(("ratio", "change")) and not fact.in_prose
    is_short = figure.kind == "percent" and figure.step >= 1 and abs(figure.value) < _ONE_DIGIT
    return is_short and is_unmarked and abs(fact.value) > 1 and not fact.measure.certain.unit


def _is_same(said: Figure, held: Figure) -> bool:
    if any(moment.within(claimed) for moment in held.moments for claimed in said.moments):
        return True
    return said.kind not in ("date", "time") and held.kind not in ("date", "time") and said.value == held.value
