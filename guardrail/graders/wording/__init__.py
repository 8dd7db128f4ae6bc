"""The wording grader."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from ...conversation import Conversation
from ...settings import Settings
from ...verdict import Citation, Finding


class Wording(Settings):
    """The `[wording]` table."""

    name: ClassVar[str] = "wording"
    version: ClassVar[str] = "1"

    enabled: bool = False

    def grade(self, conversation: Conversation) -> Iterator[Finding | Citation]:
        yield from ()

    def instructions(self) -> list[str]:
        return []
