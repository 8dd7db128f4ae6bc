import json
from datetime import UTC, datetime

import pytest

from tests.support import chat, guard_with

NOW = datetime(2026, 10, 15, tzinfo=UTC)
ORIGIN = {"datasets": ["rents"], "as_of": "2026-09-30", "attribution": "City Statistics Office"}
VEGA = {"$schema": "https://vega.github.io/schema/vega-lite/v5.json", "mark": "bar", "data": {"values": [{"a": 1}]}}
PLOTLY = {"data": [{"type": "bar", "x": ["a"], "y": [1]}], "layout": {}}
GEOJSON = {"type": "FeatureCollection", "features": []}
ALL_MISSING = ["missing_datasets", "missing_attribution", "missing_as_of"]


def rules(messages, **settings):
    verdict = guard_with(provenance=settings).check(messages, now=NOW)
    assert "provenance" not in verdict.reasons
    return [finding.rule for finding in verdict.findings if finding.grader == "provenance"]


@pytest.mark.parametrize(
    "visual", [{"type": "chart"}, {"kind": "lineChart"}, {"chart_type": "bar"}, {"type": "map"}, VEGA, PLOTLY, GEOJSON]
)
def test_a_visual_needs_its_origin_in_it_or_beside_it(visual):
    assert rules(chat("Here it is.", visual)) == ALL_MISSING
    assert rules(chat("Here it is.", {"items": [visual]})) == ALL_MISSING
    for result in ({**visual, **ORIGIN}, {**visual, "usermeta": ORIGIN}, {"figure": visual, "meta": ORIGIN}):
        assert not rules(chat("Here it is.", result))


@pytest.mark.parametrize("tool", ["price_chart", "renderMap", "plot_rents", "charts.make-chart"])
def test_a_tools_name_makes_its_result_a_visual(tool):
    assert rules(chat("Here it is.", {"id": "a"}, tool=tool)) == ALL_MISSING
    assert not rules(chat("Here it is.", ORIGIN, tool=tool))
    assert not rules(chat("That failed.", {"error": "no such area"}, tool=tool))


@pytest.mark.parametrize(
    ("tool", "result"),
    [
        ("sitemap", {"pages": 3}),
        ("get_plot_details", {"area": 400}),
        ("chart_of_accounts", {"cash": 400}),
        ("listings", {"type": "plot", "area": 400}),
        ("listings", {"type": "Residential Plot", "area": 400}),
        ("schema", {"type": "map", "values": "long"}),
        ("geocode", {"place": {"type": "Point", "coordinates": [1, 2]}}),
        ("flats", {"data": [{"type": "studio"}], "layout": "open plan"}),
    ],
)
def test_what_is_no_visual(tool, result):
    assert not rules(chat("Here it is.", result, tool=tool))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"datasets": []}, ["missing_datasets"]),
        ({"datasets": ["", {}]}, ["missing_datasets"]),
        ({"attribution": " N/A "}, ["missing_attribution"]),
        ({"as_of": None}, ["missing_as_of"]),
        ({"as_of": "recently"}, ["invalid_as_of"]),
        ({"as_of": "2026-02-30"}, ["invalid_as_of"]),
        ({"as_of": "2027-01-01"}, ["invalid_as_of"]),
        ({"as_of": "2026-08-01T10:00:00Z"}, ["stale"]),
        ({"as_of": 1790000000}, []),
        ({"as_of": "20260930"}, []),
        ({"as_of": "30 September 2026"}, []),
        ({"as_of": "2026-09"}, []),
        ({"as_of": "Q3 2026"}, []),
        ({"as_of": "۱۴۰۵/۰۷/۰۸"}, []),
        ({"as_of": "۱۴۰۴/۰۷/۰۸"}, ["stale"]),
    ],
)
def test_each_field_must_hold_something_real(change, expected):
    assert rules(chat("Here it is.", {"type": "chart", **ORIGIN, **change}), max_age_days=30) == expected


def test_a_neighbours_origin_does_not_count():
    assert rules(chat("Here.", {"charts": [{**VEGA, **ORIGIN}, VEGA]})) == ALL_MISSING


def test_text_and_artifact_are_one_result():
    messages = chat("Here it is.", "Drawn.")
    messages[2]["artifact"] = PLOTLY
    assert rules(messages) == ALL_MISSING
    messages[2]["content"] = json.dumps(ORIGIN)
    assert not rules(messages)


def test_field_names_are_configurable():
    result = {"type": "chart", **ORIGIN, "as_of": None, "snapshotDay": "2026-09-30"}
    assert not rules(chat("Here.", result), fields={"as_of": ["snapshot_day"]})


def test_a_tools_fault_is_not_asked_about_again():
    asked = []
    outcome = guard_with().enforce(chat("Here it is.", VEGA), regenerate=asked.append)
    assert (outcome.action, asked) == ("block", [])


def test_an_old_visual_counts_only_when_shown_again():
    earlier = chat("Here.", {"type": "chart", "url": "https://cdn.example/a.png"})
    assert not rules(earlier + chat("You're welcome."))
    assert rules(earlier + chat("![](https://cdn.example/a.png)")) == ALL_MISSING


@pytest.mark.parametrize(
    "answer",
    [
        "![Rents](https://quickchart.example/chart?c={type:'bar'})",
        "![Rents](chart.png)",
        "![Rents](data:image/png;base64,AAAA)",
        "![Rents][a]\n\n[a]: /img/rents",
        '<img alt="Rents" src="https://cdn.example/b.png">',
        '<svg viewBox="a"><rect/></svg>',
        '```mermaid\npie\n "Flats": 1\n```',
        f"```vega-lite\n{json.dumps({**VEGA, 'mark': 'line'})}\n```",
        f"```json\n{json.dumps(PLOTLY)}\n```",
    ],
)
def test_a_visual_that_no_tool_produced(answer):
    assert rules(chat(answer, {**VEGA, **ORIGIN, "url": "https://cdn.example/a.png"})) == ["invented_visual"]


@pytest.mark.parametrize(
    "answer",
    [
        "![Rent chart](https://cdn.example/a.png)",
        f"```vega-lite\n{json.dumps(VEGA, indent=2)}\n```",
        "```mermaid\nflowchart LR\n A --> B\n```",
        "```python\nplt.plot(x)\nplt.savefig('out/a.png')\n```",
        "Write `![alt](url)` for an image.",
    ],
)
def test_what_a_tool_produced_or_is_no_chart(answer):
    assert not rules(chat(answer, {**VEGA, **ORIGIN, "url": "https://cdn.example/a.png"}))


def test_a_caption_tells_a_chart_from_a_photograph():
    result = {"image": "https://cdn.example/a.png"}
    assert not rules(chat("![The kitchen](https://cdn.example/a.png)", result))
    assert rules(chat("![Rent chart](https://cdn.example/a.png)", result)) == ALL_MISSING
    assert not rules(chat("![Logo](https://ours.example/logo.png)"), allow=["https://ours.example/*"])


@pytest.mark.parametrize(
    ("attribution", "line"),
    [
        ("© City Statistics Office", "Source: © City Statistics Office"),
        ('<a href="https://x.example">City</a>\n\n# Maps ![x](https://x.example/t.png)', "Source: City Maps x"),
        ("City\u2028Office\x1b www.x.example `*_|", "Source: City Office"),
    ],
)
def test_the_credit_fix_brings_no_markup(attribution, line):
    guard = guard_with(provenance={"uncredited": "error"})
    outcome = guard.enforce(chat("Here is the map.", {**GEOJSON, **ORIGIN, "attribution": attribution}), now=NOW)
    assert outcome.text == f"{line}\n\nHere is the map."
