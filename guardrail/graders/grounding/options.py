"""The settings that change how an answer is read, in the form that a check uses."""

from typing import NamedTuple

from .fields import Aliases


class Options(NamedTuple):
    locale: str | None
    rounded: bool
    allow: tuple[str, ...]
    aliases: Aliases
    allows_derived: bool
