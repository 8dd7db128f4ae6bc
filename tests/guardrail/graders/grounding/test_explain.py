import json

import pytest

from groundwire import Guard
from tests.guardrail.graders.grounding.turns import ACCOUNTS, turn, verdict
from tests.support import chat, cli, guard_with

MISPLACED = "Your checking account has $18,200.40."


def explained(answer, guard=None):
    return (guard or Guard()).explain(turn(answer, ACCOUNTS))


def test_a_misplaced_figure_has_its_support_its_rival_and_the_margin():
    (found,) = explained(MISPLACED)
    assert (found.text, MISPLACED[found.start : found.end], found.rule) == ("$18,200.40", "$18,200.40", "misattributed")
    assert [(each.role, each.source, each.path, each.value) for each in found.candidates] == [
        ("support", "lookup", "$[1].balance", "18200.4"),
        ("rival", "lookup", "$[0].balance", "2450.75"),
    ]
    assert found.margin > 0


def test_a_sound_figure_says_whether_it_was_rounded():
    (exact,), (rounded,) = (explained(f"Savings has {figure}.") for figure in ("$18,200.40", "$18,200"))
    assert (exact.rule, rounded.rule) == (None, None)
    assert "same value" in exact.candidates[0].why
    assert "rounds to" in rounded.candidates[0].why


def test_an_invented_figure_has_no_support():
    (found,) = explained("Your checking balance is $2,540.75.")
    assert found.rule == "invented"
    assert [(each.role, each.path) for each in found.candidates] == [("rival", "$[0].balance")]


def test_a_computed_figure_has_its_formula_and_its_rule_whatever_the_policy_allows():
    answer = "Checking has $2,450.75 and savings has $18,200.40, a total of $20,651.15."
    found = explained(answer, guard_with(grounding={"derived": "allow"}))
    assert [each.rule for each in found] == [None, None, "derived"]
    assert all(part in found[-1].formula for part in ("$2,450.75", " + ", "$18,200.40", "accepted"))


def test_a_figure_that_needs_no_source_says_why():
    (found,) = explained("Shall I check the last 12 months?")
    assert found.rule is None
    assert "offer" in found.remark


def test_nothing_is_explained_without_figures_or_with_grounding_off():
    assert explained("Hello.") == explained(MISPLACED, guard_with(grounding={"enabled": False})) == ()


def test_an_explanation_hides_what_the_leaks_grader_protects():
    messages = turn("Your card is 4111 1111 1111 1111.", {"card": "4111 1111 1111 1111"})
    guards = [guard_with(leaks={"enabled": enabled}) for enabled in (False, True)]
    shown = [json.dumps([each.to_dict() for each in guard.explain(messages)]) for guard in guards]
    assert ["4111 1111" in text for text in shown] == [True, False]


@pytest.fixture
def saved(tmp_path):
    (path := tmp_path / "chat.json").write_text(json.dumps(chat(MISPLACED, ACCOUNTS)))
    return path


def test_the_command_explains_only_when_asked_and_exits_the_same(saved):
    plain, full = cli("check", saved), cli("check", saved, "--explain")
    assert (plain.returncode, full.returncode) == (1, 1)
    assert all(word in full.stdout and word not in plain.stdout for word in ("support", "rival", "won by"))


def test_the_commands_json_has_the_guards_explanations(saved):
    printed = json.loads(cli("check", saved, "--explain", "--json").stdout)
    expected = [each.to_dict() for each in Guard().explain(chat(MISPLACED, ACCOUNTS))]
    assert printed["explanations"] == json.loads(json.dumps(expected))


def test_a_key_is_cited_where_it_has_a_value():
    (citation,) = verdict("Rain is measured over 3 hours.", [{"wind": 12}, {"wind": 15, "rain_3h": 0.4}]).citations
    assert citation.path == "$[1].rain_3h"


def test_a_word_of_the_prompt_is_not_the_closest_figure():
    (finding,) = verdict("It holds 20 pallets.", system="Name no third party.").findings
    assert finding.note is None
