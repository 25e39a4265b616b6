"""What a match tells the checks, the fixes that it offers, and that nothing makes it crash."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptxlint.isa.catalog import Isa
from ptxlint.isa.help import describe_match, describe_opcode, next_modifiers
from ptxlint.isa.symbols import Facts, Names, Symbol
from ptxlint.isa.targets import Platform
from ptxlint.problems import Span
from ptxlint.syntax.parser import Parser

ISA = Isa()
PARSER = Parser()
FACTS = {
    "%p": Facts("register", "reg", "pred"),
    "%r": Facts("register", "reg", "b32"),
    "%f": Facts("register", "reg", "f32"),
    "%rd": Facts("register", "reg", "b64"),
    "%v": Facts("register", "reg", "b32", vector=2),
    "tile": Facts("variable", "shared", "b8", dimensions=(64,)),
    "image": Facts("variable", "tex", "u64"),
    "done": Facts("label"),
    "anything": Facts("unknown"),
}


def resolve(name):
    return Symbol(name, FACTS[name], Span(0, 0)) if name in FACTS else ISA.special_register(name)


def match(text):
    (instruction,), _ = PARSER.parse_statements(text)
    return ISA.match(instruction, Names(resolve, lambda offset: 1))


def test_a_match_gives_slots_roles_and_sizes():
    found = match("ld.v2.shared.f32 {%f, %f}, [tile+8];")
    assert (found.opcode, found.name, found.problems) == ("ld", "ld", ())
    assert found.modifiers == {"vec": "v2", "space": "shared", "type": "f32"}
    result, address = found.bindings
    assert (result.role, result.type, result.is_address) == ("write", "f32", False)
    assert (address.role, address.space, address.bytes) == ("read", "shared", 8)
    assert found.holds("type*vec=64 and a=variable and not .volatile")
    assert not found.holds("space=global or .nc")


def test_a_pair_is_two_bindings():
    found = match("shfl.sync.up.b32 %r|%p, %r, 1, 0, -1;")
    assert [it.role for it in found.bindings] == ["write", "write", *["read"] * 4]
    assert found.bindings[-1].name == "membermask"
    assert "collective" in found.effects


def test_aligned_is_an_effect():
    assert "aligned" in match("barrier.sync.aligned 0;").effects
    assert "aligned" not in match("barrier.sync 0;").effects


def test_a_variable_of_the_old_tex_space_is_a_texture():
    assert match("tex.1d.v4.f32.s32 {%f, %f, %f, %f}, [image, {%r}];").problems == ()


def test_only_limits_make_values_matter():
    assert not match("add.u32 %r, %r, 1;").depends_on_values
    assert match("bar.sync 1;").depends_on_values
    assert match("bar.sync 99;").depends_on_values
    assert not match("add.u32 %r, %rd, 1;").depends_on_values


def test_an_undeclared_name_leaves_the_form_known():
    found = match("@!%q add.u32 %r, %q, %x+4;")
    assert found.form is not None
    assert [(it.rule, it.span) for it in found.problems] == [
        ("undeclared-name", Span(2, 4)),
        ("undeclared-name", Span(17, 19)),
        ("undeclared-name", Span(21, 23)),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "ld.v4.u32 anything, [anything];",
        "@anything bra anything;",
        "call (anything), anything, (anything);",
        "mov.b64 %rd, {anything, anything};",
        "setmaxnreg.inc.sync.aligned.u32 anything;",
    ],
)
def test_an_unknown_symbol_fits_anywhere(text):
    assert match(text).problems == ()


@pytest.mark.parametrize(
    ("text", "fixed", "is_safe"),
    [
        ("setmaxnreg.inc.u32 64;", "setmaxnreg.inc.sync.aligned.u32 64;", True),
        ("add.ftz.ftz.f32 %f, %f, %f;", "add.ftz.f32 %f, %f, %f;", True),
        ("mul.s32.lo %r, %r, %r;", "mul.lo.s32 %r, %r, %r;", True),
        ("ld.nc.u32 %r, [%rd];", "ld.global.nc.u32 %r, [%rd];", False),
        ("ld.globl.u32 %r, [%rd];", "ld.global.u32 %r, [%rd];", False),
        ("mvo.u32 %r, 1;", "mov.u32 %r, 1;", False),
        ("add.s32 %rd, %rd, 1;", "add.s64 %rd, %rd, 1;", False),
        ("add.f32 %f, %f, -2;", "add.f32 %f, %f, -2.0;", False),
        ("ld.u32 %r, %rd+4;", "ld.u32 %r, [%rd+4];", False),
    ],
)
def test_fixes(text, fixed, is_safe):
    (problem,) = match(text).problems
    (edit,) = problem.fix.edits
    assert text[: edit.span.start] + edit.text + text[edit.span.end :] == fixed
    assert problem.fix.safe == is_safe
    assert match(fixed).problems == ()


def test_a_choice_is_left_to_the_writer():
    (problem,) = match("mul.s32 %r, %r, %r;").problems
    assert problem.fix is None


@pytest.mark.parametrize("modifiers", [".sat" * 3000, ".f16.f32" * 12, ".row.col.s8" * 8])
def test_a_flood_of_modifiers_gets_one_finding(modifiers):
    assert len(match(f"mma{modifiers} %r;").problems) == 1


OPERANDS = [
    *FACTS,
    *("!%p", "-%r", "%r+4", "%v.x", "%r.h0", "%tid", "%tid.x", "_", "1", "1.5", "tile[%r]"),
    *("[%rd]", "[tile]", "[4]", "[%rd, {%r}]", "{%r}", "{%r, _}", "{1, 2}", "%r|%p", "(%r)"),
]


@st.composite
def statements(draw):
    form = draw(st.sampled_from(ISA.forms(draw(st.sampled_from(ISA.opcodes())))))
    parts = [part for part in form.spelling.parts if part.values]
    kept = [part for part in parts if draw(st.integers(0, 9)) < (2 if part.braces else 9)]
    words = [draw(st.sampled_from(part.values)) for part in kept]
    words += draw(st.lists(st.sampled_from(["u32", "sync", "global", "nonsense"]), max_size=1))
    count = len(draw(st.sampled_from(form.layouts)).places)
    operands = [draw(st.sampled_from(OPERANDS)) for _ in range(count)]
    return f"{'.'.join([form.opcode, *words])} {', '.join(operands)};"


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(statements())
def test_a_mismatch_gets_one_finding_inside_the_statement(text):
    found = match(text)
    assert len(found.problems) == (found.form is None)
    for problem in found.problems:
        assert 0 <= problem.span.start < problem.span.end <= len(text)
        assert problem.rule
        assert "``" not in problem.message
        assert "  " not in problem.message


def test_describe_opcode():
    assert describe_opcode(ISA, "dp4a").splitlines()[2:] == [
        "  dp4a.atype.btype d, a, b, c",
        "      .atype  .u32 .s32",
        "      .btype  .u32 .s32",
        "      d       result: .u32",
        "      a       .atype",
        "      b       .btype",
        "      c       .u32",
        "      needs   PTX 5.0, sm_61 or later",
    ]


def test_every_opcode_can_be_described():
    for opcode in ISA.opcodes():
        assert f"  {opcode}" in describe_opcode(ISA, opcode)


def test_describe_match():
    text = describe_match(match("ld.shared::cta.v2.b32 {%r, %r}, [tile];"))
    assert "- `d`: 2 x `.b32`, written" in text
    assert "- `a`: a `.shared::cta` address, 8 bytes read" in text
    assert text.endswith("Needs PTX 7.8.")


def test_next_modifiers():
    def after(text, target="sm_90a"):
        return next_modifiers(ISA, text, Platform((8, 0), ISA.targets.get(target)))

    assert after("dp2a") == ["lo", "hi"]
    assert after("dp2a.lo.") == ["u32", "s32"]
    assert after("dp2a.lo.u32.s32") == []
    assert after("dp2a", "sm_60") == []
    assert after("nonsense") == []
    assert "L2::cache_hint" in after("ld.global", "sm_80")
    assert "L2::cache_hint" not in after("ld.global", "sm_75")


@pytest.mark.parametrize(("pair", "half"), [("%rd|%p", "first"), ("%r|%f", "second")])
def test_a_message_names_the_half_of_a_pair(pair, half):
    [problem] = match(f"shfl.sync.up.b32 {pair}, %r, 1, 0, -1;").problems
    assert problem.message.startswith(f"the {half} half of operand 1 is ")
