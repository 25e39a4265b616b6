"""Skipping the blocks that repeat a sound one must never change a result."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sources import REGISTERS, module_text, read

from ptxlint.linting.checker import Checkers
from ptxlint.project.settings import Settings
from ptxlint.syntax.source import Source

CHECKERS = Checkers()
SHUFFLE = "{{ .reg .pred p; shfl.sync.up.b32 {0}|p, {1}, 1, 0, -1; @p add.s32 {0}, {0}, 1; }}"
BLOCKS = [
    SHUFFLE,
    "{{ .reg .b64 {0}; mov.b64 {1}, 0; }}",
    "{{ .reg .b64 %r<2>; mov.b32 {0}, 0; }}",
    "{{ .reg .b32 t; {{ mov.b32 t, {0}; }} }}",
    "{{ bar.sync {0}; }}",
    "{{ L: bra {0}; }}",
    "{{ .reg {0} x; }}",
    "{{ .param .b32 a; // {1}\n@%p1 st.param.b32 [a], {0}; }}",
    "{{ mov.b32 {0}, {1}; }}",
    "{{ mov.b32 {0} {1}; }}",
    "{{ .target {0}\n}}",
    "{{ L: .shared .b8 {0}[50000]; }}",
    "{{ redux.sync.add.u32 {0}, %r2, -1; }}",
    ".reg .b32 {0};",
    "mov.b32 {0}, {1};",
    "}} .entry other() {{ .reg .b64 %r<8>; .reg .b32 t;",
]
WORDS = "%r1 %r2 %r7 %r8 %rd1 t u L 1 15 16 .b32 .b33 sm_75"
words = st.sampled_from(["%r1", "%r2"] * 7 + WORDS.split())
lines = st.builds(str.format, st.sampled_from(BLOCKS), words, words)


def kernel(body):
    return module_text(f".entry k() {{\n{REGISTERS}\n{body}\n}}")


def errors(text, severity):
    checked = CHECKERS.for_file("a.ptx", Settings(severity=severity)).check(Source(text.encode()))
    return [it for it in checked.problems if checked.rules[it.rule].severity == "error"]


def test_only_one_of_the_alike_blocks_is_read():
    blocks = "\n".join(SHUFFLE.format(f"%r{n}", "%r0") for n in range(8))
    [function] = read(kernel(blocks)).functions
    assert (len(function.skimmed_body.scopes), len(function.body.scopes)) == (2, 9)


@pytest.mark.parametrize(
    ("block", "sound", "faulty"),
    [
        (0, "%r1 %r2", "%r1 %r8"),
        (0, "%r1 %r2", "%rd1 %r2"),
        (1, "%r1 %r1", "%r1 %r2"),
        (2, "%r7 _", "%r1 _"),
        (3, "%r1 _", "%rd1 _"),
        (4, "15 _", "16 _"),
        (5, "L _", "M _"),
        (8, "%r1 0x1", "%r1 0xg"),
    ],
)
@pytest.mark.parametrize("between", ["", f"}} .entry other() {{ {REGISTERS}"])
def test_a_sound_block_does_not_vouch_for_a_faulty_one(block, sound, faulty, between):
    first, second = (BLOCKS[block].format(*it.split()) for it in (sound, faulty))
    assert errors(kernel(f"{first}\n{between}\n{first}"), "error") == []
    text = kernel(f"{first}\n{between}\n{second}\n{second}")
    assert errors(text, "error") == errors(text, "warning") != []


def test_a_block_does_not_see_a_later_declaration():
    text = kernel("{ mov.b32 %r1, 0; } { mov.b32 t, 0; }\n.reg .b32 t;")
    assert [it.rule for it in errors(text, "error")] == ["undeclared-name"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(lines, min_size=2, max_size=5))
def test_any_blocks(lines):
    text = kernel("\n".join(lines))
    assert errors(text, "error") == errors(text, "warning")


PARTS = "{ } { } ; ret; L: a::b .reg .param .loc 1 2 .target .entry k() @p {a,b} , ] // \n \n = #"


def outlined(text):
    def tree(block):
        return [tree(it) if it.kind == "block" else tuple(it) for it in block.items]

    outline = read(text).outline
    return tree(outline.root), outline.problems


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS.split(" ")), max_size=8))
def test_a_plain_block_has_the_outline_that_any_other_would_have(parts):
    plain, other = (f"{{{start} ret; {' '.join(parts)} ret; }}" for start in ("//a\n", "/**/"))
    (first, problems), (second, others) = outlined(plain), outlined(other)
    assert (first[0][1:], first[1:], problems) == (second[0][1:], second[1:], others)
