"""Sharing one match between instructions must never change a result."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sources import errors, kernel_text, read

from ptxlint.model.shapes import Session

MNEMONICS = (
    "add.s32 mov.u32 mov.b64 ld.global.u32 bra setp.eq.u32 bar.sync add ret vadd.u32.u32.u32"
)
OPERANDS = """%r1 %r7 %r8 %rd1 %f1 %p1 !%p1 -%r1 -%f1
    %r1+4 %r2.b0 %r2.b9 %tid.x %tid.q add mov g L _ 0 1 15 16
    -1 0x20 010 08 1+2 1|2 !1 (3) 1.5 1e+3 0f3F800000 -0f3F800000 WARP_SZ [%rd1] [%rd2+-8] [g+4] [4]
    {%r1,%r2} {%r1,_} %p1|%p2"""
instructions = st.builds(
    lambda guard, mnemonic, operands: f"{guard}{mnemonic} {', '.join(operands)}",
    st.sampled_from(["", "", "@%p1 ", "@!%p2 ", "@%r1 "]),
    st.sampled_from(MNEMONICS.split()),
    st.lists(st.sampled_from(OPERANDS.split()), max_size=3),
)


@pytest.fixture(scope="module")
def session():
    return Session()


def meaning(text, session):
    def strip(operand):
        items = [strip(item) for item in operand.items]
        return operand.kind, operand.value, operand.suffix, operand.sign, items

    return [
        (it.listing.reads(it.index), it.writes, [strip(binding.operand) for binding in it.bindings])
        for it in read(text, session).functions[0].listing
        if it.match.form
    ]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(lines=st.lists(instructions, min_size=1, max_size=12))
def test_a_run_gives_what_its_instructions_give_alone(lines, session):
    # A comment inside an instruction keeps it out of any run.
    in_run, alone = (
        kernel_text(".reg .b32 add, mov; L:\n" + "".join(f"{line}{end}\n" for line in lines))
        for end in (";", "/**/;")
    )
    assert [it[:4] for it in errors(in_run, session)] == [it[:4] for it in errors(alone, session)]
    assert meaning(in_run, session) == meaning(alone, session)


def test_where_any_name_is_allowed_other_tokens_keep_their_meaning(session):
    found = errors("add.s32 a, b, c;\nadd.s32 a, b, c-1;\nadd.s32 a, [b], c;\n", session)
    assert [error.line for error in found] == [1, 2, 3]


def test_a_repeated_fault_is_marked_on_each_of_its_mnemonics(session):
    body = "@%p1 mul.s32 %r1, %r2, 3;\n  @%p2   mul.s32 %r3, %r4, 50;\n"
    first, second = errors(kernel_text(body), session)
    assert first.text == "mul.s32"
    assert second == first._replace(line=first.line + 1)


def test_a_name_has_the_type_of_its_own_scope(session):
    body = ".reg .u32 t;\nadd.u32 t, t, 1;\n{ add.u32 t, t, 1;\n.reg .f64 t;\nadd.u32 t, t, 1;\n}"
    assert {error.line for error in errors(kernel_text(body), session)} == {11}


def test_a_shape_is_judged_by_each_files_own_target(session):
    body = "redux.sync.add.u32 %r1, %r2, -1;"
    assert errors(kernel_text(body, target="sm_80"), session) == []
    assert len(errors(kernel_text(body, target="sm_75"), session)) == 1


def test_names_are_unique_in_a_function():
    body = "A:\nmov.u32 %r1, 1;\n{ .reg .b32 %r1;\nA:\nadd.u32 %r1, %r2, %r1;\nbra A;\n}"
    function = read(kernel_text(body)).functions[0]
    _, add, bra, _ = function.listing
    assert (add.writes, function.listing.reads(add.index)) == (["%r1@1"], ["%r2", "%r1@1"])
    assert function.labels == {"A": 0, "A@1": 1}
    assert bra.bindings[0].operand.name == "A@1"


@pytest.mark.parametrize(
    ("body", "marked"),
    [
        ("mov.b32 %x6001, 0; mov.b32 %x6049, 0; mov.b32 %x6050, 0;", ["%x6050"]),
        ("{ .reg .b64 %x205; mov.b32 %x204, 0; mov.b32 %x205, 0; } mov.b32 %x205, 0;", ["%x205"]),
        ("{ .reg .b64 %x<205>; mov.b32 %x205, 0; mov.b32 %x204, 0; }", ["%x204"]),
        ("mov.b32 %x204, 0; { .reg .b64 %x<6000>; mov.b32 %x205, 0; }", ["%x205"]),
        ("{ .reg .b64 %x<6000>; mov.b64 %x204, 0; } mov.b64 %x205, 0;", ["%x205"]),
        ("{ mov.b32 %x204, 0; bra %x205; %x205: ret; }", []),
    ],
)
def test_a_large_range_keeps_its_bounds_and_yields_to_inner_names(body, marked):
    room = "// " + "-" * 20_000
    text = kernel_text(f".reg .b32 %x<6050>;\nmov.b32 %x0, 0; mov.b64 %rd0, 0;\n{body}\n{room}")
    assert [error.text for error in errors(text)] == marked
