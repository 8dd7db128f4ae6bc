import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundwire.evidence.decoding import Mixed, decode
from groundwire.evidence.decoding.cache import SizedCache

ROWS = [{"name": "Oak shelf", "qty": 2}, {"name": "Lamp", "qty": -14}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        "\ufeff" + json.dumps(ROWS, indent=2),
        json.dumps(json.dumps(ROWS)),
        "\n".join(map(json.dumps, ROWS)),
        f"```json\n{json.dumps(ROWS)}\n```",
        repr(ROWS),
        "[Row(name='Oak shelf', qty=np.int64(2)), Row(name=\"Lamp\", qty=Decimal('-14'))]",
        'name,qty\r\n"Oak shelf",2\r\nLamp,-14\r\n',
        "name, qty\nOak shelf, 2\nLamp, -14",
        "name;qty\nOak shelf;2\nLamp;-14",
        "name\tqty\nOak shelf\t2\nLamp\t-14",
        "| name | qty |\n|:--|--:|\n| **Oak shelf** | 2 |\n| Lamp | -14 |",
        "+---+---+\n| name | qty |\n+---+---+\n| Oak shelf | 2 |\n| Lamp | -14 |\n+---+---+",
        "- name: Oak shelf\n  qty: 2\n- name: Lamp\n  qty: -14",
        "name: Oak shelf\nqty: 2\n\nname: Lamp\nqty: -14",
        'name="Oak shelf" qty=2\nname=Lamp qty=-14',
        "name        qty\nOak shelf   2\nLamp        -14",
        str(pd.DataFrame(ROWS)),
        str(pd.DataFrame(ROWS)).strip(),
        str(pd.DataFrame(ROWS).set_index("name")),
        pd.DataFrame(ROWS).to_string(index=False),
        pd.DataFrame(ROWS).to_csv(),
    ],
)
def test_every_form_gives_the_same_records(text):
    assert decode(text) == ROWS


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ('{"a": 1, "a": 2}', {"a": [1, 2]}),
        ("[123456789012345678901234567890]", [123456789012345678901234567890]),
        ("[0.1234567890123456789012]", [Decimal("0.1234567890123456789012")]),
        ("[1e999999]", ["1e999999"]),
        ('{"body": "{\\"price\\": 5}"}', {"body": {"price": 5}}),
        ('{"csv": "a,b\\n1,2"}', {"csv": [{"a": 1, "b": 2}]}),
        ('{"id": "007", "n": "12"}', {"id": "007", "n": "12"}),
        ("{'on': datetime.date(2026, 2, 9), 3: (None, True, nan)}", {"on": "2026-02-09", "3": [None, True, None]}),
        ("[datetime.datetime(2026, 2, 9, 8, 5, tzinfo=datetime.timezone.utc)]", ["2026-02-09T08:05:00"]),
        ("[datetime.timedelta(seconds=5400)]", ["PT5400S"]),
        ("array([1.5, 2.], dtype=float32)", [1.5, 2.0]),
        ("['5\\u2009kg', <Cart object at 0x7f3a12>]", ["5\u2009kg", "<Cart object"]),
        ("[(1129,)]", [[1129]]),
        ('item,total\n"Two\nlines","1,038.00"', [{"item": "Two\nlines", "total": "1,038.00"}]),
        ("LDL,142\nHDL,48", [["LDL", 142], ["HDL", 48]]),
        ("item,2024,2024\nrent,5,6", [{"item": "rent", "2024": 5, "2024_3": 6}]),
        ("a;b\n1.250;14,6", [{"a": "1.250", "b": "14,6"}]),
        ("order:\n  id: 5\ntotal: 7", {"order": {"id": 5}, "total": 7}),
        ("Rent: 1.150,00 EUR; Fees: 265", {"Rent": "1.150,00 EUR", "Fees": 265}),
        ('up_ms{q="p50"} 84\nerrors_total 3', {'up_ms{q="p50"}': 84, "errors_total": 3}),
        (str(pd.Series({"New York": 5, "Oslo": 70}, name="sales")), {"sales": {"New York": 5, "Oslo": 70}}),
        (
            '<?xml version="1.0"?><r xmlns="urn:x"><fee currency="USD">12</fee><n>1</n><n>2</n></r>',
            {"r": {"fee": {"currency": "USD", "value": 12}, "n": [1, 2]}},
        ),
        ("<p>Rent is <b>5</b> million</p>", {"p": "Rent is 5 million"}),
        (pd.DataFrame(ROWS).to_html(), {"table": ROWS}),
    ],
)
def test_decodes(text, data):
    assert decode(text) == data


def test_nan():
    assert math.isnan(decode('{"change": NaN}')["change"])


def test_a_frame_with_timestamps_keeps_its_columns():
    frame = pd.DataFrame({"unit price": [0.5, -1.25], "at": pd.to_datetime(["2026-01-01 10:00"] * 2)})
    assert decode(str(frame))[1] == {"unit price": Decimal("-1.25"), "at": "2026-01-01 10:00:00"}


def test_prose_around_data_is_kept():
    data = decode('In millions\n\n| a | b |\n|---|---|\n| x | 1 |\n\nAlso {"c": 2} as of 2026.')
    assert (type(data), data) == (Mixed, ["In millions", [{"a": "x", "b": 1}], "Also", {"c": 2}, "as of 2026."])


@pytest.mark.parametrize(
    "text",
    [
        "Total is 1,200\nFee is 3,400",
        "Hello, John\nYou owe 1,200",
        "(1,200)",
        "It rose.  Then 5 million left.\nIt fell.  Then 7 million came.",
        "See [1] and {this}.",
        "a < b and c </ d",
        '{"cut": [1, 2',
        "__import__('os').getcwd()",
        '<!DOCTYPE a [<!ENTITY x "999"><!ENTITY y "&x;&x;">]><a>&y;</a>',
        "\ud800",
        "",
        pytest.param("9" * 1_000_000, id="a million digits"),
    ],
)
def test_prose_and_what_cannot_be_read_stay_text(text):
    assert decode(text) == text


PIECES = ["name", "x y", "71", "803", "9,415", ",", ", ", ";", "\t", "|", " | ", ": ", "=", "\n", "\n", "  ", " ", "-"]
PIECES += ['"', "'", "{", "}", "[", "]", "(", ")", "<a>", "</a>", "---", '{"k": 62}']


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_digits_are_lost(pieces):
    text = "".join(pieces)
    kept = repr(decode(text))
    assert [digits for digits in re.findall(r"\d+", text) if digits not in kept] == []


@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats(-1e30, 1e30).map(lambda x: round(x, 9))
        | st.text("a'\"\\ é,"),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab':"), inner, max_size=3),
        max_leaves=8,
    )
)
def test_a_repr_decodes_as_its_json_does(value):
    assert decode(repr([value])) == decode(json.dumps([value]))


def test_the_cache_drops_the_oldest_texts_past_its_capacity():
    computed = []
    cache = SizedCache(computed.append, capacity=2_500)
    for letter in "abacab":
        cache.get(letter * 1_000)
    assert [text[0] for text in computed] == list("abcb")


def test_the_cache_serves_many_threads():
    cache = SizedCache(int, capacity=2_000)
    numbers = [number % 37 for number in range(3_000)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(cache.get, map(str, numbers))) == numbers
