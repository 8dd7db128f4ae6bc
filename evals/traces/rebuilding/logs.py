"""Join log records to their spans."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace

from ..steps import Step

_MOST_AT_ONCE = 200

Key = tuple[str, str]


def join_logs(spans: dict[Key, Step], records: list[Step]) -> None:
    """Records describe their span if it is a model call. Otherwise they are calls made within it, and are added."""
    bare = [span for span in spans.values() if span.kind == "model" and not span.outputs]
    bare.sort(key=lambda span: span.start)
    by_span: defaultdict[Key, list[Step]] = defaultdict(list)
    for record in records:
        owner = (record.is_stray and _running(bare, record)) or record
        by_span[owner.trace_id, owner.span_id].append(record)
    for key, own in by_span.items():
        span, rounds = spans.get(key), _rounds([record for record in own if record.kind == "model"])
        if span and span.kind not in ("model", "other", "chain", "agent"):
            span.outputs += tuple(output for record in own for output in record.outputs)
        elif span and span.kind == "model" and len(rounds) == 1:
            span.absorb(rounds[0])
            span.longest, span.looks_cut = max((step.longest, step.looks_cut) for step in (span, rounds[0]))
        else:
            for number, call in enumerate(call for call in rounds if call.outputs):
                call.trace_id, call.span_id = key
                if span or number:
                    call.span_id, call.parent_id = f"{call.span_id}-{number + 1}", call.span_id
                spans[call.trace_id, call.span_id] = call


def _running(calls: list[Step], record: Step) -> Step | None:
    """The call that a record with no ids was written during, if there was only one."""
    end = bisect_right(calls, record.start, key=lambda call: call.start)
    near = calls[max(0, end - _MOST_AT_ONCE) : end]
    running = [call for call in near if call.end >= record.start and call.service == record.service]
    if len(running) > 1:
        running = [call for call in running if call.producer.startswith(record.producer.strip())]
    return running[0] if len(running) == 1 else None


def _rounds(records: list[Step]) -> list[Step]:
    """One step for each run of records that ends with a reply."""
    rounds: list[Step] = []
    moment: list[Step] = []
    for record in sorted(records, key=lambda record: (record.start, bool(record.outputs))):
        moment = moment if moment and moment[0].start == record.start else []
        if any((record.inputs, record.outputs) == (seen.inputs, seen.outputs) for seen in moment[-_MOST_AT_ONCE:]):
            continue
        moment.append(record)
        if not rounds or (rounds[-1].outputs and (record.inputs or record.outputs)):
            rounds.append(replace(record, inputs=(), outputs=(), is_log=False))
        _extend(rounds[-1], record)
    return rounds


def _extend(call: Step, record: Step) -> None:
    """Lists are further messages of one input; anything else is another record of the whole of it."""
    inputs = call.inputs
    call.absorb(record)
    call.end, call.is_log = max(call.end, record.end), False
    if len(inputs) == len(record.inputs) == 1 and isinstance(inputs[0], list) and isinstance(record.inputs[0], list):
        call.inputs = (inputs[0] + record.inputs[0],)
