"""In a list of counts, an article counts too: "three bedrooms and a bathroom" says that there is one bathroom."""

from collections.abc import Iterator

from ....evidence.facts import Fact
from ..scores.address import cells_named, columns_named, noun_of
from .scene import Contradiction, Scene

_MESSAGE = "The source gives another count."


def contradictions(scene: Scene) -> Iterator[Contradiction]:
    for at in scene.cued("single") if scene.known.claims else ():
        is_a_pair = "pair" in scene.passage.cues(at + 1, at + 2)
        noun = at + (3 if is_a_pair else 1)
        cells = _counts(scene, at, noun) if _is_an_item(scene, at, noun) and scene.is_asserted(at) else []
        if cells and all(fact.value != 1 + is_a_pair for fact in cells):
            yield Contradiction(at, noun + 1, _MESSAGE, (cells[0],), "misattributed", stands_alone=True)


def _is_an_item(scene: Scene, at: int, noun: int) -> bool:
    """Whether the noun ends its phrase, in a sentence that lists things."""
    passage = scene.passage
    end = passage.sentences[passage.sentence_of[at]].last
    if noun >= end or (noun + 1 < end and scene.stems[noun + 1]):
        return False
    if "of" in passage.cues(noun + 1, min(end, noun + 2)):
        return False  # "a rating of 8" counts nothing
    is_listed = passage.clause(at, at + 1)[0] == at or passage.clause(noun, noun + 1)[1] == noun + 1 < end
    return is_listed and not passage.is_in_a_figure(at)


def _counts(scene: Scene, at: int, noun: int) -> list[Fact]:
    """The subject's whole number for the noun, where the sentence counts something else of the same record."""
    library, mentions, passage = scene.library, scene.mentions, scene.passage
    own = (each for each in scene.known.claims if each.sentence == passage.sentence_of[at])
    counted = [each for each in own if each.figure.kind == "quantity"]
    if not counted or not any(columns_named(mentions, noun)):
        return []
    cells = [each for each in cells_named(library, mentions, scene.context(at, at + 1), noun) if each.is_whole]
    records = {
        fact.record
        for each in counted
        if (other := noun_of(passage, mentions, each)) is not None
        for fact in cells_named(library, mentions, scene.context(each.first, each.last), other)
    }
    return [fact for fact in cells if fact.record in records and not (fact.is_about_money or fact.measure.certain.unit)]
