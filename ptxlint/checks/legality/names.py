"""Names that are declared twice."""

from ptxlint.checks.rule import Rule

duplicate_name = Rule(
    "duplicate-name",
    "error",
    """A name or a label is declared twice in one scope.

    A function's parameters and its outermost block are one scope. An inner block may hide a name.
    """,
    bad="SKIP:\nmov.u32 %r1, 0;\nSKIP:",
    good="{ SKIP: }\nmov.u32 %r1, 0;\n{ SKIP: }",
)
