"""What an answer says is not there, or is all there is, held to what the look-up returned."""

import re
from collections.abc import Iterator
from itertools import takewhile

from ....evidence.document import Document
from ....evidence.facts import Fact
from ....evidence.fields import name_of
from ....evidence.tables import Column
from ....text.words import of_kind
from .scene import Contradiction, Scene

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: (?:& )?[A-Z][a-z]+)+|^[A-Z][a-z]+(?: [A-Z][a-z]+)+$", re.MULTILINE)
_NOT_FOUND = re.compile(r"not[ _]?found|\b404\b|\bno |does ?n.t exist|unknown|unavailable|not available", re.IGNORECASE)
_MAX_NOUN = 3
_MAX_ENVELOPE = 4
"""An empty result with more fields than this may hold other data."""


def contradictions(scene: Scene) -> Iterator[Contradiction]:
    if results := scene.results:
        yield from _nothing_there(scene, results)
        yield from _capped_totals(scene, results)
        yield from _names_from_nowhere(scene, results)


def _nothing_there(scene: Scene, results: list[Document]) -> Iterator[Contradiction]:
    """As in "you have no unpaid invoices"."""
    for at in scene.cued("none"):
        last = scene.passage.clause(at, at + 1)[1]
        following = takewhile(lambda word: word.plain != "on", scene.words[at + 1 : last])
        noun = [word.stem for word in following if word.stem and word.cues.isdisjoint(("current", "none", "found"))]
        if not 0 < len(noun) <= _MAX_NOUN or not _denies_outright(scene, at):
            continue
        if len(results) == 1 and (length := _list_of(scene, results[0], set(noun))):
            yield Contradiction(at, last, "The answer says that there are none, but the result lists some.", (length,))
        if _only_failed(scene, results, noun):
            yield Contradiction(at, last, "The answer says that there are none, but the look-up failed.")


def _denies_outright(scene: Scene, at: int) -> bool:
    """Whether "no" or "not any" is stated in a paragraph, and of nothing in particular."""
    passage, sentence, said = scene.passage, scene.passage.sentence_of[at], scene.cues_before(at)
    subject = (word for word in scene.words[passage.sentences[sentence].first : at] if word.stem and not word.cues)
    return (
        passage.block_of(sentence).kind == "paragraph"
        and not passage.is_question(sentence)
        and said.isdisjoint(("assumption", "modal", "offer"))
        and "contrast" not in passage.cues(*passage.clause(at, at + 1))
        and (scene.words[at].plain != "any" or "negation" in said)
        and (passage.language != "en" or not any(subject))
    )


def _list_of(scene: Scene, document: Document, noun: set[str]) -> Fact | None:
    """The length of a list that the noun names, if it has a row that every other word of the noun describes."""
    lengths = (each for table in document.tables if table.size == 1 for each in table.columns if each.role == "length")
    for length in lengths:
        for table in (each for each in length.table.children if each.way == length.way and noun & each.section):
            rows = set(range(table.size))
            for word in noun - table.section:
                labels = (each for each in document.labels.with_word.get(word, ()) if each.words == (word,))
                rows &= {row for label in labels if label.column.table is table for row in scene.rows_of(label)}
            own = name_of(table.name).core - of_kind("generic")
            if rows and table.caption is None and (own & noun or not own):
                return document.at(length, 0)[0]
    return None


def _only_failed(scene: Scene, results: list[Document], noun: list[str]) -> bool:
    """Whether every look-up broke, as opposed to finding nothing, and the answer does not admit it."""
    outcomes = (scene.library.outcome(document.root) for document in results)
    if not all(
        e and e.status == "failed" and not e.has_side_effect and not _NOT_FOUND.search(e.result) for e in outcomes
    ):
        return False
    admits = any(
        ("negation" in word.cues and "none" not in word.cues) or "trouble" in word.cues for word in scene.words
    )
    return not admits and noun[-1] in results[0].root.section.union(word.stem for word in scene.question)


def _capped_totals(scene: Scene, results: list[Document]) -> Iterator[Contradiction]:
    """The length of one page, given as the number of all."""
    envelopes = [table for document in results for table in document.tables if table.children]
    may_say_more = any(name_of(column.field).is_a("truncated") for table in envelopes for column in table.columns)
    for claim, operand in scene.known.operands.items() if may_say_more else ():
        fact = operand.fact
        if not fact or claim.mood == "background" or not _is_a_page(fact):
            continue
        table = fact.column.table
        flag = next((column for column in table.columns if _says_more(column, fact.row)), None)
        if flag and scene.library.document(table) in results and not scene.cued("partial"):
            is_asked = "how many" in " ".join(word.plain for word in scene.question)
            if is_asked or scene.passage.cues(*scene.passage.sentences[claim.sentence][:2]) & {"sum", "only"}:
                message = "The answer gives this as the total, but the result is only one page of a longer list."
                yield Contradiction(claim.first, claim.last, message, (scene.text(flag, fact.row),))


def _is_a_page(fact: Fact) -> bool:
    is_a_size = any(child.size == fact.value for child in fact.column.table.children)
    return is_a_size and fact.is_count and not fact.name.is_a("total")


def _says_more(column: Column, row: int) -> bool:
    name, value = name_of(column.field), column.values[row]
    return name.is_a("truncated") and (
        value is True or (isinstance(value, str) and value != "" and name.is_a("cursor"))
    )


def _names_from_nowhere(scene: Scene, results: list[Document]) -> Iterator[Contradiction]:
    """Names that are given as found, when every look-up came back empty."""
    if not all(map(_is_empty, results)) or scene.cued("negation", "none", "trouble"):
        return
    passage = scene.passage
    for name in _NAME.finditer(passage.reading.text):
        first, last = passage.words_at(*name.span())
        is_known = any(scene.is_written(word) for word in name[0].lower().split() if len(word) > 2)
        if not is_known and scene.is_asserted(first) and passage.block_of(passage.sentence_of[first]).kind != "heading":
            yield Contradiction(first, last, "The answer names this as a result, but the look-up returned nothing.")


def _is_empty(document: Document) -> bool:
    columns = [column for column in document.root.columns if column.role != "argument"]
    lengths = [column.values[0] for column in columns if column.role == "length"]
    return bool(lengths) and not any(lengths) and len(columns) <= _MAX_ENVELOPE
