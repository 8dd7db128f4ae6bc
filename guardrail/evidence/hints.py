"""The scale, currency and unit of a stored number, from its key, its siblings and the captions around it."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import product
from operator import attrgetter
from typing import NamedTuple

from ..figures import Figure, Hint, Unit, read_hint
from ..figures.measures import UNITS
from .paths import Key
from .tree import Field, Node, Tree
from .words import listed, split_key, stem

NO_HINT = Hint()

_MAX_CAPTION = 200
_MAX_NOTE = 20_000
_MANY_CURRENCIES = 8
_USUAL_UNITS = {"m": "in_metres", "watt": "in_watts"}


class Measure(NamedTuple):
    own: Hint
    """What the value's own key, or its own text, says. It certainly applies."""
    shared: Hint
    """What a sibling field or a caption says, which may be meant for other values of the record."""

    @property
    def currencies(self) -> frozenset[str]:
        return self.own.currencies or self.shared.currencies


class Hints:
    def __init__(self, tree: Tree, figures: Iterable[list[Figure]]) -> None:
        self._stated: dict[Node, Hint] = {}
        """What a node's own fields, key or caption say about everything in it."""
        self._inherited: dict[Node, Hint] = {}
        self._has_declarations = False
        self._strings = tree.texts
        found: set[Hint] = set()
        for prefix, keys, nodes in tree.layouts:
            hints, unit_keys = _read_layout(prefix, keys)
            found |= hints
            if keys and (corner := _of_text(keys[0])).scale > 1 and isinstance(nodes[0].data[keys[0]], str):
                for node in nodes:  # "($ in millions)" heads the column of row names, and is meant for the others
                    self._state(node, corner)
            for key in unit_keys:
                self._has_declarations |= key != "currency"
                for node in nodes:
                    found.add(hint := _of_unit(node.data[key]))
                    if is_unit_key(key):
                        self._state(node, hint)
        for (_, name), record in tree.keyed.items():
            found.add(hint := _of_text(name))
            self._state(record, hint)
        for node in tree.lists:
            found.update(map(_of_text, node.columns or ()))
        for part, caption in tree.captions.items():
            found.add(hint := _of_caption(caption))
            self._state(part, hint)
        self.scales = sorted({float(hint.scale) for hint in found} - {1})
        """Every scale in the source, and so every factor by which a stored number may differ from its meaning."""
        units = {hint.unit for hint in found} | {figure.unit for some in figures for figure in some}
        self.units: list[Unit] = sorted(filter(None, units), key=attrgetter("name"))

    @cached_property
    def noted_scales(self) -> set[Decimal]:
        """The scales that the source's text announces, as in "amounts are in millions"."""
        links = "|".join(sorted(listed("scale_links")))
        note = re.compile(rf"\b(?:{links}) [^\W\d]{{4,12}}", re.IGNORECASE)
        phrases = {found for string in self._strings for found in note.findall(string, 0, _MAX_NOTE)}
        return {read_hint(each).scale for each in phrases}

    def measure(self, node: Node, key: Key) -> Measure:
        own, shared = self.own(node, key), self._around(node) if self._stated else NO_HINT
        likely = _likely(key).unit if isinstance(key, str) and not own.unit else None
        if likely and not (shared.unit and shared.unit.dimension == likely.dimension):
            shared = shared._replace(unit=likely)
        return Measure(own, shared)

    def own(self, node: Node, key: Key) -> Hint:
        if not isinstance(key, str):
            return _of_field(node.field(key))
        hint = _of_field((*node.prefix, key))
        return _merge([hint, *_declared(node, key)]) if self._has_declarations else hint

    def _around(self, node: Node) -> Hint:
        """What a node and those around it say of everything in them."""
        if (hint := self._inherited.get(node)) is None:
            hint = self._around(node.parent) if node.parent else NO_HINT
            hint = self._inherited[node] = _merge((self._stated[node], hint)) if node in self._stated else hint
        return hint

    def _state(self, node: Node, hint: Hint) -> None:
        if hint != NO_HINT:
            self._stated[node] = _merge([self._stated[node], hint]) if node in self._stated else hint


def _of_caption(caption: object) -> Hint:
    """A caption is a line of text, or a block of fields such as `unit: million`."""
    if isinstance(caption, dict):
        return _merge(_of_text(value) for key, value in caption.items() if is_unit_key(key))
    return _of_text(caption)


def _declared(node: Node, key: str) -> Iterator[Hint]:
    """What is said of one key by name: `weight_unit` beside it, `unit` beside a lone number, or a map of units."""
    siblings = node.data
    for name, role in product((key, key.partition("_")[0]), ("unit", "currency")):
        if f"{name}_{role}" in siblings:
            yield _of_unit(siblings[f"{name}_{role}"])
    if "unit" in siblings and sum(type(value) in (int, float, Decimal) for value in siblings.values()) == 1:
        yield _of_unit(siblings["unit"])
    for record in node.lineage():
        if isinstance(record.data, dict) and isinstance(units := record.data.get("units"), dict):
            for part in (key, *split_key(key)[:1], *node.prefix[::-1]):
                yield _of_unit(units.get(part))


@lru_cache(maxsize=1024)
def _read_layout(prefix: Field, keys: Field) -> tuple[frozenset[Hint], Field]:
    """The hints in a dict's keys, and the keys whose values are hints."""
    names = [key for key in (*prefix, *keys) if isinstance(key, str)]
    hints = frozenset((*map(read_hint, names), *map(_likely, names)))
    in_unit_map = any(map(_names_a_unit, prefix))
    return hints, tuple(key for key in keys if in_unit_map or _names_a_unit(key))


@lru_cache(maxsize=4096)
def _of_field(field: Field) -> Hint:
    return _merge(_of_key(key) for key in reversed(field) if isinstance(key, str))


def _of_key(key: str) -> Hint:
    """An exchange rate, such as `eur_usd`, may be given in either of its currencies."""
    hint = read_hint(key)
    codes = (word for word in split_key(key) if hint.currencies and len(read_hint(word).currencies) < _MANY_CURRENCIES)
    return hint._replace(currencies=hint.currencies.union(*(read_hint(word).currencies for word in codes)))


@lru_cache(maxsize=4096)
def _likely(key: str) -> Hint:
    """A unit that a key suggests: `sleep_min` may be a minimum or minutes, and a bare `distance` may be in metres."""
    words = set(map(stem, split_key(key)))
    usual = (Hint(unit=UNITS[name]) for name, role in _USUAL_UNITS.items() if words & listed(role))
    return _merge((read_hint(f"duration {key}"), *usual))


def _of_unit(value: object) -> Hint:
    """A lone letter is a unit only where one is expected."""
    return _of_text(f"unit {value}" if isinstance(value, str) and len(value) == 1 else value)


def _of_text(value: object) -> Hint:
    return read_hint(value[-_MAX_CAPTION:]) if isinstance(value, str) else NO_HINT


def _names_a_unit(key: Key) -> bool:
    return isinstance(key, str) and any(stem(word) in listed("units") for word in split_key(key))


@lru_cache(maxsize=4096)
def is_unit_key(key: Key) -> bool:
    """`currency` and `currency_code` are about the whole record; `weight_unit` is not."""
    words = [stem(word) for word in split_key(str(key))]
    return _names_a_unit(key) and all(word in listed("units", "identities") for word in words)


def _merge(hints: Iterable[Hint]) -> Hint:
    """Each part from the first hint that has it."""
    merged = NO_HINT
    for hint in hints:
        if merged == NO_HINT:
            merged = hint
        elif hint != NO_HINT:
            scale = hint.scale if merged.scale == NO_HINT.scale else merged.scale
            merged = Hint(scale, merged.currencies or hint.currencies, merged.unit or hint.unit)
    return merged
