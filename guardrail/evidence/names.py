"""The words by which an answer can name a source's fields and records."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from ..figures import read_hint
from .hints import NO_HINT
from .nodes import Nodes
from .paths import Key
from .tree import Field, Node, Place, Tree
from .words import listed, phrase, split_key, stem

MAX_LABEL_CHARS = 80
"""A longer string is prose, and names nothing."""

_MIN_PART = 3
_MAX_ROW = 50
_MAX_REMEMBERED = 200

Phrase = tuple[str, ...]
Named = dict[Node, Field]
"""The records that bear a name, each with the field that holds it. A record named by its key has the field `()`."""


class FieldName(NamedTuple):
    words: frozenset[str]
    """Of every key of the field."""
    core: frozenset[str]
    """Of its last key, without units."""
    is_count: bool
    is_money: bool
    is_identity: bool
    is_plural: bool


@lru_cache(maxsize=4096)
def name_of(field: Field) -> FieldName:
    keys = [split_key(key) for key in field if isinstance(key, str)]
    if not keys or not keys[-1]:
        return FieldName(frozenset(), frozenset(), False, False, False, False)
    fillers = listed("fillers")
    words = frozenset(stem(word) for key in keys for word in key) - fillers
    last = frozenset(map(stem, keys[-1])) - fillers
    measured = takewhile(lambda word: word.lower() != "per", keys[-1])
    core = frozenset(stem(word) for word in measured if read_hint(word) == NO_HINT) - fillers or last
    is_money = not (words - listed("sums") or words).isdisjoint(listed("money"))  # `total_bags` is no price
    is_plural = any(_is_plural(word) for key in keys for word in key) and stem(keys[-1][-1]) not in listed("money")
    is_count = bool(last & listed("counts")) or (is_plural and not is_money and words.isdisjoint(listed("ratios")))
    is_identity = stem(keys[-1][-1]) in listed("identities")
    return FieldName(words, core, is_count, is_money and not is_count, is_identity, _is_plural(keys[-1][-1]))


def _is_plural(word: str) -> bool:
    return word.lower().endswith("s") and not word.lower().endswith(("ss", "us", "is")) and len(word) > 4


class Names:
    def __init__(self, tree: Tree, labels: Mapping[str, list[Place]]) -> None:
        self.columns: dict[Field, list[tuple[Nodes, Key]]] = {}
        """Each field's places, as groups of nodes that hold it at one key."""
        self.labels: dict[Phrase, Named] = {}
        self.lengths: dict[str, set[int]] = {}
        """How many words the labels that start with a word have."""
        self.parts: dict[str, Named] = {}
        """Words that can stand for a whole label, such as a surname."""
        for _, keys, nodes in tree.layouts:
            field_at = nodes[0].field
            for key in keys:
                self.columns.setdefault(field_at(key), []).append((nodes, key))
        for node in tree.lists:
            if node not in tree.tables and (node.prefix or len(node.data) <= _MAX_ROW):
                for at, value in enumerate(node.data):
                    if not isinstance(value, dict | list):
                        self.columns.setdefault(node.field(at), []).append(([node], at))
        by_word = _by_word if len(self.columns) > _MAX_REMEMBERED else _remembered_by_word
        self.fields = by_word(tuple(self.columns))
        """The fields that have a word in their name. Sources with the same fields share it."""
        for record in tree.keyed.values():
            self._add_label(
                str(record.key) if any(map(str.isdigit, str(record.key))) else " ".join(split_key(str(record.key))),
                {record: ()},
            )
        for label, places in labels.items() if not tree.is_scalar else ():
            if len(label) <= MAX_LABEL_CHARS:
                # A list of strings, such as an order's tags or a user's orders, does not say what its record is.
                named = {node.record: node.field(key) for node, key in places if isinstance(key, str) or not node.outer}
                self._add_label(label, named)

    def _add_label(self, label: str, named: Named) -> None:
        words, parts = read_label(label)
        if words and named:
            self.labels.setdefault(words, {}).update(named)
            self.lengths.setdefault(words[0], set()).add(len(words))
            for part in parts:
                self.parts.setdefault(part, {}).update(named)


def _by_word(fields: tuple[Field, ...]) -> dict[str, list[Field]]:
    by_word: dict[str, list[Field]] = {}
    for field in fields:
        for word in name_of(field).words:
            by_word.setdefault(word, []).append(field)
    return by_word


_remembered_by_word = lru_cache(maxsize=256)(_by_word)
"""A tool returns the same fields call after call."""


@lru_cache(maxsize=4096)
def read_label(label: str) -> tuple[Phrase, Phrase]:
    """A label's words, and those of them that are telling enough to stand for it."""
    words, fillers = phrase(label), listed("fillers", "separators")
    if all(word in fillers for word in words):
        return (), ()
    parts = tuple(word for word in words if len(word) >= _MIN_PART and word not in fillers)
    return words, parts if len(words) > 1 else ()
