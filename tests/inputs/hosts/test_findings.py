"""Where findings and fixes land in the host file, and what they say."""

import pytest

from ptxlint import Linter, Settings, lint_string


def only(linter, text, path="k.cu"):
    [finding] = linter.lint_string(text, path)
    return finding


def marked(text, finding):
    assert finding.line == finding.end_line
    return text.split("\n")[finding.line - 1][finding.column - 1 : finding.end_column - 1]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("k.cu", '/* é */ asm("\\t\\x20ex2.aprox.f32 %0, %0;" : "+f"(x));', ".aprox"),
        ("k.cu", 'asm("mov.u32 %0, %%tid.x;\\n"\n  "add.s64 %0, %0, 1;" : "=r"(x));', "%0"),
        ("k.cu", 'asm("bar.sync %0;" :: "n"(1000) : "memory");', "%0"),
        ("k.h", 'asm("}\\n ex2.aprox.f32 %0, %0; {" : "+f"(x));', ".aprox"),
        ("k.py", 'inline_asm_elementwise(f"{{ not.b64 $0, 0; }}", "=r")', "$0"),
        ("k.py", r"""s = 'void f() { asm("\\tex2.aprox.f32 a, a;"); }'""", ".aprox"),
        ("k.py", 'inline_asm_elementwise("{}.aprox.f32 $0, 0.;".format("ex2"), "=f")', ".aprox"),
        ("k.py", 'inline_asm_elementwise("not.b32 $0, $1;", "=r, " "z")', "z"),
        ("k.rs", 'fn f() { asm!("{{ not.b64 {value}, 0; }}", value = out(reg32) x); }', "{value}"),
    ],
)
def test_a_finding_covers_the_characters_at_fault(linter, path, text, expected):
    assert marked(text, only(linter, text, path)) == expected


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("k.cu", 'asm("not.b64 %0, 0;" : "=r"(x));', '`%0`, a `.b32` register bound with `"=r"`'),
        (
            "k.rs",
            'fn f() { asm!("not.b64 {v}, 0;", v = out(reg32) x); }',
            "`{v}`, a `.b32` register bound with `out(reg32)`",
        ),
        ("k.cu", '\n\nasm("{ .reg .b16 t;"\n"not.b32 %0, t; }" : "=r"(x));', "on line 3"),
    ],
)
def test_a_message_speaks_of_what_the_user_wrote(linter, path, text, words):
    assert words in only(linter, text, path).message


def test_a_register_in_place_of_an_immediate_is_told_of_the_constraint(linter):
    assert '`"n"`' in only(linter, 'asm("cp.async.wait_group %0;" :: "r"(n) : "memory");').help


# In each text, the fix puts in what stands between « and ».
@pytest.mark.parametrize(
    "text",
    [
        'asm("not.b32 %0, %0«;»\\n\\t"\n    "neg.s32 %0, %0;" : "+r"(x));',
        'asm« volatile»("mov.u32 %0, %%clock;" : "=r"(t));',
        'asm volatile("membar.gl;"« ::: "memory"»);',
        'asm volatile("membar.gl;" :::« "memory"»);',
        'asm volatile("atom.inc.u32 %0, [g], 9;" : "=r"(x)« :: "memory"» /* old */);',
        'asm volatile("st.u32 [%0], 0;" :: "l"(p)« : "memory"»  // clear\n);',
        'asm("not.b32 %0, %2; not.b32 %1, %2;" : "=«&»r"(a), "=r"(b) : "r"(c));',
    ],
)
def test_a_safe_fix(linter, text):
    assert linter.fix_string(without_insertions(text), "k.cu") == with_insertions(text)


@pytest.mark.parametrize(
    "text",
    [
        'asm("not.b32 %0, %0; // flip«\\n»" "neg.s32 %0, %0;" : "+r"(x));',
        'asm("«{ ».reg .b32 t; not.b32 t, %0; neg.s32 %0, t;« }» // done\\n" : "+r"(x));',
    ],
)
def test_an_unsafe_fix(linter, text):
    before = without_insertions(text)
    assert linter.fix_string(before, "k.cu") == before
    assert linter.fix_string(before, "k.cu", unsafe=True) == with_insertions(text)


def test_the_fix_of_a_note():
    text = 'asm("mov.u32 %0, «%»%tid.x; mov.u32 %1, «%»%tid.y;" : "=r"(x), "=r"(y));'
    linter = Linter(Settings(severity="note"))
    assert linter.fix_string(without_insertions(text), "k.cu") == with_insertions(text)


def test_a_finding_in_a_macro_names_the_call_and_offers_no_fix_there(linter):
    text = '#define ROOT(how) asm("sqrt." #how ".f32 %0, %0;" : "+f"(x))\nROOT(rn);\nROOT(aprox);'
    finding = only(linter, text)
    assert (finding.line, [it.line for it in finding.related], finding.fix) == (1, [3], None)


def without_insertions(text):
    return "".join(part.rpartition("»")[2] for part in text.split("«"))


def with_insertions(text):
    return text.replace("«", "").replace("»", "")


def test_fixes_in_other_languages(linter):
    triton = 'inline_asm_elementwise("mov.u32 $0, %clock;", "=r", [], t, is_pure={}, pack=1)'
    assert linter.fix_string(triton.format(True), "k.py") == triton.format(False)
    rust = 'fn f() { asm!("not.b32 {0}, {0};", %s(reg32) x); }'
    assert linter.fix_string(rust % "out", "k.rs", unsafe=True) == rust % "inout"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("k.cu", '// ptxlint: ignore[missing-modifier]\nasm(\n"mul.s32 %0, 2, 3;" : "=r"(x));'),
        ("k.cu", 'asm("mul.s32 %0, 2, 3;"\n : "=r"(x) /* ptxlint: ignore[missing-modifier] */);'),
        (
            "k.py",
            "# ptxlint: ignore[missing-modifier]\n"
            'inline_asm_elementwise(\n"mul.s32 $0, 2, 3;", "=r")',
        ),
        (
            "k.py",
            '# ptxlint: ignore[missing-modifier]\nMUL = """\nmul.s32 $0, 2, 3;"""\n'
            'inline_asm_elementwise(MUL, "=r")',
        ),
        (
            "k.rs",
            "fn f() {\n// ptxlint: ignore[missing-modifier]\n"
            'asm!(\n"mul.s32 {}, 2, 3;", out(reg32) x);}',
        ),
    ],
)
def test_a_comment_of_the_host_suppresses_for_a_whole_statement(linter, path, text):
    assert linter.lint_string(text, path) == []
    assert only(linter, text.replace("ptxlint:", ""), path).rule == "missing-modifier"


REDUX = 'asm("redux.sync.add.s32 %0, %0, -1;" : "+r"(x));'


@pytest.mark.parametrize(
    ("text", "settings", "rules"),
    [
        (REDUX, {"arch": ["sm_75", "sm_90"]}, ["unsupported-arch"]),
        (REDUX, {"arch": ["sm_80"]}, []),
        (REDUX, {"cuda": "10.2"}, ["unsupported-toolkit"]),
        (REDUX, {"cuda": "11.0"}, []),
        (f"#if __CUDA_ARCH__ >= 800\n{REDUX}\n#endif", {"arch": ["sm_75"]}, []),
        (f"#if __CUDA_ARCH__ >= 700\n{REDUX}\n#endif", {"arch": ["sm_75"]}, ["unsupported-arch"]),
        (f"#if __CUDA_ARCH__ >= 700\n{REDUX}\n#endif", {"arch": ["sm_80"]}, []),
        (f"#if CUDART_VERSION >= 11000\n{REDUX}\n#endif", {"cuda": "10.2"}, []),
        (f"#ifdef FROM_ELSEWHERE\n{REDUX}\n#endif", {"arch": ["sm_75"]}, []),
        (f"#define SUM(x) {REDUX}", {"arch": ["sm_75"]}, []),
        (
            'asm("tanh.approx.bf16 %0, %0;" : "+h"(x));',
            {"arch": ["sm_90"], "cuda": "11.8"},
            [],
        ),
        (
            'asm volatile("elect.sync _|p, -1;");',
            {"arch": ["sm_90"], "cuda": "11.8"},
            ["unsupported-toolkit"],
        ),
    ],
)
def test_what_the_builds_reach_is_checked(text, settings, rules):
    assert [it.rule for it in lint_string(text, "k.cu", Settings(**settings))] == rules
