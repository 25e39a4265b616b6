"""What an asm statement tells its compiler, set against what its template does."""

from functools import partial

from ptxlint.checks.rule import rule

SEVERITY = "error"
FOR_HOSTS = True

asm_rule = partial(rule, subject="asm", suffix=".cu")
