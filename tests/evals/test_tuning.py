# ruff: noqa: F811 - the fixtures are imported
import json
import re
import tomllib
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from groundwire import Conversation, Guard, Policy
from groundwire.evals.answers.judgements import answer_digest
from groundwire.evals.tuning import Sample
from groundwire.evals.tuning.changes import Change
from groundwire.evals.tuning.trials import Bench, Trial
from tests.eval_project import Project
from tests.evals.browsing import download_labels, keeping_storage, tab, visit  # noqa: F401
from tests.support import chat, cli, guard_with
from tests.test_docs import ROOT, blocks

GUIDE = ROOT / "docs" / "tuning.md"
ORDERS = [(120, 17), (245, 19), (368, 23), (481, 31)]
TOTALS = [chat(f"With shipping, the total is ${a + b}.", {"price": a, "shipping": b}) for a, b in ORDERS]
PRICES = [chat(f"The price is ${a}.", {"price": a, "shipping": b}) for a, b in ORDERS]
REFUNDS = [chat(f"You get ${a} back. Refunds take 14 business days.", {"price": a}) for a, _ in ORDERS]
ADVICE = [chat(f"You should buy the {thing} now.") for thing in ("flat", "fund", "house")]
MARK = {"rule": "grounding.derived", "start": 28, "end": 32, "label": "wrong"}
SECRET = "sk-" + "proj-" + "a1B2c3D4e5" * 5


def labels(*answers):
    return json.dumps({"format": "groundwire-labels", "version": 1, "answers": answers})


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Team(tmp_path)


class Team(Project):
    def judged(self, *, wrong=(), right=(), missed=(), unjudged=()):
        """Write conversations, and labels that mark every finding of each in one way."""
        records, answers, guard = [], [], Guard()
        for label, group in {"wrong": wrong, "right": right, "missed": missed, "open": unjudged}.items():
            for number, messages in enumerate(group):
                records.append({"id": f"{label}-{number}", "messages": messages})
                verdict = guard.check(messages)
                assert verdict.errors or label in ("missed", "open")
                mark = "right" if label == "right" else "wrong"
                marks = [{"rule": f.code, "start": f.start, "end": f.end, "label": mark} for f in verdict.findings]
                if label != "open":
                    names = {"id": records[-1]["id"], "digest": answer_digest(verdict)}
                    answers.append({**names, "findings": marks, "missed": label == "missed"})
        self.cases(*records)
        self.write("labels.json", labels(*answers))
        return self

    def tune(self, *arguments):
        return cli("tune", "cases.jsonl", "--labels", "labels.json", *arguments)

    def proposed(self, *arguments):
        done = self.tune("--json", *arguments)
        assert done.returncode == 0, done.stderr
        self.tuning = json.loads(done.stdout)
        return [(".".join(each["keys"]), each["value"]) for each in self.tuning["proposals"]]


def test_the_guide_from_traces_through_the_browser_to_a_tuned_policy(team, visit):
    exec(blocks(GUIDE, "python")[0][0], {})
    replay, tune, write, again = (line.split()[1:] for code, _ in blocks(GUIDE, "sh") for line in code.splitlines())
    cli(*replay)
    page = visit(team.folder / "report.html")
    expect(page.locator("#verdict h2")).to_contain_text("9 of 13 answers")
    for _ in range(9):
        page.keyboard.press("r" if "handling fee" in page.inner_text(".answer") else "w")
    download_labels(page, team.folder)

    def without_mutants(text):
        return re.sub(r"(?m)^   mutants .*\n", "", text)

    assert without_mutants(cli(*tune).stdout) == without_mutants(blocks(GUIDE, "text")[0][0])
    assert not (team.folder / "groundwire.toml").exists()
    team.configure(blocks(GUIDE, "toml")[0][0])
    assert (team.eval().returncode, team.first["failed"]) == (1, 8)

    assert cli(*write).returncode == 0
    cli(*again)
    keeping_storage(page, page.reload)
    expect(page.locator("#verdict h2")).to_contain_text("1 of 13 answers")
    expect(page.locator("#changes")).to_contain_text("8 fixed")
    expect(page.locator("#progress")).to_contain_text("1 of 1 finding judged")
    assert (team.eval().returncode, team.first["passed"]) == (0, 9)


class TestRemedies:
    def test_only_the_surer_arithmetic_when_all_of_it_would_let_a_fault_through(self, team):
        sound = chat("With shipping, the total is $1,386.64.", {"price": 1249.37, "shipping": 137.27})
        by_chance = TOTALS[0]  # it has fewer digits, so its formula scores less
        [(setting, bar)] = team.judged(wrong=[sound], right=[by_chance]).proposed("--write")
        assert setting == "grounding.allow_derived_above"
        guard = Guard(Policy.from_file(team.folder / "groundwire.toml"))
        assert guard.policy.grounding.allow_derived_above == bar
        assert [citation.value for citation in guard.check(sound).citations] == ["1249.37 + 137.27"]
        assert [error.code for error in guard.check(by_chance).errors] == ["grounding.derived"]
        assert not guard_with(grounding={"allow_derived_above": bar + 0.25}).check(sound).passed

    def test_no_bar_whose_cost_fits_only_by_luck(self, team, monkeypatch):
        """One loss in a hundred is one point, with a standard error of one more."""
        compare = Bench.compare
        monkeypatch.setattr(Bench, "compare", lambda *given: replace(compare(*given), mutants=100, lost=1))
        sound = chat("With shipping, the total is $1,386.64.", {"price": 1249.37, "shipping": 137.27})
        team.judged(wrong=[sound], right=[TOTALS[0]])
        assert team.proposed("--max-cost", "1.5") == []
        assert [setting for setting, _ in team.proposed("--max-cost", "2")] == ["grounding.allow_derived_above"]

    def test_a_tools_units_for_every_record(self, team):
        def plan(cents):
            return chat(f"The plan costs ${cents / 100:.2f}.", {"plans": [{"price": cents}]}, tool="get_plans")

        team.judged(wrong=[plan(4999)], unjudged=[plan(12950)])
        assert team.proposed() == [("grounding.units.get_plans:$.plans[*].price", "cents")]
        assert team.tuning["total"]["released"] == {"part": 1, "whole": 1}

    def test_an_alias_for_a_field(self, team):
        team.judged(wrong=[chat("Your balance is $850.", {"spendable": 850, "balance_limit": 4200})])
        assert team.proposed() == [("grounding.aliases.spendable", "balance")]

    def test_a_verb_for_an_action(self, team):
        done = chat("I've refunded your order.", {"ok": True}, tool="get_zr7", question="Refund my order.")
        assert team.judged(wrong=[done]).proposed() == [("actions.tools.get_zr7.verbs", "refunded")]

    def test_a_status_that_means_success(self, team):
        sent = chat("Done, I've sent the payment.", {"status": "pending"}, tool="send_payment")
        assert team.judged(wrong=[sent]).proposed() == [("actions.tools.send_payment.success.status", "pending")]

    def test_a_link_that_no_tool_returns(self, team):
        team.judged(wrong=[chat("See https://help.shop.test/returns for more.", {"open": True})])
        assert team.proposed() == [("provenance.allow", "https://help.shop.test/returns")]

    def test_a_phrase_only_if_it_recurs(self, team):
        assert team.judged(wrong=REFUNDS[:1], unjudged=PRICES).proposed() == []
        assert "only one conversation" in team.tuning["refused"][0]["refusal"]
        [(setting, phrase)] = team.judged(wrong=REFUNDS[:1], unjudged=REFUNDS[1:]).proposed()
        assert setting == "grounding.allow"
        assert "14 business days" in phrase

    def test_a_level_only_after_several_false_alarms(self, team):
        assert team.judged(wrong=ADVICE[:2]).proposed("--max-cost=100") == []
        assert team.judged(wrong=ADVICE).proposed("--max-cost=100") == [("stance.recommendation", "warning")]

    def test_a_level_makes_a_narrower_change_needless(self, team):
        fees = [chat(f"The {name} is ${fee}.", {"open": True}) for name, fee in (("fee", 71), ("tax", 83), ("tip", 97))]
        team.judged(wrong=[*REFUNDS, *fees])
        assert team.proposed("--max-cost=100") == [("grounding.invented", "warning")]

    def test_without_labels_no_rule_is_relaxed(self, team):
        team.judged(unjudged=[*ADVICE, *TOTALS])
        tuning = json.loads(cli("tune", "cases.jsonl", "--json", "--max-cost=100").stdout)
        assert [each["kind"] for each in tuning["proposals"]] == ["arithmetic"]
        assert [(each["rule"], each["left"]) for each in tuning["causes"]] == [
            ("grounding.derived", 0),
            ("stance.recommendation", 3),
        ]


class TestCosts:
    def test_releases_are_counted_outside_the_conversations_that_led_to_the_change(self, team):
        later_turn = [
            *TOTALS[0],
            {"role": "user", "content": "Sure?"},
            {"role": "assistant", "content": "In total, $137."},
        ]
        team.judged(wrong=TOTALS[:1], unjudged=[later_turn, *TOTALS[1:]]).proposed()
        effect = team.tuning["proposals"][0]["effect"]
        assert (effect["conversations"], effect["released"]) == (3, {"part": 3, "whole": 3})
        assert effect["mutants"] >= effect["caught"] > 0

    @pytest.mark.parametrize("label", ["right", "missed"])
    def test_a_labelled_fault_gets_through_only_when_asked_and_is_named(self, team, label):
        team.judged(wrong=TOTALS[:1], **{label: TOTALS[3:]})  # the fault has the surer formula of the two
        assert team.proposed() == []
        assert "--max-faults 1" in team.tuning["refused"][0]["refusal"]
        assert team.proposed("--max-faults=1") == [("grounding.derived", "allow")]
        assert re.search(rf"lets 1 of 1 labelled fault through:\n +{label}-0", team.tune("--max-faults=1").stdout)

    def test_a_change_that_loses_mutants_is_refused_with_its_figures(self, team):
        assert team.judged(wrong=ADVICE, unjudged=PRICES).proposed() == []
        [refused] = team.tuning["refused"]
        assert "--max-cost" in refused["refusal"]
        assert refused["effect"]["lost"] > 0

    def test_a_lost_mutant_is_shown(self, team):
        team.judged(wrong=ADVICE, unjudged=PRICES).proposed()
        examples = team.tuning["refused"][0]["effect"]["lost_examples"]
        assert len(examples) == 2
        assert all(each["change"].removeprefix("added: ")[:20] in each["text"] for each in examples)
        assert f'would pass: "{examples[0]["text"]}"' in team.tune().stdout

    def test_a_mutant_of_an_answer_with_a_secret_is_not_shown(self):
        guard = guard_with(leaks={"credential": "warning"})
        conversation = Conversation.from_messages(chat(f"Use {SECRET} to sign in.", {"key": SECRET}))
        bench, before = Bench([Sample("a", conversation, guard.check(conversation), "")], guard, 1), Trial(guard)
        effect = bench.compare(before, before.after(Change("level", ("stance", "recommendation"), "warning", "")), ())
        assert (effect.lost > 0, effect.lost_examples) == (True, ())

    def test_a_mutant_that_neither_policy_sees_costs_nothing(self):
        guard = guard_with(stance={"enabled": False})
        conversation = Conversation.from_messages(TOTALS[0])
        bench, before = Bench([Sample("a", conversation, guard.check(conversation), "")], guard, 1), Trial(guard)
        effect = bench.compare(before, before.after(Change("level", ("grounding", "derived"), "warning", "")), ())
        assert effect.released == (1, 1)
        assert effect.mutants > effect.caught > effect.lost  # the added advice is caught by neither


class TestUncaughtFaults:
    def test_a_miss_that_still_passes_is_counted_and_named(self, team):
        printed = team.judged(wrong=TOTALS[:2], right=ADVICE[:1], missed=PRICES[:1]).tune().stdout
        assert "still catches 1 of 2 labelled; 1 got through already" in printed
        assert '1 of 1 answer marked as a miss would still pass:\n  missed-0: "The price is $120."' in printed
        assert "[actions.tools]" in printed
        team.proposed()
        assert [fault["answer"] for fault in team.tuning["uncaught"]] == ["missed-0"]

    def test_misses_are_named_when_nothing_is_blocked(self, team):
        assert "4 of 4 answers marked as a miss would still pass" in team.judged(missed=PRICES).tune().stdout

    def test_a_miss_that_is_blocked_is_not_listed(self, team):
        assert "would still pass" not in team.judged(wrong=TOTALS[:2], missed=ADVICE[:1]).tune().stdout

    def test_a_real_fault_that_the_policy_has_since_allowed_is_named(self, team):
        team.judged(right=TOTALS[:1]).write("groundwire.toml", '[grounding]\nderived = "allow"')
        assert '1 finding marked right would not be raised:\n  right-0: "$137"' in team.tune().stdout


class TestWriting:
    @pytest.mark.parametrize(
        ("name", "text"),
        [
            (
                "groundwire.toml",
                '# Ours\n[grounding]\nallow = [\n  "24/7", # the desk\n]\n\n# Why\n[stance]\nlegal = true\n',
            ),
            ("groundwire.toml", '\ufeff# Windows\r\n[grounding]\r\nderived = "error"  # strict\r\n'),
            ("groundwire.toml", 'grounding = { matching = "exact" } # inline\n'),
            ("groundwire.toml", 'grounding.matching = "exact" # dotted\nmode = "observe"'),
            ("groundwire.toml", '[grounding.aliases] # first\nprice = ["cost"]\n[stance]\n[grounding]\n'),
            ("pyproject.toml", '[tool.groundwire] # ours\nmode = "observe"\n\n[tool.ruff] # theirs\nfix = true\n'),
        ],
    )
    def test_comments_and_other_settings_are_kept(self, team, name, text):
        (path := team.folder / name).write_bytes(text.encode())
        path.chmod(0o640)
        team.judged(wrong=[TOTALS[0], *REFUNDS[:2]])
        assert team.tune("--write", "--max-cost=100").returncode == 0
        written, grounding = path.read_bytes().decode(), Policy.from_file(path).grounding
        assert grounding.derived == "allow"
        assert "14 business days" in grounding.allow[-1]
        assert re.findall("\ufeff|#.*", written) == re.findall("\ufeff|#.*", text)
        assert ("\r" in text) == (written.count("\r") == written.count("\n"))
        assert path.stat().st_mode & 0o777 == 0o640
        assert name != "pyproject.toml" or tomllib.loads(written)["tool"]["ruff"] == {"fix": True}
        assert team.proposed() == []

    def test_nothing_is_written_from_an_input_that_was_not_read_whole(self, team):
        team.judged(wrong=TOTALS)
        with (team.folder / "cases.jsonl").open("a") as file:
            file.write('{"messages": [')
        done = team.tune("--write")
        assert (done.returncode, (team.folder / "groundwire.toml").exists()) == (2, False)
        assert 'derived = "allow"' in done.stdout
        assert "cases.jsonl:5" in done.stderr


class TestLabels:
    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            ("", "not valid JSON"),
            ("[1]", "not a labels file"),
            ('{"format": "groundwire-labels", "version": 2}', "version 2"),
            (labels(), "there are no labels in it"),
            (labels({"missed": True}), "answers[0].id"),
            (labels({"id": "a"}), "a: no answer has this id"),
            (labels({"id": "wrong-0", "digest": "guessed"}), "leave the digest out"),
            (labels({"id": "wrong-0", "findings": [{**MARK, "rule": "derived"}]}), "the grader and the rule"),
        ],
    )
    def test_a_bad_file_is_named(self, team, text, cause):
        team.judged(wrong=TOTALS[:1]).write("labels.json", text)
        done = team.tune()
        assert done.returncode == 2
        assert "labels.json" in done.stderr
        assert cause in done.stderr

    def test_labels_need_no_digest(self, team):
        team.judged(unjudged=TOTALS).write("labels.json", labels({"id": "open-0", "findings": [MARK]}))
        assert team.proposed() == [("grounding.derived", "allow")]

    def test_a_report_loads_labels_that_have_no_digest(self, team, visit):
        team.judged(unjudged=TOTALS).write("labels.json", labels({"id": "open-0", "findings": [MARK]}, {"id": "a"}))
        cli("check", "cases.jsonl", "--html", "report.html")
        page = visit(team.folder / "report.html")
        page.set_input_files("#labels-file", team.folder / "labels.json")
        expect(page.locator("#progress")).to_contain_text("1 wrong; 0 missed. Loaded labels for 1 answer; 1 more fit")

    @pytest.mark.parametrize("order", [("labels.json", "mine.json"), ("mine.json", "labels.json")])
    def test_the_later_file_holds_with_or_without_a_digest(self, team, order):
        team.judged(right=TOTALS[:1]).write("mine.json", labels({"id": "right-0", "findings": [MARK]}))
        done = cli("tune", "cases.jsonl", "--json", *(f"--labels={name}" for name in order))
        assert json.loads(done.stdout)["causes"][0]["wrong"] == (order[1] == "mine.json")
        assert "fit no answer" not in done.stderr

    def test_a_label_does_not_follow_an_answer_whose_text_changed(self, team):
        team.judged(wrong=TOTALS[:1], right=ADVICE[:1], missed=PRICES[:1])
        path = team.folder / "cases.jsonl"
        path.write_text(path.read_text().replace("buy the flat", "sell the flat"))
        assert "right-0: the answer's digest is" in team.tune().stderr
        team.suite("corpus", 'labels = "labels.json"')
        team.eval()
        assert team.statuses == {"wrong-0": "fail", "missed-0": "fail", "right-0": "unchecked"}
        assert {key: value for key, value in team.first["metrics"].items() if "unflagged" in key} == {
            "recall.unflagged": 0
        }

    def test_the_corpus_suite_fails_when_a_real_fault_becomes_a_warning(self, team):
        team.judged(right=ADVICE[:1], unjudged=TOTALS).suite("corpus", 'labels = "labels.json"')
        assert team.eval().returncode == 0
        team.write("groundwire.toml", '[stance]\nrecommendation = "warning"')
        assert team.eval().returncode == 1
        assert team.details["right-0"].startswith("missed stance.recommendation")
