"""The rule under which a run that fell short is reported."""

from ptxlint.checks.rule import Rule
from ptxlint.problems import UNFINISHED_ANALYSIS

UNFINISHED = Rule(
    UNFINISHED_ANALYSIS,
    "note",
    """A kernel could not be run to its end, so it may have faults that were not found.

    The message says why, and which key of a launch would help. Select this rule to list such
    kernels among the findings, or to fail on them.

    Example:
      - .extern .func meet();
      + .func meet() { ret; }

        .visible .entry example()
        {
            call meet;
            bar.sync 0;
            ret;
        }
    """,
)
