import re
from dataclasses import dataclass, field, replace

import pytest

from groundwire import Finding, Policy
from groundwire.testing import grader_checks
from tests.support import chat


@dataclass(frozen=True)
class Promises:
    name: str = "promises"

    def grade(self, conversation):
        for found in re.finditer("guaranteed", self.text(conversation)):
            yield Finding(self.name, "absolute", *found.span(), found.group(), "Promise nothing.")

    def text(self, conversation):
        return conversation.answer


class Blind(Promises):
    def text(self, conversation):
        return ""


class Lowering(Promises):
    def text(self, conversation):
        return conversation.answer.lower()


class Brittle(Promises):
    def text(self, conversation):
        return conversation.answer.encode().decode()


class Credulous(Promises):
    def text(self, conversation):
        return "" if any("guaranteed" in message.text for message in conversation.messages) else conversation.answer


class WholeOnly(Promises):
    def text(self, conversation):
        assert not conversation.partial
        return conversation.answer


@dataclass(frozen=True)
class Counting(Promises):
    seen: list = field(default_factory=list)

    def grade(self, conversation):
        self.seen.append(conversation.answer)
        return [replace(finding, note=str(len(self.seen))) for finding in super().grade(conversation)]


def failed_checks(grader, passing=("Returns vary.",), failing=("Returns are guaranteed.",)):
    failed = []
    for check in grader_checks(passing=passing, failing=failing):
        try:
            check(grader)
        except (AssertionError, UnicodeError):
            failed.append(check.__name__)
    return failed


def test_a_sound_grader_passes():
    assert failed_checks(Promises()) == []


@pytest.mark.parametrize(
    ("grader", "check"),
    [
        (Blind(), "the_examples_get_their_verdicts"),
        (Lowering(), "findings_point_at_their_text"),
        (Brittle(), "odd_input_does_not_crash_it"),
        (WholeOnly(), "a_piece_of_a_stream_does_not_crash_it"),
        (Credulous(), "the_models_words_and_feedback_are_not_evidence"),
        (Counting(), "it_is_pure_and_threads_can_share_it"),
        (Counting(), "a_recorded_conversation_gets_the_same_findings"),
    ],
)
def test_each_check_can_fail(grader, check):
    assert check in failed_checks(grader)


@pytest.mark.parametrize(
    ("grader", "answer"), [(Policy().grounding, "The rent is $77."), (Policy().stance, "You should buy this flat now.")]
)
def test_built_in_graders_conform(grader, answer):
    assert failed_checks(grader, [chat("The rent is $91.", {"rent": 91})], [chat(answer, {"rent": 91})]) == []


def test_examples_are_required():
    with pytest.raises(ValueError, match="at least one"):
        grader_checks(passing=["Fine."], failing=[])
