import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from groundwire import ToolCall
from groundwire.testing import Reply
from tests.evals.suites.live.harness import BAD, GOOD, RENT, copies, run_live
from tests.support import chat

ASK = {"id": "rent", "question": "What is the rent?", "expect": {"tools": "get_rent"}}
LOOK_UP, PAY = (Reply(calls=(ToolCall(name, name, "{}"),)) for name in ("get_rent", "pay"))
DOLLAR_A_REPLY = {"scripted-*": {"input": 0, "output": 200_000}}


@pytest.fixture
def payments():
    return []


@pytest.fixture(params=["endpoint", "model", "agent"])
def with_tools(request, endpoint, importable, payments):
    """The same scripted model and tools, behind each kind of target whose calls can be seen."""

    def get_rent() -> dict:
        """The rent."""
        return {"median": 91000}

    def pay() -> str:
        """Pay it."""
        payments.append(1)
        return "Paid."

    def build(*replies):
        target, requests = endpoint(*replies, max_tokens=5, tools=importable([get_rent, pay]))
        if request.param == "endpoint":
            return target, requests
        model = ChatOpenAI(base_url=target["url"], model=target["model"], api_key="none", max_tokens=5, max_retries=0)
        if request.param == "model":
            return {"langchain": importable(model), "tools": target["tools"]}, requests
        return {"langchain": importable(lambda: create_agent(model, [get_rent, pay]))}, requests

    return build


def test_a_tool_result_grounds_the_answer_and_every_call_is_counted(tmp_path, with_tools):
    run = run_live(tmp_path, with_tools(LOOK_UP, BAD, GOOD)[0], [ASK], prices=DOLLAR_A_REPLY)
    assert (run.code, run.case["cost"], run.case["data"]["turns"], run.case["data"]["action"]) == (0, 3, 3, "reask")
    assert run.case["verdict"]["citations"][0]["source"] == "get_rent"


def test_given_results_are_not_the_targets_calls(tmp_path, with_tools):
    run = run_live(tmp_path, with_tools(GOOD)[0])
    assert (run.code, run.case["data"]["calls"]) == (0, [])


def test_a_reask_may_look_up_but_not_pay_again(tmp_path, with_tools, payments):
    target, _ = with_tools(PAY, BAD, PAY, LOOK_UP, GOOD)
    run = run_live(tmp_path, target, [ASK], policy='[repair]\nread_only_tools = ["get_*"]')
    assert (run.code, payments, run.case["data"]["delivered"]) == (0, [1], GOOD)


def test_the_cap_binds_inside_a_turn(tmp_path, with_tools):
    target, requests = with_tools(LOOK_UP)
    run = run_live(tmp_path, target, [ASK], "--max-cost", 2.5, prices=DOLLAR_A_REPLY)
    assert (run.code, len(requests), run.record["spent"]) == (2, 2, 2)


def test_a_model_that_never_answers_is_stopped(tmp_path, with_tools):
    target, requests = with_tools(LOOK_UP)
    assert "max_turns" in run_live(tmp_path, {**target, "max_turns": 3}, [ASK]).case["detail"]
    assert len(requests) == 3


def test_a_rate_limit_never_repeats_a_tool(tmp_path, with_tools, payments, monkeypatch):
    monkeypatch.setattr("groundwire.evals.suites.live.meter._BACK_OFF", lambda state: 0)
    limits = iter([True, False, True])

    def respond(request):
        if next(limits, False):
            return Reply("Busy.", status=429)
        return GOOD if request["messages"][-1]["content"] == "Paid." else PAY

    run_live(tmp_path, with_tools(respond)[0])
    assert payments == [1]


def test_a_bad_tool_call_goes_back_to_the_model(tmp_path, endpoint, importable):
    async def get_rent(area: str) -> int:
        """The rent."""
        return 91000

    calls = [("nope", "{}"), ("get_rent", "{broken"), ("get_rent", "{}"), ("get_rent", '{"area": "x"}')]
    reply = Reply(calls=tuple(ToolCall(str(number), *call) for number, call in enumerate(calls)))
    run = run_live(tmp_path, endpoint(reply, GOOD, tools=importable(get_rent))[0], [ASK])
    assert run.code == 0
    assert [result.get("is_error") for result in run.case["data"]["transcript"][1:]] == [True, True, True, None]


def test_a_model_without_a_token_limit_cannot_run_under_a_cap(tmp_path, endpoint, importable):
    target, requests = endpoint(GOOD)
    model = ChatOpenAI(base_url=target["url"], model=target["model"], api_key="none")
    run = run_live(tmp_path, {"langchain": importable(model)}, [RENT], "--max-cost", 9, prices=DOLLAR_A_REPLY)
    assert (requests, "no token limit" in run.suite["reason"]) == ([], True)


def test_the_token_limit_is_renamed_for_a_model_that_asks(tmp_path, endpoint):
    def respond(request):
        return Reply("Use 'max_completion_tokens' instead.", status=400) if "max_tokens" in request else GOOD

    target, requests = endpoint(respond, max_tokens=50, concurrency=1)
    assert run_live(tmp_path, target, copies(2)).code == 0
    assert [request.get("max_completion_tokens") for request in requests] == [None, 50, 50]


class EchoesTheKey(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(int(self.path.split("/")[1]))
        self.end_headers()
        self.wfile.write(f"You sent {self.headers['Authorization']}".encode())

    def log_message(self, *arguments):
        pass


@pytest.mark.parametrize("status", [200, 400, 401])
def test_the_key_is_sent_and_reaches_no_output(tmp_path, monkeypatch, status):
    monkeypatch.setenv("PASS_PHRASE", "correct-horse-battery\n")
    with HTTPServer(("127.0.0.1", 0), EchoesTheKey) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{status}"
        run = run_live(tmp_path, {"url": url, "model": "m", "api_key_env": "PASS_PHRASE"})
    outputs = run.output + "".join(path.read_text() for path in (tmp_path / "out").iterdir())
    assert (run.code, "You sent Bearer ***" in outputs, "horse" in outputs) == (2, True, False)


async def answers_later(messages):
    return GOOD


@pytest.mark.parametrize(
    "function",
    [
        answers_later,
        lambda messages: GOOD,
        lambda messages: {"answer": GOOD},
        lambda messages: {"role": "assistant", "content": GOOD},
        lambda messages: {"choices": [{"message": {"role": "assistant", "content": GOOD}}]},
        lambda messages: chat(GOOD, {"median": 91000})[1:],
        lambda messages: {"messages": [*messages, {"role": "assistant", "content": GOOD}]},
    ],
)
def test_what_a_function_may_return(tmp_path, importable, function):
    run = run_live(tmp_path, {"function": importable(function)})
    assert (run.code, run.case["verdict"]["answer"], run.case["cost"]) == (0, GOOD, None)


@pytest.mark.parametrize(
    "function", [lambda messages: 1 / 0, sys.exit, lambda messages: None, lambda messages: messages]
)
def test_a_function_that_gives_no_answer_is_unchecked(tmp_path, importable, function):
    assert run_live(tmp_path, {"function": importable(function)}).case["status"] == "unchecked"


def test_a_function_runs_under_a_cap_only_with_a_declared_worst_case(tmp_path, importable):
    target = {"function": importable(lambda messages: {"answer": GOOD, "cost": 1})}
    assert "set max_call_cost" in run_live(tmp_path, target, copies(9), "--max-cost", 4).suite["reason"]
    run = run_live(tmp_path, {**target, "max_call_cost": 2}, copies(9), "--max-cost", 4)
    assert (run.code, run.record["spent"], len(run.cases)) == (2, 3, 3)


def python(code, *arguments, **settings):
    return {"command": [sys.executable, "-S", "-c", code, *arguments], **settings}


def test_a_command_gets_the_conversation_as_data_and_no_shell(tmp_path):
    code = (
        "import json, sys; print(json.dumps({'answer': json.load(sys.stdin)['messages'][0]['content'] + sys.argv[1]}))"
    )
    question = "سلام $(touch a)"
    run = run_live(tmp_path, python(code, "; touch b"), [{"id": 1, "question": question}], arms=["bare"])
    assert run.case["verdict"]["answer"] == f"{question}; touch b"
    assert not list(tmp_path.glob("[ab]"))


@pytest.mark.parametrize("text", [GOOD, json.dumps({"rent": 91000})])
def test_a_command_may_print_only_its_answer(tmp_path, text):
    assert run_live(tmp_path, python(f"print({text!r})")).case["verdict"]["answer"] == text


@pytest.mark.parametrize(
    ("target", "complaint"),
    [
        (python("raise SystemExit('No key.')"), "exited with 1: No key."),
        (python("import time; time.sleep(60)", timeout=0.1), "gave no reply in 0.1 s"),
        ({"command": ["./absent"]}, "cannot run './absent'"),
    ],
)
def test_a_command_that_fails_says_why(tmp_path, target, complaint):
    run = run_live(tmp_path, target)
    assert (run.code, complaint in run.output) == (2, True)
