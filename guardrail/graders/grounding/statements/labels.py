"""A name or a category, held to the record that the rest of its sentence is about."""

from collections.abc import Collection, Iterator
from itertools import islice

from ....evidence.facts import Fact
from ....evidence.labels import label_words
from ....evidence.tables import Column, Record, Table
from ....text.words import Cue, split_key
from ..claims import Context, Mention
from ..weights import LIMIT
from .scene import Contradiction, Scene

_MAX_LABELS = 200
_MAX_SUBJECTS = 4
_OF_OTHERS: tuple[Cue, ...] = ("contrast", "than", "negation", "assumption", "example")
_MESSAGE = "The source gives this name or category to another record than the one that the answer is about."


def contradictions(scene: Scene) -> Iterator[Contradiction]:
    if all(column.table.size == 1 for document in scene.library.documents for column in document.strings):
        return
    mentions = (each for in_sentence in scene.mentions.in_sentence.values() for each in in_sentence)
    said = [each for each in mentions if each.labels and each.first < len(scene.words)]
    reported: set[int] = set()
    for mention in reversed(said[:_MAX_LABELS]):  # a subject comes before what is said of it
        sentence = scene.passage.sentence_of[mention.first]
        columns = list(dict.fromkeys(label.column for label in mention.labels if label.column.role != "argument"))
        if sentence in reported or all(column.table.size == 1 for column in columns) or not _is_stated(scene, mention):
            continue
        held = _subjects_own(scene, mention, columns)
        if held and not _is_said_too(scene, held.text, mention):
            reported.add(sentence)
            yield Contradiction(mention.first, mention.last, _MESSAGE, (held,))


def _is_stated(scene: Scene, mention: Mention) -> bool:
    """Whether the words are the label itself, and are said of something."""
    passage, sentence = scene.passage, scene.passage.sentence_of[mention.first]
    if mention.strength < LIMIT["whole_label"] or passage.block_of(sentence).kind in ("code", "header"):
        return False
    if scene.is_json and _may_be_a_common_word(scene, mention):
        return False
    named = {at for each in scene.mentions.in_sentence[sentence] if each.labels for at in range(each.first, each.last)}
    loose = (scene.words[at] for at in range(*passage.sentences[sentence][:2]) if at not in named)
    is_compared = any(not word.cues.isdisjoint(_OF_OTHERS) for word in loose)
    return not (is_compared or _is_another_word(scene, mention) or _is_a_thing_of_its_own(scene, mention))


def _subjects_own(scene: Scene, mention: Mention, columns: list[Column]) -> Fact | None:
    """The label that the sentence's subject has in the same column, if the two belong to no one record."""
    passage, context = scene.passage, scene.context(mention.first, mention.last)
    scopes = passage.scopes(context.sentence)
    unit = {context.sentence, *(other for other in scopes if scopes[other] >= LIMIT["named_subject"])}
    sure = [(weight, each) for weight, each in context.mentions if each.is_sure]
    close = [each for _, each in sure if passage.sentence_of[each.first] in unit]
    fields = {column.field for column in columns}
    if any(each.labels and _fields_of(each) <= fields for each in close):
        return None  # the sentence speaks of several
    least = LIMIT["named_subject" if _may_be_a_common_word(scene, mention) else "named_record"]
    for subject in (each for weight, each in sure if weight >= least and not each.columns <= set(columns)):
        places = [(column, rows) for column in columns if (rows := _singled_out(subject, column))]
        if not places:
            continue
        if _offers_it_too(subject, mention, places[0][0].table):
            return None
        if any(_go_together(mention, subject, table) for table in mention.rows):
            if all(len(rows) == 1 for _, rows in places):
                return None
        elif not subject.is_name and _may_be_chance(scene, mention, subject, close):
            return None
        elif subject in close or _is_the_topic(scene, subject, context):
            column, row = places[0][0], min(places[0][1])
            return scene.text(column, row) if isinstance(column.values[row], str) else None
    return None


def _is_said_too(scene: Scene, held: str, mention: Mention) -> bool:
    """Whether the answer speaks of both, or says a part of the true label: "paid" of what is partly paid."""
    words = label_words(held)
    is_a_part = set(words) >= set(filter(None, scene.stems[mention.first : mention.last]))
    passage, sentence = scene.passage, scene.passage.sentence_of[mention.first]
    if passage.block_of(sentence).kind in ("item", "cell") and mention.is_a_status:  # each line has its own
        said = {stem for each in passage.unit(sentence) for stem in scene.stems[slice(*passage.sentences[each][:2])]}
        return is_a_part or not said.isdisjoint(words)
    return is_a_part or 2 * len(scene.said & set(words)) > len(words) or held.lower() in scene.lowered


def _is_a_thing_of_its_own(scene: Scene, mention: Mention) -> bool:
    """Whether common words stand for a record, as in "the shirt and book" or "Pro laptops", and describe no other."""
    passage, at = scene.passage, mention.first
    is_small, before = passage.initial(at).islower(), scene.words[at - 1]
    if mention.strength < 1 and (is_small or _may_be_a_common_word(scene, mention)):
        return True
    if not is_small:
        return passage.initial(at).isdigit()
    is_a_noun = "conjunction" in before.cues or "definite" in before.cues
    is_compound = bool(before.stem) and passage.initial(at - 1).isupper()
    return is_a_noun or is_compound or not scene.is_outright(at) or "request" in scene.cues_before(at)


def _is_another_word(scene: Scene, mention: Mention) -> bool:
    """Whether it only shares its stem with the label, as "shop" does with "shopping"."""
    said = scene.words[mention.first].plain.removesuffix("s")
    written = (word.lower().removesuffix("s") for label in mention.labels for word in split_key(label.text))
    return (
        mention.last - mention.first == 1 and said.isascii() and scene.passage.language == "en" and said not in written
    )


def _may_be_a_common_word(scene: Scene, mention: Mention) -> bool:
    passage, sentence = scene.passage, scene.passage.sentence_of[mention.first]
    opens = mention.first == passage.sentences[sentence].first and passage.block_of(sentence).kind != "cell"
    return mention.last - mention.first == 1 and (opens or passage.initial(mention.first).islower())


def _may_be_chance(scene: Scene, mention: Mention, amount: Mention, close: list[Mention]) -> bool:
    """Whether an amount may only happen to equal another record's: its neighbours agree with the name, or are sums."""
    peers = scene.known.peers.get(amount.claim, ()) if amount.claim else ()
    if any(operand.formula for peer in peers if (operand := scene.known.operands.get(peer))):
        return True
    neighbours = (each for each in close if not each.is_name)
    return any(
        _go_together(mention, each, table) for each in neighbours for table in mention.rows if table in each.rows
    )


def _is_the_topic(scene: Scene, subject: Mention, context: Context) -> bool:
    """Whether a sentence that names no record of its own goes on about the one before."""
    own = scene.mentions.in_sentence.get(context.sentence, ())
    opening = scene.words[scene.passage.sentences[context.sentence].first]
    return subject.is_name and ("pronoun" in opening.cues or (len(own) == 1 and opening.plain == "the"))


def _offers_it_too(subject: Mention, mention: Mention, own: Table) -> bool:
    """Whether another result about the same subject has the label, as a product's variants have every colour."""
    records = (Record(table, row) for table, rows in mention.rows.items() for row in islice(rows, 5))
    return subject.is_name and subject.covers_a_listed(records, own)


def _go_together(mention: Mention, subject: Mention, table: Table) -> bool:
    """Whether some record, or a record and one inside it, has both. What a call only asked is no record's."""
    if set(subject.rows_in(table)).isdisjoint(mention.rows[table]):
        return False
    is_returned = any(label.column.role != "argument" for label in mention.labels if label.column.table is table)
    return table.size > 1 or table in subject.rows or (len(table.columns) > 2 and not table.parent and is_returned)


def _singled_out(mention: Mention, column: Column) -> Collection[int]:
    """The rows that a mention narrows a table down to. A figure must come from no other table to do so."""
    table = column.table
    if any(fact.column is column for fact in mention.facts) or (mention.claim and mention.claim.mood != "asserted"):
        return ()
    if not mention.is_name and any(other.size == 1 or other.name != table.name for other in mention.rows):
        return ()
    rows = mention.rows.get(table, ())
    return rows if len(rows) < min(table.size, _MAX_SUBJECTS + 1) else ()


def _fields_of(mention: Mention) -> set[tuple[str, ...]]:
    return {label.column.field for label in mention.labels if label.column.role != "argument"}
