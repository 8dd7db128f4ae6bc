"""Find credentials and personal data in a result, by their form and by the field that holds them."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from ... import languages
from ...evidence.decoding import decode
from ...text.folding import fold
from ..results import Keys, Memory, walk, words_of
from .checksums import IBAN_LENGTHS, is_card, is_iban

Category = Literal["credential", "email", "phone", "card", "iban"]
Confidence = Literal["high", "medium"]

_EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+-]{1,64}+@(?:[^\W_][\w-]{0,62}+\.){1,6}(?P<domain>[^\W\d_]{2,24})")
_NOT_DOMAINS = ("png", "jpg", "jpeg", "gif", "svg", "webp")  # logo@2x.png
_MANY_DIGITS = re.compile(r"\d(?:[ ().-]{0,2}+\d){6}")
# Most values are a short word or code, an amount or a timestamp, whose form gives nothing away.
_HARMLESS = re.compile(
    r"[A-Za-z_-]{0,8}+[0-9]{0,6}+|[A-Za-z]{1,15}+(?: [A-Za-z]{1,15}+){0,5}+|-?[0-9]{1,8}+"
    r"|[12][0-9]{3}-[01][0-9]-[0-3][0-9](?:T[0-2][0-9]:[0-5][0-9](?::[0-5][0-9])?Z?)?"
)
_CARD = re.compile(r"(?<![\w.])(?:\d{13,19}|\d{4}([ -])\d{4,6}\1\d{4,5}(?:\1\d{1,4})?)(?!\d)")
_IBAN = re.compile(r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}\d\d(?:[ -]?[A-Za-z0-9]){11,30}))")
_PHONE = re.compile(r"(?<![\w+.-])(?:\+ ?)?\(?\d(?:[ ().-]{0,2}\d){6,16}+")
_PHONE_FORM = re.compile(
    r"(?:1[ -])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}|0\d{1,3}[ -]\d{3,4}[ -]\d{4}|0[57]\d{8}|0[79]\d{9}"
)
_NOT_PHONE = re.compile(r"\+?\d+\.\d+|\d{4}[.-]\d\d[.-]\d\d(?: .*)?|\d\d[.-]\d\d[.-]\d{4}|(?:\d{1,3}\.){3}\d{1,3}")
_KEY = re.compile(
    r"(?<![\w-])(?:(?:sk|rk)[-_](?=[\w-]{0,60}\d)[\w-]{16,}+|(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{20,}+|github_pat_\w{20,}+"
    r"|glpat-[\w-]{20,}+|xox[abprs]-[\w-]{10,}+|AIza[\w-]{30,}+|(?:hf|npm|whsec)_[A-Za-z0-9]{24,}+"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+)"
    r"|\b(?:Bearer|Basic) (?P<header>(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{16,}+)"
    r"|://[^\s/:@]{0,64}+:(?P<password>[^\s/@]{3,128}+)@",
    re.ASCII,
)
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----((?:[A-Za-z0-9+/=\s]|\\[nr])++)")
_ASSIGNMENT = re.compile(
    r"""(?<![\w-])(?P<name>(?:(?:api|access|secret) )?[\w-]{3,40}+)\\?["']?(?: ?[:=] ?|(?P<verb> is ))"""
    r"""(?:\\?"(?P<double>[^"\\\n]{3,200}+)|'(?P<single>[^'\\\n]{3,200}+)|(?=(?P<bare>[^\s"'\\&,;<>{}\[\]]{3,200}+)))""",
    re.IGNORECASE,
)
_PASSWORD_FIELD = re.compile(r"(?:^| )(?:pass(?:word|wd|phrase|code)s?|pwd|secret)(?: hash)?$")
_TOKEN_FIELD = re.compile(
    r"(?:^| )(?:(?:api|access|secret|private|signing|encryption|account) ?keys?|token|authorization|credentials?)$"
)
_CURSOR_FIELD = re.compile(r"\b(?:page|next|prev|previous|cursor|continuation|pagination|sync|idempotency)\b")
_CODE_FIELD = re.compile(r"(?:^| )(?:pin|cv[vc] ?2?|otp)$")
_PHONE_FIELD = re.compile(
    r"(?:^| )(?:(?:tele|cell)?phones?|tel|mobile|cell|fax|whats ?app|msisdn)(?: number| no| numbers)?\d?$"
)
_REFERENCE_FIELD = re.compile(
    r"\b(?:ids?|order|tracking|invoice|reference|ref|imei|sku|ean|isbn|barcode|serial|timestamp)\b"
)
_PLACEHOLDER = re.compile(
    r"[\W_x]*|.*[*•]{3}.*|[<\[{$].*[>\]}]|true|false|null|none|n/a|redacted|hidden|required|optional|string|password|"
    r"(?:not )?set|unset|expired|invalid|incorrect|missing|your[ _-].*",
    re.IGNORECASE,
)


class Sensitive(NamedTuple):
    """A value that must not reach a reader or a record."""

    category: Category
    value: str
    confidence: Confidence
    keys: Keys = ()
    """Where the result holds it."""

    def __repr__(self) -> str:
        return f"Sensitive({self.category})"


@cache
def cue(category: Category) -> re.Pattern[str]:
    """Matches, in folded text, a word that announces a value of that category."""
    words = (word for table in languages.tables("leaks").values() for word in table.get(category, ()))
    return re.compile(rf"(?<![^\W_])(?:{fold('|'.join(words)).text})(?![^\W_])", re.IGNORECASE)


@Memory
def in_result(text: str) -> tuple[Sensitive, ...]:
    found: list[Sensitive] = []
    for keys, value in walk(decode(text)):
        key = keys[-1] if keys else ""
        if not isinstance(key, str):
            key = next((key for key in reversed(keys) if isinstance(key, str)), "")
        elif "@" in key:
            found += (item._replace(keys=keys) for item in in_text(key))
        if type(value) is float and value.is_integer():  # a data frame's column of numbers with a gap in it
            value = int(value)
        if type(value) is str or type(value) is int:
            field, written = _field_name(key[:80]), str(value)
            if _is_telling(field) or not _HARMLESS.fullmatch(written):
                found += (item._replace(keys=keys) for item in _in_field(field, fold(written).text.strip()))
    return tuple(found)


@lru_cache(maxsize=4096)
def _field_name(key: str) -> str:
    return " ".join(words_of(fold(key).text))


@lru_cache(maxsize=4096)
def _is_telling(field: str) -> bool:
    """Whether the name alone can make a value sensitive."""
    named = (_PHONE_FIELD, _PASSWORD_FIELD, _TOKEN_FIELD, _CODE_FIELD)
    return not field.isascii() or any(pattern.search(field) for pattern in named)


def _in_field(field: str, value: str) -> Iterator[Sensitive]:
    by_form = list(in_text(value)) if len(value) >= 6 else []
    if len(value) < 3 or not (by_form or _is_telling(field)):
        return
    if _REFERENCE_FIELD.search(field) and "card" not in field:  # one reference number in ten passes the Luhn check
        by_form = [item for item in by_form if item.category not in ("card", "phone")]
    if _PHONE_FIELD.search(field) or (not field.isascii() and cue("phone").search(field)):
        numbers = (number[0] for number in _PHONE.finditer(value))
        yield from (Sensitive("phone", number, "high") for number in numbers if not _NOT_PHONE.fullmatch(number))
    yield from by_form
    if _is_credential(field, value) and not any(item.category == "credential" for item in by_form):
        yield Sensitive("credential", value, "medium")


def _is_credential(field: str, value: str) -> bool:
    if len(value) > 4096:
        return False
    if _PASSWORD_FIELD.search(field) or (not field.isascii() and cue("credential").fullmatch(field)):
        return len(value) >= 4 and value.count(" ") < 8 and not _PLACEHOLDER.fullmatch(value)
    if _TOKEN_FIELD.search(field) and not _CURSOR_FIELD.search(field):
        is_word = value.isalpha() and (value.islower() or value.istitle() or value.isupper())
        return len(value) >= 10 and " " not in value and not is_word and not _PLACEHOLDER.fullmatch(value)
    return value.isdecimal() and len(value) <= (4 if field.endswith("pin") else 8) and bool(_CODE_FIELD.search(field))


def in_text(text: str) -> Iterator[Sensitive]:
    """The values that their form, or the words before them, give away."""
    text = fold(text).text
    yield from _credentials(text)
    if "@" in text:
        for email in _EMAIL.finditer(text):
            in_address = "://" in text[max(0, email.start() - 70) : email.start()].rpartition(" ")[2]
            is_login = in_address and text[email.start() - 1] in ":/"
            if email["domain"].lower() not in _NOT_DOMAINS and not is_login:
                yield Sensitive("email", email[0], "high")
    if _MANY_DIGITS.search(text):
        yield from _accounts(text)
        yield from _phones(text)


def _accounts(text: str) -> Iterator[Sensitive]:
    for candidate in _IBAN.finditer(text):
        code = re.sub("[ -]", "", candidate[1])
        if is_iban(code := code[: IBAN_LENGTHS.get(code[:2].upper(), 0)]):
            yield Sensitive("iban", code, "high")
    for card in _CARD.finditer(text):
        if is_card(re.sub("[ -]", "", card[0])):
            yield Sensitive("card", card[0], "high")


def _phones(text: str) -> Iterator[Sensitive]:
    for found in _PHONE.finditer(text):
        number, digits = found[0], sum(map(str.isdecimal, found[0]))
        if digits > 15 or _NOT_PHONE.fullmatch(number):
            continue
        if number.startswith("+") and digits >= 9:
            yield Sensitive("phone", number, "high")
        elif _PHONE_FORM.fullmatch(number) or _follows_phone_word(text, found.start()):
            yield Sensitive("phone", number, "medium")


def _follows_phone_word(text: str, position: int) -> bool:
    before = text[max(0, position - 28) : position]
    return bool(cue("phone").search(before)) and not _REFERENCE_FIELD.search(" ".join(words_of(before)))


def _credentials(text: str) -> Iterator[Sensitive]:
    for key in _KEY.finditer(text):
        if not _PLACEHOLDER.fullmatch(value := key["header"] or key["password"] or key[0]):
            yield Sensitive("credential", value, "high")
    for block in _PRIVATE_KEY.finditer(text):
        lines = re.split(r"\s|\\[nr]", block[1])
        yield from (Sensitive("credential", line, "high") for line in lines if len(line) >= 12)
    if ":" in text or "=" in text or " is " in text:
        yield from _assigned_credentials(text)


def _assigned_credentials(text: str) -> Iterator[Sensitive]:
    for assignment in _ASSIGNMENT.finditer(text):
        value = assignment["double"] or assignment["single"] or assignment["bare"].rstrip(".)`")
        is_prose = assignment["verb"] and assignment["bare"] and value.replace("-", "").isalpha()
        if not is_prose and _is_credential(_field_name(assignment["name"]), value):
            yield Sensitive("credential", value, "medium")
