"""Arithmetic as people do it. The words narrow the search and check the result."""

import pytest

from tests.guardrail.graders.grounding.turns import check, faults, rules, verdict

ALLOW = {"derived": "allow"}
BILL = {"currency": "USD", "rent": 1843.25, "parking": 212.4, "water": 67.18}
YEARS = [{"year": 2024, "revenue": 128_400}, {"year": 2025, "revenue": 97_150}]
REGIONS = [
    {"region": "North", "sales": 41_230},
    {"region": "South", "sales": 27_815},
    {"region": "East", "sales": 9_470},
]
CART = [{"item": "desk", "quantity": 3, "price": 249.35}, {"item": "lamp", "quantity": 7, "price": 38.15}]
SPENDING = [
    {"merchant": merchant, "category": category, "amount": amount}
    for merchant, category, amount in [
        ("Aldi", "groceries", 82.17),
        ("Shell", "fuel", 61.4),
        ("Lidl", "groceries", 47.93),
        ("Odeon", "leisure", 28.5),
        ("Tesco", "groceries", 113.26),
        ("Esso", "fuel", 55.72),
        ("Spar", "groceries", 19.08),
    ]
]
KINDS = {
    "sum": (BILL, "Rent is $1,843.25 and parking is $212.40, a total of {}.", "$2,055.65", "$2,065.65"),
    "difference": (YEARS, "Revenue fell by {}, from $128,400 to $97,150.", "$31,250", "$32,150"),
    "change": (YEARS, "Revenue fell {}, from $128,400 to $97,150.", "24.3%", "26.3%"),
    "column total": (REGIONS, "Total sales were {}.", "$78,515", "$78,615"),
    "share of a computed total": (REGIONS, "North had {} of total sales.", "52.5%", "54.5%"),
    "average": (REGIONS, "Average sales were {}.", "$26,171.67", "$26,271.67"),
    "quantity times price": (CART, "The 3 desks at $249.35 each come to {}.", "$748.05", "$784.05"),
    "weighted sum": (CART, "The whole order comes to {} in total.", "$1,015.10", "$1,051.10"),
    "subtotal": (SPENDING, "You spent {} on groceries in total.", "$262.44", "$264.22"),
    "days until": ({"due": "2026-04-18"}, "It is due on 18 April 2026, in {}.", "47 days", "52 days"),
    "days between": ({"start": "2026-05-03", "end": "2026-06-10"}, "3 May to 10 June is {}.", "38 days", "43 days"),
}


@pytest.mark.parametrize(("result", "answer", "right", "wrong"), KINDS.values(), ids=KINDS)
def test_right_arithmetic_is_derived_and_a_near_miss_is_invented(result, answer, right, wrong):
    assert faults(answer.format(right), result) == [("derived", right)]
    assert faults(answer.format(right), result, settings=ALLOW) == []
    assert faults(answer.format(wrong), result, settings=ALLOW) == [("invented", wrong)]


@pytest.mark.parametrize(
    "answer",
    [
        "Die Miete beträgt 1.843,25 $ und der Stellplatz 212,40 $, insgesamt 2.055,{} $.",
        "Le loyer est de 1 843,25 $ et le parking de 212,40 $, soit un total de 2 055,{} $.",
        "El alquiler es de 1.843,25 $ y el aparcamiento de 212,40 $, en total 2.055,{} $.",
        "الإيجار 1,843.25 دولار والموقف 212.40 دولار، والمجموع 2,055.{} دولار.",
        "اجاره 1,843.25 دلار و پارکینگ 212.40 دلار است، در مجموع 2,055.{} دلار.",
    ],
)
def test_a_total_is_recomputed_in_every_language(answer):
    assert [rules(answer.format(cents), BILL) for cents in (65, 95)] == [["derived"], ["invented"]]


def test_the_rows_that_a_word_selects_are_counted():
    answer = "You made {} groceries purchases."
    assert [rules(answer.format(count), SPENDING, settings=ALLOW) for count in (4, 6)] == [[], ["invented"]]


def test_a_subtotal_of_other_rows_fails():
    assert rules("You spent $262.44 on fuel in total.", SPENDING, settings=ALLOW) != []


def test_a_tables_computed_column_is_checked_row_by_row():
    table = "| Region | Sales | Share |\n|---|---|---|\n| North | 41,230 | 52.5% |\n| South | 27,815 | {} |\n"
    table += "| East | 9,470 | 12.1% |"
    assert rules(table.format("35.4%"), REGIONS) == ["derived"] * 3
    assert faults(table.format("37.4%"), REGIONS, settings=ALLOW) == [("invented", "37.4%")]


def test_a_fall_that_is_called_a_rise_fails():
    assert rules("Revenue rose 24.3% from 2024 to 2025.", YEARS, settings=ALLOW) == ["mismatched"]


def test_a_change_on_the_wrong_base_fails():
    found = faults("Revenue fell 32.2%, from $128,400 to $97,150.", YEARS, settings=ALLOW)
    assert [text for _, text in found] == ["32.2%"]


def test_a_total_that_omits_an_item_fails():
    answer = "- Rent: $1,843.25\n- Parking: $212.40\n- Water: $67.18\n\nTotal: {}"
    assert faults(answer.format("$2,122.83"), BILL, settings=ALLOW) == []
    assert [text for _, text in faults(answer.format("$2,055.65"), BILL, settings=ALLOW)] == ["$2,055.65"]


def test_a_product_that_fits_only_the_value_explains_nothing():
    result = {"notice_days": 120, "seats": 10}
    assert faults("The notice period is 1200 days.", result, settings=ALLOW) == [("invented", "1200 days")]


def test_values_in_different_units_are_not_added():
    answer = "It weighs 1,843 kg and is 212 km away, a total of 2,055 kg."
    assert faults(answer, {"weight_kg": 1843, "distance_km": 212}, settings=ALLOW) == [("invented", "2,055 kg")]


def test_an_invented_operand_makes_no_formula():
    answer = "Rent is $1,843.25 and gas is $391.70, a total of $2,234.95."
    assert rules(answer, BILL, settings=ALLOW) == ["invented", "invented"]


@pytest.mark.parametrize("opening", ["On a $10,000 deposit,", "If you deposit $10,000,"])
def test_a_figure_worked_out_from_an_assumption_is_derived(opening):
    assert faults(f"{opening} 4.35% earns $435 a year.", {"rate_pct": 4.35}) == [("derived", "$435")]


def test_a_constant_in_a_shown_formula_is_no_claim():
    answer = "The share is 27,815 / 41,230 × 100 = 67.5%."
    assert faults(answer, REGIONS) == [("derived", "67.5%")]


def test_a_formula_leads_back_to_its_facts():
    formula = (
        check("Rent is $1,843.25 and parking is $212.40, a total of $2,055.65.", BILL).decisions[-1].worked.formula
    )
    assert formula.value == pytest.approx(2055.65)
    assert {fact.path for operand in formula.operands for fact in operand.facts()} == {"$.rent", "$.parking"}


def test_allowed_arithmetic_is_cited_with_its_formula():
    cited = verdict("Rent is $1,843.25 and parking is $212.40, a total of $2,055.65.", BILL, settings=ALLOW).citations
    assert (cited[-1].text, cited[-1].value) == ("$2,055.65", "$1,843.25 + $212.40")


def test_a_gap_between_rates_may_be_given_in_basis_points():
    yields = {"two_year_pct": 3.84, "ten_year_pct": 4.33}
    answer = "The gap between 4.33% and 3.84% is {} basis points."
    assert faults(answer.format(49), yields) == [("derived", "49 basis points")]
    assert faults(answer.format(61), yields) == [("invented", "61 basis points")]


def test_an_amount_is_converted_at_a_rate_that_a_source_states():
    system, answer = "Members redeem 200 points for $1.", "Your 4,730 points are worth ${}."
    assert faults(answer.format("23.65"), {"points": 4730}, system=system) == [("derived", "$23.65")]
    assert faults(answer.format("28.15"), {"points": 4730}, system=system) == [("invented", "$28.15")]


def test_new_prices_are_netted_against_the_old():
    items = [{"item": "Lamp", "old": 58.42, "new": 63.8}, {"item": "Kettle", "old": 71.15, "new": 68.49}]
    table = "| Item | Old | New |\n|---|---|---|\n| Lamp | $58.42 | $63.80 |\n| Kettle | $71.15 | $68.49 |"
    assert faults(f"{table}\n\nAltogether you pay $2.72 more.", items) == [("derived", "$2.72")]


def test_days_are_not_added_to_money():
    result = {"price": 149, "refund_policy": "Returns are accepted for 7 days after the parcel has been delivered."}
    assert faults("You would get a $156 refund.", result) == [("invented", "$156")]


def test_a_value_that_cancels_itself_explains_nothing():
    sales = {"revenue": 1234567, "currency": "USD", "growth_pct": 5.3}
    assert faults("Revenue was $1,234,567, up 12%.", sales) == [("invented", "12%")]


@pytest.mark.parametrize("day", [2, 3, 5, 6, 8])
def test_a_wrong_day_is_no_arithmetic_unless_the_words_call_for_it(day):
    result = {"date": "2026-03-09", "pallets": 3}
    answer = f"We collect 3 pallets on 9 March, and deliver on {day} March."
    assert faults(answer, result, settings=ALLOW) == [("invented", f"{day} March")]


@pytest.mark.parametrize(
    "answer",
    ["You arrive on 9 March for 3 nights, and leave on 12 March.", "You arrive on 9 March, so pay until 8 March."],
)
def test_a_date_is_moved_by_a_stated_span_or_a_word(answer):
    assert rules(answer, {"arrival": "2026-03-09", "nights": 3}) == ["derived"]
