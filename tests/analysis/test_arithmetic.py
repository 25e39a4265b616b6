"""What the analyses make of arithmetic."""

import pytest
from expectations import kernel
from hypothesis import given, settings
from hypothesis import strategies as st
from sources import read

from ptxlint.analysis.numbers import Numbers
from ptxlint.analysis.threads import Threads
from ptxlint.analysis.values import Values
from ptxlint.isa.catalog import Isa
from ptxlint.resources import load_table


def final(body, register="%r2"):
    """A kernel with this body, and the value of a register at its end."""
    function = read(kernel(body, ".reqntid 64")).functions[0]
    assert function.body.problems == []
    return function, function.once(Values).register(len(function.shapes) - 1, register)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("add.u32 %r2, 0x7fffffff, 1;", -(2**31)),
        ("neg.s32 %r2, 5;", -5),
        ("abs.s32 %r2, -5;", 5),
        ("mul.hi.u32 %r2, 0xffffffff, 16;", 15),
        ("mul.hi.s32 %r2, -1, 16;", -1),
        ("mad.wide.u16 %r2, 0xffff, 2, 1;", 0x1FFFF),
        ("div.s32 %r2, -7, 2;", -3),
        ("rem.s32 %r2, -7, 2;", -1),
        ("div.u32 %r2, -2, 2;", 2**31 - 1),
        ("min.u32 %r2, -1, 3;", 3),
        ("max.s32 %r2, -1, 3;", 3),
        ("shr.s32 %r2, -8, 40;", -1),
        ("shr.u32 %r2, -8, 28;", 15),
        ("shl.b32 %r2, 1, 32;", 0),
        ("bfe.u32 %r2, 0xabcd, 4, 8;", 0xBC),
        ("popc.b32 %r2, -1;", 32),
        ("cnot.b32 %r2, 0;", 1),
        ("mov.u16 %h1, 0x8000; cvt.s32.s16 %r2, %h1;", -0x8000),
        ("mov.u16 %h1, 0x8000; cvt.u32.u16 %r2, %h1;", 0x8000),
        ("setp.lo.u32 %p1, 1, -1; selp.u32 %r2, 7, 8, %p1;", 7),
        ("setp.lt.s32 %p1|%p2, 1, -1; selp.u32 %r2, 7, 8, !%p2;", 8),
        ("setp.eq.u32 %p1, 1, 1; setp.eq.xor.u32 %p2, 2, 2, %p1; selp.u32 %r2, 7, 8, %p2;", 8),
    ],
)
def test_an_instruction_computes(body, expected):
    function, value = final(body)
    spread = function.once(Threads).of(value)
    assert (spread.table, spread.is_exact) == ([expected], True)


@pytest.mark.parametrize(
    "body", ["add.sat.s32 %r2, 1, 2;", "add.u16x2 %r2, %r3, %r3;", "cvt.rzi.u32.f32 %r2, 1.5;"]
)
def test_what_has_no_formula_is_not_taken_for_a_constant(body):
    function, value = final("mov.u32 %r3, 0xffff;" + body)
    assert function.once(Numbers).of(value).constant is None


def test_the_table_names_only_real_opcodes():
    table = load_table("operations.toml")
    assert {*table["computes"], *table["teams"]} <= set(Isa().opcodes())


steps = st.one_of(
    st.builds(
        "{} %r2, %r2, {};".format,
        st.sampled_from(["add.s32", "sub.s32", "mul.lo.s32", "and.b32", "or.b32", "xor.b32"]),
        st.sampled_from([-16, -3, 1, 2, 4, 7, 12, 32, 96, "%r0", "%r1"]),
    ),
    st.builds(
        "{} %r2, %r2, {};".format,
        st.sampled_from(["shl.b32", "shr.u32", "shr.s32", "rem.u32", "div.u32"]),
        st.integers(1, 5),
    ),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(steps, max_size=4), st.integers(0, 70))
def test_what_is_claimed_for_any_parameter_holds_for_each(lines, parameter):
    body = "mov.u32 %r2, %r0;" + "".join(lines)
    fixed, result = final(f"mov.u32 %r1, {parameter};{body}")
    actual = [fixed.once(Threads).of(result).at(thread) for thread in range(64)]
    function, value = final(body)
    number, spread = function.once(Numbers).of(value), function.once(Threads).of(value)
    assert all(number.low <= it <= number.high for it in actual)
    assert all((it - number.residue) % (number.stride or 2**32) == 0 for it in actual)
    if spread.step is not None:
        shared = {(it - spread.at(thread)) % 2**32 for thread, it in enumerate(actual)}
        assert len(shared) == 1
        assert shared == {0} or not spread.is_exact
