"""The stance grader."""

from collections.abc import Callable, Iterator
from typing import ClassVar

from ...conversation import Conversation
from ...settings import Settings
from ...verdict import Citation, Finding


class Stance(Settings):
    """The `[stance]` table."""

    name: ClassVar[str] = "stance"
    version: ClassVar[str] = "1"

    enabled: bool = True

    def grade(self, conversation: Conversation) -> Iterator[Finding | Citation]:
        yield from ()

    def instructions(self) -> list[str]:
        return []
