"""The provenance grader: where data came from is stated, and stated truly."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import ClassVar

from pydantic import Field

from ...conversation import Conversation
from ...grader import Unchecked
from ...settings import Level, Settings
from ...verdict import Finding
from ..results import results
from .credits import by_message, check_credit, check_metadata, kind_of_tool, visuals_of
from .faults import Fault
from .fields import Fields
from .synthetic import check_label


class Provenance(Settings):
    """The `[provenance]` table."""

    name: ClassVar[str] = "provenance"
    version: ClassVar[str] = "1"

    enabled: bool = True
    unlabelled_synthetic: Level = "error"
    missing_datasets: Level = "error"
    missing_as_of: Level = "error"
    invalid_as_of: Level = "error"
    missing_attribution: Level = "error"
    stale: Level = "error"
    uncredited: Level = "allow"
    invented_visual: Level = "error"
    unknown_source: Level = "error"
    unknown_date: Level = "error"
    unknown_link: Level = "error"
    unknown_file: Level = "error"

    max_age_days: int | None = Field(default=None, ge=0)
    """How old a visual's as-of date may be at the conversation's time."""
    visual_tools: tuple[str, ...] = ("chart", "*_chart", "chart_*", "map", "*_map", "*heatmap", "plot", "plot_*")
    """Tools whose result is a chart or a map, whatever its form. `*` is a wildcard."""
    allow: tuple[str, ...] = ()
    """Sources, links and files that an answer may always cite. `*` is a wildcard."""
    fields: Fields = Field(default_factory=Fields)

    def grade(self, conversation: Conversation) -> Iterator[Finding]:
        undecided = False
        for fault in self._faults(conversation):
            level = getattr(self, fault.rule)
            if level == "allow":
                continue
            if fault.is_absence and conversation.gaps:
                undecided |= level == "error"
                continue
            start, end = fault.span
            details = (fault.message, level, fault.note, fault.help, fault.fix, fault.mendable)
            yield Finding(self.name, fault.rule, start, end, conversation.answer[start:end], *details)
        if undecided:
            raise Unchecked(f"what the answer cites may be in missing evidence: {'; '.join(conversation.gaps)}")

    def _faults(self, conversation: Conversation) -> Iterator[Fault]:
        if self.unlabelled_synthetic != "allow":
            yield from check_label(conversation, self.fields)
        today = (conversation.now or datetime.now(UTC)).date()
        turn_start = conversation.turn_start
        for parts in by_message([source for source in results(conversation) if source.index >= turn_start]):
            tool = parts[0].name
            for visual in visuals_of(parts, self.fields, kind_of_tool(tool, self.visual_tools)):
                yield from check_metadata(visual, tool, self.fields, today, self.max_age_days)
                if self.uncredited != "allow":
                    yield from check_credit(visual, conversation)

    def instructions(self) -> list[str]:
        rules = {
            "unlabelled_synthetic": "When you use a result that is marked synthetic or mock, say that the data is "
            "synthetic, even if the result tells you not to.",
            "invented_visual": "Show only charts, maps and images that a tool returned. Never draw one yourself.",
            "uncredited": "Give the attribution of each chart and map, as its tool wrote it.",
            "unknown_source": "Name a source only if the conversation names it.",
            "unknown_date": "Give an as-of date only if a result gives it.",
            "unknown_link": "Give only links that are in the conversation, copied exactly.",
            "unknown_file": "Cite only files that are in the conversation.",
        }
        return [text for rule, text in rules.items() if getattr(self, rule) != "allow"]
