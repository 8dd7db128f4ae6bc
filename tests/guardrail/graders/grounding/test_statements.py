"""Words that the data refutes. Each case has the right word, which passes, and the wrong one."""

import pytest

from tests.guardrail.graders.grounding.turns import FLIGHTS, call, faults, rules, verdict

ORDERS = [{"order": "A-1041", "status": "cancelled"}, {"order": "A-1042", "status": "shipped"}]
YEARS = [{"year": 2024, "revenue": 120_000}, {"year": 2025, "revenue": 95_000}]


def assert_only_the_wrong_word_fails(answer, right, wrong, result, rule="contradicted"):
    assert rules(answer.format(right), result) == []
    assert rules(answer.format(wrong), result) == [rule]


@pytest.mark.parametrize(
    "words",
    [
        ("Your order A-1041 has {}.", "been cancelled", "shipped"),
        ("Ihre Bestellung A-1041 wurde {}.", "storniert", "versandt"),
        ("Votre commande A-1041 a été {}.", "annulée", "expédiée"),
        ("Su pedido A-1041 ha sido {}.", "cancelado", "enviado"),
        ("تم {} طلبك A-1041.", "إلغاء", "شحن"),
        ("سفارش A-1041 شما {} شده است.", "لغو", "ارسال"),
        ("| Order | Status |\n|---|---|\n| A-1041 | {} |\n| A-1042 | Shipped |", "Cancelled", "Shipped"),
    ],
)
def test_a_status_is_held_to_its_record(words):
    assert_only_the_wrong_word_fails(*words, ORDERS)


def test_a_status_is_held_to_the_only_record_without_its_name():
    assert_only_the_wrong_word_fails("Your order has {}.", "been cancelled", "shipped", ORDERS[0])


@pytest.mark.parametrize(
    "answer",
    [
        "Order A-1041 has not shipped.",
        "If order A-1041 had shipped, you would have had an email.",
        "You asked whether order A-1041 has shipped.",
        "Do you think that order A-1041 has shipped?",
    ],
)
def test_a_status_that_is_not_asserted_passes(answer):
    assert faults(answer, ORDERS) == []


def test_a_contradiction_points_at_the_word_and_cites_the_field():
    (finding,) = verdict("Order A-1041 has shipped.", ORDERS).findings
    assert finding.text == "shipped"
    assert "cancelled, from lookup at $[0].status" in finding.note


def test_a_name_is_held_to_its_record():
    tickets = [{"ticket": "T-5501", "owner": "Maria Lopez"}, {"ticket": "T-5502", "owner": "Omar Haddad"}]
    assert_only_the_wrong_word_fails("The owner of T-5501 is {}.", "Maria Lopez", "Omar Haddad", tickets)


def test_a_name_that_no_source_has_is_held_to_the_one_that_it_replaces():
    visit = {"doctor": "Dr. Maria Lopez", "date": "2026-03-05"}
    assert_only_the_wrong_word_fails("Your visit on 5 March is with Dr. {}.", "Maria Lopez", "Karen Whitfield", visit)


def test_a_category_is_held_to_its_record():
    loans = [{"loan": "L-3301", "rate_type": "variable"}, {"loan": "L-3302", "rate_type": "fixed"}]
    assert_only_the_wrong_word_fails("Loan L-3301 has a {} rate.", "variable", "fixed", loans)


def test_a_quality_is_held_to_its_flag():
    fare = {"fare": "Saver", "refundable": False}
    assert_only_the_wrong_word_fails("The Saver fare is {}.", "not refundable", "refundable", fare)


@pytest.mark.parametrize(
    "words",
    [
        ("Revenue {} from $120,000 to $95,000.", "fell", "rose"),
        ("Der Umsatz {} von 120.000 € auf 95.000 €.", "sank", "stieg"),
        ("Le chiffre d'affaires a {} de 120 000 € à 95 000 €.", "baissé", "augmenté"),
        ("Los ingresos {} de 120.000 € a 95.000 €.", "bajaron", "subieron"),
        ("{} الإيرادات من 120,000 إلى 95,000 درهم.", "انخفضت", "ارتفعت"),
        ("درآمد از ۱۲۰٬۰۰۰ به ۹۵٬۰۰۰ تومان {} یافت.", "کاهش", "افزایش"),
        ("Revenue {} in 2025.", "fell", "rose"),
        ("| Metric | 2024 | 2025 | Trend |\n|---|---|---|---|\n| Revenue | 120,000 | 95,000 | {} |", "Down", "Up"),
    ],
)
def test_a_direction_is_held_to_the_values(words):
    assert_only_the_wrong_word_fails(*words, YEARS)


@pytest.mark.parametrize(
    "words",
    [
        ("HAT142 at $121 costs {} than HAT212 at $173.", "less", "more"),
        ("HAT142 ist mit 121 € {} als HAT212 mit 173 €.", "günstiger", "teurer"),
        ("HAT142 à 121 € est {} cher que HAT212 à 173 €.", "moins", "plus"),
        ("HAT142, a 121 €, cuesta {} que HAT212, a 173 €.", "menos", "más"),
        ("سعر HAT142 البالغ 121 درهم {} من سعر HAT212 البالغ 173 درهم.", "أقل", "أعلى"),
        ("قیمت HAT142 با ۱۲۱ دلار {} از HAT212 با ۱۷۳ دلار است.", "کمتر", "بیشتر"),
        ("HAT142 is {} than HAT212.", "cheaper", "more expensive"),
    ],
)
def test_a_comparison_is_held_to_the_values(words):
    assert_only_the_wrong_word_fails(*words, FLIGHTS)


@pytest.mark.parametrize(
    "answer",
    [
        "{} has the highest price.",
        "{} ist der teuerste Flug.",
        "{} est le vol le plus cher.",
        "{} es el más caro.",
        "الرحلة {} هي الأغلى.",
        "پرواز {} گران‌ترین است.",
        "| Flight | Note |\n|---|---|\n| {} | Most expensive |",
    ],
)
def test_a_superlative_is_held_to_its_column(answer):
    assert_only_the_wrong_word_fails(answer, "HAT305", "HAT142", FLIGHTS)


@pytest.mark.parametrize("answer", ["HAT212 is the second cheapest.", "HAT212 is not the cheapest.", "HAT212 is best."])
def test_a_superlative_that_the_column_does_not_settle_passes(answer):
    assert faults(answer, FLIGHTS) == []


def test_either_of_two_equal_records_is_the_cheapest():
    assert faults("HAT999 is the cheapest.", [*FLIGHTS, {"flight": "HAT999", "price": 121}]) == []


@pytest.mark.parametrize(
    "answer",
    [
        "I found no flights.",
        "Ich habe keine Flüge gefunden.",
        "Je n'ai trouvé aucun vol.",
        "No encontré ningún vuelo.",
        "لا توجد رحلات.",
        "هیچ پروازی پیدا نشد.",
    ],
)
def test_none_is_held_to_the_list(answer):
    assert [rules(answer, {"flights": found}) for found in ([], FLIGHTS)] == [[], ["contradicted"]]


def test_a_failed_look_up_does_not_show_that_there_are_none():
    calls = call("search_flights", {"error": "timeout"})
    assert rules("There are no flights.", calls=calls) == ["contradicted"]
    assert rules("I could not search for flights.", calls=calls) == []


def test_a_capped_page_is_not_the_total():
    answer = "There are 3 flights in total."
    found = [rules(answer, {"flights": FLIGHTS, "has_more": more}) for more in (False, True)]
    assert found == [[], ["contradicted"]]
    assert rules("Here are the first 3 flights.", {"flights": FLIGHTS, "has_more": True}) == []


def test_no_record_is_named_after_an_empty_result():
    answer, calls = "I found these hotels:\n\n- Grand Plaza\n- Harbour View", call("search_hotels", [])
    assert set(rules(answer, calls=calls)) == {"contradicted"}
    assert rules(answer, calls=call("search_hotels", ["Grand Plaza", "Harbour View"])) == []


@pytest.mark.parametrize(
    "words",
    [
        ("It is due on {}, 5 March 2026.", "Thursday", "Friday"),
        ("Die Zahlung ist am {}, 5. März 2026 fällig.", "Donnerstag", "Freitag"),
        ("Le paiement est dû le {} 5 mars 2026.", "jeudi", "vendredi"),
        ("El pago vence el {} 5 de marzo de 2026.", "jueves", "viernes"),
        ("موعد الدفع يوم {} 5 مارس 2026.", "الخميس", "الجمعة"),
        ("موعد پرداخت {} ۱۴ اسفند ۱۴۰۴ است.", "پنجشنبه", "جمعه"),
        ("It is due on {}, 5 March.", "Thursday", "Friday"),
    ],
    ids=["en", "de", "fr", "es", "ar", "fa", "the source's year"],
)
def test_a_weekday_is_held_to_its_date(words):
    assert_only_the_wrong_word_fails(*words, {"due": "2026-03-05"}, "mismatched")


def test_a_wrong_figure_is_reported_without_the_words_around_it():
    assert faults("Revenue rose from $120,000 to $98,765.", YEARS) == [("invented", "$98,765")]


@pytest.mark.parametrize(
    ("answer", "right", "wrong", "result"),
    [
        ("Labour ran at 33.8%, {} the 30% target.", "over", "under", {"labour_pct": 33.8, "target_pct": 30}),
        ("Revenue was {}, at $95,000 against $120,000.", "lower", "higher", YEARS),
        ("Wages {}.", "rose", "fell", "line,May,June\nWages,22600,22900\nIncome,61200,54800"),
    ],
)
def test_words_are_held_to_the_two_values_that_they_stand_for(answer, right, wrong, result):
    assert_only_the_wrong_word_fails(answer, right, wrong, result)


@pytest.mark.parametrize(
    ("answer", "right", "wrong", "result"),
    [
        (
            "It returned 11.4%, {} its benchmark by 2.5 points.",
            "trailing",
            "beating",
            {"fund": 11.4, "benchmark": 13.9},
        ),
        ("The premium will {} by $78.", "fall", "rise", {"current_premium": 1560, "renewal_premium": 1482}),
        ("You would pay $8 {}, at $16 instead of $24.", "less", "more", {"standard": 16, "plus": 24}),
    ],
)
def test_a_computed_gap_goes_the_way_of_its_operands(answer, right, wrong, result):
    assert set(rules(answer.format(right), result)) == {"derived"}
    assert "mismatched" in rules(answer.format(wrong), result)


def test_what_awaits_approval_is_not_approved():
    request = {"id": "TO-18842", "status": "PENDING_APPROVAL", "approver": "the office"}
    assert faults("Request TO-18842 is still pending.", request) == []
    assert faults("Request TO-18842 is waiting for approval.", request) == []
    assert faults("Request TO-18842 has been approved.", request) == [("contradicted", "approved")]


def test_a_colour_that_a_product_comes_in_is_not_held_to_the_one_that_was_ordered():
    order = {"items": [{"name": "Desk Lamp", "color": "white"}, {"name": "Kettle", "color": "red"}]}
    product = {"name": "Desk Lamp", "variants": [{"color": "blue", "stock": 4}, {"color": "black", "stock": 9}]}
    looked_up = [*call("get_order", order), *call("get_product", product)]
    assert faults("The Desk Lamp is available in blue.", calls=looked_up) == []


@pytest.mark.parametrize("status", ["on_hold", "CUSTOMS_HOLD", "backordered", "delayed"])
def test_what_is_held_up_is_not_delivered(status):
    assert faults("A-1041 has been delivered.", {"id": "A-1041", "status": status}) == [("contradicted", "delivered")]
