"""Text put together from pieces of other text, with the way back to the original offsets."""

from bisect import bisect_right

Span = tuple[int, int]
_Piece = tuple["Excerpt", int, int, bool]
"""A span of another text, and whether it was copied character by character."""


class Excerpt:
    """An original text, or what a `Splicer` made of one."""

    __slots__ = ("_offsets", "_pieces", "text")

    def __init__(self, text: str, offsets: list[int] | None = None, pieces: list[_Piece] | None = None) -> None:
        self.text = text
        self._offsets = offsets or []
        self._pieces = pieces or []

    def span(self, start: int, end: int) -> Span:
        """The original offsets of `text[start:end]`."""
        if end <= start:
            at = self._origin(start)[0] if start < len(self.text) else self._origin(len(self.text) - 1)[1]
            return at, at
        first = self._origin(start)[0]
        return first, max(first, self._origin(end - 1)[1])

    def part(self, start: int, end: int) -> "Excerpt":
        return Excerpt(self.text[start:end], [0], [(self, start, end, True)])

    def _origin(self, position: int) -> Span:
        text = self
        while text._pieces and position >= 0:
            index = bisect_right(text._offsets, position) - 1
            source, start, end, is_copy = text._pieces[index]
            if not is_copy:
                return source.span(start, end)
            text, position = source, start + position - text._offsets[index]
        return max(position, 0), position + 1


class Splicer:
    """Builds an `Excerpt` from left to right."""

    __slots__ = ("_offsets", "_pieces", "_texts", "length")

    def __init__(self) -> None:
        self.length = 0
        self._texts: list[str] = []
        self._offsets: list[int] = []
        self._pieces: list[_Piece] = []

    def copy(self, source: Excerpt, start: int, end: int) -> None:
        if end > start:
            self._add(source.text[start:end], (source, start, end, True))

    def put(self, text: str, source: Excerpt, start: int, end: int) -> None:
        """Add text that stands for `source.text[start:end]`, as `&` stands for `&amp;`."""
        if text:
            self._add(text, (source, start, end, False))

    def last_character(self) -> str:
        return self._texts[-1][-1:] if self._texts else ""

    def excerpt(self) -> Excerpt:
        return Excerpt("".join(self._texts), self._offsets, self._pieces)

    def _add(self, text: str, piece: _Piece) -> None:
        self._texts.append(text)
        self._offsets.append(self.length)
        self._pieces.append(piece)
        self.length += len(text)
