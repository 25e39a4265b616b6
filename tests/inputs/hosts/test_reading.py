"""Which statements are checked, skipped or left alone, and input that is broken."""

import re
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptxlint.checks.registry import Registry
from ptxlint.inputs.hosts import may_hold_asm
from ptxlint.linting.engine import Engine
from ptxlint.linting.hosts import HostChecker
from ptxlint.model.module import Build
from ptxlint.model.shapes import Session
from ptxlint.problems import InputError
from ptxlint.syntax.source import Source

SUFFIXES = {"triton": ".py", "python": ".py", "rust": ".rs", "julia": ".jl", "llvm": ".ll"}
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
    ("suffix", "text", "reason"),
    [
        (".cu", 'asm(TEMPLATE : "+r"(x));', "`TEMPLATE`"),
        (".cu", 'asm("not.b32 %0, %0;" MORE(1) : "+r"(x));', "`MORE(1)`"),
        (".h", '#define STEP(op) asm(#op ".u32 %0, %0;" : "+r"(x))', "`#op`"),
        (".cu", '__device__ void f() { asm("%1.s32 %0, 3;" : "=r"(x) : "C"(name)); }', "`%1`"),
        (".cu", 'asm("not.b32 %0, %0;" : "+r"(x);', "brackets"),
        (".cu", 'asm("mov %0, 1;" : "=r"(x));', "not clear"),
        (
            ".cu",
            "asm(" + "".join(f'\n#if A{n}\n"trap;"\n#endif\n' for n in range(9)) + ");",
            "many ways",
        ),
        (".cc", 'out << "asm(\\"not.b32 %0, %0;\\" : \\"+r\\"(x));";', "a piece"),
        (".py", 'inline_asm_elementwise(f"{name}.s32 $0, $1, 3;", "=r,r")', "`{name}`"),
        (".py", 'import cutlass\nllvm.inline_asm(t, [], build(), "")', "`build()`"),
        (".py", 'ptx = f".version 8.0\\n.target sm_80\\n.entry {name}() {{}}"', "is built"),
        (".rs", "fn f() { asm!(template!(), out(reg32) x); }", "`template!()`"),
        (".jl", 'using CUDA\n@asmcall($text, "=r", Int32, Tuple{})', "`$text`"),
        (".ll", 'module asm ".global .u32 count;"', "module asm"),
    ],
)
def test_a_statement_that_cannot_be_checked_is_a_gap_with_its_reason(check, suffix, text, reason):
    result = check(text, suffix)
    [gap] = result.problems
    assert (gap.rule, result.checked, result.skipped) == ("skipped-asm", 0, 1)
    assert reason in gap.message


VALID = {
    "{ .reg .pred p; setp.ne.s32 p, $3, 0; @!p mov.u32 $0, 0; @p ld.u32 $0, [$2+4]; }": "=r,0,l,r",
    "ldmatrix.sync.aligned.m8n8.x2.trans.shared::cta.b16 {$0, $1}, [$2];": "=r,=r,r",
    "{ .reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [$0], $1; @!p bra L; }": "r,r",
}


@pytest.mark.parametrize(("template", "constraints"), VALID.items())
def test_a_hole_in_place_of_any_part_of_a_valid_instruction_gives_no_error(
    check, template, constraints
):
    cuts = sorted({at for token in re.finditer(r"[$\w:]+|\S", template) for at in token.span()})
    for start, end in combinations(cuts, 2):
        if ";" not in template[start : end - 1] and not re.match(
            r"\w", template[end - 1 : end + 1][-1]
        ):
            built = f"{template[:start]!r} + hole + {template[end:]!r}"
            call = f"inline_asm_elementwise({built}, {constraints!r}, is_pure=False)"
            assert {it.rule for it in check(call, ".py").problems} <= {"skipped-asm"}, built


@pytest.mark.parametrize(
    ("suffix", "first", "link", "last"),
    [
        (".cu", '#define A0 "trap;"\n', "#define A{1} A{0} A{0}\n", "asm(A60);"),
        (".py", 'a0 = "trap;"\n', "a{1} = a{0} + a{0}\n", 'inline_asm_elementwise(a60, "")'),
        (".py", "", "", 'inline_asm_elementwise("trap;" * 10000000000, "")'),
    ],
)
def test_a_template_that_doubles_without_end_is_skipped(check, suffix, first, link, last):
    text = first + "".join(link.format(n, n + 1) for n in range(60)) + last
    assert check(text, suffix).skipped == 1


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


@settings(max_examples=1000, derandomize=True, deadline=None)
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
