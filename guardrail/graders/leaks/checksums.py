"""Tell card numbers and IBANs from other strings of digits."""

import re

_ISSUED = re.compile(r"4\d{12}(?:\d{3}){0,2}|(?:2[2-7]|35|5\d|6\d)\d{14}(?:\d{3})?|3[47]\d{13}|3[0689]\d{12}")
_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "DZ IR IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HU LB MA NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
IBAN_LENGTHS = {country: length for length, countries in _IBAN_COUNTRIES.items() for country in countries.split()}


def is_card(digits: str) -> bool:
    """Whether an issuer uses that prefix and length, and the Luhn sum holds."""
    if not _ISSUED.fullmatch(digits):
        return False
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(value, 10)) for value in weighted) % 10 == 0


def is_iban(code: str) -> bool:
    """Whether the length is the country's, and the mod 97 check holds."""
    if len(code) != IBAN_LENGTHS.get(code[:2].upper()):
        return False
    return int("".join(str(int(character, 36)) for character in code[4:] + code[:4])) % 97 == 1
