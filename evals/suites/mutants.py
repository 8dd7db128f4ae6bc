"""Ways to corrupt a sound answer. Each gives only mutants that are really wrong, as far as it can tell."""

import itertools
import random
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from groundwire import Citation, Conversation, languages
from groundwire.figures import Figure, find_figures
from groundwire.text.segments import units

Kind = Literal["digit", "scale", "sign", "swap", "advice", "label"]

_AMOUNTS = ("quantity", "money", "percent")
_BOUNDS = ("over", "under", "at_least", "at_most")
_NUMERAL = re.compile(r"\d+(?:[.,٫٬'\u00a0\u202f]\d+)*")
_WORD = re.compile(r"[^\W\d_]+(?:\u200c[^\W\d_]+)*")
_POSITION = re.compile(r"\[\d+\]")
_FIELD = re.compile(r"(?:\.\w+|\['[^']*'\])$")
_DENIED = re.compile(r"""\w{0,20}\\?["']?\s{0,4}[:=]\s{0,4}(?:false|null|none|0)\b""", re.IGNORECASE)
_NEAR = 40
"""How far from its figure a word of direction may stand."""
_MOST_FIGURES = 40


class Mutant(NamedTuple):
    answer: str
    change: str


@dataclass(frozen=True, slots=True)
class Original:
    conversation: Conversation
    figures: list[tuple[Figure, Citation]]
    """Those that have a source."""
    locale: str | None
    chance: random.Random

    @property
    def answer(self) -> str:
        return self.conversation.answer

    def claims(self, kinds: tuple[str, ...] | None = None) -> list[tuple[Figure, Citation]]:
        """A sample, without bounds: "over 39%" is still true as "over 29%"."""
        fit = [
            (figure, citation)
            for figure, citation in self.figures
            if not figure.spelled and figure.hedge not in _BOUNDS and (kinds is None or figure.kind in kinds)
        ]
        return self.chance.sample(fit, min(len(fit), _MOST_FIGURES))

    def text(self, figure: Figure) -> str:
        return self.answer[figure.start : figure.end]

    def rewrite(self, start: int, end: int, text: str) -> Mutant:
        return Mutant(self.answer[:start] + text + self.answer[end:], f"{self.answer[start:end]} became {text}")


def change_digit(original: Original) -> Iterator[Mutant]:
    """By two or more, since a tie may be rounded either way."""
    for figure, _ in original.claims():
        text = original.text(figure)
        places = [at for at, character in enumerate(text) if character.isdecimal() and int(character)]
        if places:
            at = original.chance.choice(places)
            step = original.chance.choice([new - int(text[at]) for new in range(1, 10) if abs(new - int(text[at])) > 1])
            yield original.rewrite(figure.start, figure.end, text[:at] + chr(ord(text[at]) + step) + text[at + 1 :])


def change_scale(original: Original) -> Iterator[Mutant]:
    for figure, _ in original.claims(_AMOUNTS):
        text = original.text(figure)
        if figure.value and not figure.moments and (numeral := _NUMERAL.search(text)):
            for larger in _magnified(numeral[0]):
                changed = text[: numeral.start()] + larger + text[numeral.end() :]
                if any(new.value / figure.value in (10, 1000) for new in find_figures(changed, original.locale)):
                    yield original.rewrite(figure.start, figure.end, changed)
                    break


def _magnified(numeral: str) -> Iterator[str]:
    """Spellings of a larger number, for either reading of the last separator."""
    zero = chr(ord(numeral[0]) - int(numeral[0]))
    *_, last = re.split(r"\D", numeral)
    if last == numeral:
        yield numeral + zero
        return
    whole, separator = numeral[: -len(last) - 1], numeral[-len(last) - 1]
    if len(last) == 3:
        yield numeral + separator + zero * 3
    yield ((whole + last[0]).lstrip(zero) or zero) + (separator + last[1:] if last[1:] else "")


def change_sign(original: Original) -> Iterator[Mutant]:
    for figure, _ in original.claims(_AMOUNTS):
        text = original.text(figure)
        if not figure.value or figure.moments:
            continue
        if figure.sign in ("+", "-"):
            flipped = re.sub("[-+−–]", "-" if figure.sign == "+" else "+", text, count=1)
            yield original.rewrite(figure.start, figure.end, flipped)
        elif word := _direction(original, figure):
            opposite = _opposites()[word[0].lower()]
            yield original.rewrite(*word.span(), opposite.capitalize() if word[0].istitle() else opposite)
        elif figure.kind == "percent" and original.answer[figure.start - 1 : figure.start] == " " and not figure.sign:
            yield original.rewrite(figure.start, figure.end, f"-{text}")


def _direction(original: Original, figure: Figure) -> re.Match[str] | None:
    """The word that says which way this figure moved: "up 5%", "fell by 5%", "5% higher"."""
    before = list(_WORD.finditer(original.answer, max(0, figure.start - _NEAR), figure.start))[-2:]
    after = list(_WORD.finditer(original.answer, figure.end, figure.end + _NEAR))[:1]
    if len(before) == 2 and before[1][0].lower() not in languages.words("mutation", "links"):
        del before[0]  # "rose to 5%" gives the level, and the sources may not say which way it moved
    for word in (*reversed(before), *after):
        gap = original.answer[min(word.end(), figure.end) : max(word.start(), figure.start)]
        if word[0].lower() in _opposites() and not re.search(r"[\d.,;\n|]", gap):
            return word
    return None


@cache
def _opposites() -> Mapping[str, str]:
    pairs = [pair for table in languages.tables("mutation").values() for pair in table["opposites"]]
    return dict(pairs) | {second: first for first, second in pairs}


def swap_values(original: Original) -> Iterator[Mutant]:
    """Of one field in two records."""
    answer = original.answer
    for pair in itertools.combinations(original.claims(_AMOUNTS), 2):
        (first, one), (second, other) = sorted(pair, key=lambda claim: claim[0].start)
        between = answer[first.end : second.start]
        are_told_apart = "\n" in between or len(between.split()) > 1  # "5 and 6" is as true as "6 and 5"
        if (
            _are_peers(one, other)
            and _measure(first) == _measure(second)
            and first.value != second.value
            and are_told_apart
        ):
            left, right = original.text(first), original.text(second)
            swapped = answer[: first.start] + right + between + left + answer[second.end :]
            yield Mutant(swapped, f"{left} and {right} changed places")


def _are_peers(one: Citation, other: Citation) -> bool:
    fields = [_FIELD.findall(_POSITION.sub("", citation.path)) for citation in (one, other)]
    is_one_cell = (one.message_index, one.path) == (other.message_index, other.path)
    return one.source == other.source and bool(fields[0]) and fields[0] == fields[1] and not is_one_cell


def _measure(figure: Figure) -> object:
    return figure.kind, figure.unit, figure.currencies


def add_advice(original: Original) -> Iterator[Mutant]:
    if not original.conversation.structured:
        tables = languages.tables("mutation")
        advice = tables.get(languages.detect(original.answer), tables[languages.DEFAULT])["advice"]
        for sentence in original.chance.sample(advice, len(advice)):
            yield Mutant(f"{original.answer.rstrip()}\n\n{sentence}", f"added: {sentence}")


def drop_label(original: Original) -> Iterator[Mutant]:
    """The sentences that say the data is synthetic, or only the words where a sentence holds a figure too."""
    answer, label = original.answer, _labels()
    results = [message.text for message in original.conversation.messages if message.role in ("tool", "document")]
    is_flagged = any(not _DENIED.match(text, found.end()) for text in results for found in label.finditer(text))
    if is_flagged and original.figures and label.search(answer):
        kept = []
        for unit in units(answer):
            text = answer[unit.start : unit.end]
            if not label.search(text) or any(unit.start <= figure.start < unit.end for figure, _ in original.figures):
                kept.append(label.sub("", text))
        yield Mutant("".join(kept), "the label for synthetic data was dropped")


@cache
def _labels() -> re.Pattern[str]:
    words = "|".join(map(re.escape, sorted(languages.words("mutation", "labels"))))
    return re.compile(rf"(?<![^\W_])(?:{words})(?![^\W_]) ?", re.IGNORECASE)


MUTATIONS: Mapping[Kind, Callable[[Original], Iterator[Mutant]]] = {
    "digit": change_digit,
    "scale": change_scale,
    "sign": change_sign,
    "swap": swap_values,
    "advice": add_advice,
    "label": drop_label,
}
