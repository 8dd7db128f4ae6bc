"""What one result says about its own provenance."""

import string
from dataclasses import dataclass

from ...evidence.decoding import decode
from ..results import Memory
from .fields import Fields, squeezed
from .flags import find_flag
from .visuals import SIGNS, Visual, find_visuals

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NOT_LETTERS = (string.digits + string.punctuation + string.whitespace).encode()


@dataclass(frozen=True, slots=True)
class Reading:
    flag: str | None = None
    """The path of the first synthetic flag."""
    visuals: tuple[Visual, ...] = ()


def _letters(text: str) -> bytes:
    return text.encode(errors="replace").translate(_LOWER, _NOT_LETTERS)


@Memory
def read(text: str, fields: Fields) -> Reading:
    # Most results have neither, and searching their letters costs a twentieth of walking their data.
    letters = _letters(text)
    in_other_script = not text.isascii() or "\\u" in text
    may_have_flag = in_other_script or any(_letters(name) in letters for name in squeezed(fields.synthetic))
    may_have_visual = any(sign in letters for sign in SIGNS)
    return Reading(
        find_flag(decode(text), fields) if may_have_flag else None,
        tuple(find_visuals(decode(text), fields)) if may_have_visual else (),
    )
