"""The grounding grader."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from ...conversation import Conversation
from ...settings import Settings
from ...verdict import Citation, Finding


class Grounding(Settings):
    """The `[grounding]` table."""

    name: ClassVar[str] = "grounding"
    version: ClassVar[str] = "1"

    enabled: bool = True

    def grade(self, conversation: Conversation) -> Iterator[Finding | Citation]:
        yield from ()

    def instructions(self) -> list[str]:
        return []
