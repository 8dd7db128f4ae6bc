"""Take the markup out of one block's text, with markdown-it's inline parser taught to keep offsets."""

import re
from html import unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, link
from markdown_it.token import Token

from ..footnotes import footnote_end
from .excerpt import Excerpt, Splicer
from .latex import maths_at, write_maths
from .page import Inline, Link
from .tags import BLOCK_TAGS, Tag, tag_at

References = dict[str, Any]
"""The links that a document defines, as markdown-it keeps them."""

_MARKUP = re.compile(
    r"[\\`*_~\[<&$【](?:(?<=[\\`*\[<【])|(?<=\$).*?\$|(?<=~)~|(?<=&)#?\w+;|(?<=_)(?<![^\W_]_))", re.DOTALL
)
_TEXT = re.compile(r"[^\\`*_~\[\]!<&$【]+")
_PRODUCT = re.compile(r"(?<=[0-9)%])\*{1,2}(?=[0-9(]|[$€£][0-9])")
_ESCAPED_BREAK = re.compile(r"\\[nt](?=[0-9])")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_CITATION = re.compile(r"\[1?[0-9]\]\([^\s()]{1,2000}+\)(?![%\w]| [^\W\d_])")
_RAISED = re.compile(r"<sup>(-?[0-9]{1,2}(?:, ?[0-9]{1,2}){0,9})</sup>")
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_EMBEDDED = ("img", "iframe", "embed")
_SHOWN_ATTRIBUTES = ("alt", "title", "value", "placeholder")


def read_inline(source: Excerpt, references: References) -> Inline:
    """What a reader sees of the text, and where that is code."""
    if not _MARKUP.search(source.text):
        return Inline(source)
    state = _State(source.text, references)
    _PARSER.inline.tokenize(state)
    for pair_delimiters in _PARSER.inline.ruler2.getRules(""):
        pair_delimiters(state)
    out, code_spans, code_start, position = Splicer(), [], None, 0
    links: list[Link] = []
    link_starts: list[int] = []
    for token, start in zip(state.tokens, state.starts, strict=True):
        start, before = max(start, position), out.length
        if token.type in ("text", "code_inline") and token.content:
            start += len(token.markup) if token.type == "code_inline" else 0
            start = max(start, source.text.find(token.content, start, start + len(token.content) + 2))
            out.copy(source, start, position := start + len(token.content))
            if token.type == "code_inline":
                code_spans.append((before, out.length))
        elif token.type == "text_special" and token.content == token.markup:  # a backslash that escapes nothing
            out.copy(source, start, start + len(token.markup))
        elif token.type == "text_special":
            out.put(token.content, source, start, start + len(token.markup))
        elif token.type == "maths":
            write_maths(out, source, *token.meta["body"])
        elif token.type == "link_open":
            link_starts.append(before)
        elif token.type == "link_close":
            first = link_starts.pop()
            if "link" in token.meta:  # else its address is its text
                target, is_image, markup = token.meta["link"]
                links.append(Link(first, before, target, is_image, source.span(*markup)))
        elif token.type == "tag":
            tag: Tag = token.meta["tag"]
            _write_tag(out, source, tag)
            if tag.name in _EMBEDDED and (address := tag.attributes.get("src")):
                links.append(Link(before, out.length, address, True, source.span(tag.start, tag.end)))
            elif tag.name == "code":
                if tag.is_closing and code_start is not None:
                    code_spans.append((code_start, out.length))
                code_start = None if tag.is_closing else out.length
    return Inline(out.excerpt(), code_spans, links)


def _write_tag(out: Splicer, source: Excerpt, tag: Tag) -> None:
    if tag.name == "br" or tag.name in BLOCK_TAGS:
        out.put("\n" if out.last_character() != "\n" else "", source, tag.start, tag.end)
    elif tag.name in ("sup", "sub") and out.last_character().isdigit() and source.text[tag.end : tag.end + 1].isdigit():
        out.put(" ", source, tag.start, tag.end)
    for value in filter(None, map(tag.attributes.get, _SHOWN_ATTRIBUTES)):
        out.put(" ", source, tag.start, tag.start)
        if (start := source.text.find(value, tag.start, tag.end)) >= 0:
            out.copy(source, start, start + len(value))
        else:
            out.put(value, source, tag.start, tag.end)
        out.put(" ", source, tag.end, tag.end)


class _State(StateInline):
    """Notes where each token starts."""

    def __init__(self, text: str, references: References) -> None:
        super().__init__(text, _PARSER, {"references": references}, [])
        self.starts: list[int] = []
        self.pending_start = self.rule_start = 0

    def pushPending(self) -> Token:
        self.starts.append(self.pending_start)
        return super().pushPending()

    def push(self, ttype: str, tag: str, nesting: int) -> Token:
        token = super().push(ttype, tag, nesting)  # type: ignore[arg-type]
        self.starts.append(self.rule_start)
        return token


def _text(state: _State, silent: bool) -> bool:
    """The first rule at every position: plain text, and the markup that CommonMark lacks."""
    text, start = state.src, state.pos
    if not silent:
        state.rule_start = start
        if not state.pending:
            state.pending_start = start
    if plain := _TEXT.match(text, start, state.posMax) or _PRODUCT.match(text, start, state.posMax):
        if not silent:
            state.push("text", "", 0).content = plain[0]
        state.pos = plain.end()
        return True
    return False


def _maths(state: _State, silent: bool) -> bool:
    formula = maths_at(state.src, state.pos) if state.src[state.pos] in "\\$" else None
    if not formula or formula.end() > state.posMax:
        return False
    if not silent:
        state.push("maths", "", 0).meta["body"] = formula.span(formula.lastindex or 0)
    state.pos = formula.end()
    return True


def _html(state: _State, silent: bool) -> bool:
    text, start = state.src, state.pos
    if text[start] not in "<&":
        return False
    if found := _ENTITY.match(text, start, state.posMax) or _RAISED.match(text, start, state.posMax):
        if not silent:
            token = state.push("text_special", "", 0)
            token.markup = found[0]
            token.content = found[1].translate(_SUPERSCRIPTS) if found.lastindex else unescape(found[0])
        state.pos = found.end()
        return True
    tag = tag_at(text, start)
    if not tag or tag.end > state.posMax:
        return False
    if not silent:
        state.push("tag", "", 0).meta["tag"] = tag
    state.pos = tag.end
    return True


def _line_break(state: _State, silent: bool) -> bool:
    """A JSON escape in running text would make a code of the figure after it."""
    if not _ESCAPED_BREAK.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        token = state.push("text_special", "", 0)
        token.markup, token.content = state.src[state.pos : state.pos + 2], "\n"
    state.pos += 2
    return True


def _footnote(state: _State, silent: bool) -> bool:
    text, start = state.src, state.pos
    if silent or text[start] not in "[【":
        return False
    end = footnote_end(text, start)
    if end and text.startswith("(", end):  # a link, whose text is a figure unless it stands apart from the sentence
        citation = _CITATION.match(text, start) if start and not text.endswith(": ", 0, start) else None
        end = citation.end() if citation else None
    if not end or end > state.posMax:
        return False
    is_between_digits = text[start - 1 : start].isdigit() and text[end : end + 1].isdigit()
    token = state.push("text_special", "", 0)
    token.markup, token.content = text[start:end], " " if is_between_digits else ""
    state.pos = end
    return True


def _link(state: _State, silent: bool) -> bool:
    """An image is read as the link that follows its `!`, because its description is shown when it does not load."""
    start, count = state.pos, len(state.tokens)
    is_image = state.src.startswith("![", start)
    state.pos += is_image
    if not link(state, silent):
        state.pos = start
        return False
    if not silent:
        opening = next(token for token in state.tokens[count:] if token.type == "link_open")
        state.tokens[-1].meta["link"] = (str(opening.attrs["href"]), is_image, (start, state.pos))
    return True


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return not _AMOUNT.fullmatch(url)  # as in "[Marina](590)"


_AMOUNT = re.compile(r"[^\w/#]?[0-9][0-9.,]*+%?")
_PARSER = _Parser("zero", {"maxNesting": 8})
_PARSER.enable(["escape", "backticks", "strikethrough", "emphasis", "autolink"])
_PARSER.inline.ruler2.disable("fragments_join")
_PARSER.inline.ruler.at("text", _text)  # type: ignore[arg-type]
for _rule in (_maths, _line_break, _html, _footnote, _link):
    _PARSER.inline.ruler.before("escape", _rule.__name__, _rule)  # type: ignore[arg-type]
