"""Statements that could not be checked."""

from ptxlint.checks.rule import Rule
from ptxlint.problems import SKIPPED_ASM

skipped_asm = Rule(
    SKIPPED_ASM,
    "note",
    """An asm statement could not be checked, or some of its instructions could not.

    The message says why: mostly, an instruction's name comes from another file or is worked out as
    the program runs. Select this rule to list such statements, or to fail on them.
    """,
    bad='asm(OPERATION ".s32 %0, %0, 3;" : "+r"(x));',
    good='#define OPERATION "add"\nasm(OPERATION ".s32 %0, %0, 3;" : "+r"(x));',
    subject="asm",
    suffix=".cu",
)
