"""Run the rules, the operator's phrases and the semantic tier over one answer."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .detection import detect
from .phrases import find_phrases
from .rules import Hit

if TYPE_CHECKING:
    from .semantic.classifier import Classifier

_JSON_STRING = re.compile(r'"(?P<body>(?:[^"\\]++|\\.)*+)"(?P<colon>\s*+:)?')


@dataclass(slots=True)
class Search:
    question: str
    rules: list[str]
    phrases: tuple[str, ...]
    classifier: "Classifier | None"

    def in_text(self, text: str) -> Iterator[Hit]:
        hits = detect(self.question, text, self.rules)
        yield from hits
        if self.phrases:
            yield from (Hit("phrase", *span) for span in find_phrases(self.phrases, text))
        if self.classifier and self.rules:
            for further in self.classifier.find(text, self.question, self.rules):
                if not any(hit.start < further.end and further.start < hit.end for hit in hits):
                    yield further

    def in_json(self, document: str) -> Iterator[Hit]:
        """Each string value is a text of its own. Where escapes shift the offsets, a hit takes the whole value."""
        for string in _JSON_STRING.finditer(document):
            if not string["colon"]:
                text, (start, end) = json.loads(string[0], strict=False), string.span("body")
                if text == string["body"]:
                    yield from (Hit(hit.rule, start + hit.start, start + hit.end) for hit in self.in_text(text))
                else:
                    yield from dict.fromkeys(Hit(hit.rule, start, end) for hit in self.in_text(text))
