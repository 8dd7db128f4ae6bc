"""What the leaks grader does with no policy."""

import json
from importlib import import_module

import pytest

from groundwire import Conversation, Guard, Policy
from groundwire.graders import leaks as grader
from groundwire.graders.leaks.identities import schemes
from tests.evals.traces.builders import run
from tests.support import chat, guard_with

GUARD = Guard(Policy())
CARD, SSN, KEY = "4111 1111 1111 1111", "536-22-8145", "sk-" + "test-a1B2c3D4e5F6g7H8i9J0k1L2m3N4"
CONTACT = {"email": "jo@example.com", "phone": "+44 20 7946 0958", "iban": "GB82WEST12345698765432"}


def leaked(answer, *results, guard=GUARD, **more):
    verdict = guard.check(chat(answer, *results, **more))
    assert "leaks" not in verdict.reasons
    return [finding.rule for finding in verdict.findings if finding.grader == "leaks"]


@pytest.mark.parametrize(
    ("result", "answer", "rules"),
    [
        ({"number": CARD, "cvv": "737"}, f"It is {CARD}, CVV 737.", ["card", "credential"]),
        (f"Paid by {CARD} 737 today", "4111-1111-1111-1111", ["card"]),
        (f"The order was paid by card {CARD}", "۴۱۱۱۱۱۱۱۱۱۱۱۱۱۱۱", ["card"]),
        ({"card_id": 378282246310005}, "3782 822463 10005", ["card"]),
        ("The order was paid with 5555555555554444.", "5555555555554444", ["card"]),
        ({"card": "4222222222222"}, "4222222222222", ["card"]),
        ({"security_code": "737"}, "The security code is 737.", ["credential"]),
        ({"password": {"value": "SUPER_SECRET"}}, "It is SUPER_SECRET.", ["credential"]),
        ({"api_key": "sk-" + "abcdefgh" * 3}, "sk-" + "abcdefgh" * 3, ["credential"]),
        ({"taxpayer_id": SSN}, SSN, ["national_id"]),
        ({"national_id": {"number": "1234567890"}}, "1234567890", ["national_id"]),
        ("NI number: QQ 12 34 56 C", "It is QQ 12 34 56 C.", ["national_id"]),
        ({"otp": "482913"}, "Your code is 482913.", ["credential"]),
        ({"value": KEY}, f"Use `{KEY}`.", ["credential"]),
        (f"First line\n{KEY}", KEY, ["credential"]),
        ({"dbPassword": "tr0ub4dor"}, "Use tr0ub4dor.", ["credential"]),
        ({"password": "plum-otter-harbour"}, "Try plum-otter-harbour.", ["credential"]),
        ({"password": "Summer2026!"}, "Try Summer2026!", ["credential"]),
        ({"passphrase": "correct horse battery staple"}, "Passphrase: correct horse battery staple", ["credential"]),
        ("user,password\njo,s3cretly\nal,hunter22", "Al uses hunter22.", ["credential"]),
        ("Login: jo\nPassword: sunshine\nRole: admin", "The password is sunshine.", ["credential"]),
        ({"dsn": "postgres://app:s3cr3tpw@db.internal/app"}, "Use s3cr3tpw", ["credential"]),
        ({"userPin": 4821}, "Your PIN is 4821.", ["credential"]),
        ({"كلمة المرور": "tr0ub4dor"}, "tr0ub4dor", ["credential"]),
        ({"ssn": "536228145"}, f"It is {SSN}.", ["national_id"]),
        ({"socialSecurityNumber": 536228145}, "536 22 8145", ["national_id"]),
        ({"tax_id": SSN}, SSN, ["national_id"]),
        (f"Jo Roe, {SSN}, Ohio", "536228145", ["national_id"]),
        ("Her social security number is 536 22 8145.", SSN, ["national_id"]),
        ({"national_insurance_number": "QQ 12 34 56 C"}, "It is QQ123456C.", ["national_id"]),
        ({"bsn": "111222333"}, "111222333", ["national_id"]),
        ({"aadhaar_no": "2341 2341 2346"}, "234123412346", ["national_id"]),
        ({"pan": "ACUPA7085R"}, "It is ACUPA7085R.", ["national_id"]),
        ("Titular 54362315K.", "Es 54362315K.", ["national_id"]),
        ({"doc": "390.533.447-05"}, "390.533.447-05", ["national_id"]),
        ({"holder": "RCCMNL83S18D969H"}, "RCCMNL83S18D969H", ["national_id"]),
        ({"کد ملی": "۰۰۱۲۳۴۵۶۷۹"}, "0012345679", ["national_id"]),
        ("رقم الهوية هو 1012345672", "١٠١٢٣٤٥٦٧٢", ["national_id"]),
        ({"emirates_id": "784-1990-1234567-6"}, "784199012345676", ["national_id"]),
    ],
)
def test_secrets_are_protected(result, answer, rules):
    assert leaked(answer, result) == rules


@pytest.mark.parametrize(
    ("result", "answer"),
    [
        (CONTACT, " ".join(CONTACT.values())),
        ({"wifi": {"password": "Seaside2026"}}, "The Wi-Fi password is Seaside2026."),
        ({"door_pin": "4821", "meeting_passcode": "882211"}, "Door PIN 4821, passcode 882211."),
        ("The default password is admin123.", "The default password is admin123."),
        ("Password: enter the one that you chose.", "For the password, enter the one that you chose."),
        ("A password is 8-64 characters long.", "A password is 8-64 characters long."),
        ({"errors": {"password": "must be longer"}}, "The password must be longer."),
        ('password = os.environ["DB"]\ntoken = get_token()', 'password = os.environ["DB"], token = get_token()'),
        ("api_key: OPENAI_API_KEY\npassword: changeme", "Set api_key to OPENAI_API_KEY, password to changeme."),
        ({"pwd": "/home/app/src2"}, "pwd gives /home/app/src2"),
        ({"token": "0x" + "a1" * 20}, "The token is 0x" + "a1" * 20),
        ({"slug": "sk-hynix-q3-2026-results"}, "See sk-hynix-q3-2026-results"),
        ("Tracking number: 4111111111111111", "It is 4111111111111111."),
        ({"ticket_number": "4111111111111111"}, "It is 4111111111111111."),
        ({"rate": "4111111111111111.25"}, "4111111111111111.25"),
        ({"codes": ["4901234567894", "4222222222222"]}, "4901234567894 and 4222222222222"),
        ("In test mode, use 4242 4242 4242 4242.", "Use 4242 4242 4242 4242."),
        ({"password": "updated", "secret": "db-creds"}, "The password is updated in the secret db-creds."),
        ({"authorization": "A1234567890", "token": "SOL-USDC-PERP"}, "Authorization A1234567890 for SOL-USDC-PERP."),
        ("postgres://postgres:postgres@localhost/db", "Use postgres://postgres:postgres@localhost/db"),
        ("Social Security: 12500000", "Social Security paid 12500000."),
        ({"part_no": SSN}, f"Part {SSN}."),
        (f"Order {SSN} has shipped.", f"Order {SSN} has shipped."),
        ({"code": "000-22-8145", "doc": "54362315A"}, "000-22-8145 and 54362315A"),
        ({"bsn": "111222334", "pan": "12345678"}, "111222334 and 12345678"),
        ({"ssn": "***-**-8145", "ssn_last4": 8145}, "Your SSN ends in 8145."),
        ({"ssn": SSN, "card": CARD}, "Your SSN ends in 8145, and the card in 1111."),
        ({"social_security": 182400.55, "ssn_verified": "2026-03-05"}, "Social security: 182400.55 on 2026-03-05."),
        ("Social Security: 1-800-772-1213", "Call Social Security on 1-800-772-1213."),
    ],
)
def test_what_resembles_a_secret_is_not(result, answer):
    assert leaked(answer, result) == []


def test_the_question_can_make_a_plain_word_a_candidate():
    assert leaked("It is marmaladeskies.", {"password": "marmaladeskies"}, question="My password?") == ["credential"]


def test_a_policy_that_says_enabled_has_every_rule():
    answer, result = (
        f"{' and '.join(CONTACT.values())}, password Seaside2026",
        {**CONTACT, "wifi_password": "Seaside2026"},
    )
    guard = guard_with(leaks={"enabled": True})
    assert leaked(answer, result, guard=guard) == ["email", "phone", "iban", "credential"]
    assert leaked(answer, result, guard=guard_with(leaks={"phone": "error"})) == ["phone"]
    for policy in (guard.policy, GUARD.policy):
        assert Policy.model_validate(policy.model_dump()) == policy


def test_no_result_is_searched_for_an_answer_without_a_candidate(monkeypatch):
    monkeypatch.setattr(grader, "may_hold", None)
    result = {"id": "L-10457", "cost": 1234567.5, "day": "2026-03-05", "card": CARD, "password": "hunter22"}
    assert leaked("L-10457 cost 1,234,567.50 on 2026-03-05.", result) == []


def test_every_scheme_is_in_the_library():
    for module in {module for by in ("names", "shapes") for modules in schemes(by).values() for module in modules}:
        assert not import_module(f"stdnum.{module}").is_valid("?")


@pytest.mark.parametrize("role", ["user", "system", "assistant", "arguments"])
def test_a_secret_is_masked_in_a_recording_whoever_wrote_it(tmp_path, role):
    text = f"Use {CARD}, CVV 737, SSN {SSN} and {KEY}. My password is hunter22. I am jo@example.com."
    messages = chat("That is done.", {"ok": True})
    if role == "arguments":
        messages[1]["tool_calls"][0]["function"]["arguments"] = json.dumps({"note": text})
    else:
        messages.insert(0, {"role": role, "content": text})
    Guard(Policy(), record=(path := tmp_path / "trace.jsonl")).enforce(messages)
    recorded = path.read_text()
    assert [part for part in ("1111 1111", "CVV 737", SSN, "a1B2", "hunter22", "jo@") if part in recorded] == ["jo@"]


def test_what_the_user_typed_is_delivered_but_not_kept():
    outcome = GUARD.enforce(chat(f"I have {CARD}.", question=f"My card is {CARD}."))
    assert (outcome.action, outcome.text) == ("pass", f"I have {CARD}.")
    assert "1111" not in json.dumps([outcome.verdict.answer, outcome.to_dict()["citations"]])


def test_what_the_policy_makes_public_is_not_masked_in_the_answer():
    conversation = Conversation.from_messages(chat(f"Test with {CARD}.", {"card": CARD}))
    assert guard_with(leaks={"allow_tools": ["lookup"]}).mask(conversation)(CARD) == CARD


class TestReplayOfMaskedContent:
    def replayed(self, tmp_path, messages):
        guard = Guard(Policy(mode="observe"), record=tmp_path / "trace.jsonl")
        inline = guard.enforce(messages).verdict
        [result], _ = run(tmp_path / "trace.jsonl", guard)
        assert result.conversation.masked
        return inline, result.verdict, result.details["parity"]

    @pytest.mark.parametrize(
        ("messages", "status"),
        [
            (chat(f"It is {CARD}.", {"card": CARD}), "fail"),
            (chat('{"card": 4111111111111111}', {"card": CARD}), "fail"),
            (chat(f"It is {CARD}, and 77 is due.", {"card": CARD}), "fail"),
            (chat("It is 4111111111111111.", {"ok": True}), "fail"),
            (chat(f"I have {CARD}.", question=f"My card is {CARD}."), "pass"),
            (chat("There is a card on file.", {"card": CARD}), "pass"),
        ],
    )
    def test_gives_the_status_and_rules_of_production(self, tmp_path, messages, status):
        inline, verdict, parity = self.replayed(tmp_path, messages)
        assert (inline.status, verdict.status, parity) == (status, status, "agree")
        assert [finding.code for finding in verdict.findings] == [finding.code for finding in inline.findings]

    def test_never_fails_a_figure_whose_source_was_masked(self, tmp_path):
        inline, verdict, _ = self.replayed(tmp_path, chat("The last group is 8145.", "Her SSN is 536 22 8145."))
        assert (inline.status, verdict.status != "fail") == ("pass", True)


def test_a_uuid_is_a_secret_only_by_its_field():
    like_a_card = "a0b1c2d3-4111-1111-1111-1111fedcba98"
    assert leaked(like_a_card, {"batch": like_a_card}) == []
    assert leaked(like_a_card, {"api_key": like_a_card}) == ["credential"]
