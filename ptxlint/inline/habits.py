"""Makes one finding of a warning that a file earns again and again."""

from ptxlint.problems import Problem, Related

# These faults are usually latent, and a file that has many was written that way throughout.
# Up to these many are reported one by one.
_HABITS = {
    "missing-early-clobber": 5,
    "missing-memory-clobber": 1,
    "missing-volatile": 5,
    "split-carry-chain": 5,
    "unescaped-percent": 5,
}


def folded(problems: list[Problem]) -> list[Problem]:
    """The problems, which are in order, with each habit reported at its first place."""
    for rule, most_apart in _HABITS.items():
        alike = [it for it in problems if it.rule == rule]
        if len(alike) > most_apart:
            problems = [*(it for it in problems if it.rule != rule), _as_one(alike)]
    return problems


def _as_one(problems: list[Problem]) -> Problem:
    first, *others = problems
    edits = tuple(edit for it in problems if it.fix for edit in it.fix.edits)
    return first._replace(
        message=f"{first.message} (the first of {len(problems)} such statements in this file)",
        fix=first.fix and first.fix._replace(edits=edits),
        related=(*first.related, *(Related(it.span, "also here") for it in others)),
    )
