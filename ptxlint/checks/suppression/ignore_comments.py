"""The rules under which `ptxlint.linting.suppressions` reports a comment."""

from ptxlint.checks.rule import Rule

INVALID_SUPPRESSION = Rule(
    "invalid-suppression",
    "warning",
    """A suppression comment names no rule, or a rule that does not exist.

    It suppresses nothing. Write `// ptxlint: ignore[RULE]` for a statement, or
    `// ptxlint: ignore-file[RULE]` for the whole file.
    """,
    bad="frobnicate;  // ptxlint: ignore",
    good="frobnicate;  // ptxlint: ignore[unknown-opcode]",
)

UNUSED_SUPPRESSION = Rule(
    "unused-suppression",
    "warning",
    """A suppression comment suppresses nothing, although its rule ran.

    Left in place, it would hide the next real finding. A rule that is not selected, or that is
    held back by errors in the file, has not run.
    """,
    bad="mov.u32 %r1, 0;  // ptxlint: ignore[missing-modifier]",
    good="mov.u32 %r1, 0;",
)
