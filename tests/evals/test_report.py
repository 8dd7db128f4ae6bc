import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from groundwire import Conversation, Guard
from groundwire.evals.report import Check, Rate, Report
from groundwire.evals.results import Result
from groundwire.evals.suites.case import Case
from tests.evals.suites.live.harness import BAD, GOOD, RENT, run_live
from tests.support import chat, cli, guard_with, program

FLATS = {"flats": [{"name": "Heron", "rent": 91000}, {"name": "Osprey", "rent": 74500}]}
MARKUP = '</script><img src=x onerror="document.title=1"><b>bold</b> {{ 7*7 }}'
ANSWERS = {
    "clean": chat("🏠🏠 Osprey rents for 74,500.", FLATS, tool="get_flats"),
    "invented": chat("Heron rents for 97,531.", FLATS),
    "advice": chat("You should buy now.", FLATS),
    "arabic": chat("يبلغ الإيجار ٩١٬٠٠٠ في السنة.", "The yearly rent is 91000 for now.", question="كم الإيجار؟"),
    MARKUP: chat(f"{MARKUP} 91,000", {MARKUP: 91000}, question=MARKUP, tool=MARKUP),
}


def result(name, messages, guard=None, **details):
    conversation = Conversation.from_messages(messages)
    return Result(name, (guard or Guard()).check(conversation), conversation=conversation, details=details)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert faults == []


@pytest.fixture
def page(visit, tmp_path):
    lines = [json.dumps({"id": name, "messages": messages}) for name, messages in ANSWERS.items()]
    (tmp_path / "answers.jsonl").write_text("\n".join([*lines, "<u>broken"]))
    cli("check", tmp_path / "answers.jsonl", "--html", tmp_path / "report.html")
    return visit(tmp_path / "report.html")


def test_failures_come_first_and_can_be_filtered(page):
    expect(page.locator("#list .badge").first).to_have_text("fail")
    expect(page.locator(".problems summary")).to_have_text("1 could not be read")
    page.click('[data-value="stance.recommendation"]')
    expect(page.locator("#list b")).to_have_text(["advice"])
    page.select_option("#rule", "")
    page.select_option("#status", "pass")
    page.fill("#search", "OSPREY")
    expect(page.locator("#list b")).to_have_text(["clean"])
    page.fill("#search", "no such words")
    expect(page.locator("#detail")).to_have_text("Nothing matches.")


def test_choosing_a_figure_shows_its_cell(page):
    page.fill("#search", "clean")
    expect(page.locator(".answer mark")).to_have_text("74,500")
    page.click(".answer mark")
    expect(page.locator("#chosen p")).to_contain_text("get_flats at $.flats[1].rent")
    expect(page.locator("#chosen td")).to_have_text(["Osprey", "74500"])
    expect(page.locator("#chosen tr.cited th")).to_have_text("rent")


def test_the_keyboard_reaches_everything(page):
    page.keyboard.press("j")
    expect(page.locator("#detail .heading b").first).to_have_text("advice")
    page.keyboard.press("/")
    page.keyboard.type("invented")
    for _ in range(4):
        page.keyboard.press("Tab")
    expect(page.locator("#chosen")).to_contain_text("grounding.invented")


def test_arabic_runs_right_to_left_and_prose_sources_are_quoted(page):
    page.fill("#search", "الإيجار")
    figure, answer = page.locator(".answer mark").bounding_box(), page.locator(".answer").bounding_box()
    assert figure["x"] > answer["x"] + answer["width"] / 2
    page.click(".answer mark")
    expect(page.locator("#chosen .text")).to_have_text("The yearly rent is 91000 for now.")


def test_markup_stays_text(page):
    page.fill("#search", "onerror")
    page.locator(".answer mark").last.click()
    expect(page.locator(".answer")).to_have_text(f"{MARKUP} 91,000")
    expect(page.locator("#chosen th")).to_have_text(MARKUP)
    expect(page.locator("img, u")).to_have_count(0)


def test_dark_mode_follows_the_system_and_the_button(page):
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 24)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 246, 248)")


def test_ten_thousand_answers_are_searched_whole_but_drawn_a_page_at_a_time(visit, tmp_path):
    report, clean = Report(tmp_path / "big.html", "big", Guard()), result("", ANSWERS["clean"])
    for number in range(10_000):
        report.add(replace(clean, id=f"n{number}x", details={"time": f"2026-03-{1 + number % 20:02d}T09:00:00+00:00"}))
    report.write()
    page = visit(tmp_path / "big.html")
    expect(page.locator("#count")).to_have_text("10,000 of 10,000")
    expect(page.locator("#timeline .columns > div")).to_have_count(20)
    assert page.locator("#list > div").count() < 200
    page.fill("#search", "n9999x")
    expect(page.locator("#list b")).to_have_text(["n9999x"])


def test_suites_and_gates_are_shown_and_an_expected_failure_counts_as_a_pass(visit, tmp_path):
    report = Report(tmp_path / "eval.html", "eval", Guard())
    report.add_case(Case("bad", "pass", "failed as it must", result("bad", ANSWERS["invented"])), "negative")
    report.add_case(Case("prompt.md", "fail", "names a missing file"), "structural")
    suites = [Rate("negative", 1, 1), Rate("structural", 0, 1)]
    report.write(gates=[Check("pass rate", False, "50% is under 90%")], suites=suites, runs=[Rate("today", 1, 2)])
    page = visit(tmp_path / "eval.html")
    expect(page.locator("#rate")).to_have_text("50.0%")
    expect(page.locator("#gates")).to_contain_text("50% is under 90%")
    page.click('[data-value="structural"]')
    expect(page.locator("#detail")).to_contain_text("names a missing file")


def mends_or_crashes(messages):
    if "Is it down?" in str(messages):
        raise ConnectionError("no route")
    return GOOD if "[groundwire feedback]" in messages[-1]["content"] else BAD


def test_a_live_run_shows_its_arms_its_rejected_drafts_and_its_outages(visit, tmp_path):
    cases = [RENT, {"id": "outage", "question": "Is it down?"}]
    run_live(tmp_path, {"function": f"{__name__}:mends_or_crashes"}, cases, arms=["bare", "guarded"])
    page = visit(tmp_path / "out" / "latest.html")
    expect(page.locator(".tiles strong")).to_contain_text(["50.0%", "0", "1"])
    expect(page.locator("#list .badge")).to_have_text(["unchecked", "pass"])
    expect(page.locator("#metrics tr", has_text="uplift").locator("td")).to_have_text("1")
    page.keyboard.press("j")
    expect(page.locator(".answer")).to_have_text(GOOD)
    expect(page.locator(".draft > *")).to_have_text(["grounding.invented", BAD])
    expect(page.locator("#detail tr", has_text="action").locator("td")).to_have_text("reask")


def test_a_masked_value_is_not_in_the_page_even_as_a_neighbouring_cell(tmp_path):
    guard = guard_with(leaks={"enabled": True})
    report = Report(tmp_path / "report.html", "leaks", guard)
    report.add(result("a", chat("The rent is 91,000.", {"rent": 91000, "email": "tenant@mail.test"}), guard))
    report.write()
    assert "email" in (page := (tmp_path / "report.html").read_text())
    assert "tenant@mail.test" not in page


def test_only_an_earlier_report_is_overwritten(tmp_path):
    (answers := tmp_path / "answers.jsonl").write_text(text := json.dumps({"messages": ANSWERS["clean"]}))
    assert cli("check", answers, "--html", answers).returncode == 2
    assert answers.read_text() == text
    assert [cli("check", answers, "--html", tmp_path / "r.html").returncode for _ in range(2)] == [0, 0]
