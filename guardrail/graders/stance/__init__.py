"""The stance grader: an informational assistant states facts, and the user decides."""

import re
from collections.abc import Iterator
from typing import ClassVar

from ... import languages
from ...conversation import Conversation
from ...settings import Level, Settings
from ...verdict import Finding
from .rules import RULES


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

    def grade(self, conversation: Conversation) -> Iterator[Finding]:
        for name, pattern in languages.tables("stance")["en"].items():
            if (level := getattr(self, name)) != "allow":
                rule = RULES[name]
                for match in re.finditer(pattern, conversation.answer):
                    yield Finding(self.name, name, *match.span(), match[0], rule.message, level, help=rule.help)

    def instructions(self) -> list[str]:
        return [rule.instruction for name, rule in RULES.items() if getattr(self, name) != "allow"]
