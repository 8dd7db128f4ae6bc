import unicodedata
from datetime import datetime
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from groundwire.figures import find_figures
from groundwire.figures.dates.days import read_stamp

PIECES = (
    "0|1|5|12|30|234|2026|1405|٣|۵| | |-|–|,|.|:|/|%|$|(|)|[|]|*|**|_|\n|e|m|h|k|x|T|Q|+|½|²|'|\u200c|\u200f|\ud800|"
    "AED|"
    "million|a|half|of|and|to|one|twenty|third|point|March|pm|hours|cents|minus|between|"
    "ending|و|ألف|ساعة|نصف|هزار|ساعت|نیم|تا"
)


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=14), st.sampled_from(["", " "]))
def test_spans_are_ordered_and_inside_the_text(pieces, joiner):
    text, position = joiner.join(pieces), 0
    for figure in find_figures(text):
        assert position <= figure.start < figure.end <= len(text)
        position = figure.end


@given(st.integers(0, 10**12), st.sampled_from("٠۰०০๐０"))
def test_digits_of_any_script(number, zero):
    digits = "".join(chr(ord(zero) + unicodedata.digit(digit)) for digit in str(number))
    assert [figure.value for figure in find_figures(f"is {digits} now")] == [number]


NEIGHBOURS = "was|AED|about $|minus €|at|of|to|TQ|March|step|per|out of|ending|over|homes|km|million|pm|or so|.|:|\n|$"


@given(
    st.lists(
        st.sampled_from(NEIGHBOURS.split("|") + ["7", "100", "168", "2026", "1.", "2.", "4.5", "1,234", "45%"] * 2)
    )
)
def test_the_short_path_reads_what_the_general_one_does(pieces):
    text = "It is " + " ".join(pieces).replace("$ ", "$").replace("€ ", "€").replace("\n ", "\n")
    with patch("groundwire.figures.readers.digits.read_ordinary", return_value=None):
        general = find_figures(text)
    assert find_figures(text) == general


STAMP_FORMS = [
    "%Y-%m",
    "%Y-%m-%d",
    *(f"%Y-%m-%d{joint}%H:%M{rest}" for joint in "T " for rest in ("", ":%S", ":%S.%f", "Z", ":%SZ", ":%S+04:00")),
]


@given(st.datetimes(datetime(1900, 1, 1), datetime(2099, 12, 31)), st.sampled_from(STAMP_FORMS))
def test_a_timestamp_reads_as_it_would_with_a_scan(moment, form):
    text = moment.strftime(form)
    with patch("groundwire.figures.finder.read_stamp", return_value=[]):
        general = find_figures(text)
    assert read_stamp(text) == general
