import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundwire.evidence import paths


def test_a_path_quotes_only_the_keys_that_need_it():
    assert paths.build(["rows", 2, "unit price", "it's"]) == "$.rows[2]['unit price']['it\\'s']"
    assert paths.build([]) == "$"


@given(st.lists(st.text(max_size=6) | st.integers(0, 99), max_size=4))
def test_a_built_path_reads_back_as_its_keys(keys):
    assert paths.parse(paths.build(keys)) == tuple(keys)


@pytest.mark.parametrize(
    ("path", "pattern", "covered"),
    [
        ("$.reviews[3].text", "$.reviews[*].text", True),
        ("$.reviews[3].stars", "$.reviews[*].text", False),
        ("$.reviews[3].text", "reviews", True),
        ("$.reviews", "$.reviews[*].text", False),
        ("$.a.b[0].note", "$..note", True),
        ("$.a.notes", "$..note", False),
        ("$.a['unit price']", '$.*["unit price"]', True),
        ("$.rows[1]", "$.rows[0]", False),
        ("$.anything", "$", True),
    ],
)
def test_a_pattern_covers_what_it_names_and_all_inside(path, pattern, covered):
    assert paths.matches(path, pattern) is covered


def test_a_broken_pattern_says_where():
    with pytest.raises(ValueError, match="from character 7"):
        paths.parse("$.rows[?(@.x)]")
