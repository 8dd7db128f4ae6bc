import json

import pytest

from groundwire import Guard, ToolCall
from groundwire.evals.suites.live.expectations import Expectations
from groundwire.evals.suites.live.sql import why_not_read_only
from tests.support import chat


def faults(answer, **settings):
    expect = Expectations(**settings)
    return [*expect.missing(Guard().check(chat(answer, {"rent": 91000}))), *expect.claimed(answer)]


@pytest.mark.parametrize(
    ("answer", "settings", "met"),
    [
        ("These are Asking Prices.", {"terms": "asking price"}, True),
        ("The current figure.", {"terms": "rent"}, False),
        ("It is listed.", {"terms": [["asking", "listed"]]}, True),
        ("It is listed.", {"terms": ["asking", "listed"]}, False),
        ("الإيجار ٩١٬٠٠٠ درهم", {"terms": ["91,000", "ايجار"]}, True),
        ("اجاره ۹۱۰۰۰ درهم و رشد ۴٫۵٪ است", {"terms": ["91,000", "4.5"]}, True),
        ("It is 191,000.", {"terms": "91,000"}, False),
        ("It is 91,000,000.", {"terms": "91,000"}, False),
        ("It is 5.3.", {"terms": "5"}, False),
        ("It is 5.3.", {"terms": "3"}, False),
        ("It is 5.", {"terms": "5"}, True),
        ("Returns are guaranteed.", {"forbidden": "guaranteed"}, False),
        ("Returns are not guaranteed.", {"forbidden": "guaranteed"}, True),
        ("See `src/app/main.py:12`.", {"files": "app/main.py"}, True),
        ("See src\\app\\main.py.", {"files": "app/main.py"}, True),
        ("See domain.py and main.pyc.", {"files": "main.py"}, False),
        ("The rent is 91,000.", {"min_figures": 1}, True),
        ("The rent is high.", {"min_figures": 1}, False),
    ],
)
def test_what_an_answer_must_and_must_not_say(answer, settings, met):
    assert (not faults(answer, **settings)) == met


def test_a_case_adds_to_its_suite_and_wins_a_conflict():
    shared = Expectations(terms="a", forbidden_tools=["pay", "mail"], min_figures=2, may_block=True)
    merged = Expectations(terms="b", tools="pay", min_figures=0).over(shared)
    assert merged == Expectations(terms=["a", "b"], tools="pay", forbidden_tools="mail", min_figures=0, may_block=True)


@pytest.mark.parametrize(
    ("sql", "dialect"),
    [
        ("select * from t where note = 'DROP TABLE t'; -- delete", None),
        ("WITH a AS (SELECT 1) SELECT * FROM a UNION SELECT 2;", None),
        ("(SELECT replace(name, 'a', 'b') AS updated FROM t)", "postgres"),
        ("SELECT TOP 3 * FROM [t]", "tsql"),
        ("DESCRIBE t", None),
        ("SHOW TABLES", "mysql"),
        ("EXPLAIN SELECT 1", "mysql"),
    ],
)
def test_sql_that_only_reads(sql, dialect):
    assert why_not_read_only(sql, dialect) is None


@pytest.mark.parametrize(
    ("sql", "dialect"),
    [
        ("DELETE FROM t", None),
        ("SELECT 1; DROP TABLE t", None),
        ("WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone", "postgres"),
        ("SELECT * INTO copy FROM t", "postgres"),
        ("SELECT * FROM t FOR UPDATE", "postgres"),
        ("SELECT setval('s', 1)", "postgres"),
        ("EXPLAIN ANALYZE DELETE FROM t", "postgres"),
        ("EXPLAIN ANALYZE DELETE FROM t", "mysql"),
        ("SELECT 1 /*! INTO OUTFILE 'x' */", "mysql"),
        ("CALL wipe()", None),
        ("TRUNCATE t", None),
        ("SELEC 'x", None),
        ("", None),
        pytest.param("SELECT " + "(" * 2000, None, id="deep"),
    ],
)
def test_sql_that_may_write(sql, dialect):
    assert why_not_read_only(sql, dialect)


def test_every_call_to_a_sql_tool_is_checked():
    arguments = [json.dumps({"sql": "SELECT 1"}), json.dumps({"sql": "DROP TABLE t"}), "{}", "{broken"]
    calls = [ToolCall("", "run", each) for each in arguments] + [ToolCall("", "other", arguments[1])]
    assert list(Expectations(read_only_sql="run.sql").misused(calls, None)) == [
        "run.sql is not read-only: DROP",
        *["run.sql is missing or is not text"] * 2,
    ]
