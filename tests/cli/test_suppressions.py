"""Suppression comments and baselines."""

import json

import pytest
from commands import BODY_LINE, MISSPELT, MUL, UNSET, kernel

from ptxlint import Linter, Settings, format_string, lint_string

IGNORE = "// ptxlint: ignore[missing-modifier]"
LINTER = Linter()


def found(*lines):
    """Each finding's rule, and the index of its line."""
    return [(it.rule, it.line - BODY_LINE) for it in LINTER.lint_string(kernel(*lines))]


@pytest.mark.parametrize(
    "lines",
    [
        [f"{MUL} {IGNORE}"],
        [f"{MUL} {MUL} {IGNORE} and here is why"],
        [f"{MUL} // a remark {IGNORE}"],
        [f"/* ptxlint:ignore[ legality ] */ {MUL}"],
        ["mul.s32", "%r1, 2,", f"3; {IGNORE}"],
        [IGNORE, MUL],
        [IGNORE, "", "// a remark", "AGAIN:", ".loc 1 1 1", MUL],
        [IGNORE, "// ptxlint: ignore[unknown-opcode]", f"{MUL} {MISSPELT}"],
        ["// ptxlint: ignore[unknown-opcode, missing-modifier]", f"{MUL} {MISSPELT}"],
    ],
)
def test_a_suppression_covers_its_statement_and_no_other(lines):
    assert found(MUL, *lines, MUL) == [
        ("missing-modifier", 0),
        ("missing-modifier", len(lines) + 1),
    ]


def test_it_survives_formatting_and_windows():
    text = kernel(f"A: mul.s32 %r1,{' 1 +' * 60} 2, 3; {IGNORE}", IGNORE, MUL)
    for variant in format_string(text), text.replace("\n", "\r\n"):
        assert LINTER.lint_string(variant) == []


def test_one_after_a_functions_brace_covers_its_header_before_and_after_formatting():
    header = "k(.param .u32 p, .param .u32 p) {"
    [finding] = LINTER.lint_string(text := kernel().replace("k()\n{", header))
    text = text.replace(header, f"{header} // ptxlint: ignore[{finding.rule}]")
    assert LINTER.lint_string(text) == LINTER.lint_string(format_string(text)) == []


def test_one_after_a_scopes_brace_does_not_cover_what_stands_before():
    assert ("missing-modifier", 0) in found(MUL, f"{{ {IGNORE}", "}")


def test_the_file_wide_form():
    lines = MUL, "// ptxlint: ignore-file[missing-modifier]", MUL, MISSPELT
    assert found(*lines) == [("unknown-opcode", 3)]


def test_each_of_several_that_cover_a_finding_is_used_and_a_passed_one_is_not():
    whole_file = "// ptxlint: ignore-file[legality]"
    lines = f"mov.u32 %r1, 1; {IGNORE}", IGNORE, f"{MUL} {IGNORE}", whole_file, whole_file, MUL
    assert found(*lines) == [("unused-suppression", 0)]


@pytest.mark.parametrize(
    "directive", ["ignore", "ignore[]", "ignore[mising]", "ignore[all]", "ignore[a", "disable=x"]
)
def test_one_that_names_no_rule_is_reported_and_does_nothing(directive):
    rules = [rule for rule, _ in found(f"{MUL} // ptxlint: {directive}")]
    assert rules == ["missing-modifier", "invalid-suppression"]


def test_remarks_and_strings_are_no_suppressions():
    lines = "// ptxlint: a linter", "// see `ptxlint: ignore`", f'.pragma "{IGNORE}"; {MUL}'
    assert found(*lines) == [("missing-modifier", 2)]


def test_an_unused_name_is_reported():
    [finding] = LINTER.lint_string(
        kernel(f"{MUL} // ptxlint: ignore[missing-modifier, wrong-type]")
    )
    text, start, end = finding.snippet
    assert (finding.rule, text[start:end]) == ("unused-suppression", "wrong-type")
    assert found("// ptxlint: ignore-file[values]", "// ptxlint: ignore[undefined-read]")[-1] == (
        "unused-suppression",
        1,
    )
    assert found("ret; // ptxlint: ignore[wrong-type, unused-suppression]") == found("ret;")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_unsafe_fixes_remove_a_comment_that_is_wholly_unused(ending):
    partly = f"{MUL} // ptxlint: ignore[missing-modifier, wrong-type]"
    before = kernel(IGNORE, f"mov.u32 %r1, 1;  {IGNORE} why", partly).replace("\n", ending)
    after = kernel("mov.u32 %r1, 1;", partly).replace("\n", ending)
    assert (LINTER.fix_string(before), LINTER.fix_string(before, unsafe=True)) == (before, after)


def test_one_whose_rule_did_not_run_is_not_unused():
    comment = "// ptxlint: ignore-file[undefined-read]"
    assert lint_string(kernel(comment), settings=Settings(ignore=["values"])) == []
    assert found(comment, UNSET, MUL) == [("missing-modifier", 2)]
    assert found(comment, UNSET, f"{MUL} {IGNORE}") == []
    assert found("// ptxlint: ignore-file[unsupported-arch]") == []


def test_host_comments(project):
    statement = 'asm("mul.s32 %0, 2, 3;"\n        : "=r"(x));'
    body = f"{IGNORE}\n{statement}\n{statement} {IGNORE}\n{statement}"
    project.write("k.cu", f"__device__ void f(int x) {{\n{body}\n}}\n")
    assert [(it["rule"], it["line"]) for it in project.findings()] == [("missing-modifier", 7)]


def test_a_baseline_knows_findings_after_they_move(project):
    project.write("src/a.ptx", kernel(MUL, MISSPELT))
    done = project.lint("--write-baseline", "known.json")
    assert (done.returncode, done.stderr) == (0, "Wrote 2 findings to known.json.\n")
    project.write("ptxlint.toml", 'baseline = "known.json"')
    project.write("src/a.ptx", format_string(kernel("// new", "", MISSPELT, f"{MUL} // why")))
    assert project.findings(cwd="src") == []
    assert "The baseline holds 2 known findings." in project.lint().stderr


@pytest.mark.parametrize("line_length", ["20", "100"])
def test_a_baseline_outlasts_ptxfmt(project, line_length):
    lines = [
        f"L: {MUL} {MISSPELT} /* one\n two */ {{ .reg .b32 a, a; }}",
        ".loc 1 2 3 M: mov.b64 {%r1,\n %r2, // caf\u00e0\n %r3}, %rd1;",
        f"{MUL} // ptxlint: ignore[nothing]",
    ]
    project.write("a.ptx", kernel(*lines).replace("k()\n", "k(.param .u32 p, .param .u32 p) "))
    assert len(project.findings()) >= 7
    project.lint("--write-baseline", "known.json")
    assert "reformatted" in project.run("ptxfmt", "--line-length", line_length).stderr
    assert project.findings("--baseline", "known.json") == []


def test_a_finding_is_known_by_its_own_statement():
    text = kernel(f"L: .loc 1 2 3\n{MUL} // why\n{MISSPELT}") + '.file 1 "a.cu"'
    codes = [it.code for it in LINTER.lint_string(text)]
    assert codes == ["mul.s32%r1,2,3;", "mvo.u32%r1,2;"]


def test_a_copy_or_a_change_is_new(project):
    project.write("a.ptx", kernel(MUL))
    project.lint("--write-baseline", "known.json")
    project.write("a.ptx", kernel("mul.s32 %r2, 4, 5;", MUL, MUL))
    project.write("b.ptx", kernel(MUL))
    new = [(it["path"], it["line"]) for it in project.findings("--baseline", "known.json")]
    assert new == [("a.ptx", 7), ("a.ptx", 9), ("b.ptx", 7)]


def test_writing_a_baseline_keeps_the_files_that_were_not_checked(project):
    for name in "kept", "mended", "removed":
        project.write(f"{name}.ptx", kernel(MUL))
    project.lint("--write-baseline", "known.json")
    project.write("mended.ptx", kernel())
    (project.folder / "removed.ptx").unlink()
    project.lint("--write-baseline", "known.json", "mended.ptx")
    assert list(json.loads(project.read("known.json"))["files"]) == ["kept.ptx"]


def test_a_wrong_baseline_is_refused_and_never_overwritten(project):
    project.write("a.ptx", kernel(MUL))
    project.write("odd.json", '{"version": 1, "files": {"a.ptx": []}}')
    assert "no such baseline" in project.refusal("--baseline", "none.json")
    assert "not a ptxlint baseline" in project.refusal("--baseline", "odd.json")
    assert "not a ptxlint baseline" in project.refusal("--write-baseline", "a.ptx")
    assert project.read("a.ptx") == kernel(MUL)
