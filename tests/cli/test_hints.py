"""A hint is true, and a fix keeps the meaning or says what it changes."""

import math
import re
import struct

import pytest
from commands import kernel

from ptxlint import Linter
from ptxlint.isa.catalog import Isa
from ptxlint.resources import load_table

LINTER = Linter()
FLOATS = ".reg .f32 f; .reg .f64 d; .reg .pred p;"


def only_error(*lines):
    [error] = [it for it in LINTER.lint_string(kernel(FLOATS, *lines)) if it.severity == "error"]
    return error


def test_words_from_other_languages_through_the_command(project):
    written = ["mov.u32 %r0, %threadIdx.x;", "mod.u32 %r1, %r0, 3;", "cmp.lt.u32 p, %r1, 1;"]
    meant = ["mov.u32 %r0, %tid.x;", "rem.u32 %r1, %r0, 3;", "setp.lt.u32 p, %r1, 1;"]
    rest = ["END:", "exp.approx.f32 f, 1.0;", "__syncthreads();"]
    project.write("a.ptx", kernel(FLOATS, *written, "jmp END;", *rest))
    exp, barrier = project.findings("--fix", "--unsafe-fixes")
    assert project.read("a.ptx") == kernel(FLOATS, *meant, "bra END;", *rest)
    assert ("log2(e)" in exp["help"], exp["fix"]) == (True, None)
    assert barrier["help"] == "write `bar.sync 0;`"


@pytest.mark.parametrize(
    ("line", "replacement"),
    [
        ("mov.f32 f, 0x3f800000;", "0f3F800000"),
        ("mov.f64 d, 0x3ff0000000000000;", "0d3FF0000000000000"),
        ("mov.f32 f, 16;", "16.0"),
        ("mov.f32 f, -1;", "-1.0"),
        ("mov.f32 f, 0x10;", None),
        ("mov.f64 d, 0x3f800000;", None),
        ("mov.f32 f, 1/2;", None),
        ("setp.lte.s32 p, 1, 2;", ".le"),
        (".reg .float x;", ".f32"),
        (".reg .i32 x;", None),
        ("mod.f32 f, 1.0, 2.0;", None),
        ("tan.approx.f32 f, 1.0;", None),
        ("mov.u32 %r1, %laneID;", "%laneid"),
        (".reg .b32 x1<4>; mov.b32 x2, 1;", None),
        (".reg .b32 sum1; mov.b32 sum2, 1;", None),
        ("ld.u32 %r1, %tid.x;", None),
        (".f32 x;", None),
    ],
)
def test_what_a_fix_writes(line, replacement):
    fix = only_error(line).fix
    assert (fix and fix.edits[0].text) == replacement


@pytest.mark.parametrize("label", ["done\n", "done;", "done // the end\n"])
@pytest.mark.parametrize("following", ["membar.gl;", "mov.u32 %r1, 1;", ".reg .b32 x;", "other:"])
def test_a_label_gets_its_colon(label, following):
    assert (
        only_error("bra done;", label, following).message == "expected `:` after the label `done`"
    )
    mended = re.sub("done;?", "done:", label)
    assert LINTER.fix_string(kernel("bra done;", label, following)) == kernel(
        "bra done;", mended, following
    )


def test_a_lone_word_that_nothing_jumps_to_gets_no_semicolon():
    error = only_error("whatever", "mov.u32 %r1, 1;")
    assert (error.rule, error.fix) == ("unknown-opcode", None)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("ld.v2.f64 {%r0, %r1}, [a];", "`%r0` and `%r1`, declared `.b32`"),
        ("st.v4.f32 [a], {f, d, f, a};", "with `d`, declared `.f64` on line 7, and `a`, declared"),
        ("mov.b32 %r0, {%r1, %r2};", "`%r1` and `%r2`, declared"),
        (
            "wmma.load.c.sync.aligned.row.m16n16k16.f32 {w0, w1, w2, w3, w4, w5, w7, a}, [a];",
            "`w0` to `w5`, `w7` and `a`, declared `.b64`",
        ),
    ],
)
def test_a_finding_names_all_the_registers_of_a_vector(project, line, names):
    project.write("a.ptx", kernel(FLOATS, ".reg .b64 a, w<8>;", line))
    [finding] = project.findings()
    assert names in finding["message"]


def test_the_table_lists_only_foreign_words_and_quotes_only_ptx():
    isa, table = Isa(), load_table("foreign.toml")
    assert set(" ".join(table["opcodes"]).split()).isdisjoint(isa.opcodes())
    assert not any(map(isa.has_modifier, " ".join(table["modifiers"]).split()))
    for entry in table["opcodes"].values():
        for quoted in re.findall(r"`([a-z][^`]*)`", entry["help"]):
            opcode, *words = quoted.split()[0].rstrip(";").split(".")
            assert isa.readings(opcode, tuple(words), len(words)) if words else isa.forms(opcode)
            assert quoted[-1] != ";" or LINTER.lint_string(kernel(quoted)) == []


@pytest.mark.parametrize(
    ("opcode", "factor"),
    [
        ("exp", math.log2(math.e)),
        ("exp10", math.log2(10)),
        ("log", math.log(2)),
        ("log10", math.log10(2)),
    ],
)
def test_the_factors_in_hints_are_right(opcode, factor):
    bits = struct.pack(">f", factor).hex().upper()
    assert f"`0f{bits}`" in only_error(f"{opcode}.f32 f, 1.0;").help
