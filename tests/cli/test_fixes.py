"""`--fix`, `--diff`, and the trial that each fix must pass."""

import re

import pytest
from commands import MISSPELT, MUL, REPEATED, kernel

from ptxlint import Linter, Settings
from ptxlint.checks.rule import Rule
from ptxlint.linting.checker import Checkers
from ptxlint.linting.fixes import fix
from ptxlint.messages.suggestions import rewrite
from ptxlint.problems import Problem, Span
from ptxlint.syntax.source import Source

MENDED = REPEATED.replace(".ftz", "", 1)
LINTER = Linter()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (REPEATED, MENDED),
        ("mov.u32 %r1, 1  // one", "mov.u32 %r1, 1;  // one"),
        (REPEATED.rstrip(";"), MENDED),
        ("bar.warp 1;", "bar.warp.sync 1;"),
        ("movmatrix.m8n8.trans.b16 %r1, %r2;", "movmatrix.sync.aligned.m8n8.trans.b16 %r1, %r2;"),
    ],
)
def test_safe_fixes(before, after):
    assert LINTER.fix_string(kernel(before)) == kernel(after)


@pytest.mark.parametrize(
    ("line", "expected"),
    [(MISSPELT, "mov.u32"), ("mov.u32 %r7, 1;", "%r<8>"), (".reg .b128 %q;", ".version 8.3")],
)
def test_guesses_need_unsafe_fixes(line, expected):
    assert LINTER.fix_string(kernel(line)) == kernel(line)
    assert expected in LINTER.fix_string(kernel(line), unsafe=True)


def test_one_higher_version_suits_the_whole_file():
    text = kernel("szext.clamp.s32 %r1, 1, 2;", ".reg .b128 %q;")
    assert LINTER.fix_string(text.replace("8.0", "7.0"), unsafe=True) == text.replace("8.0", "8.3")


def test_fixes_far_apart_and_on_one_line_are_all_applied():
    def text(statement):
        return kernel(statement * 3, *["mov.u32 %r1, 1;"] * 500, statement)

    assert LINTER.fix_string(text(REPEATED)) == text(MENDED)


def test_choices_and_suppressed_findings_are_left_alone():
    text = kernel(MUL, f"{REPEATED} // ptxlint: ignore[repeated-modifier]")
    assert LINTER.fix_string(text, unsafe=True) == text


def test_all_other_bytes_stay():
    def encoded(line):
        text = kernel(f"/* caf\xe9 */ {line}").replace("\n", "\r\n").rstrip()
        return text.encode("latin-1") + b"\0"

    assert LINTER.fix_string(encoded(REPEATED)) == encoded(MENDED)


def test_a_host_file_is_fixed_in_its_template():
    text = '__device__ void f() { asm volatile("bar.warp 1;" ::: "memory"); }\n'
    assert LINTER.fix_string(text, "k.cu") == text.replace("bar.warp", "bar.warp.sync")


def test_fix_writes_and_reports_what_is_left(project):
    path = project.write("a.ptx", kernel(REPEATED, MISSPELT))
    path.chmod(0o640)
    assert project.rules("--fix") == ["unknown-opcode"]
    assert (project.read("a.ptx"), path.stat().st_mode & 0o777) == (kernel(MENDED, MISSPELT), 0o640)
    done = project.lint("--fix", "--unsafe-fixes")
    assert (done.returncode, done.stderr) == (0, "Fixed 1 finding.\n")


def test_diff_writes_nothing_and_applies(project):
    project.write("a.ptx", kernel(REPEATED))
    done = project.lint("--diff")
    assert (done.returncode, project.read("a.ptx")) == (1, kernel(REPEATED))
    assert project.run("git", "apply", stdin=done.stdout).returncode == 0
    assert project.read("a.ptx") == kernel(MENDED)


def test_fix_on_standard_input_always_prints_the_text(project):
    done = project.lint("--fix", "-", stdin=kernel(REPEATED, MUL))
    assert (done.returncode, done.stdout) == (1, kernel(MENDED, MUL))
    assert "error[missing-modifier]" in done.stderr
    assert project.lint("--fix", "-", stdin=kernel()).stdout == kernel()
    excluded = "--force-exclude", "--exclude", "a.ptx", "--stdin-filename", "a.ptx"
    assert project.lint("--fix", *excluded, stdin=kernel(REPEATED)).stdout == kernel(REPEATED)


def test_a_read_only_file_keeps_its_findings(project):
    project.write("a.ptx", kernel(REPEATED)).chmod(0o444)
    done = project.lint("--fix")
    assert (done.returncode, project.read("a.ptx")) == (2, kernel(REPEATED))
    assert "repeated-modifier" in done.stdout
    assert "could not be written: The file is read-only" in done.stderr


def test_wrong_settings_stop_the_run_before_any_fix(project):
    project.write("a.ptx", kernel(REPEATED))
    project.write("z/b.ptx", kernel())
    project.write("z/ptxlint.toml", 'ignore = ["nothing"]')
    project.refusal("--fix")
    assert project.read("a.ptx") == kernel(REPEATED)


@pytest.mark.parametrize(
    ("statement", "modifier"),
    [
        ("shfl.sync.up.b32 %r1, 1, 1, 0, -1;", ".sync"),
        ("wmma.load.a.sync.aligned.row.m16n16k16.shared.s8 {%r1, %r2}, [%r3];", ".aligned"),
    ],
)
def test_a_modifier_that_old_versions_did_without_is_added(statement, modifier):
    assert Linter().fix_string(kernel(statement.replace(modifier, ""))) == kernel(statement)


def test_a_misspelt_name_is_mended_at_each_use():
    lines = ".reg .b32 count;", "mov.u32 {0}, 1;", "add.u32 {0}, {0}, 1;"
    before, after = (kernel(*(it.format(name) for it in lines)) for name in ("cuont", "count"))
    assert LINTER.fix_string(before, unsafe=True) == after


def test_a_broken_declaration_makes_no_name_grow(project):
    text = kernel(".reg .b64 %rd8<2;", "mov.b64 %rd0, 1;").replace("%r<4>", "x")
    project.write("a.ptx", text)
    assert project.rules("--fix", "--unsafe-fixes") == ["syntax-error", "undeclared-name"]
    assert project.read("a.ptx") == text


def test_a_fix_that_fails_its_trial_is_withdrawn_and_the_others_are_kept(project):
    twice_wrong = "barrier.snyc.alinged 0;"  # Mending one modifier leaves an unknown one.
    project.write("a.ptx", kernel(*[MISSPELT, twice_wrong] * 60))
    left = project.findings("--fix", "--unsafe-fixes")
    assert project.read("a.ptx") == kernel(*["mov.u32 %r1, 2;", twice_wrong] * 60)
    assert [(it["rule"], it["fix"]) for it in left] == [("unknown-modifier", None)] * 60


@pytest.mark.parametrize(
    "replacement",
    ["// TODO again", "mov.u32 nobody, 1;", "mov.u32 %r1 1;", "}"],
    ids=["its own kind", "an error", "a syntax error", "an error far away"],
)
def test_a_fix_that_does_harm_is_told_from_its_neighbours(replacement):
    def todos(module):
        for found in re.finditer(r"// TODO.*", module.source.text):
            span = Span(*found.span())
            yield Problem(span, "", fix=rewrite(span, replacement if "!" in found[0] else "", True))

    checker = Checkers().for_file("a.ptx", Settings())
    checker.engine.rules["todo"] = Rule("todo", "warning", "", "", "", todos)
    text = kernel("// TODO", "// TODO!", "// TODO", REPEATED)
    after, count = fix(checker, checker.check(Source(text.encode())), unsafe=False)
    assert (after.source.text, count) == (kernel("", "// TODO!", "", MENDED), 3)
