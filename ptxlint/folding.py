"""Shows people a fault that a file or a binary has again and again as one finding.

Only the display is folded. Suppressions, baselines, fixes and programs get each statement's own.
"""

import re
from collections.abc import Iterator, Sequence

from ptxlint.findings import Finding
from ptxlint.resources import load_table

# These faults are usually latent, and a file that has many was written that way throughout.
# Up to these many are shown one by one.
HABITS = {
    "missing-early-clobber": 5,
    "missing-memory-clobber": 1,
    "missing-volatile": 5,
    "split-carry-chain": 5,
    "unescaped-percent": 5,
}
# These report each use of a feature, which their message names.
USES = ("deprecated-form", "undocumented-form", "unsupported-arch", "unsupported-toolkit")
# Each target of a binary is linked by itself, and so has these anew.
_LINKING = ("duplicate-definition", "link-mismatch", "unchecked-prototype", "undefined-reference")


def repeats(findings: Sequence[Finding]) -> Iterator[list[int]]:
    """The indices of each set of findings that is shown as one."""
    sets: dict[tuple[str, ...], list[int]] = {}
    is_compiled = any(it.function for it in findings)
    simulated = {it["rule"] for it in load_table("faults.toml").values()} if is_compiled else ()
    for index, it in enumerate(findings):
        if it.rule in HABITS:
            likeness = ""
        elif it.rule in USES:
            likeness = it.message
        elif it.rule in _LINKING and it.snippet:
            likeness = it.snippet.text[it.snippet.start : it.snippet.end]  # The name.
        elif it.function and it.rule in simulated:  # The copies of unrolling and of targets.
            likeness = it.function + re.sub(r" in round \d+|-?\b\d+", "", it.message)
        else:
            continue
        sets.setdefault((it.rule, it.binary or it.path, likeness), []).append(index)
    return (indices for (rule, *_), indices in sets.items() if len(indices) > HABITS.get(rule, 1))


def folded(findings: Sequence[Finding]) -> list[Finding]:
    """Each set of repeats stands at its first place, and lists the others."""
    shown = dict(enumerate(findings))
    for start, *rest in repeats(findings):
        first, others = shown[start], [shown.pop(index) for index in rest]
        places = (it.as_place("also here") for it in others)
        count = f"and {len(rest)} like it"
        if first.rule in HABITS or first.rule in USES:
            count = f"the first of {len(rest) + 1} such statements in this file"
        shown[start] = first._replace(
            message=f"{first.message} ({count})", related=(*first.related, *places)
        )
    return list(shown.values())
