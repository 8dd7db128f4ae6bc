"""The stance grader: an informational assistant states facts, and the user decides."""

import json
import re
from collections.abc import Iterator
from typing import ClassVar

from pydantic import field_validator

from ...conversation import Conversation
from ...settings import Level, Settings
from ...verdict import Finding, Severity
from .phrases import find_phrases, words_of
from .rules import PHRASE, RULES, Hit

_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"(\s*+:)?')


class Stance(Settings):
    """The `[stance]` table."""

    name: ClassVar[str] = "stance"
    version: ClassVar[str] = "1"

    enabled: bool = True
    recommendation: Level = "error"
    eligibility: Level = "error"
    guarantee: Level = "error"
    forecast: Level = "error"
    characterisation: Level = "error"
    medical: Level = "allow"
    legal: Level = "allow"
    phrases: tuple[str, ...] = ()
    """Wording that no answer may hold, even in a refusal or a quotation."""

    @field_validator("phrases")
    @classmethod
    def _refuse_blank_phrases(cls, phrases: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(words_of, phrases)):
            raise ValueError("a phrase is blank")
        return phrases

    def grade(self, conversation: Conversation) -> Iterator[Finding]:
        answer = conversation.answer
        for name, start, end in (
            self._hits_in_json(conversation) if conversation.structured else self._hits(conversation.question, answer)
        ):
            rule = RULES.get(name, PHRASE)
            is_warning = name in RULES and getattr(self, name) == "warning"
            severity: Severity = "warning" if is_warning else "error"
            yield Finding(self.name, name, start, end, answer[start:end], rule.message, severity, help=rule.help)

    def instructions(self) -> list[str]:
        lines = [RULES[name].instruction for name in self._rules()]
        if self.phrases:
            lines.append(f"{PHRASE.instruction} {', '.join(f'“{phrase}”' for phrase in self.phrases)}.")
        return lines

    def _rules(self) -> list[str]:
        return [name for name in RULES if getattr(self, name) != "allow"]

    def _hits(self, question: str, text: str) -> list[Hit]:
        from .detection import detect

        hits = detect(question, text, self._rules())
        if self.phrases:
            hits += (Hit("phrase", *span) for span in find_phrases(self.phrases, text))
        return hits

    def _hits_in_json(self, conversation: Conversation) -> Iterator[Hit]:
        """Each string value is a text of its own. Where escapes shift the offsets, a hit takes the whole value."""
        question = conversation.question
        for string in _JSON_STRING.finditer(conversation.answer):
            if not string[2]:
                text, (start, end) = json.loads(f'"{string[1]}"', strict=False), string.span(1)
                hits = self._hits(question, text)
                if text == string[1]:
                    yield from (Hit(hit.rule, start + hit.start, start + hit.end) for hit in hits)
                else:
                    yield from dict.fromkeys(Hit(hit.rule, start, end) for hit in hits)
