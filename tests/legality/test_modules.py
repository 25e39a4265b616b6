"""What is reported for a whole file, and what is held back."""

import pytest
from sources import BODY_LINE, errors, kernel_text, module_text


def rules(text, **build):
    return [error.rule for error in errors(text, **build)]


def test_preprocessor_lines_give_one_finding():
    found = errors('#include "a.h"\n#define N 4\n' + kernel_text("mov.u32 %r1, N;\nMACRO(%r1)"))
    assert [error[:3] for error in found] == [("needs-preprocessor", 1, "#include")]


def test_a_fragment_gets_one_finding_for_its_header_and_is_still_checked():
    found = errors("add.s32 %r1, %r2, 1;\nmul.s32 %r1, %r1, %r2;\nwgmma.fence.sync.aligned;\n")
    assert [error[:2] for error in found] == [("missing-header", 1), ("missing-modifier", 2)]


def test_a_function_without_a_header_is_checked():
    assert rules(".entry k() { mov.u32 nobody, 1; }") == ["missing-header", "undeclared-name"]


@pytest.mark.parametrize("text", ["", "\n", "// nothing\n", "\ufeff"])
def test_an_empty_file(text):
    assert rules(text) == ["empty-file"]


def test_a_newer_version_excuses_unknown_names_only():
    body = "future.op %r1;\nadd.future.s32 %r1, %r1, 1;\nadd.s32 %r1, %rd1, 1;"
    source = kernel_text(body, version="12.0", target="sm_200")
    assert rules(source) == ["newer-version", "operand-type"]


def test_names_declared_elsewhere():
    source = kernel_text("call (%r1), _optix_get_index, ();")
    assert rules(source) == ["undeclared-name"]
    assert rules(source, declared_elsewhere=("_optix_*",)) == []


def test_a_register_past_its_range():
    [error] = errors(kernel_text("mov.u32 %r8, 0;\nmov.u32 %r1, %r8;"))
    assert (error.line, error.text) == (BODY_LINE, "%r8")
    assert error.message == "`%r8` is not declared: `%r<8>` declares `%r0` to `%r7`"
    assert error.help == "declare `%r<9>`"


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (
            "mov.u32 late, 0;\n.reg .u32 late;",
            "it is declared on line 8; move that before this use",
        ),
        ("{ .reg .u32 t; }\nmov.u32 t, 0;", "the `t` on line 7 is known only inside its block"),
        (".reg .u32 count;\nmov.u32 cuont, 0;", "did you mean `count`?"),
        ("DONE:\nbra DOEN;", "did you mean `DONE`?"),
    ],
)
def test_advice_on_an_undeclared_name(body, advice):
    assert [error.help for error in errors(kernel_text(body))] == [advice]


def test_a_repeated_label_is_reported_at_its_second_place():
    [error] = errors(kernel_text("A:\nmov.u32 %r1, 0;\nA:\nmov.u32 %r1, 1;"))
    assert error[:3] == ("duplicate-name", BODY_LINE + 2, "A")


def test_a_repeated_faulty_declaration_is_reported_at_each_place():
    found = errors(kernel_text("{ .reg .bf16 t; }\n{ .reg .bf16 t; mov.b16 t, 0; }"))
    assert [error[:3] for error in found] == [
        ("invalid-declaration", BODY_LINE, ".bf16"),
        ("invalid-declaration", BODY_LINE + 1, ".bf16"),
    ]


SHARED = ".shared .b8 {0}[30000];\nst.shared.u8 [{0}], 0;\n"


@pytest.mark.parametrize(
    ("text", "is_over"),
    [
        (f".entry k() {{ {SHARED.format('a')} {SHARED.format('b')} }}", True),
        (f".entry k() {{ {SHARED.format('a')} .shared .b8 unused[30000]; }}", False),
        (f".entry k() {{ {SHARED.format('a')} }} .entry j() {{ {SHARED.format('b')} }}", False),
        (
            f".func f() {{ {SHARED.format('a')} }} .entry k() {{ {SHARED.format('b')} call f; }}",
            True,
        ),
        (f".func f() {{ {SHARED.format('a')} }} .entry k() {{ {SHARED.format('b')} }}", False),
    ],
)
def test_static_shared_memory_counts_what_a_kernel_uses(text, is_over):
    assert rules(module_text(text)) == ["memory-limit"] * is_over
    assert rules(module_text(text, target="sm_90a")) == []


def test_one_fix_widens_a_range_for_all_its_missing_names():
    uses = "".join(f"mov.b32 %r{index}, 0;\n" for index in (9, 40, 8))
    assert [error.help for error in errors(kernel_text(uses))] == ["declare `%r<41>`"] * 3


def test_each_unknown_opcode_of_a_fragment_gets_its_own_hint():
    found = errors("exp.f32 a, b;\nlog.f32 a, b;\nexpo.f32 a, b;\nexp.f32 a, b;\n")
    found = [error for error in found if error.rule == "unknown-opcode"]
    assert [error.text for error in found] == ["exp", "log", "expo", "exp"]
    assert [error.message for error in found] == [
        f"unknown instruction `{it.text}`" for it in found
    ]
