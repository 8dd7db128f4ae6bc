import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundwire.figures import find_figures
from groundwire.text.reading import read_answer


def blocks(answer):
    """Each block's kind and text, and the text of its parent and its header."""
    reading = read_answer(answer)
    texts = {None: None} | {index: reading.text[block.start : block.end] for index, block in enumerate(reading.blocks)}
    return [
        (block.kind, texts[at], texts[block.parent], texts[block.header]) for at, block in enumerate(reading.blocks)
    ]


def claims(answer):
    """Each claimed figure, as the answer spells it."""
    reading = read_answer(answer)
    spans = (reading.span(figure.start, figure.end) for figure in find_figures(reading.text) if figure.claim)
    return [answer[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ("**Rent** is _high_, `so` ~~low~~", "Rent is high, so low"),
        ("See [the report](https://example.com/2024 'of 2024').", "See the report."),
        ("See [it][r].\n\n[r]: https://example.com/7", "See it."),
        ("> It rose[^1] and fell[2].\n> Twice.", "It rose and fell.\nTwice."),
        ("\\$5 &amp; &#8364;6", "$5 & €6"),
        ("One  \r\ntwo<br>three", "One\ntwo\nthree"),
        ("5*3 + 4*2 and 2**8", "5*3 + 4*2 and 2**8"),
        ("120 m<sup>2</sup>", "120 m²"),
        ("It is $412$, or \\(4.2\\%\\).", "It is 412, or 4.2%."),
        ("$\\frac{1{,}200}{3 + 4} \\times 10^{6} \\text{ kg}$", "1,200/(3 + 4) × 10^6 kg"),
        ("\\[\n\\$900\n- \\$50\n= \\boxed{\\$850}\n\\]", "$900 - $50 = $850"),
        ("$2\\frac{1}{2}$", "2 1/2"),
    ],
)
def test_the_text_is_what_a_reader_sees(answer, text):
    assert read_answer(answer).text == text


@pytest.mark.parametrize(
    "answer",
    [
        "$5 and $6",
        "$5-$6",
        "$5/$6 or US$7",
        "5$ or 6$",
        "$5 (in $)",
        "$$ or $$$",
        "a < b and 5 > 3",
        "user_id_5",
        "R&D; 5",
    ],
)
def test_what_only_looks_like_markup_is_kept(answer):
    assert read_answer(answer).text == answer


@pytest.mark.parametrize(
    "answer",
    [
        "There were [590](https://example.com/r) sales.",
        "There were [590] sales.",
        "Sales: [590]",
        "[Total]: 590",
        "590.",
        "590. That is all.",
        "## 590 Homes",
        "<!-- 590 sales",
        "<b and 590 sales>",
        "<sales count=590>",
        "![590 sales](chart.png)",
        '<img src="7.png" width="300" alt="590 sales">',
        "| a |\n|---|\n| b | 590 |",
        "```python\nsales = [590]\n```",
        "```590 sales",
        ">" * 80 + " 590",
        "[^1]: It says 590.",
        json.dumps({"answer": "Sales’:\n590"}),
        json.dumps({"answer": json.dumps({"inner": "\n590"})}),
        'Here:\n\n{"answer": "It\\u2019s\\n590"}',
        'It gave {"answer": "Sales:\\n590"} back.',
        '{"answer": "It is 590',
    ],
)
def test_formatting_hides_no_figure(answer):
    assert claims(answer) == ["590"]


@pytest.mark.parametrize(
    "answer",
    [
        "1. Reserve\n2. Sign\n\n**3.** Register\n\n۴) Pay",
        "11. Reserve\n12. Sign",
        "# 1. Costs\n## 1.1 Fees\n## 1.2 Taxes\n### **2) Steps**",
        "It rose [1](https://example.com/55), as [2] says.[^3] It fell<sup>4</sup>【5†source】.",
        json.dumps({"answer": "Here’s الإيجار 😀"}),
        '<td style="width: 40%" colspan="2">Rent&#160;due</td>',
    ],
)
def test_formatting_makes_no_figure(answer):
    assert claims(answer) == []


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("## 7.5 Million Homes Sold", ["7.5 Million"]),
        ("## 2.1 Million Homes Sold", ["2.1 Million"]),
        ("## 4.6 Average Rating", ["4.6"]),
        ("[Marina](590)", ["(590)"]),
        ("Monthly sales: [590, 612, 700]", ["590", "612", "700"]),
        ("14. August 2026 ist es.", ["14. August 2026"]),
        ("2024. Good\n2025. Better", ["2024", "2025"]),
        ("- AED **1,2**34 and \\(4.2\\%\\)", ["AED **1,2**34", "4.2\\%"]),
    ],
)
def test_figures_keep_their_place_in_the_answer(answer, expected):
    assert claims(answer) == expected


def test_each_block_knows_what_governs_it():
    assert blocks("# A\n## B\nLead:\n- x\n  - y\n\n  more\n- z\n\nEnd\n## C") == [
        ("heading", "A", None, None),
        ("heading", "B", "A", None),
        ("paragraph", "Lead:", "B", None),
        ("item", "x", "Lead:", None),
        ("item", "y", "x", None),
        ("paragraph", "more", "x", None),
        ("item", "z", "Lead:", None),
        ("paragraph", "End", "B", None),
        ("heading", "C", "A", None),
    ]


@pytest.mark.parametrize(
    "answer",
    [
        "Rents\n\n| Area | AED |\n|---|--:|\n| Marina | **91** |",
        "Rents\n\nArea | AED\n--- | ---\nMarina | 91",
        "> Rents\n> | Area | AED |\n> |---|---|\n> | Marina | 91 |",
        "<p>Rents<table><tr><th>Area<th>AED<tr><th>Marina<td><b>91</b></table>",
        "<table>\n<caption>Rents</caption>\n<thead><tr><td>Area</td><td>AED</td></tr></thead>\n\n<tr><td>Marina<td>91",
    ],
)
def test_a_table_reads_the_same_in_every_form(answer):
    assert blocks(answer)[1:] == [
        ("header", "Area", "Rents", None),
        ("header", "AED", "Rents", None),
        ("cell", "Marina", "Rents", "Area"),
        ("cell", "91", "Rents", "AED"),
    ]
    _, area, currency, marina, rent = read_answer(answer).blocks
    assert area.row == currency.row != marina.row == rent.row
    assert area.table == rent.table is not None


@pytest.mark.parametrize(
    "answer",
    [
        '{"flats": [{"rent": 91}, {"rent": "**84**"}]}',
        '```json\n{"flats": [\n  {"rent": 91},\n  {"rent": 84',
        "```yaml\nflats:\n  - rent: 91\n  - rent: '84'\n```",
        "```yaml\nflats:\n- rent: 91\n- rent: 84\n```",
    ],
)
def test_records_read_as_keys_and_values(answer):
    assert blocks(answer) == [
        ("header", "flats", None, None),
        ("header", "rent", "flats", None),
        ("cell", "91", "flats", "rent"),
        ("header", "rent", "flats", None),
        ("cell", "84", "flats", "rent"),
    ]
    first, second = (block for block in read_answer(answer).blocks if block.kind == "cell")
    assert first.row != second.row
    assert first.table == second.table is not None


def test_links_images_and_fences_are_listed():
    answer = "See [![a **map**](m.png)](/big) and <img src='x.gif'>.\n\n```json\n{}\n```\n"
    reading = read_answer(answer)
    links = [(reading.text[link.start : link.end], link.target, link.is_image) for link in reading.links]
    assert links == [("a map", "m.png", True), ("a map", "/big", False), ("", "x.gif", True)]
    assert answer[slice(*reading.links[0].markup)] == "![a **map**](m.png)"
    assert [(fence.body, answer[slice(*fence.markup)]) for fence in reading.fences] == [("{}", "```json\n{}\n```")]
    assert reading.position(answer.index("map")) == reading.text.index("map")


def test_code_is_marked():
    reading = read_answer("Run `ls -1` or <code>dir</code>:\n```sh\n  ls **\n```")
    assert [reading.text[start:end] for start, end in reading.code_spans] == ["ls -1", "dir"]
    code = reading.blocks[-1]
    assert (code.kind, code.language, reading.text[code.start : code.end]) == ("code", "sh", "  ls **")


PIECES = [
    *'\n\n\n    *_`$|#>-+[]()<>{}:,.!\\"~=\t\r\u00a0',
    "**",
    "```",
    "---",
    "- ",
    "1. ",
    "2. ",
    "word",
    "7531",
    "&amp;",
]
PIECES += ["<b>", "<td>", "<table>", "<li>", "<!--", "\\(", "\\)", "$$", "\\frac", "json", "yaml", "|-|-|", "\ud800"]
markup = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)

OPENINGS = ["", "", "", " ", "  ", "- ", "- ", "* ", "  - ", "   - ", "    - ", "1. ", "2. ", "  1. ", "12) ", "## "]
LINES = [
    "",
    "",
    "a",
    "b 5  ",
    "**a** b",
    "(**$5**), `x`",
    "a:",
    "---",
    "| a | b |",
    "|---|:-:|",
    "| 1 |",
    "1.1 A",
    "\u00a0",
]
line = st.tuples(st.sampled_from(OPENINGS), st.sampled_from(LINES)).map("".join)
documents = st.lists(line, max_size=8).map("\n".join)


@given(markup | documents)
def test_any_text_is_read_and_its_offsets_are_true(answer):
    reading = read_answer(answer)
    assert "\n".join(reading.text[block.start : block.end] for block in reading.blocks) == reading.text
    assert all(link is None or link < at for at, block in enumerate(reading.blocks) for link in block[3:5])
    spans = [reading.span(*found.span()) for found in re.finditer("7531", reading.text)]
    assert [answer[start:end] for start, end in spans] == ["7531"] * len(spans)
    if "](" not in answer and "```" not in answer and "~~~" not in answer and "frac" not in answer:
        assert len(spans) == answer.count("7531")
