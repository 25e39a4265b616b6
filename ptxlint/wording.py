"""Small helpers for the text of messages."""

from collections.abc import Iterable

from ptxlint.problems import Edit, Fix, Problem, Span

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


def listing(words: Iterable[str], last: str = "or") -> str:
    """`a`, `b` or `c`, each in backticks."""
    *others, final = [f"`{word}`" for word in words]
    return f"{', '.join(others)} {last} {final}" if others else final


def more_uses(times: int) -> str:
    """The end of a message that stands for several uses of one feature."""
    return f" (the first of {times} uses)" if times > 1 else ""


def misspelt(
    span: Span, message: str, word: str, known: Iterable[str], cutoff: float = 0.7
) -> Problem:
    """A problem with an unknown word, which suggests the closest known one."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1, cutoff=cutoff)
    if not close:
        return Problem(span, message)
    fix = Fix(f"write `{close[0]}`", (Edit(span, close[0]),), safe=False)
    return Problem(span, message, f"did you mean `{close[0]}`?", fix)
