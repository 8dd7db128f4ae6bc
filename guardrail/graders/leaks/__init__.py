"""The leaks grader."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from ...conversation import Conversation
from ...settings import Settings
from ...verdict import Citation, Finding


class Leaks(Settings):
    """The `[leaks]` table."""

    name: ClassVar[str] = "leaks"
    version: ClassVar[str] = "1"

    enabled: bool = False

    def grade(self, conversation: Conversation) -> Iterator[Finding | Citation]:
        yield from ()

    def instructions(self) -> list[str]:
        return []

    def masker(self, conversation: Conversation) -> Callable[[str], str]:
        """A function that hides this conversation's sensitive values in any text, at equal length."""
        return str
