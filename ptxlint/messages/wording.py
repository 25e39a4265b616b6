"""Lists, counts and users' text, as they appear in a message."""

import re
from collections.abc import Iterable
from itertools import chain

MOST_LISTED = 14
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


def dotted(words: Iterable[str], conjunction: str = "or") -> str:
    """A listing of modifiers, types or directives, which are kept without their dots."""
    return listing((f".{word}" for word in words), conjunction)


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


def printable(text: str) -> str:
    """One line that a terminal shows as it is: control characters become escapes like `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
