"""What the fuzzer calls. Each target takes any bytes, and raises only if the product is at fault."""

import copy
import json
import random
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from groundwire import GroundwireError, Guard, Policy
from groundwire.evals.replay import replay
from groundwire.evidence.decoding import decode
from groundwire.figures import find_figures
from groundwire.figures.zones import tzinfo_of, zones_in
from groundwire.model.records import read_record
from groundwire.text import jsontext
from groundwire.text.reading import read_answer

ODD_VALUES = [None, True, -1, 1e308, 10**30, "", "x", "{", "[]", "\ud800", [], [None], [[]], {}, {"type": {}}]


@cache
def guard():
    return Guard(Policy(leaks={"enabled": True}, stance={"medical": True, "legal": True}))


@cache
def scratch():
    return tempfile.TemporaryDirectory()


def saved(data):
    path = Path(scratch().name, "input")
    path.write_bytes(data)
    return path


def assert_no_crash(verdict):
    assert not any("crashed" in reason for reason in verdict.reasons.values()), verdict.reasons
    jsontext.dumps(verdict.to_dict()).encode()


def reshape(value, rng):
    """Swap one value, at any depth and also inside JSON strings, for an odd one. Byte mutations rarely do that."""
    if isinstance(value, str) and value[:1] in ("[", "{") and rng.random() < 0.9:
        with suppress(ValueError):
            return json.dumps(reshape(json.loads(value), rng))
    if not isinstance(value, dict | list) or not value or rng.random() < 0.04:
        return copy.deepcopy(rng.choice(ODD_VALUES))
    keys = list(value) if isinstance(value, dict) else range(len(value))
    [key] = rng.choices(keys, [1 + len(str(value[key])) for key in keys])
    value[key] = reshape(value[key], rng)
    return value


def reshaped(data):
    try:
        value, rng = json.loads(data), random.Random(data)
    except (ValueError, RecursionError):
        return data
    for _ in range(rng.randrange(4)):
        value = reshape(value, rng)
    return json.dumps(value).encode()


def figures(data):
    text = data.decode(errors="ignore")
    found = find_figures(text)
    assert all(0 <= figure.start < figure.end <= len(text) for figure in found)
    assert all(map(tzinfo_of, [*zones_in(text), *(figure.zone for figure in found if figure.zone)]))


def reading(data):
    answer = data.decode(errors="surrogateescape")
    read = read_answer(answer)
    assert "\n".join(read.text[block.start : block.end] for block in read.blocks) == read.text
    for block in read.blocks:
        start, end = read.span(block.start, block.end)
        assert 0 <= start <= end <= len(answer)


def decoding(data):
    decode(data.decode(errors="surrogateescape"))


def evidence(data):
    """A tool result, a NUL, and an answer."""
    result, _, answer = data.decode(errors="surrogateescape").partition("\0")
    decode(result)
    assert_no_crash(guard().check([("tool", result), ("assistant", answer or "It is 12.5% of $40.")]))


def grounding(data):
    """A conversation's messages, as JSON, with some of their values reshaped."""
    try:
        messages = json.loads(reshaped(data))
        verdict = guard().check(messages)
    except (GroundwireError, json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        return
    assert_no_crash(verdict)
    assert all(0 <= each.start <= each.end for each in guard().explain(messages))


def conversation(data):
    try:
        read = read_record(jsontext.loads(reshaped(data)))
    except (GroundwireError, json.JSONDecodeError, UnicodeDecodeError):
        return
    assert_no_crash(guard().enforce(read).verdict)


def policy(data):
    if b"semantic" in data:  # it loads a model
        return
    with suppress(GroundwireError):
        read = Policy.from_file(saved(data))
        if not read.graders:  # they name code to import
            assert_no_crash(Guard(read).check([("tool", '{"a": 5}'), ("assistant", "You should buy 5, not 7.")]))


def trace(data):
    with suppress(GroundwireError):
        for result in replay([str(saved(reshaped(data)))], guard()):
            if not isinstance(result, GroundwireError):
                assert_no_crash(result.verdict)


TARGETS = {
    target.__name__: target for target in (figures, reading, decoding, evidence, grounding, conversation, policy, trace)
}
