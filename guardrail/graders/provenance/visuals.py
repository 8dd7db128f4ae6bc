"""Find the charts and maps in a result, and what each says about its origin."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...evidence import paths
from ..results import Keys, walk, words_of
from .fields import Fields, squeeze, squeezed
from .vocabulary import pattern

SIGNS = ("chart", "map", "plot", "vega", "encoding", "layout", "typefeature", "topology", "labels", "histogram")
"""Every result that holds a visual has one of these among its letters."""

_KINDS = {"chart": "chart", "plotly": "chart", "histogram": "chart"}
_KINDS |= {"heatmap": "chart", "map": "map", "choroplethmap": "map"}
_OWN_TYPE_FIELDS = {"charttype": "chart", "maptype": "map"}
_METADATA_FIELDS = frozenset(("meta", "metadata", "usermeta", "provenance"))
_PLACEHOLDERS = frozenset(("", "na", "none", "null", "nil", "nan", "unknown", "tbd", "todo", "undefined"))
_METADATA_DEPTH = 3


@dataclass(frozen=True, slots=True)
class Visual:
    kind: str
    """`chart` or `map`."""
    path: str
    has_datasets: bool
    as_of: str | None
    attribution: str | None


def find_visuals(data: Any, fields: Fields) -> Iterator[Visual]:
    inside: Keys | None = None
    for keys, value in walk(data):
        is_part_of_last = inside is not None and keys[: len(inside)] == inside
        if isinstance(value, dict) and not is_part_of_last and (kind := kind_of(value, fields, is_root=not keys)):
            inside = keys
            yield describe(kind, data, keys, fields)


def kind_of(node: Mapping[str, Any], fields: Fields, *, is_root: bool = True) -> str | None:
    """`chart` or `map`, by the object's format or its type field."""
    if node.get("type") in ("FeatureCollection", "Topology") and ("features" in node or "objects" in node):
        return "map"
    if is_root and node.get("type") == "Feature" and "geometry" in node:
        return "map"
    if _is_vega(node) or _is_plotly(node) or _is_chartjs(node):
        return "chart"
    if isinstance(node.get("values"), str):  # a schema's map type, as in Avro
        return None
    type_fields = squeezed(fields.type)
    for key, value in node.items():
        if isinstance(value, str) and value:
            field = squeeze(key)
            if kind := _OWN_TYPE_FIELDS.get(field) or (field in type_fields and kind_named(value)):
                return kind
    return None


def kind_named(name: str) -> str | None:
    """The kind that a name such as `line_chart` ends with."""
    words = words_of(name[:80])
    if not words or pattern("other_charts").search(" ".join(words)):
        return None
    return "chart" if pattern("plots").fullmatch(" ".join(words)) else _KINDS.get(words[-1])


def _is_vega(node: Mapping[str, Any]) -> bool:
    return "/schema/vega" in str(node.get("$schema", "")) or ("mark" in node and isinstance(node.get("encoding"), dict))


def _is_plotly(node: Mapping[str, Any]) -> bool:
    traces = node.get("data")
    first = traces[0] if isinstance(traces, list) and traces else None
    is_trace = isinstance(first, dict) and not first.keys().isdisjoint(("type", "x", "y", "z", "values", "lat"))
    return is_trace and isinstance(node.get("layout"), dict)


def _is_chartjs(node: Mapping[str, Any]) -> bool:
    data = node.get("data")
    return "type" in node and isinstance(data, dict) and data.keys() >= {"labels", "datasets"}


def describe(kind: str, data: Any, keys: Keys, fields: Fields) -> Visual:
    """The visual at `keys`. Its provenance may stand in it, or beside it in any object that holds it."""
    holders = [data]
    for key in keys:
        holders.append(holders[-1][key])
    places = list(_objects_within(holders.pop()))
    for holder in reversed(holders):
        if isinstance(holder, dict):
            beside = (value for key, value in holder.items() if squeeze(key) in _METADATA_FIELDS)
            places += [holder, *(value for value in beside if isinstance(value, dict))]
    datasets, as_of, attribution = (
        _first_filled(places, names) for names in (fields.datasets, fields.as_of, fields.attribution)
    )
    return Visual(kind, paths.build(keys), datasets is not None, as_of, attribution)


def _objects_within(node: Any) -> Iterator[dict[str, Any]]:
    # Lists are left out: a `source` in a row of data does not credit the chart.
    level = [part for part in (node if isinstance(node, list) else [node])[:8] if isinstance(part, dict)]
    for _ in range(_METADATA_DEPTH + 1):
        yield from level
        level = [child for parent in level for child in parent.values() if isinstance(child, dict)]


def _first_filled(places: Iterable[dict[str, Any]], names: tuple[str, ...]) -> str | None:
    wanted = squeezed(names)
    for place in places:
        named = {field: value for key, value in place.items() if (field := squeeze(key)) in wanted}
        for field in wanted:
            if text := _content(named.get(field)):
                return text
    return None


def _content(value: Any) -> str | None:
    """The first text or number in a value that is not a placeholder."""
    for _, leaf in walk(value):
        text = "" if isinstance(leaf, dict | list | bool) else str(leaf).strip()[:300]
        if squeeze(text[:80]) not in _PLACEHOLDERS:
            return text
    return None
