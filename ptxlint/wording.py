"""Small helpers for what people read."""

import re
from collections.abc import Iterable
from itertools import chain

from ptxlint.problems import Edit, Fix, Problem, Span

MOST_LISTED = 14
_MOST_CHOICES = 50
PLACES = {
    "module": "outside functions",
    "body": "in a function's body",
    "section": "in a `.section`",
    "entry": "in the header of an `.entry`",
    "func": "in the header of a `.func`",
    "callprototype": "in a `.callprototype`",
}


def places(names: Iterable[str]) -> str:
    return ", or ".join(PLACES[name] for name in names)


def series(phrases: Iterable[str], conjunction: str = "or") -> str:
    """`a, b or c`. A long list keeps its two ends."""
    items = list(dict.fromkeys(phrases))
    if len(items) > MOST_LISTED:
        items = [*items[: MOST_LISTED // 2], "...", *items[-2:]]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def listing(words: Iterable[str], conjunction: str = "or") -> str:
    """A series of words, each in backticks."""
    return series((f"`{word}`" for word in words), conjunction)


def all_names(names: Iterable[str]) -> str:
    """Like `listing`, but it leaves none out. A long row reads "`%r0` to `%r63`"."""
    rows: list[list[str]] = []
    successor = None
    for name in dict.fromkeys(names):
        if name != successor:
            rows.append([])
        rows[-1].append(f"`{name}`")
        successor = re.sub(r"\d{1,9}$", lambda number: str(int(number[0]) + 1), name)
    *first, last = chain(*(it if len(it) <= 4 else [f"{it[0]} to {it[-1]}"] for it in rows))
    return f"{', '.join(first)} and {last}" if first else last


def rewrite(span: Span, text: str, safe: bool = False) -> Fix:
    return Fix(f"write `{text}`", (Edit(span, text),), safe)


def missing_semicolon(end: int) -> Problem:
    fix = Fix("add `;`", (Edit(Span(end, end), ";"),), safe=True)
    message = "expected `;` at the end of this statement"
    return Problem(Span(end - 1, end), message, fix=fix, rule="missing-semicolon")


def set_version(number: Span, version: str) -> Fix:
    return Fix(f"write `.version {version}`", (Edit(number, version),), safe=False)


def misspelt(span: Span, message: str, word: str, known: Iterable[str]) -> Problem:
    """A problem with an unknown word, which suggests the closest known one."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1, cutoff=0.7)
    if not close:
        return Problem(span, message)
    return Problem(span, message, f"did you mean `{close[0]}`?", rewrite(span, close[0]))


def printable(text: str) -> str:
    """One line that a terminal shows as it is: control characters become escapes like `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """What to say after "unknown word": the closest name, or else `otherwise` or all of them."""
    from difflib import get_close_matches

    names = list(known)
    if closest := get_close_matches(word.lower(), names, n=1):
        return f"did you mean `{closest[0]}`?"
    return otherwise or f"choose from {', '.join(names[:_MOST_CHOICES])}"
