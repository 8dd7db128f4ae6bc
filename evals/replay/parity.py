"""Compare replay's verdict with the one that the guard gave in production."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from groundwire import Conversation, Guard, Verdict
from groundwire.telemetry.attributes import evidence_digest, outline, text_digest

from ..traces.rebuilding import Recorded

Parity = Literal["agree", "disagree", "evidence_differs", "policy_differs", "not_captured"]
Change = Literal["blocked", "released"]

_LACKING = "the trace lacks evidence that the guard had; set [telemetry] content = true to record it"


def recheck(guard: Guard, conversation: Conversation, recorded: Recorded) -> tuple[Conversation, Verdict, Parity]:
    """The conversation as it was graded, its verdict, and how that compares."""
    verdict = guard.check(conversation)
    if not conversation.captured:
        return conversation, verdict, "not_captured"
    if verdict.policy == recorded.policy and _matches(verdict, recorded, masked=conversation.masked):
        return conversation, verdict, "agree"
    same_evidence = evidence_digest(conversation) == recorded.evidence_digest
    if not same_evidence and not conversation.masked and _has_new_errors(verdict, recorded):
        conversation = replace(conversation, gaps=(*conversation.gaps, _LACKING))
        verdict = guard.check(conversation)
    if verdict.policy != recorded.policy:
        return conversation, verdict, "policy_differs"
    same_input = same_evidence and text_digest(conversation.answer) == recorded.answer_digest
    return conversation, verdict, "disagree" if same_input else "evidence_differs"


def change(guard: Guard, conversation: Conversation, verdict: Verdict, recorded: Recorded) -> Change | None:
    """What this policy would do differently. Nothing is claimed where the trace is too thin to tell."""
    if verdict.policy == recorded.policy or (
        verdict.status == "unchecked" and (conversation.gaps or conversation.masked)
    ):
        return None
    was_held = recorded.status == "fail" or (recorded.status == "unchecked" and recorded.action != "allow")
    is_held = verdict.status == "fail" or (
        verdict.status == "unchecked" and guard.policy.repair.on_unchecked == "block"
    )
    if was_held == is_held or (was_held and conversation.masked):
        return None
    return "blocked" if is_held else "released"


def _matches(verdict: Verdict, recorded: Recorded, *, masked: bool) -> bool:
    """What leaked was masked before it was recorded, so the leaks grader cannot be compared then."""
    if recorded.outline is None:
        return verdict.status == recorded.status
    own: Mapping[str, Any] = outline(verdict)
    graders = recorded.outline.get("graders")
    if masked and isinstance(graders, dict) and "leaks" in graders:
        others = [finding for finding in recorded.findings if finding[0] != "leaks"]
        return (own["findings"], own["graders"] | {"leaks": graders["leaks"]}) == (others, graders)
    return own == recorded.outline


def _has_new_errors(verdict: Verdict, recorded: Recorded) -> bool:
    known = recorded.findings
    return any(
        [error.grader, error.rule, error.severity, error.start, error.end] not in known for error in verdict.errors
    )
