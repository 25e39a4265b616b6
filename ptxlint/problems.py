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

CALLED_FROM = "called from here"  # The label of each of a problem's `calls`.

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
    calls: tuple[Span, ...] = ()  # As for a `Problem`.


class Problem(NamedTuple):
    span: Span
    message: str
    help: str | None = None
    fix: Fix | None = None
    related: tuple[Related, ...] = ()
    rule: str = ""  # A rule's own check leaves this for the engine to fill in.
    calls: tuple[Span, ...] = ()  # Those by which a run came into its function, the last first.

    @property
    def spans(self) -> list[Span]:
        """All that it points at."""
        edits = self.fix.edits if self.fix else ()
        places = [span for it in self.related for span in (it.span, *it.calls)]
        return [self.span, *self.calls, *places, *(it.span for it in edits)]

    def moved(self, place: Callable[[Span], Span]) -> "Problem":
        """The same problem with each of its spans passed through `place`."""
        span, message, advice, fix, related, rule, calls = self
        if fix:
            fix = fix._replace(edits=tuple(Edit(place(it.span), it.text) for it in fix.edits))
        related = related and tuple(
            Related(place(it.span), it.message, tuple(map(place, it.calls))) for it in related
        )
        return Problem(place(span), message, advice, fix, related, rule, tuple(map(place, calls)))

    def shifted(self, distance: int) -> "Problem":
        return self.moved(lambda span: span.shifted(distance)) if distance else self


class InputError(Exception):
    """The input cannot be checked at all; the message says why."""
