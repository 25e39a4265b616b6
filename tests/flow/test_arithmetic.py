"""What the analyses make of arithmetic."""

from itertools import product

import numpy as np
import pytest
from expectations import kernel
from hypothesis import given, settings
from hypothesis import strategies as st
from sources import read

from ptxlint.flow.arithmetic import Operation, signed, wrapped
from ptxlint.flow.numbers import Numbers
from ptxlint.flow.uniformity import Uniformity
from ptxlint.flow.value_graph import Values
from ptxlint.isa.catalog import Isa
from ptxlint.resources import load_table


def final(body, register="%r2"):
    """A kernel with this body, and the value of a register at its end."""
    function = read(kernel(body, ".reqntid 64")).functions[0]
    assert function.body.problems == []
    return function, function.once(Values).register(len(function.listing.shapes) - 1, register)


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
        ("mov.u32 %r3, 0x108; bfe.u32 %r2, 0xabcd, 4, %r3;", 0xBC),
        ("bfe.s32 %r2, 0xabcd, 4, 8;", -0x44),
        ("bfe.s32 %r2, -1, 4, 0;", 0),
        ("bfe.s32 %r2, 0x80000000, 40, 3;", -1),
        ("bfi.b32 %r2, 0xff, 0x1234, 4, 4;", 0x12F4),
        ("mul24.lo.u32 %r2, 0x1000002, 4;", 8),
        ("mul24.lo.s32 %r2, 0xffffff, 4;", -4),
        ("mad.hi.u32 %r2, 0xffffffff, 16, 1;", 16),
        ("sad.u32 %r2, 3, 10, 100;", 107),
        ("clz.b32 %r2, 0x10000;", 15),
        ("bfind.s32 %r2, -5;", 2),
        ("bfind.u32 %r2, 0;", -1),
        ("brev.b32 %r2, 6;", 0x60000000),
        ("prmt.b32 %r2, 0x33221180, 0x77665544, 0x8741;", -0x88BBEF),
        ("lop3.b32 %r2, 0xf0, 0xcc, 0xaa, 0x96;", 0x96),
        ("shf.l.wrap.b32 %r2, 0xf0000000, 1, 36;", 0x1F),
        ("shf.r.clamp.b32 %r2, 5, 7, 40;", 7),
        ("szext.clamp.s32 %r2, 0x18, 4;", -8),
        ("bmsk.clamp.b32 %r2, 4, 3;", 0x70),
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
    assert function.once(Numbers).of(value).constant == expected


@pytest.mark.parametrize(
    "body", ["add.sat.s32 %r2, 1, 2;", "add.u16x2 %r2, %r3, %r3;", "cvt.rzi.u32.f32 %r2, 1.5;"]
)
def test_what_has_no_formula_is_not_taken_for_a_constant(body):
    function, value = final("mov.u32 %r3, 0xffff;" + body)
    assert function.once(Numbers).of(value).constant is None


def test_the_table_names_only_real_opcodes():
    table = load_table("operations.toml")
    assert set(table["computes"]) <= set(Isa().opcodes())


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
    actual = []
    for thread in 0, 1, 2, 37, 38:
        fixed, result = final(f"mov.u32 %r0, {thread}; mov.u32 %r1, {parameter};{body}")
        actual.append(fixed.once(Numbers).of(result).constant)
    function, value = final(body)
    number, step = function.once(Numbers).of(value), function.once(Uniformity).of(value).step
    assert all(number.low <= it <= number.high for it in actual)
    assert all((it - number.residue) % (number.stride or 2**32) == 0 for it in actual)
    if step is not None:
        assert {(actual[it + 1] - actual[it] - step) % 2**32 for it in (0, 1, 3)} == {0}


def exact(name, bits, is_signed, a, b):
    """The same primitives on Python's unbounded integers."""
    a, b, amount = *(signed(it, bits) if is_signed else it % 2**bits for it in (a, b)), b % 2**32
    quotient = abs(a) // abs(b or 1) * (-1 if (a < 0) != (b < 0) else 1)
    return {
        "add": a + b,
        "multiply": a * b,
        "multiply_high": a * b >> bits,
        "divide": quotient,
        "remainder": a - b * quotient,
        "min": min(a, b),
        "shift_left": a << min(amount % 2**bits, 64),
        "shift_right": a >> min(amount % 2**bits, 64),
    }[name]


edges = st.builds(lambda power, step: 2**power + step, st.integers(0, 64), st.integers(-2, 1))


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from(
        [
            "add",
            "multiply",
            "multiply_high",
            "divide",
            "remainder",
            "min",
            "shift_left",
            "shift_right",
        ]
    ),
    st.sampled_from([16, 32, 64]),
    st.booleans(),
    st.tuples(*[edges | st.integers(0, 2**64 - 1)] * 2),
)
def test_a_primitive_gives_one_result_on_numbers_and_on_arrays(name, bits, is_signed, pair):
    function = Operation(name, bits, bits, "signed" if is_signed else "unsigned").function
    a, b = (wrapped(it, bits) for it in pair)
    expected = wrapped(exact(name, bits, is_signed, a, b), bits)
    assert function(a, b) == expected
    assert function(np.array([a]), np.array([b])).tolist() == [expected]
    assert function(a, np.array([b])).tolist() == function(np.array([a]), b).tolist() == [expected]


@pytest.mark.parametrize(
    ("name", "count"), [("permute", 3), ("field", 3), ("insert", 4), ("reverse", 1), ("top_bit", 1)]
)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(edges, min_size=4, max_size=4))
def test_a_bit_operation_takes_any_mix_of_numbers_and_arrays(name, count, numbers):
    function, numbers = Operation(name, 32, 32).function, [it % 2**32 for it in numbers[:count]]
    for arguments in product(*[(it, np.array([it])) for it in numbers]):
        assert function(*arguments) == function(*numbers)
