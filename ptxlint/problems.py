"""What a check reports. Places are byte offsets into the checked source."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Span(NamedTuple):
    start: int
    end: int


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


class InputError(Exception):
    """The input cannot be checked at all; the message says why."""
