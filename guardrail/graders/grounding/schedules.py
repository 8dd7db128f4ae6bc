"""Hold a time that is claimed for a run of weekdays, as in "open Monday to Friday from 9 to 5", against each day."""

from collections.abc import Iterator
from functools import cache

from ... import languages
from ...evidence.cells import Cell, Document
from ...evidence.tree import Node
from ...evidence.words import listed, stem
from .answer import Answer, Claim, Sentence

WEEK = frozenset(range(7))
_WORKING_WEEK, _WEEKEND = frozenset(range(5)), frozenset((5, 6))
_MAX_WORDS = 150


@cache
def weekdays() -> dict[str, int]:
    tables = languages.tables("grounding").values()
    days = (enumerate(table.get("weekdays", ())) for table in tables)
    return {stem(word): day for table in days for day, words in table for word in words.split()}


def week_of(node: Node) -> dict[int, str]:
    """A dict's keys that are weekdays, if it has several."""
    keys = node.data if isinstance(node.data, dict) and len(node.data) <= len(WEEK) else ()
    week = {weekdays()[stem(key)]: key for key in keys if stem(key) in weekdays()}
    return week if len(week) > 1 else {}


def weeks(documents: list[Document]) -> Iterator[tuple[Document, Node]]:
    for document in documents:
        fields = (field for day in weekdays() for field in document.index.names.fields.get(day, ()))
        nodes = (node for field in fields for some, _ in document.index.names.columns[field] for node in some)
        yield from ((document, node) for node in dict.fromkeys(nodes) if week_of(node))


def contradiction(answer: Answer, claim: Claim) -> tuple[str, Cell | None] | None:
    """A day that the time is claimed for and does not hold on, with what that day has instead."""
    cells = [match.cell for match in claim.matches if week_of(match.cell.node)]
    if not cells or claim.sentence.last - claim.sentence.first > _MAX_WORDS:
        return None
    node, document = cells[0].node, cells[0].document
    week = week_of(node)
    held = {day for day, key in week.items() if any(cell.node is node and cell.key == key for cell in cells)}
    for day in sorted(_days_of(answer, claim) - held):
        if day not in week:
            return languages.tables("grounding")["en"]["weekdays"][day].split()[0].title(), None
        others = document.cells_at(node, week[day])
        place = next(
            at for at, cell in enumerate(document.cells_at(node, cells[0].key)) if cell.figure is cells[0].figure
        )
        return week[day], others[min(place, len(others) - 1)] if others else None
    return None


def _days_of(answer: Answer, claim: Claim) -> frozenset[int]:
    """The days that go with a time. Days that the sentence gives other hours for are left out."""
    groups = _groups(answer, claim.sentence)
    times = [other for other in claim.sentence.claims if other.figure.kind == "time"]
    if not groups:
        return frozenset()
    before = [group for group in groups if group[0] < claim.first]
    after = [group for group in groups if group[0] > claim.first]
    between = answer.words[claim.last : after[0][0]] if after else []
    is_linked = bool(between) and between[-1] in listed("day_links") and "," not in between
    own = after[:1] if is_linked or groups[0][0] > times[0].first else before[-1:]
    if not own:
        return frozenset()
    days = own[0][1]
    for _, others in groups:
        if others < days:
            days -= others
    return days


def _groups(answer: Answer, sentence: Sentence) -> list[tuple[int, frozenset[int]]]:
    """Each run of day names in a sentence: where it starts, and the days that it covers."""
    words, groups = answer.words, list[tuple[int, frozenset[int]]]()
    previous = None
    for at in range(sentence.first, sentence.last):
        if days := _days_at(words, at):
            between = words[previous + 1 : at] if previous is not None else None
            if (
                between is not None
                and words[at] in weekdays()
                and words[previous] in weekdays()
                and (not between or (len(between) == 1 and (between[0] in listed("through") or between[0] in "–—")))
            ):
                start, end = weekdays()[words[previous]], weekdays()[words[at]]
                days = frozenset((start + step) % 7 for step in range((end - start) % 7 + 1))
                groups[-1] = groups[-1][0], groups[-1][1] | days
            elif between is not None and all(word == "," or word in listed("separators") for word in between):
                groups[-1] = groups[-1][0], groups[-1][1] | days
            else:
                groups.append((at, days))
            previous = at
    return groups


def _days_at(words: list[str], at: int) -> frozenset[int]:
    word = words[at]
    if word in weekdays():
        return frozenset((weekdays()[word],))
    if word in listed("working_week"):
        return _WORKING_WEEK
    if word in listed("weekend"):
        return _WEEKEND
    if word in listed("every_day") or (word in listed("day") and words[at - 1] in listed("every")):
        return WEEK
    return frozenset()
