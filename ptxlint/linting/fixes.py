"""Applies fixes, and checks again, until none is left."""

from bisect import bisect_left
from collections.abc import Iterable

from ptxlint.linting.checker import Checked, Checker
from ptxlint.linting.editing import edited, reparsed
from ptxlint.problems import Edit, Fix

MOST_ROUNDS = 20


def fix(checker: Checker, checked: Checked, unsafe: bool) -> tuple[Checked, int]:
    """The result for the fixed text, and the number of fixes that it took."""
    count, seen = 0, {hash(checked.source.data)}
    for _ in range(MOST_ROUNDS):
        offered = [it.fix for it in checked.problems if it.fix and (it.fix.safe or unsafe)]
        edits, taken = _compatible(offered)
        if not edits:
            break
        after = _apply(checker, checked, edits)
        if hash(after.source.data) in seen or _is_harmed(checked, after):
            break
        seen.add(hash(after.source.data))
        checked, count = after, count + taken
    return checked, count


def fixed_bytes(data: bytes, before: Checked, after: Checked) -> bytes:
    """The new content of a file, with what `Source` left off its end."""
    return after.source.data + data[len(before.source.data) :]


def _compatible(fixes: Iterable[Fix]) -> tuple[list[Edit], int]:
    """The edits, in order, of fixes that do not touch one another. The rest wait a round."""
    edits: list[Edit] = []
    accepted: set[tuple[Edit, ...]] = set()
    taken = 0
    for offer in fixes:
        if offer.edits not in accepted:
            if any(_touches(edits, edit) for edit in offer.edits):
                continue
            accepted.add(offer.edits)
            for edit in offer.edits:
                edits.insert(_place(edits, edit), edit)
        taken += 1
    return edits, taken


def _place(edits: list[Edit], edit: Edit) -> int:
    """Fixes come nearly in order, so most belong at the end."""
    return len(edits) if edits and edits[-1] < edit else bisect_left(edits, edit)


def _touches(edits: list[Edit], edit: Edit) -> bool:
    index, (start, end) = _place(edits, edit), edit.span
    if index and start <= edits[index - 1].span.end:
        return True
    return index < len(edits) and edits[index].span.start <= end


def _apply(checker: Checker, checked: Checked, edits: list[Edit]) -> Checked:
    before = checked.source
    if before.data.startswith(b"\r\n", before.line_span(1).end):
        edits = [
            Edit(span, text.replace("\r\n", "\n").replace("\n", "\r\n")) for span, text in edits
        ]
    after = edited(before, edits)
    if checked.module is None:
        return checker.check(after)
    for function in checked.module.functions:
        function.forget()  # Or each round would add a model, as the collector is off.
    tree = reparsed(checker.session.parser, checked.module.tree, before, edits, after)
    return checker.check(after, tree)


def _is_harmed(before: Checked, after: Checked) -> bool:
    """Whether the edits broke a text that parsed."""

    def parses(checked: Checked) -> bool:
        return not any(it.rule in ("syntax-error", "missing-semicolon") for it in checked.problems)

    return parses(before) and not parses(after)
