"""Small pieces of the notation that all tables share."""

from collections.abc import Iterable


class TableError(Exception):
    """A file under `rules/` breaks the notation."""


def as_list(value: str | Iterable[str]) -> list[str]:
    """A key that holds one string or several."""
    return [value] if isinstance(value, str) else list(value)


def as_words(value: str | Iterable[str]) -> list[str]:
    return " ".join(as_list(value)).split()


def expand_series(word: str) -> list[str]:
    """`n<8..24/8>` is n8, n16 and n24."""
    head, opened, rest = word.partition("<")
    if not opened:
        return [word]
    series, _, tail = rest.partition(">")
    bounds, _, step = series.partition("/")
    first, _, last = bounds.partition("..")
    numbers = range(int(first), int(last) + 1, int(step or 1))
    return [f"{head}{number}{end}" for number in numbers for end in expand_series(tail)]


def expand_optional(text: str) -> list[str]:
    """Each way to keep or drop the parts in braces, those that keep the earlier parts first."""
    start = text.find("{")
    if start < 0:
        return [text]
    depth = 0
    for end in range(start, len(text)):
        depth += (text[end] == "{") - (text[end] == "}")
        if depth == 0:
            head, inner, tail = text[:start], text[start + 1 : end], text[end + 1 :]
            return expand_optional(head + inner + tail) + expand_optional(head + tail)
    raise TableError(f"unclosed brace in `{text}`")
