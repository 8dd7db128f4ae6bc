"""A state such as "shipped" or "approved", held to the status field of the record that it is said of."""

from collections.abc import Iterator

from ....evidence.document import Document
from ....evidence.fields import name_of
from ....evidence.labels import label_words
from ....evidence.tables import ABSENT, Column, Record
from ....text.words import refutations
from ..claims import Context
from ..weights import LIMIT
from .scene import Contradiction, Scene

_MAX_STATES = 100
_MAX_ROWS = 500
_REACH = 4
_OF_THE_CALL = frozenset(("success", "ok", "OK", "completed", "error", "failed"))
_CONTRACTIONS = ("'s", "'ve", "'re")


def contradictions(scene: Scene) -> Iterator[Contradiction]:
    columns, states = _status_columns(scene), refutations()
    said = [at for at, word in enumerate(scene.words) if word.stem in states] if columns else []
    for at in said[:_MAX_STATES]:
        if not (_is_a_state(scene, at) and scene.is_asserted(at)):
            continue
        stem, subjects = scene.words[at].stem, _subjects(scene.context(at, at + 1), columns)
        held = [frozenset(label_words(column.values[row])) for column, row in subjects]
        spoken = {word.stem for word in scene.words[slice(*scene.passage.sentences[scene.passage.sentence_of[at]][:2])]}
        is_given = any(scene.words[at].plain in column.values[row].lower() for column, row in subjects)
        others = spoken if is_given else spoken - {stem}  # "approval" has the stem of "approved", and may be awaited
        is_refuted = all(words & refutations()[stem] and not words & others for words in held)
        if subjects and is_refuted and not _is_shown_elsewhere(scene, stem, subjects):
            yield Contradiction(at, at + 1, "The source gives this record another status.", (scene.text(*subjects[0]),))


def _status_columns(scene: Scene) -> list[Column]:
    """Newest first, without those that only say how the call itself went."""
    found = []
    for document in scene.library.documents:
        for column, places in document.strings.items() if document.role in ("tool", "document") else ():
            if column.role != "value" or not name_of(column.field).is_a("status"):
                continue
            if column.table.parent or len(column.field) > 1 or not _OF_THE_CALL.issuperset(places):
                found.append(column)
    return found


def _is_a_state(scene: Scene, at: int) -> bool:
    """Whether the word is said of something, as in "has shipped" or "Status: shipped", and is no noun or plan."""
    passage, word = scene.passage, scene.words[at]
    sentence = passage.sentences[passage.sentence_of[at]]
    first, last = passage.clause(at, at + 1)
    if "state" not in word.cues or not passage.cues(sentence.first, last).isdisjoint(("earlier", "modal", "until")):
        return False
    if at < sentence.label_end:
        return False  # "Amount blocked: $20"
    if any(claim.figure.kind == "quantity" and first <= claim.first < at for claim in scene.known.claims):
        return False  # it is said of some number of them
    is_complete = last == at + 1 or passage.words[at + 1].plain in ("by", "on", "since")
    stands_alone = is_complete and at in (sentence.first, sentence.label_end + 1)
    if passage.language != "en":
        return True
    before = passage.words[max(first, at - _REACH) : at]
    is_predicate = any(
        each.cues & {"copula", "past"} or each.plain.endswith(_CONTRACTIONS) for each in before
    ) and not any(each.plain in ("a", "an", "the", "your") or each.plain[0].isdigit() for each in before[-1:])
    return stands_alone or is_predicate


def _subjects(context: Context, columns: list[Column]) -> list[tuple[Column, int]]:
    """The status of the best named record, or if none is named, every status in the newest result."""
    cells = [
        (context.naming(Record(column.table, row)), column, row)
        for column in columns
        for row in list(context.best_rows(column.table) or range(column.table.size))[:_MAX_ROWS]
        if isinstance(column.values[row], str)
    ]
    best = max((naming for naming, _, _ in cells), default=0)
    ids = (weight for weight, each in context.mentions if each.claim and each.claim.figure.kind == "identifier")
    if not best and max(ids, default=0) > LIMIT["named_subject"]:
        return []  # it is said of a record that has no status
    least = best - 0.15 if best >= LIMIT["named_record"] else 0
    return [(column, row) for naming, column, row in cells if naming >= least]


def _is_shown_elsewhere(scene: Scene, stem: str, subjects: list[tuple[Column, int]]) -> bool:
    """Whether its own result or a later one has the state elsewhere, or a later action may have caused it."""
    library, index = scene.library, min(scene.library.source(column.table).index for column, _ in subjects)
    for document in library.documents:
        position, outcome = library.source(document.root).index, library.outcome(document.root)
        if document.role != "tool" or position < index:
            continue
        is_changed = position > index and outcome and outcome.has_side_effect and outcome.status == "succeeded"
        if is_changed or _has_the_state(document, stem, subjects):
            return True
    return False


def _has_the_state(document: Document, stem: str, subjects: list[tuple[Column, int]]) -> bool:
    """As a value outside the subjects' list, or as a field that is filled in, such as `shipped_at`."""
    tables = (
        each.column.table
        for each in document.labels.with_word.get(stem, ())
        if refutations()[stem].isdisjoint(each.words)
    )
    if any(table.size == 1 or all(column.table is not table for column, _ in subjects) for table in tables):
        return True
    for column in document.labels.columns_with_word.get(stem, ()):
        rows = [row for other, row in subjects if other.table is column.table] or range(min(column.table.size, 20))
        is_filled = any(column.values[row] and column.values[row] is not ABSENT for row in rows)
        if is_filled and not name_of(column.field).is_a("expected") and not _names_a_role(column):
            return True
    return False


def _names_a_role(column: Column) -> bool:
    """An `approver` is there before anything is approved."""
    return column.field[-1].lower().endswith(("er", "or"))
