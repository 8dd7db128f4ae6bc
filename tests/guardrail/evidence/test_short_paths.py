"""Each short path of decoding gives what the general one does."""

import json
from decimal import Decimal
from unittest.mock import patch

from hypothesis import example, given
from hypothesis import strategies as st

from groundwire.evidence.decoding.documents import decode_text
from groundwire.evidence.decoding.exactjson import read_json

NUMBERS = st.from_regex(r"-?(0|[1-9][0-9]{0,22})(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,3})?", fullmatch=True)
STRINGS = st.sampled_from(['"a"', '"b"', '"a:b"', r'"\u0061"', r'"\u003a"', '"é"', r'"\ud800"', '"\t"'])
DOCUMENTS = st.recursive(
    NUMBERS | STRINGS | st.sampled_from(["null", "true", "Infinity"]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{','.join(items)}]")
        | st.lists(st.tuples(STRINGS, inner).map(":".join), max_size=3).map(lambda pairs: f"{{{','.join(pairs)}}}")
    ),
    max_leaves=6,
)
ROWS = [{"name": "Oak shelf", "qty": 2}, {"name": "Lamp", "qty": 14}]
INNER_TEXTS = [
    *(write(data) for write in (json.dumps, repr) for data in (ROWS, ROWS[0], [3, 14], ["Lamp"], "Lamp")),
    "name,qty\nLamp,14\nShelf,2",
    "name=Lamp qty=14",
    "Row(name='Lamp', qty=14)",
    "Row(qty=14)",
    "<item><qty>14</qty></item>",
    '<item qty="14"/>',
    "https://example.com/?q=lamp&page=2",
    "Lamp {red}",
]


def exactly(data):
    """With each number as the decimal that it prints as."""
    if isinstance(data, dict):
        return [(key, exactly(value)) for key, value in data.items()]
    if isinstance(data, list):
        return list(map(exactly, data))
    return Decimal(str(data)) if type(data) is float else data


@given(DOCUMENTS)
@example("[1e300, 1e-999]")
@example("9007199254740993e0")
@example(r'{"a":1,"a":"\u003a"}')
def test_orjson_reads_what_the_careful_decoder_does(text):
    with patch("orjson.loads", side_effect=ValueError):
        careful = read_json(text)
    assert exactly(read_json(text)) == exactly(careful)


@given(st.sampled_from(INNER_TEXTS), st.sampled_from(["{}", "Found {}", "{} and no more"]))
def test_json_with_no_sign_of_data_has_none_in_its_strings(inner, wrapper):
    text = json.dumps({"output": wrapper.format(inner)})
    with patch("groundwire.evidence.decoding.documents._has_sign_of_data", return_value=True):
        visited = decode_text(text)
    assert decode_text(text) == visited
