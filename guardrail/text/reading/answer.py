"""Choose how to read an answer, and each document inside it."""

import re
from functools import lru_cache, partial

from .excerpt import Excerpt, Splicer
from .markdown import Document
from .outline import Outline
from .page import Page, Place, Reading
from .records import Event, json_events, write_records, yaml_events
from .steps import follow

_DEEPEST = 4
"""How many documents may lie inside one another, as JSON in a string in JSON."""
_JSON_OPENING = re.compile(r"\s*+[\[{]")
_JSON_LANGUAGES = ("", "json", "jsonc", "json5", "jsonl", "ndjson")
_RETURN = re.compile(r"\r\n?")


@lru_cache(maxsize=16)
def read_answer(answer: str) -> Reading:
    """Read Markdown, HTML, LaTeX, JSON and YAML. Any text can be read, including the start of a streamed answer."""
    page = Page()
    _read(page, 0, Excerpt(answer), Place())
    return page.reading()


def _read(page: Page, depth: int, source: Excerpt, place: Place) -> None:
    if "\r" in source.text:
        source = _with_line_feeds(source)
    if depth < _DEEPEST and _JSON_OPENING.match(source.text) and (events := json_events(source)):
        _write(page, depth, events, place.parent if place.header is None else place.header)
    else:
        document = Document(source)
        follow(document.steps(), Outline(page, place, document.references), partial(_read_records, depth))


def _read_records(depth: int, source: Excerpt, language: str, outline: Outline) -> bool:
    name = language.lower().partition(" ")[0]
    parse = json_events if name in _JSON_LANGUAGES else yaml_events if name in ("yaml", "yml") else None
    events = parse(source) if parse and depth < _DEEPEST else None
    if events:
        _write(outline.page, depth, events, outline.introduce())
    return bool(events)


def _write(page: Page, depth: int, events: list[Event], parent: int | None) -> None:
    write_records(page, events, parent, partial(_read, page, depth + 1))


def _with_line_feeds(source: Excerpt) -> Excerpt:
    out, position = Splicer(), 0
    for line_end in _RETURN.finditer(source.text):
        out.copy(source, position, line_end.start())
        out.put("\n", source, *line_end.span())
        position = line_end.end()
    out.copy(source, position, len(source.text))
    return out.excerpt()
