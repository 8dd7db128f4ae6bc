"""Where an answer names records of the evidence: by a label, a part of one, an id or a date."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count

from ...evidence.cells import Cell, Document
from ...evidence.index import Index, index_of
from ...evidence.names import Named, Names, Phrase
from ...evidence.tree import Entry, Field, Node
from ...evidence.words import listed
from ...figures import Moment, month_of
from .answer import Answer, Claim, Sentence

_ARGUMENT = "(argument)"
"""Starts the field of a name that a record has only from the call that fetched it."""

_MAX_NAMESAKES = 4

_month_of = lru_cache(maxsize=1024)(month_of)


@dataclass(slots=True, eq=False)
class Name:
    records: Named
    is_proper: bool
    """A proper name, an id or a date, as opposed to a common word such as "available"."""
    moment: Moment | None = None

    def covers(self, cell: Cell) -> bool:
        return not self.records.keys().isdisjoint(cell.lineage)

    def is_inside(self, cell: Cell) -> bool:
        """Whether it names a part of the cell's record, as a team is a part of a match."""
        record = next(iter(self.records))
        return record.parent is not None and cell.lineage[0] in record.lineage()[1:]

    def rules_out(self, cell: Cell, rival: Cell) -> bool:
        """Whether the cell has another name in the very field where the rival has this one."""
        field = next(self.records[record] for record in rival.lineage if record in self.records)
        if field[:1] == (_ARGUMENT,):
            return cell.document is not rival.document and cell.document.source.name == rival.document.source.name
        return any(_has(record, field) for record in cell.lineage)


class Mentions:
    def __init__(self, answer: Answer, documents: list[Document]) -> None:
        self._answer = answer
        self._found: list[tuple[int, int, Name]] = []
        self.covered: set[int] = set()
        """The positions of the words that are part of a name."""
        self.singled_out: set[Node] = set()
        """The records that have a name that few others share."""
        self.names: dict[Name, None] = {}
        self.undated: list[Name] = []
        """The names that are not dates."""
        self._documents = documents
        calls = Counter(document.source.name for document in documents)
        self._calls = [
            (document.index.tree.root, index_of(document.source.arguments, (), answer.locale))
            for document in documents
            if len(document.source.arguments) > len("{}") and calls[document.source.name] > 1
        ]
        self._add_labels()

    def within(self, words: range, apart_from: Claim | None = None) -> list[Name]:
        start = bisect_left(self._found, words.start, key=_first)
        found = self._found[start : bisect_left(self._found, words.stop, start, key=_first)]
        if apart_from:
            return [name for first, last, name in found if last <= apart_from.first or first >= apart_from.last]
        return [name for _, _, name in found]

    def around(self, claim: Claim) -> list[Name]:
        """The name that holds a claim's words, and a capitalised one besides."""
        at = bisect_left(self._found, claim.first + 1, key=_first)
        spans = (span for span in self._found[max(0, at - 1) : at] if span[1] >= claim.last)
        return [name for first, last, name in spans if any(map(_is_capitalised, self._answer.written[first:last]))]

    def individuals(self, sentence: Sentence) -> list[Name]:
        """The names in a sentence that each belong to one record, in order."""
        names = dict.fromkeys(self.within(range(sentence.first, sentence.last)))
        return [name for name in names if name.is_proper and len(name.records) == 1]

    def add_figures(self) -> None:
        """Add the dates and ids, once each claim has its matches."""
        answer = self._answer
        for claim in answer.claims:
            if claim.is_name and not self._bounds_a_period(claim):
                self._add_dated(claim, _records_of(match.cell for match in claim.matches))
        for at in compress(count(), map(str.istitle, answer.written)):
            if at not in answer.in_figure and at not in self.covered and (month := _month_of(answer.written[at])):
                self._add_month(at, Moment(month=month))
        self._found.sort(key=_first)

    def _bounds_a_period(self, claim: Claim) -> bool:
        if not claim.figure.moments or claim.figure.kind == "time":
            return False
        return claim.in_range or not listed("period_openers").isdisjoint(self._answer.before(claim, 1))

    def _add_dated(self, claim: Claim, records: Named) -> None:
        moment = claim.figure.moments[0] if claim.figure.moments else None
        if moment:
            records |= {root: (_ARGUMENT,) for root, arguments in self._calls if arguments.moments(moment)}
        if records:
            self._add(claim.first, claim.last, Name(records, True, moment))

    def _add_month(self, at: int, month: Moment) -> None:
        if self._answer.words[at - 1] not in listed("period_openers"):
            cells = (cell for document in self._documents for cell in document.cells(document.index.moments(month)))
            if records := _records_of(cells):
                self._add(at, at + 1, Name(records, True, month))

    def _add_labels(self) -> None:
        words, present = self._answer.words, self._answer.vocabulary
        holders: dict[str, list[tuple[Names, Node | None]]] = {}
        indexes: list[tuple[Node | None, Index]] = [(None, document.index) for document in self._documents]
        for root, index in (*indexes, *self._calls):
            for word in (index.names.lengths.keys() & present) | (index.names.parts.keys() & present):
                holders.setdefault(word, []).append((index.names, root))
        names: dict[tuple[Phrase, bool], Name | None] = {}
        for at in self._answer.positions(holders.keys()):
            if at not in self.covered:
                label = self._longest_label(at, holders[words[at]])
                key = label, not self._answer.written[at].islower()
                if key not in names:
                    names[key] = _name(*key, holders[words[at]])
                if name := names[key]:
                    self._add(at, at + len(label), name)

    def _longest_label(self, at: int, holders: list[tuple[Names, Node | None]]) -> Phrase:
        words = self._answer.words
        options = (
            label
            for names, _ in holders
            for length in names.lengths.get(words[at], ())
            if (label := tuple(words[at : at + length])) in names.labels
        )
        return max(options, key=len, default=(words[at],))

    def _add(self, first: int, last: int, name: Name) -> None:
        self._found.append((first, last, name))
        self.covered.update(range(first, last))
        if name not in self.names:
            self.names[name] = None
            if not name.moment or name.moment.hour is not None:
                self.undated.append(name)
            if len(name.records) <= _MAX_NAMESAKES:
                self.singled_out.update(name.records)


def _name(label: Phrase, is_proper: bool, holders: list[tuple[Names, Node | None]]) -> Name | None:
    records: Named = {}
    for names, root in holders:
        found = names.labels.get(label, {})
        if is_proper and len(label) == 1 and label[0] not in names.fields:
            found = names.parts.get(label[0], {}) | found
        if found:
            records.update({root: (_ARGUMENT,)} if root else found)
    return Name(records, is_proper) if records else None


def _records_of(cells: Iterable[Cell]) -> Named:
    """The records that some dates or ids name, be they values or keys."""
    records: Named = {}
    for cell in cells:
        if cell.is_key:
            node = cell.node
            if record := node if isinstance(node, Entry) else cell.document.index.tree.keyed.get((node, cell.key)):
                records.setdefault(record, ())
        elif not cell.in_prose:
            records[cell.node.record] = cell.field
    return records


def _is_capitalised(word: str) -> bool:
    return word.isalpha() and word.istitle()


def _first(mention: tuple[int, int, Name]) -> int:
    return mention[0]


def _has(record: Node, field: Field) -> bool:
    if not field:
        return record.parent is not None and isinstance(record.key, str)
    if isinstance(record.data, list):
        return record.parent is not None and (isinstance(field[0], int) or field[0] in (record.columns or ()))
    value = record.data
    for key in field:
        if not isinstance(value, dict) or key not in value:
            return False
        value = value[key]
    return True
