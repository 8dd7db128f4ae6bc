"""Find the mark that a tool puts on synthetic data."""

import re
from functools import lru_cache
from typing import Any

from ...evidence import paths
from ..results import walk, words_of
from .fields import Fields, squeeze, squeezed
from .labels import has_label

_YES = ("true", "yes", "y", "1")
_ORIGIN_FIELDS = frozenset(
    (
        *("source", "sources", "datasource", "datasources", "sourcetype", "origin", "dataorigin", "provenance"),
        *("provider", "backend", "generator", "environment", "mode", "flags", "attribution"),
        *("datamode", "datatype", "datakind", "dataquality", "datastatus", "dataset", "datasets", "datasetid"),
    )
)
_NOTICE_FIELDS = frozenset(("note", "notes", "notice", "warning", "warnings", "disclaimer", "caveat", "caveats"))
_BODY_FIELDS = frozenset(("", "text", "content", "result", "output", "message", "label", "status"))
_NOTICE_CHARS = 400


class _Flags:
    """The spellings of a policy's flag names."""

    def __init__(self, names: tuple[str, ...]) -> None:
        name = "|".join(r"[ _-]?".join(map(re.escape, words_of(name))) for name in names)
        noun = r"(?:[ _-]?(?:data(?:[ _-]?set)?|mode|flag|response|results?|values?|fallback|generator))?"
        verb = r"(?:(?:is|are|uses?|used|using|has|contains|data)[ _-]?){0,2}"
        self.names = squeezed(names)
        self.words = {word for name in names for word in words_of(name)[:1]}
        self.key = re.compile(rf"{verb}(?:{name}){noun}(?:used)?")
        self.value = re.compile(rf"(?:{name}){noun}(?: ?[(,:;–-].*)?", re.DOTALL)
        self.marker = re.compile(
            rf"""(?<![^\W_]){verb}(?:{name}){noun}\\?["']? ?[:=] ?\\?["']?(?:true|yes)\b"""  # mock=true
            rf"|\[(?:{name}){noun}\](?!\()|\((?:{name}) data\)"  # [MOCK]
        )
        self.notice = re.compile(
            rf"\A\W{{0,8}}(?:{name}){noun}(?: only)?(?: ?[:!)*]| [–—-] |\.?\n|\.\s)"  # SYNTHETIC DATA: ...
            rf"|\b(?:source|mode|origin)[:=] ?(?:{name}){noun}(?! ?\w)"
            rf"|(?:\b(?:note|warning|notice|disclaimer)\W{{1,4}}(?:using )?"
            r"|\b(?:this is|these are|returning|falling back to) )"
            rf"(?:{name}) (?:data|values|figures)\b"
            rf"|\b(?:this|these|all) (?:data|values|figures|numbers|results) (?:is|are) (?:{name})\b"
        )


_flags = lru_cache(maxsize=32)(_Flags)


def find_flag(data: Any, fields: Fields) -> str | None:
    """The path of the first value that marks the data as synthetic."""
    if not squeezed(fields.synthetic):
        return None
    flags = _flags(fields.synthetic)
    for keys, value in walk(data):
        if value and not isinstance(value, dict | list):
            field = squeeze(next((key for key in reversed(keys) if isinstance(key, str)), ""))
            if _is_set(field, value, flags) or (isinstance(value, str) and _says_so(field, value, flags)):
                return paths.build(keys)
    return None


def _is_set(field: str, value: object, flags: _Flags) -> bool:
    return bool(flags.key.fullmatch(field)) and str(value).strip().lower() in _YES


def _says_so(field: str, value: str, flags: _Flags) -> bool:
    text = value.strip().lower()
    if field in _ORIGIN_FIELDS:
        is_slug = " " not in text and "://" not in text
        words = words_of(value) if is_slug else []
        if flags.value.fullmatch(text) or (set(words) & set(flags.names) and not set(words) & {"non", "not", "no"}):
            return True
    if (field in _ORIGIN_FIELDS or field in _NOTICE_FIELDS) and has_label(value[:_NOTICE_CHARS]):
        return True
    if not any(word in text for word in flags.words):
        return False
    # A record's other fields, such as a title or a review, may well be about synthetic things.
    return bool(flags.marker.search(text) or (field in _BODY_FIELDS and flags.notice.search(text)))
