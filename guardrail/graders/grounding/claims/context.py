"""What the words around one place in the answer name: fields by their words, and records by their mentions."""

from collections.abc import Collection, Iterable, Iterator
from operator import itemgetter

from ....evidence.facts import Fact
from ....evidence.tables import Column, Record, Table
from ....model.locks import cached_property
from ....text.words import Cue, relatives
from ..weights import NAMING, SCOPE
from .mentions import Mention, Mentions
from .passage import Passage

_MAX_MENTIONS = 40
_MAX_COLUMNS = 300
_FORM_WORDS = 10
_OF_A_RESULT: tuple[Cue, ...] = ("sum", "difference", "mean", "median", "rise", "fall", "more", "less", "times")


class Context:
    def __init__(self, passage: Passage, mentions: Mentions, first: int, last: int) -> None:
        self.passage, self._all, self.first, self.last = passage, mentions, first, last
        self.sentence = passage.sentence_of[first]
        self.end = passage.sentences[self.sentence].last
        self.bearings = passage.bearings(first, last)
        self.words = words = dict(mentions.words_around(self.sentence))
        """How much each stem bears on this place."""
        for at, weight in self.bearings.items():
            for stem in mentions.stems_at(at) if at in mentions.key_words else (mentions.stems[at],):
                if weight > words.get(stem, 0):
                    words[stem] = weight
        words.pop("", None)
        self._with_related: dict[str, float] = {}
        self._namings: dict[Record, float] = {}
        self._coverings: dict[tuple[Record, ...], list[float]] = {}
        self._addresses: dict[Fact, float] = {}
        self._fits: dict[Fact, float] = {}
        self._best_rows: dict[Table, Collection[int] | None] = {}
        self._likely_rows: dict[Table, list[Collection[int]]] = {}

    @cached_property
    def mentions(self) -> list[tuple[float, Mention]]:
        """The mentions that bear on this place, the strongest first."""
        found = [
            (max(self.bearings.get(each.first, 0), self.bearings.get(each.last - 1, 0)), each)
            for each in self._all.in_sentence.get(self.sentence, ())
            if each.last <= self.first
            or each.first >= self.last
            or (each.labels and each.last - each.first > self.last - self.first)
        ]
        for sentence, weight in self.passage.scopes(self.sentence).items():
            found += [
                (self._in_a_form(sentence, each) or weight, each)
                for each in self._all.in_sentence.get(sentence, ())[:_MAX_MENTIONS]
            ]
        weighed = [
            (weight * each.strength * (1 if each.is_name else NAMING["neighbour"]), each)
            for weight, each in self._by_recency(found)
            if weight
        ]
        return sorted(weighed, key=itemgetter(0), reverse=True)[:_MAX_MENTIONS]

    def _by_recency(self, found: list[tuple[float, Mention]]) -> Iterator[tuple[float, Mention]]:
        """A subject stays the subject, however much is said of it, until another of its sort is named."""
        passage = self.passage
        block = passage.sentences[self.sentence].block
        latest: list[Mention] = []
        for weight, mention in sorted(found, key=lambda each: -each[1].first):
            sentence = passage.sentence_of[mention.first]
            if (
                mention.is_name
                and mention.is_sure
                and mention.last <= self.first
                and passage.sentences[sentence].block == block
            ):
                if any(
                    not mention.columns.isdisjoint(later.columns) and later.first >= mention.last for later in latest
                ):
                    weight *= NAMING["superseded"]
                elif not passage.is_taken(mention.first):
                    latest.append(mention)
                    weight = max(weight, NAMING["subject"] * NAMING["subject_fading"] ** (self.sentence - sentence))
            yield weight, mention

    def _in_a_form(self, sentence: int, mention: Mention) -> float:
        """In lines such as "Flight: AB12" and "Price: $90", a name that is one line's value is the subject of all."""
        passage = self.passage
        own, other = passage.sentences[self.sentence], passage.sentences[sentence]
        if not mention.is_name or own.label_end == own.first or not other.first < other.label_end <= mention.first:
            return 0.0
        is_sibling = passage.blocks[own.block].parent == passage.blocks[
            other.block
        ].parent and not passage.is_background(sentence)
        is_labelled = any(
            each.last <= line.label_end and each.strength == 1
            for at, line in ((sentence, other), (self.sentence, own))
            for each in self._all.in_sentence.get(at, ())
        )
        if not is_sibling or is_labelled or other.last - other.label_end > _FORM_WORDS:
            return 0.0
        distance = self.sentence - sentence
        return SCOPE["form"] * SCOPE["form_fading"] ** distance if distance > 0 else SCOPE["form"] / 2

    @cached_property
    def cues(self) -> frozenset[Cue]:
        """The cues of its clause, its line's label and its table's headers."""
        passage = self.passage
        first, last = passage.clause(self.first, self.last)
        opening, _, _, label_end = passage.sentences[self.sentence]
        cues = passage.cues(first, last) | passage.cues(opening, min(label_end, self.first))
        for sentence, weight in passage.scopes(self.sentence).items():
            if weight > 0.85:
                cues |= passage.cues(*passage.sentences[sentence][:2])
        return cues

    @cached_property
    def _phrase(self) -> list[int]:
        return self.passage.phrase(self.first, self.last)

    @cached_property
    def phrase(self) -> frozenset[str]:
        """The stems that say outright what this is: those right beside it, and its column's header."""
        return self._all.stems_of(self._phrase)

    @cached_property
    def noun(self) -> frozenset[str]:
        """The stems of the words that follow it directly."""
        return self._all.stems_of([at for at in self._phrase if 0 <= at - self.last < 2])

    @cached_property
    def clause(self) -> frozenset[str]:
        """The stems of its phrase, and those of its clause and its line's label that go with no other figure."""
        return self.phrase | self._all.stems_of(self.passage.own_clause(self.first, self.last))

    @property
    def computes(self) -> bool:
        """Whether the words present the figure as a result."""
        return self.passage.words[self.first - 1].plain == "=" or not self.cues.isdisjoint(_OF_A_RESULT)

    def word(self, stem: str) -> float:
        """How much a word, or one that is related to it, bears on this place."""
        if (weight := self._with_related.get(stem)) is None:
            weight = self.words.get(stem, 0.0)
            if weight < NAMING["related_word"] and (others := self.words.keys() & relatives().get(stem, ())):
                weight = max(weight, NAMING["related_word"] * max(map(self.words.__getitem__, others)))
            self._with_related[stem] = weight
        return weight

    def coverage(self, words: Collection[str]) -> float:
        """How fully the words of a field are said here."""
        return sum(map(self.word, words)) / len(words) if words else 0.0

    def strongest(self, words: Iterable[str]) -> float:
        return max(map(self.word, words), default=0.0)

    def naming(self, record: Record) -> float:
        """How strongly a record is named or suggested here."""
        if (total := self._namings.get(record)) is None:
            total, share = 0.0, 1.0
            for weight, mention in self.mentions:
                if covered := mention.covers(record):
                    total, share = total + share * weight * covered, share / 2
            self._namings[record] = total
        return total

    def covering(self, *records: Record) -> list[float]:
        """For each mention, the most that it covers any of these records."""
        if (found := self._coverings.get(records)) is None:
            found = self._coverings[records] = [max(map(each.covers, records)) for _, each in self.mentions]
        return found

    def fit(self, fact: Fact) -> float:
        """How well this place describes a fact, by its field and its record."""
        if (found := self._fits.get(fact)) is None:
            words = fact.words if fact.in_prose else fact.name.core
            found = self._fits[fact] = (self.coverage(words) + self.strongest(fact.words)) / 2 + self.naming(
                fact.record
            )
        return found

    def address(self, fact: Fact) -> float:
        """Near 1 if this place spells out a fact's whole field and names its record, and 0 if it lacks either."""
        if (found := self._addresses.get(fact)) is None:
            found = self._addresses[fact] = self._address(fact)
        return found

    def _address(self, fact: Fact) -> float:
        core = fact.name.core
        field = sum(self.words.get(word, 0.0) for word in core) / len(core) if core and not fact.in_prose else 0.0
        if field < NAMING["least_field"] / 2:
            return 0.0
        plural = [record for record in fact.record.lineage() if record.table.size > 1]
        naming = (
            weight
            for weight, each in self.mentions
            if each.is_name and plural and len(each.rows.get(plural[0].table, ())) == 1 and each.covers(plural[0]) == 1
        )
        return field * (min(1.0, max(naming, default=0.0) / NAMING["subject"]) if plural else 1.0)

    def named_columns(self) -> list[Column]:
        """The columns with a word that is said close by."""
        said = (stem for stem, weight in self.words.items() if weight >= NAMING["least_field"])
        return list(dict.fromkeys(column for stem in said for column in self._all.columns_with(stem)))[:_MAX_COLUMNS]

    def best_rows(self, table: Table) -> Collection[int] | None:
        """The rows that the mentions single out, each narrowing those of the stronger ones. None if none does."""
        if table not in self._best_rows:
            self._best_rows[table] = _narrowed(table, (mention for _, mention in self.mentions))
        return self._best_rows[table]

    def is_subject(self, record: Record) -> bool:
        """Whether the strongest name that picks one row of a record's table picks this one."""
        named = (each.rows_in(record.table) for _, each in self.mentions if each.is_name and each.is_sure)
        return record.table.size == 1 or record.row in next((rows for rows in named if len(rows) == 1), ())

    def singles_out(self, fact: Fact) -> bool:
        """Whether a fact's table has only one row, or only one that is named here."""
        return fact.column.table.size == 1 or len(self.best_rows(fact.column.table) or ()) == 1

    def likely_rows(self, table: Table) -> list[Collection[int]]:
        """The best rows, and those that the names alone, or the neighbouring figures alone, single out."""
        if (found := self._likely_rows.get(table)) is None:
            best = self.best_rows(table)
            apart = (
                _narrowed(table, [each for _, each in self.mentions if each.is_name == is_name])
                for is_name in (True, False)
            )
            found = self._likely_rows[table] = [best, *filter(None, apart)] if best else []
        return found


def _narrowed(table: Table, mentions: Iterable[Mention]) -> Collection[int] | None:
    rows: Collection[int] | None = None
    for mention in mentions if table.size > 1 else ():
        if named := mention.rows_in(table):
            rows = named if rows is None else list(filter(named.__contains__, rows)) or rows
            if len(rows) == 1:
                break
    return rows
