"""Through the whole guard: a value grounds in every style, and not once a significant digit is changed.

Babel and unicode-rbnf write the figures, from Unicode's locale data, so the styles are not the parser's own.
"""

from datetime import date, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

import jdatetime
from babel.dates import format_date, format_time
from babel.numbers import format_currency, format_decimal, format_percent
from hijridate import Gregorian
from hypothesis import assume, given
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from groundwire import Guard
from tests.support import chat

GUARD = Guard()
SENTENCES = {
    "en": "The result is {} for this one.",
    "ar": "النتيجة هي {} في هذه الحالة.",
    "fa": "نتیجه برای شما {} است.",
    "de": "Das Ergebnis ist {} für Sie.",
    "fr": "Le résultat est {} pour vous.",
    "es": "El resultado es {} para su caso.",
}
DIGITS = {"ar": "٠١٢٣٤٥٦٧٨٩", "fa": "۰۱۲۳۴۵۶۷۸۹"}
SCALES = {
    "en": [("k", 3), (" lakh", 5), ("M", 6), (" million", 6), (" crore", 7), ("bn", 9)],
    "ar": [(" ألف", 3), (" مليون", 6), (" مليار", 9)],
    "fa": [(" هزار", 3), (" میلیون", 6), (" میلیارد", 9)],
    "de": [(" Tsd.", 3), (" Mio.", 6), (" Milliarden", 9)],
    "fr": [(" millions", 6), (" Md", 9)],
    "es": [(" mil", 3), (" millones", 6)],
}

locales = st.sampled_from(["en_US", "en_GB", "en_IN", "ar_EG", "ar_AE", "fa_IR", "de_DE", "de_CH", "fr_FR", "es_ES"])
amounts = st.builds(lambda digits, places: Decimal(digits).scaleb(-places), st.integers(11, 10**10), st.integers(0, 2))
changes = st.integers(1, 8)
days = st.dates(date(1990, 1, 1), date(2060, 1, 1))
speller = cache(RbnfEngine.for_language)


def is_grounded(figure, locale, source):
    language = locale[:2]
    if language in DIGITS and locale != "ar_AE":
        figure = figure.translate(str.maketrans("0123456789", DIGITS[language]))
    verdict = GUARD.check(chat(SENTENCES[language].format(figure), source, question="?"))
    is_flagged = any(finding.grader == "grounding" for finding in verdict.findings)
    assert is_flagged or verdict.citations, f"{figure!r} was not read at all"
    return not is_flagged


def last_unit(amount):
    return Decimal(1).scaleb(amount.as_tuple().exponent)


@given(amounts, changes, locales)
def test_numbers(amount, change, locale):
    def written(number):
        return format_decimal(number, locale=locale, numbering_system="default")

    source = {"value": float(amount)}
    assert is_grounded(written(amount), locale, source)
    changed = amount + change * last_unit(amount)
    if changed % (10 * last_unit(amount)):  # else a zero is dropped, and what is left may be a fair rounding
        assert not is_grounded(written(changed), locale, source)


@given(amounts, changes, locales, st.sampled_from(["USD", "EUR", "AED", "INR", "CHF"]), st.sampled_from([1, -1]))
def test_money(amount, change, locale, currency, sign):
    assume(locale != "de_CH")  # Babel groups only the last three digits of Swiss prices

    def written(number):
        return format_currency(sign * number, currency, locale=locale, numbering_system="default")

    source = {"value": float(sign * amount), "currency": currency}
    assert is_grounded(written(amount), locale, source)
    assert not is_grounded(written(amount + change * Decimal("0.01")), locale, source)


@given(st.integers(110, 9_999), changes, locales)
def test_fractions_as_rounded_percentages(ten_thousandths, change, locale):
    def written(number):
        return format_percent(number, "#0.0%", locale=locale, numbering_system="default")

    share = Decimal(ten_thousandths).scaleb(-4)
    source = {"share": float(share)}
    assert is_grounded(written(share), locale, source)
    assert not is_grounded(written(share + (change + 1) * Decimal("0.001")), locale, source)


@given(st.integers(1_000, 999_999), changes, locales, st.data())
def test_rounded_to_a_scale_word(thousandths, change, locale, data):
    word, power = data.draw(st.sampled_from(SCALES[locale[:2]]))
    shown = Decimal(thousandths).scaleb(-3).quantize(Decimal("0.1"), ROUND_HALF_UP)

    def written(number):
        return format_decimal(number, "0.0", locale=locale, numbering_system="default") + word

    source = {"value": thousandths * 10 ** (power - 3)}
    assert is_grounded(written(shown), locale, source)
    assert not is_grounded(written(shown + change * Decimal("0.1")), locale, source)


@given(st.integers(11, 10**10), changes, st.sampled_from(["en_US", "ar_AE", "fa_IR"]))
def test_number_words(number, change, locale):
    def written(number):
        return speller(locale[:2]).format_number(number).text

    assert is_grounded(written(number), locale, {"value": number})
    if (number + change) % 100:  # "two hundred" may be a rounding
        assert not is_grounded(written(number + change), locale, {"value": number})


@given(days, changes, locales, st.sampled_from(["medium", "long", "full"]))
def test_dates(day, change, locale, length):
    source = {"on": day.isoformat()}
    assert is_grounded(format_date(day, length, locale), locale, source)
    assert not is_grounded(format_date(day + timedelta(change), length, locale), locale, source)


@given(days, changes)
def test_hijri_and_jalali_dates(day, change):
    def hijri(day):
        converted = Gregorian.fromdate(day).to_hijri()
        return f"{converted.day} {converted.month_name('ar')} {converted.year} هـ"

    def jalali(day):
        return jdatetime.date.fromgregorian(date=day, locale="fa_IR").strftime("%d %B %Y")

    for written, locale in ((hijri, "ar_EG"), (jalali, "fa_IR")):
        assert is_grounded(written(day), locale, {"on": day.isoformat()})
        assert not is_grounded(written(day + timedelta(change)), locale, {"on": day.isoformat()})


@given(st.integers(0, 23), st.integers(0, 59), changes, locales)
def test_times(hour, minute, change, locale):
    source = {"at": f"{hour:02}:{minute:02}"}
    assert is_grounded(format_time(time(hour, minute), "short", locale=locale), locale, source)
    assert not is_grounded(format_time(time(hour, (minute + change) % 60), "short", locale=locale), locale, source)
