"""Traces in memory: those that wait to be graded, then graded ones, for as long as there is room."""

import heapq
import pickle
from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from ..traces import Step
from ..traces.rebuilding.links import Link, find_links
from ..traces.spans import SECOND
from .settings import Settings

# What Python spends beside the pickled steps.
_TRACE_BYTES, _PIECE_BYTES, _LINK_BYTES = 900, 150, 550
_LONGEST_WAIT = 10
"""In time-outs, for a trace that never goes quiet."""
_MOST_AT_ONCE = 200
_LONG_LINK = 600 * SECOND
_NEAREST = 64
"""How many traces one long link brings in. Every user may share a session id, or an opening question."""
_FARTHEST = 128
"""How many links are followed one after another."""
_CONTEXT_BYTES = 1 << 24


@dataclass(slots=True, eq=False)
class Trace:
    id: str
    start: int
    pieces: dict[bytes, None] = field(default_factory=dict)
    """The steps of each request, pickled, so that their size is known and a retry adds nothing."""
    links: dict[str, tuple[int, int]] = field(default_factory=dict)
    size: int = _TRACE_BYTES
    has_root: bool = False
    lacks_content: bool = False
    opened: float = 0
    heard: float = 0

    def steps(self) -> list[Step]:
        """Fresh copies, since rebuilding changes them."""
        return [step for piece in self.pieces for step in pickle.loads(piece)]


class Pending:
    """For one thread. Times are seconds on any steady clock."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._waiting: dict[str, Trace] = {}
        self._graded: OrderedDict[str, Trace] = OrderedDict()
        """Kept because a later turn may need their evidence, and a late span the rest of its trace."""
        self._linked: defaultdict[str, dict[Trace, None]] = defaultdict(dict)
        self.waiting_bytes = self._graded_bytes = 0

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def is_full(self) -> bool:
        return self.waiting_bytes >= self._settings.max_pending

    def add(self, steps: list[Step], now: float) -> None:
        """Some steps of one trace."""
        piece, name = pickle.dumps(steps), steps[0].trace_id
        trace = self._waiting.get(name) or self._graded.get(name) or Trace(name, steps[0].start)
        if piece in trace.pieces:
            return
        links = find_links(steps)
        if name not in self._waiting:
            if self._graded.pop(name, None):
                self._graded_bytes -= trace.size
            self._waiting[name], trace.opened = trace, now
            self.waiting_bytes += trace.size
        growth = len(piece) + _PIECE_BYTES + _LINK_BYTES * sum(self._link(trace, link) for link in links)
        trace.pieces[piece] = None
        trace.size, trace.heard, trace.lacks_content = trace.size + growth, now, False
        trace.has_root |= any(not (step.is_log or step.parent_id) for step in steps)
        self.waiting_bytes += growth
        self._make_room()

    def due(self, now: float) -> list[Trace]:
        """The next few to grade."""
        return list(islice((trace for trace in self._waiting.values() if self._is_due(trace, now)), _MOST_AT_ONCE))

    def is_overdue(self, trace: Trace, now: float) -> bool:
        timeout = max(self._settings.timeout, self._settings.settle)
        return now - trace.heard >= timeout or now - trace.opened >= _LONGEST_WAIT * timeout

    def close(self, trace: Trace) -> None:
        self._graded[trace.id] = self._waiting.pop(trace.id)
        self.waiting_bytes -= trace.size
        self._graded_bytes += trace.size

    def with_context(self, traces: list[Trace]) -> list[Trace]:
        """These, and the traces that replay would rebuild with them, the nearest first."""
        found, frontier, room = dict.fromkeys(traces), traces, _CONTEXT_BYTES
        followed: set[str] = set()
        for _ in range(_FARTHEST):
            reached = []
            for key, seekers in _by_key(frontier, followed).items():
                followed.add(key)
                for other in self._sharing(key, seekers):
                    if other not in found and room > 0:
                        found[other], room = None, room - other.size
                        reached.append(other)
            if not (frontier := reached):
                break
        return list(found)

    def _sharing(self, key: str, seekers: list[Trace]) -> list[Trace]:
        start, end = min(trace.links[key][0] for trace in seekers), max(trace.links[key][1] for trace in seekers)
        members, moment = self._linked[key].keys() - seekers, min(trace.start for trace in seekers)
        brief, long = list[Trace](), list[Trace]()
        for trace in members:
            since, until = trace.links[key]
            if since <= end and start <= until:
                (long if until - since > _LONG_LINK else brief).append(trace)
        return brief + heapq.nsmallest(_NEAREST, long, key=lambda trace: (abs(trace.start - moment), trace.id))

    def _is_due(self, trace: Trace, now: float) -> bool:
        is_whole = trace.has_root and not trace.lacks_content
        return (is_whole and now - trace.heard >= self._settings.settle) or self.is_overdue(trace, now)

    def _link(self, trace: Trace, link: Link) -> bool:
        """Whether the key is new to the trace."""
        known = trace.links.get(link.key)
        start, end = known or (link.start, link.end)
        trace.links[link.key] = min(start, link.start), max(end, link.end)
        self._linked[link.key][trace] = None
        return known is None

    def _make_room(self) -> None:
        while self._graded and self.waiting_bytes + self._graded_bytes > self._settings.max_pending:
            _, trace = self._graded.popitem(last=False)
            self._graded_bytes -= trace.size
            for key in trace.links:
                del self._linked[key][trace]
                if not self._linked[key]:
                    del self._linked[key]


def _by_key(traces: Iterable[Trace], followed: set[str]) -> dict[str, list[Trace]]:
    seekers = defaultdict(list)
    for trace in traces:
        for key in trace.links.keys() - followed:
            seekers[key].append(trace)
    return dict(sorted(seekers.items()))
