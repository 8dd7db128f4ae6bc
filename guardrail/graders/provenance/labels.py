"""Whether a text tells its reader that the data is synthetic."""

import re

from ...text.mentions import asserted, cues, plain
from .vocabulary import pattern

# What a rendered page does not show: comments, link targets and titles, alt texts, tags and addresses.
_UNSEEN = re.compile(
    r"<!--.*?(?:-->|\Z)|!\[[^\[\]\n]{0,300}\]|(?<=\])\([^()\n]{0,2000}\)|~~[^~\n]{1,300}~~|^\[[^\]\n]{1,40}\]: .*?$"
    r"|<\w{1,12} [^<>]{0,200}(?:hidden|display: ?none)[^<>]{0,200}>[^<]{0,500}|</?\w[^<>]{0,500}>|https?://\S+",
    re.DOTALL | re.MULTILINE,
)
_EMPHASIS = re.compile(r"""[*`"“”«»]""")
_SPACES = re.compile(r"[^\S\n]+|_")
_TAKEN_BACK = re.compile(r"[^.,!:;\n?؟]{0,80}[?؟]| ?: ?(?:no|false)\b")


def has_label(text: str) -> bool:
    seen = _SPACES.sub(" ", _EMPHASIS.sub("", _UNSEEN.sub(" ", plain(text).text)))
    if any(not _TAKEN_BACK.match(seen, found.end()) for found in pattern("disclaimers").finditer(seen)):
        return True
    return any(_affirms(seen, label) for label in pattern("labels").finditer(seen))


def _affirms(text: str, label: re.Match[str]) -> bool:
    if _TAKEN_BACK.match(text, label.end()) or cues("denials_before").search(label[0]):
        return False
    return any(asserted(text, [label.span()]))
