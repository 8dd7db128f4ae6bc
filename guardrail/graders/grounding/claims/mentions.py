"""Where the answer names the evidence's records and fields."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import compress, count, islice
from math import log

from ....evidence.facts import Fact
from ....evidence.fields import name_of
from ....evidence.labels import Label
from ....evidence.library import Library
from ....evidence.tables import Column, Record, Table
from ....figures import Moment, month_of
from ....model.locks import cached_property
from ....text.words import stem_of, stems
from ..weights import NAMING
from .claim import Claim
from .keys import aliased, key_words, shortest
from .passage import Passage

_MAX_LABELS = 2000
_MAX_ROWS = 5000
_MAX_LABEL_WORDS = 14
_MIN_PART, _ROOT = 3, 4


@dataclass(eq=False)
class Mention:
    """Some words that name records, or a figure that comes from them."""

    first: int
    last: int
    rows: Mapping[Table, Collection[int]]
    strength: float = 1.0
    """Less than 1 where the words are only a part of the name."""
    labels: tuple[Label, ...] = ()
    claim: Claim | None = None
    facts: Collection[Fact] = ()
    is_name: bool = True
    """False for an amount, which only suggests what its neighbours are about."""

    @property
    def is_sure(self) -> bool:
        """Whether enough of a name is said, or few enough records hold a figure, for it to be no chance."""
        return self.strength >= NAMING["proper_part"]

    @property
    def is_a_status(self) -> bool:
        return any(name_of(column.field).is_a("status") for column in self.columns)

    def covers_a_listed(self, records: Iterable[Record], besides: Table) -> bool:
        """Whether it names one of these in another list, as a product's name does each of its variants."""
        return any(each.table is not besides and each.table.size > 1 and self.covers(each) == 1 for each in records)

    def covers(self, record: Record) -> float:
        """1 if it names the record or one around it, less if it names one inside it, else 0."""
        (table, row), rows = record, self.rows
        while table not in rows or row not in rows[table]:
            if table.parent is None:
                table, row = record
                return NAMING["inner_record"] if table.children and row in self.outer_rows.get(table, ()) else 0.0
            table, row = table.parent, table.owners[row]
        return 1.0

    @cached_property
    def outer_rows(self) -> dict[Table, set[int]]:
        """The records that hold those that it names."""
        found: dict[Table, set[int]] = {}
        for table, rows in self.rows.items():
            while table.parent:
                rows, table = {table.owners[row] for row in rows}, table.parent
                found.setdefault(table, set()).update(rows)
        return found

    @cached_property
    def columns(self) -> frozenset[Column]:
        return frozenset((*(label.column for label in self.labels), *(fact.column for fact in islice(self.facts, 50))))

    def rows_in(self, table: Table) -> Collection[int]:
        """The rows of a table that it names, directly or through a record around or inside them."""
        if direct := self.rows.get(table) or self.outer_rows.get(table):
            return direct
        return self._rows_under(table)

    def _rows_under(self, table: Table) -> set[int]:
        if not table.parent or (table.parent.size == 1 and not table.parent.parent):
            return set()
        outer = self.rows.get(table.parent) or self._rows_under(table.parent)
        return {row for owner in outer for row in table.members.get(owner, ())}


class Mentions:
    def __init__(self, passage: Passage, library: Library, aliases: Mapping[str, tuple[str, ...]]) -> None:
        self._passage, self._library = passage, library
        self._named: dict[tuple[Label, ...], dict[Table, set[int]]] = {}
        numerals: list[int] = []
        self.in_sentence: dict[int, list[Mention]] = {}
        self.stems = [word.stem for word in passage.words]
        if passage.language != "en":  # names and keys often stay in English
            self.stems = [
                stem_of(word.plain) if word.plain.isascii() and word.stem == word.plain else word.stem
                for word in passage.words
            ]
        # The 2 of "2 seats" is not the 2 of `quarter_2`.
        for figure, place in zip(passage.figures, passage.places, strict=True):
            if (
                figure.kind in ("quantity", "range", "money", "percent")
                and not figure.unit
                and not figure.moments
                and figure.claim
            ):
                numerals += range(*place)
        self.aliases = aliased(self.stems, aliases) if aliases else {}
        self.key_words = key_words(passage, self.stems, library) | {
            at: shortest(keys) for at, keys in self.aliases.items()
        }
        """Where an alias or an unabbreviated word stands for a key, that key's stems."""
        for mention in (*self._labels(), *self._months()):
            self._add(mention)
        for at in numerals:
            if self.stems[at][:1].isdigit():
                self.stems[at] = ""
        self._words: dict[int, dict[str, float]] = {}

    def add_figure(self, claim: Claim, facts: Collection[Fact]) -> None:
        """A figure names, or at least suggests, the records that hold it."""
        is_name = claim.is_name or all(fact.sort != "amount" for fact in facts)
        is_a_period = is_name and any(not each.day and each.hour is None for each in claim.figure.moments)
        rows = _rows_of(_of_own_periods(facts) if is_a_period else facts)
        strength = 1.0 if is_name else 1 / (1 + NAMING["vague_neighbour"] * log(max(map(len, rows.values()))))
        self._add(Mention(claim.first, claim.last, rows, strength, claim=claim, facts=facts, is_name=is_name))

    def named_rows(self, table: Table) -> set[int]:
        named = (mention for mentions in self.in_sentence.values() for mention in mentions if mention.is_name)
        return {row for mention in named if len(rows := mention.rows_in(table)) < _MAX_LABELS for row in rows}

    def places_of(self, stems: Container[str]) -> Iterator[int]:
        return compress(count(), map(stems.__contains__, self.stems))

    def stems_at(self, at: int) -> tuple[str, ...]:
        """A word's stem, and those of the keys that it stands for."""
        return (self.stems[at], *self.key_words.get(at, ()))

    def stems_of(self, places: Collection[int]) -> frozenset[str]:
        found = list(map(self.stems.__getitem__, places))
        for at in self.key_words.keys() & places if self.key_words else ():
            found += self.key_words[at]
        return frozenset(filter(None, found))

    def columns_with(self, stem: str) -> Iterator[Column]:
        for document in self._library.documents:
            yield from document.labels.columns_with_word.get(stem, ())

    def words_around(self, sentence: int) -> dict[str, float]:
        """How much the words of the other sentences bear on one."""
        if (found := self._words.get(sentence)) is None:
            found = self._words[sentence] = {}
            for other, weight in sorted(self._passage.scopes(sentence).items(), key=lambda scope: scope[1]):
                first, last, _, _ = self._passage.sentences[other]
                found.update(dict.fromkeys(self.stems[first : min(last, first + 80)], weight))
                for at in self.key_words.keys() & range(first, last) if self.key_words else ():
                    found.update(dict.fromkeys(self.key_words[at], weight))
        return found

    def _add(self, mention: Mention) -> None:
        if mention.is_name and len(self._library.linkable) > 1:
            mention.rows = self._library.joined(mention.rows)
        self.in_sentence.setdefault(self._passage.sentence_of[mention.first], []).append(mention)

    def _labels(self) -> Iterator[Mention]:
        """The longest runs of words that are all in one label."""
        indexes = [document.labels.with_word for document in self._library.documents]
        known = {stem for index in indexes for stem in index.keys() & self.stems}
        reached = 0
        for first in self.places_of(known):
            labels = [label for index in indexes for label in index.get(self.stems[first], ())[:_MAX_LABELS]]
            last, labels, matched = self._extended(first, labels)
            if last > reached and (mention := self._mention(first, last, labels, matched)):
                reached = last
                yield mention

    def _extended(self, first: int, labels: list[Label]) -> tuple[int, list[Label], set[str]]:
        passage = self._passage
        last, matched = first + 1, {self.stems[first]}
        for at in range(last, min(passage.sentences[passage.sentence_of[first]].last, first + _MAX_LABEL_WORDS)):
            if stem := self.stems[at]:
                if stem in matched or not (longer := [label for label in labels if stem in label.words]):
                    break
                last, labels = at + 1, longer
                matched.add(stem)
            elif at > last + 1:
                break
        return last, labels, matched

    def _mention(self, first: int, last: int, labels: list[Label], matched: set[str]) -> Mention | None:
        whole = [label for label in labels if matched.issuperset(label.words)]
        if all(stem[0].isdigit() for stem in matched):
            return None  # a figure, which finds its own records
        if whole:
            columns = {label.column for label in whole}
            labels = whole + [label for label in labels if label.column not in columns]
            strength = NAMING["common_part"] if self._only_shares_a_stem(first, last, whole) else 1.0
        elif (
            len(matched) == 1
            and len(self.stems[first]) < _MIN_PART
            and not self._passage.text[slice(*self._passage.span(first, last))][1:].isupper()
        ):
            return None
        else:
            share = len(matched) / min(len(set(label.words)) for label in labels)
            is_proper = len(matched) > 1 or not self._passage.initial(first).islower()
            strength = NAMING["proper_part" if is_proper else "common_part"] + NAMING["share_of_name"] * share
        return Mention(first, last, self._rows_named(named := tuple(labels)), strength, named)

    def _only_shares_a_stem(self, first: int, last: int, labels: list[Label]) -> bool:
        """Whether it is a noun that has a status's stem, as "payment" has that of "paid"."""
        word = self._passage.words[first]
        if last - first > 1 or "state" in word.cues or self._passage.language != "en":
            return False
        return all(
            name_of(each.column.field).is_a("status") and word.plain[:_ROOT] != each.text[:_ROOT].lower()
            for each in labels
        )

    def _rows_named(self, labels: tuple[Label, ...]) -> dict[Table, set[int]]:
        """A long table names the same records over and over, so its mentions share them."""
        if (rows := self._named.get(labels)) is None:
            rows = self._named[labels] = {}
            for label in labels:
                places = self._library.document(label.column.table).strings[label.column][label.text]
                rows.setdefault(label.column.table, set()).update(places)
        return rows

    def _months(self) -> Iterator[Mention]:
        """A month's name on its own, which is no figure."""
        passage = self._passage
        for at in self.places_of(_MONTHS):
            if not passage.is_in_a_figure(at):
                month = month_of(passage.text[slice(*passage.span(at, at + 1))])
                found = (document.with_moment(Moment(month=month)) for document in self._library.documents if month)
                if facts := [fact for each in found for fact in islice(each, _MAX_ROWS)]:
                    yield Mention(at, at + 1, _rows_of(_of_own_periods(facts)), facts=facts)


_MONTHS = frozenset(stems("january february march april may june july august september october november december"))


def _of_own_periods(facts: Collection[Fact]) -> list[Fact]:
    """July's bill is the one whose first date is in July, and not the one that falls due then."""
    columns = {fact.column for fact in facts}
    tables = {column.table for column in columns}
    first = {next((each for each in table.columns if each in columns), None) for table in tables}
    return [fact for fact in facts if fact.column in first]


def _rows_of(facts: Iterable[Fact]) -> dict[Table, set[int]]:
    rows: dict[Table, set[int]] = {}
    for fact in facts:
        rows.setdefault(fact.column.table, set()).add(fact.row)
    return rows
