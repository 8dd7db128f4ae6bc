"""The values that a formula may use, each with the cost of supposing that it was meant."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import log

from .....evidence.facts import Fact
from .....evidence.library import Library
from .....evidence.tables import Record, Table
from .....model.locks import cached_property
from ...claims import Claim, Context, Passage
from ...weights import OPERAND
from ..support import Support
from ..windows import is_a_count
from .equations import Equation, equations
from .formula import ANY, COUNT, PERCENT, Formula, Operand, is_a_reference, kind_of, kind_of_fact, percent_factor

_NEAREST, _IN_SENTENCE, _UNIT = 40, 8, 6
_MAX_TABLES, _MAX_ROWS, _MAX_COLUMNS, _MAX_IN_CELL = 40, 12, 40, 30


class Known:
    """The figures of the answer that are grounded so far."""

    def __init__(self, passage: Passage, claims: Sequence[Claim], peers: Mapping[Claim, Sequence[Claim]]) -> None:
        self.passage, self.claims, self.peers = passage, claims, peers
        self.cited: dict[Claim, Support | None] = {}
        """The claims that stand by their value, each with its support if it needs one."""
        self.earlier: list[Operand] = []
        """Those of the answers before, each of which was checked in its turn."""

    @cached_property
    def operands(self) -> dict[Claim, Operand]:
        """Those that are cited, and then those that turn out to be computed."""
        return {claim: _as_operand(claim, support) for claim, support in self.cited.items()}

    @cached_property
    def position(self) -> dict[Claim, int]:
        return {claim: at for at, claim in enumerate(self.claims)}

    @cached_property
    def _background(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.mood == "background"]

    @cached_property
    def equations(self) -> dict[Claim, list[Equation]]:
        """Those that each claim is a term or the result of."""
        found: dict[Claim, list[Equation]] = {}
        for equation in equations(self.passage, self.claims):
            for claim in (*equation.terms, equation.result):
                found.setdefault(claim, []).append(equation)
        return found

    def add_computed(self, claim: Claim, formula: Formula) -> None:
        kind = "date" if claim.is_name else kind_of(claim.figure)
        fields, groups = ({getattr(each, part) for each in formula.operands} for part in ("field", "group"))
        field, group = (next(iter(shared)) if len(shared) == 1 else None for shared in (fields, groups))
        is_negative = claim.figure.value < 0
        self.operands[claim] = Operand(
            abs(formula.value), kind, claim.text, 0, None, claim, formula, field, group, is_negative
        )

    def in_sentence(self, claim: Claim) -> list[Claim]:
        """The amounts of a claim's sentence, or of its table's row."""
        at, unit = self.position[claim], self.passage.unit(claim.sentence)
        near = self.claims[max(0, at - _IN_SENTENCE) : at + _IN_SENTENCE]
        return [each for each in near if each.sentence in unit and not each.is_name and each.is_stated]

    def around(self, claim: Claim) -> Iterator[Operand]:
        """Each with a cost that grows with its distance from a claim."""
        at = self.position[claim]
        for other in dict.fromkeys((*self.claims[max(0, at - _NEAREST) : at + _NEAREST], *self._background)):
            if other is not claim and (operand := self.operands.get(other)):
                yield operand._replace(cost=self._cost(claim, other))
        yield from self.earlier

    def _cost(self, claim: Claim, other: Claim) -> float:
        if other.mood == "background":
            return OPERAND["question"]
        passage = self.passage
        block, theirs = passage.block_of(claim.sentence), passage.block_of(other.sentence)
        between = OPERAND["per_figure_between"] * min(12, abs(self.position[claim] - self.position[other]) - 1)
        between += OPERAND["later_in_the_answer"] * (other.first > claim.first and other.sentence != claim.sentence)
        between += OPERAND["mere_prose"] * (other.mood == "tentative" and other.sentence != claim.sentence)
        if other.sentence == claim.sentence or (block.kind == "cell" and block.row == theirs.row):
            return OPERAND["same_sentence"] + between
        if abs(passage.sentences[claim.sentence].block - passage.sentences[other.sentence].block) == 0:
            return (OPERAND["same_sentence"] + OPERAND["same_list"]) / 2 + between
        is_near = other.sentence in passage.scopes(claim.sentence) or other in self.peers.get(claim, ())[:_NEAREST]
        return OPERAND["same_list" if is_near else "same_answer"] + between


def _as_operand(claim: Claim, support: Support | None) -> Operand:
    figure, fact = claim.figure, support.fact if support else None
    if claim.is_name or is_a_reference(figure) or (fact and fact.sort != "amount"):
        return Operand(0, "date" if figure.moments else "name", claim.text, 0, fact, claim)
    value = fact.value * support.factor if fact and support and support.kind == "value" else figure.value
    value, kind = value * percent_factor(figure), kind_of(figure)
    kind = kind_of_fact(fact) if kind == ANY and fact else kind
    if kind == ANY and (figure.spelled or is_a_count(figure)) and not (fact and fact.name.is_a("money")):
        kind = COUNT
    field, group = (fact.column.field, fact.record) if fact and not fact.in_prose else (None, None)
    is_negative = value < 0 or figure.value < 0
    return Operand(float(abs(value)), kind, claim.text, 0, fact, claim, None, field, group, is_negative)


def tables_in_play(library: Library, context: Context, known: Known) -> list[Table]:
    """Those that the answer quotes or names, and then the newest."""
    quoted = [fact.column.table for operand in known.operands.values() if (fact := operand.fact)]
    named = [table for _, mention in context.mentions for table in mention.rows]
    around = [
        near for table in dict.fromkeys((*named, *quoted)) for near in (table, *table.children, table.parent) if near
    ]
    rest = [table for document in library.documents[:_MAX_TABLES] for table in document.tables[:_MAX_TABLES]]
    return list(dict.fromkeys((*around, *rest)))[:_MAX_TABLES]


def fact_operands(library: Library, context: Context, tables: Sequence[Table]) -> Iterator[Operand]:
    """The numbers of the records that are named, of the rows beside those, and of every small table."""
    for table in tables:
        base = OPERAND["fact"] + OPERAND["newest_result"] * (library.document(table) is library.documents[0])
        for row, doubt in _rows(context, table).items():
            record_cost = base + doubt + OPERAND["named_record"] * min(1.0, context.naming(Record(table, row)))
            for column in table.columns[:_MAX_COLUMNS]:
                facts = library.at(column, row)
                if len(facts) > _MAX_IN_CELL:
                    facts = sorted(facts[:400], key=lambda fact: -context.coverage(fact.words))[:_MAX_IN_CELL]
                for fact in facts:
                    if (
                        fact.sort in ("amount", "date", "time")
                        and column.role != "argument"
                        and library.is_source(fact)
                    ):
                        cost = record_cost + _field_cost(context, fact) + log(len(facts)) / 3
                        yield from readings_of(library, fact, max(cost, OPERAND["least_for_a_fact"]))


def _field_cost(context: Context, fact: Fact) -> float:
    named = context.strongest(fact.words)
    whole = named if fact.in_prose else context.coverage(fact.name.core)
    is_bookkeeping = fact.column.role == "length" or fact.name.is_a("bookkeeping")
    is_among_words = fact.sort == "amount" and fact.figure is not None and len(fact.text) > len(fact.shown) + _UNIT
    doubt = OPERAND["bookkeeping"] * is_bookkeeping + OPERAND["among_words"] * is_among_words
    return OPERAND["named_field"] * named + OPERAND["whole_field"] * whole + doubt * (1 - whole)


def readings_of(library: Library, fact: Fact, cost: float) -> Iterator[Operand]:
    """A fact in its own unit, and as a percentage or at a sibling's scale where it may be meant so."""
    field, group = (None, None) if fact.in_prose else (fact.column.field, fact.record)
    if fact.sort != "amount":
        yield Operand(0, "date", fact.shown, cost, fact, None, None, field, group)
        return
    if fact.figure and is_a_reference(fact.figure):
        return
    certain, likely = fact.measure
    value, kind = float(abs(fact.value) * certain.scale), kind_of_fact(fact)
    operand = Operand(value, kind, fact.shown, cost, fact, None, None, field, group, fact.value < 0)
    if value:
        yield operand
    if certain.scale > 1 and value:  # a cost per million requests divides by the number as it is stored
        yield operand._replace(value=float(abs(fact.value)), kind=ANY, cost=cost + 0.5)
    if kind == ANY and value and fact.name.is_a("ratio") and value <= 100:
        yield operand._replace(value=value * 100 if value < 1 else value, kind=PERCENT)
    for scale in {likely.scale, library.noted_scale} - {1} if certain.scale == 1 and value else ():
        yield operand._replace(value=value * float(scale), cost=cost + 0.3)


def _rows(context: Context, table: Table) -> dict[int, float]:
    """The rows worth trying, each with the doubt that it is meant."""
    rows = {row: log(table.size) / 2 for row in (range(table.size) if table.size <= _MAX_ROWS else (0, table.size - 1))}
    for _, mention in context.mentions[:8] if table.size > 1 else ():
        if len(named := mention.rows_in(table)) <= _MAX_ROWS // 2:
            for row in named:
                rows |= {
                    near: min(rows.get(near, 9), 0.5)
                    for near in (row - 1, row + 1)
                    if 0 <= near < table.size and near not in rows
                }
                rows[row] = min(rows.get(row, 9), log(len(named)) / 2)
    return rows | dict.fromkeys(islice(context.best_rows(table) or (), 2), 0.0)
