"""The labels file: which findings are right or wrong, and which answers hide a miss."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from groundwire import Finding, Verdict
from groundwire.model.conversation import digest
from groundwire.model.settings import explain
from groundwire.model.verdict import Severity
from groundwire.text import jsontext

from ..files import open_text
from ..results import InputError, Result

FORMAT, VERSION = "groundwire-labels", 1

_NUMBERED_ANSWER = re.compile(r"#\d+$")


class Mark(BaseModel):
    """A reader's view of one finding."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rule: str
    start: int = Field(ge=0)
    end: int = Field(ge=0)
    label: Literal["right", "wrong"]
    """`right` is a real fault, and `wrong` a false alarm."""
    severity: Severity = "error"
    text: str = ""

    @field_validator("rule")
    @classmethod
    def _has_its_grader(cls, rule: str) -> str:
        """`--json` gives the two apart, and a mark with only the rule would cover nothing."""
        if "." not in rule:
            raise ValueError('write the grader and the rule, as in "grounding.invented"')
        return rule

    def covers(self, finding: Finding) -> bool:
        """Another policy may flag the same words under another rule of the same grader."""
        if self.start == self.end or finding.start == finding.end:
            return finding.code == self.rule
        return self.rule.startswith(f"{finding.grader}.") and finding.start < self.end and self.start < finding.end

    def stands(self, verdict: Verdict) -> bool:
        """Whether the verdict still flags it, and no more mildly than when it was judged."""
        return any(map(self.covers, verdict.errors if self.severity == "error" else verdict.findings))


class Judgement(BaseModel):
    """A reader's view of one answer."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    digest: str | None = None
    """Ties it to one text. Without it, any answer with the id is judged."""
    findings: tuple[Mark, ...] = ()
    missed: bool = False
    """Whether the answer has a fault that no finding showed."""
    note: str = ""

    def label_of(self, finding: Finding) -> Literal["right", "wrong"] | None:
        """Where marks overlap, a real fault counts for more than a false alarm."""
        own = [mark for mark in self.findings if (mark.rule, mark.start) == (finding.code, finding.start)]
        labels = {mark.label for mark in own or self.findings if mark.covers(finding)}
        return "right" if "right" in labels else "wrong" if labels else None

    def catches_the_miss(self, verdict: Verdict) -> bool:
        """Whether an error has appeared that the reader had not seen."""
        return any(self.label_of(finding) is None for finding in verdict.errors)


class _File(BaseModel):
    answers: list[Judgement]


class Judgements:
    """Finds an answer's judgement, and remembers which judgements have found their answer."""

    def __init__(self, judgements: Iterable[Judgement] = ()) -> None:
        self._by_id: dict[str, list[Judgement]] = {}
        for each in judgements:
            others = [other for other in self._by_id.get(each.id, ()) if other.digest != each.digest]
            self._by_id[each.id] = [*others, each]
        self._matched: set[Judgement] = set()
        self._near_misses: dict[str, str] = {}

    @classmethod
    def from_files(cls, paths: Iterable[Path]) -> Self:
        """Where two files judge one answer, the later one holds."""
        return cls(judgement for path in paths for judgement in _read(path))

    @property
    def needs_all_answers(self) -> bool:
        """Whether they were made on a report of `check --all-answers`, which numbers a conversation's answers."""
        return bool(self._by_id) and all(map(_NUMBERED_ANSWER.search, self._by_id))

    def of(self, result: Result) -> Judgement | None:
        if result.session in self._by_id:
            cause = f"this is a session's id; give the id of one of its answers, such as {result.id}"
            self._near_misses.setdefault(result.session, cause)
        if result.id not in self._by_id:
            return None
        own = answer_digest(result.verdict)
        self._near_misses[result.id] = (
            f"the answer's digest is {own}, not the label's; if its text has not changed, leave the digest out"
        )
        fitting = [each for each in self._by_id[result.id] if each.digest in (None, own)]
        self._matched.update(fitting)
        return fitting[-1] if fitting else None

    def unmatched(self) -> list[tuple[str, str]]:
        """The id of each judgement that has found no answer, and why."""
        unknown = "no answer has this id; give the input that the labels were made on"
        return [
            (name, self._near_misses.get(name, unknown))
            for name, judgements in self._by_id.items()
            for each in judgements
            if each not in self._matched
        ]


def answer_digest(verdict: Verdict) -> str:
    """Of the masked text, so that a labels file gives nothing away. It ties marks to the text that they fit."""
    return digest(verdict.answer or "")


def _read(path: Path) -> list[Judgement]:
    with open_text(path) as stream:
        text = stream.read()
    try:
        data = jsontext.loads(text)
    except ValueError as error:
        raise InputError(f"{path}: not a labels file, as it is not valid JSON: {error}") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f'{path}: not a labels file, as it lacks "format": "{FORMAT}"')
    if data.get("version") != VERSION:
        raise InputError(f"{path}: the labels have version {data.get('version')!r}; this groundwire reads {VERSION}")
    try:
        return _File.model_validate(data).answers
    except ValidationError as error:
        raise InputError(explain(error, path)) from None
