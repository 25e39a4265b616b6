"""Runs the statements in `cases/*.ptx`.

Each line is one statement. It is legal unless its comment names the rule that must report it:

    add.u32 %r1, %r2, %r3;
    add.b32 %r1, %r2, %r3;  // wrong-type
    mul.s32 %r1, %r2, %r3;  // missing-modifier: needs `.lo`, `.hi` or `.wide`

Text after the rule must be in the finding's message or help. `// error` stands for any rule.
Lines that start with `.version` or `.target` hold until the next such line. Any other line that
starts with a dot joins the module; a statement can declare its own registers inside `{ }`.
With the variable PTXAS set, ptxas confirms each verdict too.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from ptxlint.api import Linter

FILES = sorted((Path(__file__).parent / "cases").glob("*.ptx"))
OLDEST_TARGET_OF_PTXAS = 75

MODULE = """\
{version}
{target}
.address_size 64
.global .align 16 .b8 gbuf[256];
.const .align 16 .b8 cbuf[256];
.shared .align 128 .b8 sbuf[1024];
{declarations}
.visible .entry k(.param .u64 arg)
{{
    .reg .pred %p<8>;
    .reg .b8 %c<8>;
    .reg .b16 %h<16>;
    .reg .b32 %r<260>;
    .reg .b64 %rd<16>;
    .reg .u32 %u<8>;
    .reg .s32 %s<8>;
    .reg .f32 %f<260>;
    .reg .f64 %fd<16>;
    {half_pairs}
    .local .align 16 .b8 lbuf[64];
{statements}
L0:
    ret;
}}
"""


class Case(NamedTuple):
    statement: str
    rule: str
    text: str


def read_groups(path):
    """The file's cases, grouped by the header that they stand under."""
    header = {".version": ".version 9.5", ".target": ".target sm_90"}
    declarations, groups = [], {}
    for line in path.read_text().splitlines():
        statement, _, comment = (part.strip() for part in line.partition("//"))
        if statement.startswith(tuple(header)):
            header[statement.split()[0]] = statement
        elif statement.startswith("."):
            declarations.append(statement)
        elif statement:
            rule, _, text = comment.partition(": ")
            key = (*header.values(), " ".join(declarations))
            groups.setdefault(key, []).append(Case(statement, rule, text))
    return groups


def module(header, cases):
    """The source, and the line of its first case."""
    version, target, declarations = header
    statements = "\n".join(case.statement for case in cases)
    source = MODULE.format(
        version=version,
        target=target,
        declarations=declarations,
        half_pairs=".reg .f16x2 %hx<16>;" if "%hx" in statements else "",  # Old targets lack them.
        statements=statements,
    )
    return source, MODULE[: MODULE.index("{statements}")].count("\n") + 1


def agrees(case, findings):
    if len(findings) != 1:
        return not findings and not case.rule
    said = f"{findings[0].message} {findings[0].help}"
    return case.rule in (findings[0].rule, "error") and case.text in said


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_cases(path):
    linter, wrong = Linter(), []
    for header, cases in read_groups(path).items():
        source, first = module(header, cases)
        errors = [it for it in linter.lint_string(source) if it.severity == "error"]
        wrong += [f"{header}: {it.message}" for it in errors if it.line < first]
        for line, case in enumerate(cases, first):
            found = [finding for finding in errors if finding.line == line]
            if not agrees(case, found):
                said = [f"{it.rule}: {it.message} ({it.help})" for it in found]
                wrong.append(f"{case.statement} // {case.rule}: {case.text}\n    found {said}")
    assert not wrong, "\n".join(wrong)


def ptxas_accepts(header, cases, folder):
    path = folder / "case.ptx"
    path.write_text(module(header, cases)[0])
    arch = re.search(r"sm_\w+", header[1])[0]
    command = [os.environ["PTXAS"], f"-arch={arch}", "-c", path, "-o", folder / "case.o"]
    return subprocess.run(command, capture_output=True, timeout=60).returncode == 0


@pytest.mark.skipif("PTXAS" not in os.environ, reason="set PTXAS to compare with ptxas")
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_ptxas_agrees(path, tmp_path):
    wrong = [
        case.statement
        for header, cases in read_groups(path).items()
        if int(re.search(r"\d+", header[1])[0]) >= OLDEST_TARGET_OF_PTXAS
        for case in cases
        if ptxas_accepts(header, [case], tmp_path) == bool(case.rule)
    ]
    assert not wrong, "\n".join(wrong)
