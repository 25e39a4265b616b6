"""Which statements are checked, skipped or left alone, and input that is broken."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptxlint.checks.registry import Registry
from ptxlint.engine import Engine
from ptxlint.inline import may_hold_asm
from ptxlint.linting.hosts import HostChecker
from ptxlint.model.module import Build
from ptxlint.model.shapes import Session
from ptxlint.problems import InputError
from ptxlint.syntax.source import Source

SUFFIXES = {"triton": ".py", "rust": ".rs"}
SAMPLES = [
    (SUFFIXES.get(file.stem, ".cu"), case.partition("\n")[2])
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt"))
    for case in re.split(r"^=== ", file.read_text(), flags=re.MULTILINE)[1:]
]


@pytest.fixture(scope="module")
def check():
    checker = HostChecker(Session(), Engine(Registry().all()), Build())
    return lambda text, suffix=".cu": checker.check(Source(text.encode()), suffix)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".cu", 'asm("mul." MODE ".s32 %0, %0, 3;" : "+r"(x));'),
        (".h", '#define LOAD(cop) asm("ld." #cop ".u32 %0, [%1];" : "=r"(x) : "l"(p))'),
        (".cu", 'asm(TEMPLATE : "+r"(x));'),
        (".cu", 'asm("ld.u32 %0, [%1];" : "=r"(x) : POINTER(p));'),
        (".cu", 'asm("mul%1.s32 %0, %0, 3;" : "+r"(x) : "C"(mode));'),
        (".cu", 'asm("ld.v%2.u32 {%0}, [%1];" : "=r"(x) : "l"(p), "n"(N));'),
        (".cu", 'asm("mul"\n#if A\n".lo"\n#endif\n".s32 %0, %0, 3;" : "+r"(x));'),
        (".cu", 'asm("not.b32 %0, %0;\\0" : "+r"(x));'),
        (".py", 'inline_asm_elementwise(f"mul.{mode}.s32 $0, $1, 3;", "=r,r")'),
        (".py", 'inline_asm_elementwise("mul.%s.s32 $0, $1, 3;" % mode, "=r,r")'),
        (".py", 'A = "mul"\nA += ".lo.s32 $0, $1, 3;"\ninline_asm_elementwise(A, "=r,r")'),
        (".py", 'A = "mul;"\ndef f(A): inline_asm_elementwise(A, "=r,r")'),
        (".py", 'inline_asm_elementwise("not.b32 $0, $1;", "=r" + ",r" * n)'),
        (".rs", 'fn f() { asm!(concat!("mul", mode!(), ".s32 {0}, 2, 3;"), out(reg32) x); }'),
    ],
)
def test_a_statement_that_cannot_be_known_is_counted_and_not_guessed_at(check, suffix, text):
    result = check(text, suffix)
    assert (result.problems, result.checked, result.skipped) == ([], 0, 1)


def test_host_assembly_is_not_counted(check):
    result = check('asm(LOCK "incl %0" : "+m"(x)); asm("pause"); asm("trap;");')
    assert (result.checked, result.skipped) == (1, 0)


def test_the_byte_search_knows_each_language():
    assert may_hold_asm(b"__asm__(", ".cuh")
    assert not may_hold_asm(b"import wasm", ".py")
    assert not may_hold_asm(b"mod wasm;", ".rs")


@pytest.mark.parametrize(
    "text",
    [
        "#if 1\n" * 1000 + "asm(",
        "{" * 5000 + 'asm("trap;");',
        "#if " + "(" * 5000 + "1" + ")" * 5000 + '\nasm("trap;");',
    ],
)
def test_deep_nesting_is_refused(check, text):
    with pytest.raises(InputError, match="nested deeper"):
        check(text)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.sampled_from(SAMPLES), st.data())
def test_damaged_code_gives_only_problems_within_the_file(check, sample, data):
    suffix, text = sample
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 8))
    text = text[:start] + data.draw(st.text('"\\%${}():;,#/*\n0r=é', max_size=3)) + text[end:]
    size = len(text.encode())
    for problem in check(text, suffix).problems:
        edits = problem.fix.edits if problem.fix else ()
        for span in (problem.span, *(it.span for it in (*edits, *problem.related))):
            assert 0 <= span.start <= span.end <= size
