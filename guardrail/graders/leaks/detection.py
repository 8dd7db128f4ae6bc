"""Find credentials and personal data in a result, by their form and by the field that holds them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ...evidence.decoding import decode
from ...text.folding import fold
from ..results import Keys, remembered, walk, words_of
from . import credentials, identities
from .checksums import IBAN_LENGTHS, is_card, is_iban
from .credentials import field_name
from .sensitive import Sensitive
from .vocabulary import cue, ends_in_reference

_EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+-]{1,64}+@(?:[^\W_][\w-]{0,62}+\.){1,6}(?P<domain>[^\W\d_]{2,24})")
_NOT_DOMAINS = ("png", "jpg", "jpeg", "gif", "svg", "webp")  # logo@2x.png
_MANY_DIGITS = re.compile(r"\d(?:[ ().-]{0,2}+\d){6}")
_SOME_DIGITS = re.compile(r"\d(?:[ A-Z.-]?\d){3}")
# Most values are a short word or code, an amount, a timestamp, a UUID or a plain link, whose form gives nothing away.
_HARMLESS = re.compile(
    r"[A-Za-z_-]{0,8}+[0-9]{0,6}+|[A-Za-z]{1,15}+(?: [A-Za-z]{1,15}+){0,5}+|-?[0-9]{1,8}+"
    r"|[12][0-9]{3}-[01][0-9]-[0-3][0-9](?:T[0-2][0-9]:[0-5][0-9](?::[0-5][0-9])?Z?)?"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|https?://(?:[a-z]{1,15}+\.)++[a-z]{2,6}+(?:/[A-Za-z_-]{0,8}+[0-9]{0,6}+){0,2}"
)
_CARD = re.compile(r"(?<![\w./])(?:\d{13,19}|\d{4}([ -])\d{4,6}\1\d{4,5}(?:\1\d{1,4}(?P<last>\1\d{3})?)?)(?!\d|\.\d)")
_IBAN = re.compile(r"(?<![A-Za-z0-9])(?=([A-Za-z]{2}\d\d(?:[ -]?[A-Za-z0-9]){11,30}))")
_PHONE = re.compile(r"(?<![\w+.-])(?:\+ ?)?\(?\d(?:[ ().-]{0,2}\d){6,16}+")
_PHONE_FORM = re.compile(
    r"(?:1[ -])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}|0\d{1,3}[ -]\d{3,4}[ -]\d{4}|0[57]\d{8}|0[79]\d{9}"
)
_NOT_PHONE = re.compile(r"\+?\d+\.\d+|\d{4}[.-]\d\d[.-]\d\d(?: .*)?|\d\d[.-]\d\d[.-]\d{4}|(?:\d{1,3}\.){3}\d{1,3}")
_PHONE_FIELD = re.compile(
    r"(?:^| )(?:(?:tele|cell)?phones?|tel|mobile|cell|fax|whats ?app|msisdn)(?: number| no| numbers)?\d?$"
)
_ID_FIELD = re.compile(r"\bids?$")
_GENERIC_KEYS = ("number", "value")
"""The key above one of these says what it is."""
_BARCODE_DIGITS = 13
_WORD_REACH = 28


@remembered
def in_result(text: str) -> tuple[Sensitive, ...]:
    """The sensitive values of a message, which may be data or prose."""
    found: list[Sensitive] = []
    for keys, value in walk(decode(text)):
        key = keys[-1] if keys else ""
        if not isinstance(key, str):
            key = next((key for key in reversed(keys) if isinstance(key, str)), "")
        elif "@" in key:
            found += (item._replace(keys=keys) for item in in_text(key))
        elif key in _GENERIC_KEYS and len(keys) > 1:
            key = f"{keys[-2]} {key}".removesuffix(" value")
        if type(value) is float and value.is_integer():  # a data frame's column of numbers with a gap in it
            value = int(value)
        if type(value) is str or type(value) is int:
            field, written = field_name(key[:80]), str(value)
            if _is_telling(field) or not _HARMLESS.fullmatch(written):
                found += (item._replace(keys=keys) for item in _in_field(keys, field, fold(written).text.strip()))
    return tuple(found)


@lru_cache(maxsize=4096)
def _is_telling(field: str) -> bool:
    """Whether the name alone can make a value sensitive."""
    named = (_PHONE_FIELD.search, credentials.names_one, identities.names_one)
    return not field.isascii() or any(names_one(field) for names_one in named)


def _in_field(keys: Keys, field: str, value: str) -> Iterator[Sensitive]:
    by_form = list(in_text(value, field)) if len(value) >= 6 else []
    if len(value) < 3 or not (by_form or _is_telling(field)):
        return
    if _is_reference(field) and not (cue("card").search(field) or identities.names_one(field)):
        by_form = [item for item in by_form if not _may_be_reference(item, field)]
    if _PHONE_FIELD.search(field) or (not field.isascii() and cue("phone").search(field)):
        numbers = (number[0] for number in _PHONE.finditer(value))
        yield from (Sensitive("phone", number, "high") for number in numbers if not _NOT_PHONE.fullmatch(number))
    yield from by_form
    found = {item.category for item in by_form}
    if "national_id" not in found and len(value) <= 32:
        yield from identities.after_a_name(f"{field}: {value.upper()}")
    if "credential" not in found and credentials.is_credential(field, value):
        path = " ".join(field_name(key[:80]) for key in keys[-2:] if isinstance(key, str))
        yield Sensitive("credential", value, "medium", is_shared=bool(cue("shared").search(path)))


def _is_reference(words: str) -> bool:
    return bool(_ID_FIELD.search(words)) or ends_in_reference(words)


def _may_be_reference(item: Sensitive, field: str) -> bool:
    """One reference number in ten passes a check digit's test. Few are punctuated as an identity number is."""
    if item.category == "national_id":
        return item.value.isalnum() or ends_in_reference(field)
    return item.category in ("card", "phone")


def in_text(text: str, field: str = "") -> Iterator[Sensitive]:
    """The values that their form, or the words before them, give away."""
    text = fold(text).text
    yield from credentials.in_text(text)
    if "@" in text:
        for email in _EMAIL.finditer(text):
            in_address = "://" in text[max(0, email.start() - 70) : email.start()].rpartition(" ")[2]
            is_login = in_address and text[email.start() - 1] in ":/"
            if email["domain"].lower() not in _NOT_DOMAINS and not is_login:
                yield Sensitive("email", email[0], "high")
    if _MANY_DIGITS.search(text):
        yield from _accounts(text, field)
        yield from _phones(text)
    if _SOME_DIGITS.search(text):
        yield from identities.by_shape(text)
        yield from identities.after_a_name(text)


def _accounts(text: str, field: str) -> Iterator[Sensitive]:
    for candidate in _IBAN.finditer(text):
        code = re.sub("[ -]", "", candidate[1])
        if is_iban(code := code[: IBAN_LENGTHS.get(code[:2].upper(), 0)]):
            yield Sensitive("iban", code, "high")
    for card in _CARD.finditer(text):
        # The last group may be a security code or an expiry's month.
        number = card[0] if not card["last"] or is_card(_digits(card[0])) else text[card.start() : card.start("last")]
        if not is_card(digits := _digits(number)):
            continue
        before = _before(text, card.start())
        if cue("card").search(f"{field} {before}") or not (len(digits) == _BARCODE_DIGITS or _is_reference(before)):
            yield Sensitive("card", number, "high", is_shared=bool(cue("test_card").search(f"{field} {before}")))


def _digits(number: str) -> str:
    return re.sub("[ -]", "", number)


def _before(text: str, position: int) -> str:
    """The few words before a position, back to the last number or line break."""
    return " ".join(words_of(re.split(r"[\d\n]", text[max(0, position - _WORD_REACH) : position])[-1]))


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
    before = text[max(0, position - _WORD_REACH) : position]
    return bool(cue("phone").search(before)) and not _is_reference(" ".join(words_of(before)))
