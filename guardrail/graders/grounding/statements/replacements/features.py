"""What shows that a phrase stands in the place of an omitted value, and what makes it ordinary prose."""

from math import log

from .....evidence.fields import name_of
from .....evidence.labels import label_words
from .....evidence.tables import Record
from .....text.words import Cue, Kind, relatives
from ...claims import Context
from ...scores.features import Features
from ...weights import ORDINARY
from ..scene import Scene
from .omitted import Omitted
from .phrases import Phrase

_LEADS: dict[Cue, Kind] = {"location": "place", "agent": "party", "means": "method", "cause": "reason"}
_MANY, _FEW_ROWS, _FEW_NAMES = 30, 8, 3
_LAST_LATIN = "\u024f"
_ROOT = 6
"""Words that share this many letters may be forms of one word."""


def link_features(scene: Scene, phrase: Phrase, value: Omitted, own_names: int) -> Features:
    """What ties the two together. Empty if nothing does. `own_names` counts the answer's names that no source has."""
    field, columns = value.field, phrase.columns
    links = {
        "fills_its_gap": any(value.gap)
        and value.gap[0] in ("", phrase.sides[0])
        and value.gap[1] in ("", phrase.sides[1]),
        "field_touches": not field.isdisjoint(phrase.touching),
        "rules_it_out": not value.missing.isdisjoint(phrase.ruled_out_by),
        "same_field": value.column in columns and not value.in_prose,
    }
    is_firm, are_names = any(links.values()), phrase.is_proper and value.text[0].isupper() and not value.text.isupper()
    if not is_firm and (value.is_older or (not are_names if phrase.labels else value.column.table.size > _FEW_ROWS)):
        return {}
    if not is_firm and _may_be_outside_the_data(scene, phrase, value, own_names):
        return {}
    links |= {
        "shares_a_word": not links["fills_its_gap"] and not value.words.isdisjoint(phrase.touching | phrase.words),
        "field_in_clause": not field.isdisjoint(phrase.clause),
        "lead_fits_field": not value.kinds.isdisjoint(map(_LEADS.get, phrase.lead)),
        "both_are_names": are_names,
        "is_bold": phrase.is_bold,
        "is_a_state": "status" in value.kinds and not phrase.lead.isdisjoint(("copula", "past")),
    }
    if value.in_prose and not (is_firm or links["field_in_clause"] or links["lead_fits_field"]):
        return {}
    if not any(links.values()) or _says_it(phrase, value) or not _may_stand_for(scene, phrase, value):
        return {}
    is_new_name = links["both_are_names"] and not phrase.labels and scene.passage.language != "de"
    return links | {
        "is_a_new_name": is_new_name,
        "value_is_older": value.is_older,
        "names_are_as_long": links["both_are_names"] and len(phrase.words) == len(value.missing) > 1,
        "is_as_long": len(phrase.words) == len(value.missing),
        "cause_fits_field": "cause" in phrase.lead and "reason" in value.kinds,
        "sibling_field": any(c.table is value.column.table and c.field != value.column.field for c in columns),
        "field_is_related": any(not phrase.clause.isdisjoint(relatives().get(word, ())) for word in field),
        "field_is_asked_for": not field.isdisjoint(scene.asked),
        "label_has_its_field_said": any(not name_of(c.field).core.isdisjoint(phrase.clause) for c in columns)
        and not links["same_field"],
    }


def _may_be_outside_the_data(scene: Scene, phrase: Phrase, value: Omitted, own_names: int) -> bool:
    """Whether it may translate the value, or is one of many names that the answer has from elsewhere."""
    if _is_latin(scene.passage.plains[phrase.first]):
        is_translated = not _is_latin(value.text)
    else:
        is_translated = value.text.istitle() and value.text.isascii()
    return not phrase.labels and (is_translated or ((phrase.is_proper or phrase.is_bold) and own_names > _FEW_NAMES))


def _is_latin(text: str) -> bool:
    return text.isascii() or max(text) <= _LAST_LATIN


def _says_it(phrase: Phrase, value: Omitted) -> bool:
    is_a_form = any(said[:_ROOT] == held[:_ROOT] for said in phrase.words for held in value.missing)
    spells_it_out = len(phrase.initials) > 1 and phrase.initials in value.missing
    return is_a_form or spells_it_out or phrase.words <= value.words


def _may_stand_for(scene: Scene, phrase: Phrase, value: Omitted) -> bool:
    """A name is replaced only by a name. A status is often put in other words, so another must be plainly given."""
    if "status" in value.kinds:
        is_last = phrase.is_proper or phrase.last == scene.passage.clause(phrase.first, phrase.last)[1]
        is_plain = phrase.is_bold or (is_last and not value.field.isdisjoint(phrase.touching))
        is_refuted = not value.missing.isdisjoint(phrase.ruled_out_by) and "copula" in phrase.lead
        may_translate = scene.passage.language != "en" and ("_" in value.text or value.text.isupper())
        return (
            ((is_plain and not may_translate) or is_refuted) and not phrase.labels and scene.is_outright(phrase.first)
        )
    refers_to_it = "definite" in phrase.lead and value.missing.isdisjoint(phrase.ruled_out_by)  # "the district"
    is_a_name = (
        ("name" in value.kinds or refers_to_it) and value.text[0].isupper() and value.words.isdisjoint(phrase.touching)
    )
    return phrase.lead.isdisjoint(("more", "less")) and not (
        is_a_name and scene.passage.initial(phrase.first).islower()
    )


def place_features(scene: Scene, phrase: Phrase, omitted: int) -> Features:
    """Whether a phrase is said as a value is, and how freely the answer is worded."""
    passage, (first, last, sentence, words, labels, *_) = scene.passage, phrase
    opening, end, _, label_end = passage.sentences[sentence]
    ordinary = len(words & ORDINARY) / len(words)
    is_last = last == end or last == passage.clause(first, last)[1]
    return {
        "is_ordinary": ordinary,
        "is_wholly_ordinary": ordinary == 1,
        "is_rare_and_bold": phrase.is_bold and not ordinary,
        "is_a_part_of_a_label": bool(labels) and not any(words.issuperset(each.words) for each in labels),
        "has_cues": bool(passage.cues(first, last) - {"state"}),
        "several_words": len(words) > 1,
        "is_proper": phrase.is_proper and passage.language != "de",
        "opens_sentence": first == opening,
        "ends_clause": is_last,
        "is_in_a_label": last <= label_end,
        "fills_a_place": is_last and (first == opening or passage.words[first - 1].plain in ":("),
        "follows_a_verb": not phrase.lead.isdisjoint(("copula", "past")),
        "follows_a_preposition": not phrase.lead.isdisjoint(_LEADS),
        "follows_an_article": "article" in phrase.lead,
        "looks_like_a_verb": scene.words[last - 1].plain.endswith(("ed", "ing", "ly")),
        "is_doubted": not scene.is_asserted(first),
        "is_set_against": not scene.is_outright(first),
        "is_in_the_question": not words.isdisjoint(scene.asked),
        "is_in_the_prompt": all(word.plain in scene.given_text for word in scene.words[first:last]),
        "omitted_values": log(min(omitted, _MANY)),
        "length": log(min(max(20, len(scene.words)), 100)) - 3,
    }


def record_features(scene: Scene, context: Context, phrase: Phrase, value: Omitted) -> Features:
    """Whether the place is about the value's record, and the value one that an answer would copy. Empty if not."""
    table, text = value.column.table, value.text
    rows = next((each for each in context.likely_rows(table) if value.row in each), context.best_rows(table))
    is_only_the_subject = not rows and bool(phrase.labels) and table.size > 1
    if is_only_the_subject or (rows and value.row not in rows):
        return {}
    naming = context.naming(record := Record(table, value.row))
    own = [Record(each.column.table, row) for each in phrase.labels[:5] for row in scene.rows_of(each)[:5]]
    subjects = [each for _, each in context.mentions if each.is_name and each.covers(record) == 1]
    if any(subject.covers_a_listed(own, table) for subject in subjects):
        return {}  # another result offers it for the same thing, as a product's variants do
    rivalled = max((context.naming(each) for each in own if each.table.size > 1), default=0)
    unit = scene.passage.unit(phrase.sentence)
    figures = [each for _, each in context.mentions if each.claim and each.claim.sentence in unit]
    agreeing = [max(map(each.covers, own), default=0) - each.covers(record) for each in figures]
    is_translated = text.isascii() and scene.passage.language != "en"
    is_a_code = "_" in text or text.isupper()
    return {
        "is_the_only_record": table.size == 1,
        "record_is_singled_out": table.size > 1 and len(rows or ()) == 1,
        "record_naming": min(1.5, naming) * (table.size > 1),
        "label_naming": min(1.5, rivalled),
        "figures_side_with_the_value": min(2, sum(each < 0 for each in agreeing)) * bool(own),
        "figures_side_with_the_label": min(2, sum(each > 0 for each in agreeing)),
        "label_is_of_the_same_record": record in own,
        "rows": log(len(rows) if rows else table.size),
        "value_in_prose": value.in_prose,
        "value_is_a_code": is_a_code,
        "value_is_translated": is_translated and (is_a_code or text.islower()),
        "value_is_partly_said": value.missing != value.words and value.words.isdisjoint(phrase.touching | phrase.words),
        "value_is_long": len(value.words) > 3,
        "value_is_known": value.missing <= scene.asked or text.lower() in scene.given_text,
        "value_is_a_status": "status" in value.kinds,
        "value_is_a_name": "name" in value.kinds,
        "value_is_an_id": not value.kinds.isdisjoint(("identity", "unit")),
        "value_is_ordinary": value.missing <= ORDINARY,
        "value_is_a_key": value.column.role == "key",
        "peers_are_said": _share_said(scene, value),
    }


def _share_said(scene: Scene, value: Omitted) -> float:
    """The share of the other texts in its column that the answer gives, as one that lists them does."""
    others = [each for each in scene.library.document(value.column.table).strings[value.column] if each != value.text]
    said = [scene.said.issuperset(label_words(each)) for each in others[:_MANY] if not value.in_prose]
    return sum(said) / (len(said) + 1)
