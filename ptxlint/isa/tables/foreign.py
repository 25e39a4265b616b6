"""True hints for words from other languages, out of `rules/foreign.toml`."""

from ptxlint.messages.suggestions import rewrite
from ptxlint.problems import Problem
from ptxlint.resources import load_table


class ForeignWords:
    def __init__(self) -> None:
        self._entries: dict[tuple[str, str], dict[str, str]] = {
            (kind, word): entry
            for kind, rows in load_table("foreign.toml").items()
            for words, entry in rows.items()
            for word in words.split()
        }

    def advise(self, problem: Problem, kind: str, word: str) -> Problem | None:
        """The problem with help, if its word is among the table's `kind`."""
        entry = self._entries.get((kind, word.lower()))
        if entry is None:
            return None
        dot = "." if kind == "modifiers" else ""
        fix = rewrite(problem.span, dot + entry["write"]) if "write" in entry else None
        return problem._replace(help=entry["help"], fix=fix)
