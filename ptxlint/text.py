"""Small helpers for what people read."""

from collections.abc import Iterable

_MOST_LISTED = 50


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
    return otherwise or f"choose from {', '.join(names[:_MOST_LISTED])}"
