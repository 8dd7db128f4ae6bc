"""A support that the figure's own words name, while they name nothing else, has no rival worth weighing."""

from collections.abc import Iterable

from ....evidence.facts import Fact
from ....evidence.fields import name_of
from ....evidence.library import Library
from ....evidence.tables import Column
from ....text.words import of_kind
from ..claims import Claim, Mention, Mentions, Passage
from ..supports import Support


def plainly_named(
    passage: Passage, mentions: Mentions, library: Library, claim: Claim, supports: Iterable[Support]
) -> Support | None:
    """The first such support."""
    others = [
        each
        for at in passage.unit(claim.sentence)
        for each in mentions.in_sentence.get(at, ())
        if each.claim is not claim and (each.is_name or claim.is_name)
    ]
    for support in supports:
        fact = support.fact
        if not fact.in_prose and fact.column.role == "value" and _is_the_named_row(fact, others):
            if claim.figure.kind == "date" and _is_the_only_date(library, fact):
                return support
            beside = passage.phrase(claim.first, claim.last)
            phrase = mentions.stems_of(beside)
            said = phrase | mentions.stems_of(passage.own_clause(claim.first, claim.last))
            if _is_the_named_field(library, fact, phrase, said) or any(
                fact.name.words.issuperset(key) for at in beside for key in mentions.aliases.get(at, ())
            ):
                return support
    return None


def _is_the_named_field(library: Library, fact: Fact, phrase: frozenset[str], said: frozenset[str]) -> bool:
    name, own = fact.name, library.document(fact.column.table)
    matched = said & name.words
    if not matched or not of_kind("previous").isdisjoint(name.words - said):
        return False
    for document in library.documents:
        if document is not own and name.last in document.labels.columns_with_word:
            return False
    columns = own.labels.columns_with_word
    for word in columns.keys() & ((said if phrase.isdisjoint(matched) else phrase) - name.words):
        if any(_holds_the_like(each, fact) for each in columns[word]):
            return False
    if len(own.labels.columns_of_field[fact.column.field]) > 1:
        return False
    is_whole = name_of(fact.column.field[-1:]).core <= matched
    return is_whole or sum(matched <= name_of(each.field).words for each in columns[min(matched)]) == 1


def _is_the_only_date(library: Library, fact: Fact) -> bool:
    """Whether it is the one date of its record, in the one result that there is."""
    if len([each for each in library.documents if each.role not in ("user", "system")]) > 1:
        return False
    cells = [library.at(each, fact.row) for each in fact.column.table.columns if str in each.types]
    return [cell[0].sort for cell in cells if cell].count("date") == 1


def _holds_the_like(column: Column, fact: Fact) -> bool:
    return column.role == "length" or (str in column.types) == (str in fact.column.types) or str in fact.column.types


def _is_the_named_row(fact: Fact, mentions: list[Mention]) -> bool:
    """Whether the sentence, or the table's row, names this record and no other of its kind."""
    table = fact.column.table
    if table.size == 1 and not table.parent:
        return not any(each.is_name and each.rows.keys() - {table} for each in mentions)
    is_singled_out = False
    for mention in mentions:
        if rows := mention.rows_in(table):
            if fact.row not in rows:
                return False
            is_singled_out = is_singled_out or len(rows) == 1 or fact.sort != "amount"
    return is_singled_out
