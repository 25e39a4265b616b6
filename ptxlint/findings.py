"""A problem as users get it. Lines and columns count from 1, in characters; ends are exclusive."""

from typing import NamedTuple

from ptxlint.problems import CALLED_FROM, Severity


class Snippet(NamedTuple):
    """The line on which a place starts, cut if it is very long. `text[start:end]` is the place."""

    text: str
    start: int
    end: int


class Replacement(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class Repair(NamedTuple):
    title: str
    safe: bool  # It is the single right answer, not a guess at intent.
    edits: tuple[Replacement, ...]


class Place(NamedTuple):
    """Another place that explains a finding, or a line of the user's code that led to one."""

    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    snippet: Snippet | None
    path: str
    frames: tuple["Place", ...] = ()  # As for a `Finding`.


class Origin(NamedTuple):
    """What `.loc` says that the code was compiled from. A column of 0 is unknown."""

    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" + (f":{self.column}" if self.column else "")


class Finding(NamedTuple):
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    severity: Severity
    message: str
    help: str | None = None
    fix: Repair | None = None
    related: tuple[Place, ...] = ()
    origin: Origin | None = None
    snippet: Snippet | None = None
    code: str = ""  # What baselines and fingerprints know it by: its statement, without layout.
    function: str = ""  # In compiled code, the short name of the function that holds it.
    # For a warning or a note in compiled code: its line in the user's source, and then each call
    # there that led to it. The next two fields go with this one.
    frames: tuple[Place, ...] = ()
    source_code: str = ""  # The lines of `frames`, without layout.
    instruction: str = ""  # Its statement in the PTX, with short names.
    copies: int = 1  # How often it was found, in instantiations, unrolled loops and targets.
    binary: str = ""  # The library or the like that holds the module of `path`, if any.

    def __str__(self) -> str:
        it = self.in_source()
        return f"{it.path}:{it.line}:{it.column}: {it.severity}[{it.rule}]: {it.headline}"

    def in_source(self) -> "Finding":
        """The finding as people get it: on their own line if it has `frames`, and else as it is.

        The places that remain in the PTX lose their snippets.
        """
        if not self.frames:
            return self
        own, *callers = self.frames
        telling = (it for it in self.related if it.frames or it.message not in (self.help or ""))
        related = [place for it in telling for place in _in_source(it, self.frames)]
        instance = f" in `{self.function}`" if "<" in self.function else ""
        if self.instruction:
            callers.append(self.as_place(f"`{self.instruction}`{instance}")._replace(snippet=None))
        times = f"; found {self.copies} times in the PTX" if self.copies > 1 else ""
        return Finding(
            own.path,
            *own[:4],
            self.rule,
            self.severity,
            self.message + times,
            self.help,
            related=(*callers, *related),
            snippet=own.snippet,
            code=self.source_code,
        )

    @property
    def headline(self) -> str:
        """The message, and what tells it from others at its place, for a format of one line."""
        calls = [f"{it.path}:{it.line}" for it in self.related if it.message == CALLED_FROM]
        if self.origin:
            return f"{self.message} (from {self.origin})"
        return f"{self.message} (called from {', '.join(calls)})" if calls else self.message

    @property
    def copy_key(self) -> object:
        """Findings are copies if they have one rule and one chain of lines in the user's code."""
        lines = [(it.path, it.line) for it in self.frames]
        return (self.rule, *lines) if lines else id(self)

    def as_place(self, message: str) -> Place:
        region = self.line, self.column, self.end_line, self.end_column
        return Place(*region, message, self.snippet, self.path)

    @property
    def details(self) -> list[str]:
        """All that follows the message, for a format that has no field for it."""
        lines = [
            f"{'line ' if it.path == self.path else it.path + ':'}{it.line}: {it.message}"
            for it in self.related
        ]
        if self.origin:
            lines.append(f"compiled from {self.origin}")
        if self.help:
            lines.append(f"help: {self.help}")
        return lines


def _in_source(place: Place, beside: tuple[Place, ...]) -> list[Place]:
    """A place that shares its line with the finding also gets the call that tells them apart."""
    if not place.frames:
        return [place._replace(snippet=None)]
    shared = {(it.path, it.line) for it in beside}
    own = place.frames[0]
    apart = next((it for it in place.frames if (it.path, it.line) not in shared), own)
    through = apart._replace(message=f"{place.message}, through this call")
    here = own._replace(message=place.message)
    return [here] if apart is own else [here, through]
