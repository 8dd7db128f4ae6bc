"""Hostile input, each in a process with capped memory and CPU time.

    python benchmarks/hardening.py [NAME...]

Every grader is on. Each text is tried as the answer and as a tool's result. Exits 1 if any case is killed or
crashes a grader. Needs Linux, for the caps.
"""

import json
import multiprocessing
import resource
import sys
import time

from groundwire import Guard, Policy
from groundwire.limits import MAX_ANSWER_CHARS, MAX_EVIDENCE_CHARS

MEMORY_CAP = 2 * 2**30
CPU_SECONDS_CAP = 30
MEGABYTE = 1_000_000
ENTITIES = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 12))


def repeated(piece):
    return lambda size: piece * (size // len(piece))


def records(size):
    return json.dumps([{"id": f"R{n}", "price": 1000 + n * 7, "day": "2026-01-02"} for n in range(size // 56)])


TEXTS = {
    "digits": repeated("7"),
    "decimals": lambda size: "0." + "7" * (size - 2),
    "exponent": lambda size: '{"a": 1e999999, "b": "1e-999999", "c": 9e99999999999999999999} 1e999999',
    "json nesting": lambda size: "[" * (size // 2) + "]" * (size // 2),
    "repr nesting": lambda size: "(" * (size // 2 - 1) + "1," + ")" * (size // 2 - 1),
    "xml nesting": lambda size: "<a>" * (size // 7) + "</a>" * (size // 7),
    "xml entities": lambda size: f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e0 "41">{ENTITIES}]><a>&e11;</a>',
    "surrogates": repeated("\ud800 4\udfff1 "),
    "separators": repeated("1,"),
    "dots": repeated("1."),
    "figures": repeated("41 "),
    "dates": repeated("1/2/"),
    "number words": repeated("one hundred and "),
    "arabic words": repeated("مئة و"),
    "invisible marks": repeated("\u200b1"),
    "spaces": lambda size: "1" + " " * (size - 2) + "%",
    "newlines": repeated("\n"),
    "sentences": repeated("A. "),
    "emphasis": repeated("*1"),
    "links": repeated("![a]("),
    "pipes": repeated("|1"),
    "rows": repeated("|a|\n"),
    "list": repeated("- a:\n"),
    "quotes": repeated("\"'"),
    "fences": repeated("```\n"),
    "addresses": repeated("a@a."),
    "advice": repeated("you should not if I "),
    "attributions": repeated("According to The "),
    "superlatives": repeated("the highest price "),
    "records": records,
}


def cases():
    for name, text in TEXTS.items():
        yield f"{name} in the answer", lambda text=text: (records(8000), text(MAX_ANSWER_CHARS - 10_000))
        yield f"{name} in a result", lambda text=text: (text(MEGABYTE), "The price is $1,007, up 3% on 2 January.")
    yield "a 10 MB result", lambda: (records(10 * MEGABYTE), "R1 has a price of 1,007.")
    yield "a 10 MB document", lambda: (repeated("The hall has 41 seats and a fine view. ")(10 * MEGABYTE), "41 seats.")
    yield "evidence over the limit", lambda: ("7" * (MAX_EVIDENCE_CHARS + 1), "It is 7.")
    yield "an answer over the limit", lambda: ("7", "7" * MEGABYTE)


def run(name, build):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_CAP, CPU_SECONDS_CAP))
    result, answer = build()
    began = time.process_time()
    outcome = GUARD.enforce([("tool", result), ("assistant", answer)])
    reasons = "; ".join(dict.fromkeys(outcome.drafts[0].reasons.values()))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{name:<34}{time.process_time() - began:6.2f} s {peak:5} MB  {outcome.drafts[0].status:<10}{reasons}")
    sys.exit("crashed" in reasons)


GUARD = Guard(Policy(leaks={"enabled": True}, stance={"medical": True, "legal": True}))


def main():
    GUARD.check([("tool", "41"), ("assistant", "You should buy 42.")])  # so that no case pays for loading
    failed = []
    for name, build in cases():
        if not sys.argv[1:] or any(wanted in name for wanted in sys.argv[1:]):
            process = multiprocessing.get_context("fork").Process(target=run, args=(name, build))
            process.start()
            process.join()
            if process.exitcode:
                failed.append(name)
    sys.exit(f"killed or crashed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
