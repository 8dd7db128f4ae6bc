"""A tuning as text for the terminal, and as JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from rich.text import Text

from ..results import with_session
from ..terminal import printable
from .samples import Block
from .search import Proposal, Tuning
from .trials import MISS, Effect, Fault

JSON_VERSION = 1

_EXAMPLES = 3
_EXAMPLE_CHARS = 40
_MOST_UNMEASURED = 5
_MOST_UNCAUGHT = 10
_ADVICE_ON_MISSES = (
    "tune only removes false blocks, so it proposes nothing for a miss. If the answer misreports a tool's result,",
    "describe that tool in [actions.tools]. Otherwise look for a stricter setting, or add a grader of your own.",
)
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def causes(tuning: Tuning) -> list[dict[str, Any]]:
    """The blocks by rule, the commonest first."""
    by_rule = defaultdict[str, list[Block]](list)
    for block in tuning.blocks:
        by_rule[block.finding.code].append(block)
    rows: list[dict[str, Any]] = [
        {
            "rule": rule,
            "answers": len({block.sample for block in blocks}),
            "findings": len(blocks),
            "wrong": sum(block.label == "wrong" for block in blocks),
            "right": sum(block.label == "right" for block in blocks),
            "left": len(tuning.remaining.intersection(blocks)),
            "examples": _examples(blocks),
        }
        for rule, blocks in sorted(by_rule.items())
    ]
    return sorted(rows, key=lambda row: -row["answers"])


def as_json(tuning: Tuning, diff: str, *, written: bool) -> dict[str, Any]:
    return {
        "version": JSON_VERSION,
        "answers": len(tuning.samples),
        "blocked": _blocked(tuning),
        "still_blocked": tuning.still_blocked,
        "uncaught": [fault._asdict() for fault in tuning.uncaught],
        "causes": causes(tuning),
        "proposals": list(map(_proposal_json, tuning.proposals)),
        "refused": list(map(_proposal_json, tuning.refused)),
        "total": _effect_json(tuning.total),
        "diff": diff,
        "written": written,
    }


def as_text(tuning: Tuning, diff: str) -> Iterator[Text]:
    conversations = _count(len({sample.group for sample in tuning.samples}), "conversation")
    yield Text(f"{_count(len(tuning.samples), 'answer')} in {conversations}; {_blocked(tuning):,} blocked.")
    if not tuning.blocks:
        yield from _uncaught(tuning)
        return
    yield from _table(causes(tuning))
    if not tuning.has_labels:
        yield Text(
            "\nWithout --labels nothing says which blocks are false, so read the examples before you accept a change."
        )
    for number, proposal in enumerate(tuning.proposals, 1):
        yield from _proposal(f"\n{number}. ", proposal, tuning.has_labels)
    measured = [each for each in tuning.refused if each.effect]
    for proposal in measured:
        yield from _proposal("\nNot proposed: ", proposal, tuning.has_labels)
    if unmeasured := [each for each in tuning.refused if not each.effect]:
        yield Text("\nToo little to go on:", "bold")
        yield from (Text(printable(f"  {each.change}: {each.refusal}")) for each in unmeasured[:_MOST_UNMEASURED])
        if len(unmeasured) > _MOST_UNMEASURED:
            yield Text(f"  and {len(unmeasured) - _MOST_UNMEASURED:,} more, which --json lists")
    if len(tuning.proposals) > 1 and tuning.total:
        yield Text("\nAll together", "bold")
        yield from _effect(tuning.total)
    yield Text("\n" + _outcome(tuning))
    yield from _uncaught(tuning)
    if diff:
        yield Text()
        yield from (Text(printable(line), _DIFF_STYLES.get(line[:1], "")) for line in diff.split("\n"))


def _outcome(tuning: Tuning) -> str:
    wrong = [block for block in tuning.blocks if block.label == "wrong"]
    left = len(tuning.remaining.intersection(wrong))
    if not tuning.proposals:
        return "No change is proposed." + " No error is marked wrong." * (tuning.has_labels and not wrong)
    rest = f" {left:,} of the {_count(len(wrong), 'finding')} marked wrong would remain." * bool(left)
    return f"Blocked answers would go from {_blocked(tuning):,} to {tuning.still_blocked:,}.{rest}"


def _uncaught(tuning: Tuning) -> Iterator[Text]:
    if misses := [fault for fault in tuning.uncaught if fault.rule == MISS]:
        marked = sum(sample.judgement.missed for sample in tuning.samples if sample.judgement)
        yield from _listed(f"{len(misses):,} of {_count(marked, 'answer')} marked as a miss would still pass:", misses)
        yield from map(Text, _ADVICE_ON_MISSES)
    if dropped := [fault for fault in tuning.uncaught if fault.rule != MISS]:
        yield from _listed(f"{_count(len(dropped), 'finding')} marked right would not be raised:", dropped)
        yield Text("To catch such a fault again, take back the setting that allows it.")


def _listed(heading: str, faults: Sequence[Fault]) -> Iterator[Text]:
    yield Text(f"\n{heading}", "bold red")
    yield from (Text(printable(f"  {_fault(fault)}")) for fault in faults[:_MOST_UNCAUGHT])
    if len(faults) > _MOST_UNCAUGHT:
        yield Text(f"  and {len(faults) - _MOST_UNCAUGHT:,} more, which --json lists")


def _fault(fault: Fault) -> str:
    return f'{with_session(fault.answer, fault.session)}: "{fault.text}" ({fault.rule})'


def _table(rows: Sequence[dict[str, Any]]) -> Iterator[Text]:
    columns = ("answers", "findings", "wrong", "right", "left")
    width = max(len(printable(row["rule"])) for row in rows)
    yield Text(f"\n{'cause':{width}}" + "".join(f"{name:>{len(name) + 2}}" for name in columns) + "  commonest", "bold")
    for row in rows:
        counts = "".join(f"{row[name]:>{len(name) + 2},}" for name in columns)
        yield Text(f"{printable(row['rule']):{width}}{counts}  {printable(_quoted(row['examples']))}")


def _proposal(heading: str, proposal: Proposal, has_labels: bool) -> Iterator[Text]:
    yield Text(heading + printable(str(proposal.change)), "bold")
    yield Text(f"   {printable(proposal.change.cause)}")
    if proposal.refusal:
        yield _line("refused", proposal.refusal, "yellow")
    removed = _count(len(proposal.removes), "finding") + " marked wrong" * has_labels
    yield _line("removes", f"{removed}, such as {_quoted(_examples(proposal.removes))}")
    if proposal.effect:
        yield from _effect(proposal.effect)


def _effect(effect: Effect) -> Iterator[Text]:
    released, lost = effect.released, effect.faults_lost
    blocks = f", and newly blocks {effect.newly_blocked:,}" * bool(effect.newly_blocked)
    where = _count(effect.conversations, "other conversation")
    yield _line("releases", f"{released.part:,} of {_count(released.whole, 'blocked answer')} in {where}{blocks}")
    labelled = effect.faults + effect.faults_uncaught
    already = f"; {effect.faults_uncaught:,} got through already" * bool(effect.faults_uncaught)
    if lost:
        through = f"lets {len(lost):,} of {_count(labelled, 'labelled fault')} through"
        yield _line("faults", f"{through}{already or ':'}", "bold red")
        yield from (_line("", _fault(fault), "red") for fault in lost)
    elif labelled:
        yield _line("faults", f"still catches {effect.faults:,} of {labelled:,} labelled{already}")
    else:
        yield _line("faults", "none is labelled")
    if effect.cost is None:
        yield _line("mutants", "cost unknown: no other conversation has an answer to corrupt", "yellow")
    else:
        lost_mutants = f"loses {effect.lost:,} of the {effect.caught:,} caught"
        yield _line("mutants", f"{lost_mutants}, out of {effect.mutants:,}; costs {effect.cost:.1f} points")
    for each in effect.lost_examples:
        yield _line("", f'would pass: "{each.text}"', "yellow")
        yield _line("", f"  from {with_session(each.answer, each.session)}; {each.change}", "dim")


def _line(name: str, text: str, style: str = "") -> Text:
    return Text.assemble((f"   {name:10}", "dim"), (printable(text), style))


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _blocked(tuning: Tuning) -> int:
    return sum(sample.verdict.status == "fail" for sample in tuning.samples)


def _examples(blocks: Sequence[Block]) -> list[str]:
    texts = Counter(block.finding.text or block.finding.message for block in blocks)
    return [text[:_EXAMPLE_CHARS] + "…" * (len(text) > _EXAMPLE_CHARS) for text, _ in texts.most_common(_EXAMPLES)]


def _quoted(texts: Sequence[str]) -> str:
    return ", ".join(f'"{text}"' for text in texts)


def _proposal_json(proposal: Proposal) -> dict[str, Any]:
    change = proposal.change
    return {
        **{key: getattr(change, key) for key in ("kind", "keys", "value", "appends", "cause")},
        "removes": [
            {"id": sample.id, "rule": finding.code, "text": finding.text} for sample, finding in proposal.removes
        ],
        "effect": _effect_json(proposal.effect),
        "refusal": proposal.refusal or None,
    }


def _effect_json(effect: Effect | None) -> dict[str, Any] | None:
    if effect is None:
        return None
    return {
        **asdict(effect),
        "released": effect.released._asdict(),
        "faults_lost": [each._asdict() for each in effect.faults_lost],
        "lost_examples": [each._asdict() for each in effect.lost_examples],
        "cost": effect.cost,
    }
