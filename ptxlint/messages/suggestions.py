"""Fixes and "did you mean" advice that several rules offer."""

from collections.abc import Iterable

from ptxlint.problems import Edit, Fix, Problem, Span

_MOST_CHOICES = 50


def rewrite(span: Span, text: str, safe: bool = False) -> Fix:
    return Fix(f"write `{text}`", (Edit(span, text),), safe)


def missing_semicolon(end: int) -> Problem:
    fix = Fix("add `;`", (Edit(Span(end, end), ";"),), safe=True)
    message = "expected `;` at the end of this statement"
    return Problem(Span(end - 1, end), message, fix=fix, rule="missing-semicolon")


def set_version(number: Span, version: str) -> Fix:
    return Fix(f"write `.version {version}`", (Edit(number, version),), safe=False)


def similar(word: str, candidates: Iterable[str]) -> list[str]:
    """The candidates that the word may be a slip for, the closest first."""
    from difflib import get_close_matches

    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    found = get_close_matches(word.lower(), by_lower_case, n=5, cutoff=0.65)
    swapped = [it for it in by_lower_case if sorted(it) == sorted(word.lower())]
    return [by_lower_case[it] for it in dict.fromkeys([*swapped, *found])]


def misspelt(span: Span, message: str, word: str, known: Iterable[str]) -> Problem:
    """A problem with an unknown word, which suggests the closest known one."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1, cutoff=0.7)
    if not close:
        return Problem(span, message)
    return Problem(span, message, f"did you mean `{close[0]}`?", rewrite(span, close[0]))


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """What to say after "unknown word": the closest name, or else `otherwise` or all of them."""
    from difflib import get_close_matches

    names = list(known)
    if closest := get_close_matches(word.lower(), names, n=1):
        return f"did you mean `{closest[0]}`?"
    return otherwise or f"choose from {', '.join(names[:_MOST_CHOICES])}"
