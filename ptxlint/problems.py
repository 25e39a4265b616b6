"""What a check reports. Places are byte offsets into the checked source."""

from collections.abc import Callable
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

# A gap is a problem under one of these rules: a place that was not checked, with the reason as its
# message. Gaps are collected whether or not their rule is selected, so that a run can count them.
SKIPPED_ASM = "skipped-asm"
UNFINISHED_ANALYSIS = "unfinished-analysis"
GAP_RULES = (SKIPPED_ASM, UNFINISHED_ANALYSIS)

# `record(Span, (0, 1))` is `Span(0, 1)` at half the cost, for what is made by the thousand.
record = tuple.__new__


class Span(NamedTuple):
    start: int
    end: int

    def shifted(self, distance: int) -> "Span":
        return Span(self.start + distance, self.end + distance)


class Edit(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    safe: bool  # It is the single right answer, not a guess at intent.


class Related(NamedTuple):
    """Another place that explains a problem, such as its cause."""

    span: Span
    message: str


class Problem(NamedTuple):
    span: Span
    message: str
    help: str | None = None
    fix: Fix | None = None
    related: tuple[Related, ...] = ()
    rule: str = ""  # A rule's own check leaves this for the engine to fill in.

    def moved(self, place: Callable[[Span], Span]) -> "Problem":
        """The same problem with each of its spans passed through `place`."""
        fix = self.fix
        if fix:
            edits = tuple(Edit(place(edit.span), edit.text) for edit in fix.edits)
            fix = fix._replace(edits=edits)
        related = tuple(Related(place(other.span), other.message) for other in self.related)
        return self._replace(span=place(self.span), fix=fix, related=related)

    def shifted(self, distance: int) -> "Problem":
        return self.moved(lambda span: span.shifted(distance)) if distance else self


class InputError(Exception):
    """The input cannot be checked at all; the message says why."""
