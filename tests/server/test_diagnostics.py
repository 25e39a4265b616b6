"""Findings as you type, with their fixes and suppressions."""

import subprocess
import sys

import pytest
from commands import dump
from lsprotocol import types
from sources import kernel_text

CLEAN = kernel_text("mov.u32 %r1, 0;")
TYPO = CLEAN.replace("mov.u32", "move.u32")
CUDA = """\
__device__ int lane() {
    int x;  // é😀
    asm("// first\\n"
        "move.u32 %0, %%laneid;" : "=r"(x));
    return x;
}
"""
MACRO = '#define LANE(x) \\\n    asm("move.u32 %0, %%laneid;" : "=r"(x))\n'
TRITON = '''\
def f(x):
    return tl.inline_asm_elementwise("""
        move.b32 $0, $1;
    """, "=r,r", [x], dtype=tl.int32, is_pure=True, pack=1)
'''
UNKNOWN_OPCODE = [("unknown-opcode", "move")]


def actions(file, **context):
    found = file.ask(
        "codeAction",
        range=file.diagnostics[0].range,
        context=types.CodeActionContext([], **context),
    )
    return {action.title: action for action in found}


def test_findings_come_and_go_with_edits(open_file):
    file = open_file(CLEAN)
    assert file.findings == []
    file.replace("mov", "move")
    assert file.findings == UNKNOWN_OPCODE
    file.send([types.TextDocumentContentChangeWholeDocument(CLEAN)])
    assert file.findings == []


def test_each_module_of_a_dump_is_checked(open_file):
    wide = kernel_text("add.s64 %rd1, %rd1, %r1;")
    file = open_file(text := dump(CLEAN, wide))
    assert file.findings == [("operand-type", "%r1")]
    declared = text[: text.rindex("%r<")].count("\n") + 1
    assert f"on line {declared}" in file.diagnostics[0].message
    file.replace(text, TYPO)
    assert file.findings == UNKNOWN_OPCODE


def test_a_diagnostic_has_help_and_related_places(open_file):
    file = open_file(kernel_text("mov.u32 %r9, 0;"))
    (found,) = file.diagnostics
    assert (found.source, found.severity) == ("ptxlint", types.DiagnosticSeverity.Error)
    assert found.message.endswith("\nhelp: declare `%r<10>`")
    assert [file.text_in(it.location.range) for it in found.related_information] == ["%r"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_in_each_encoding(new_editor, tmp_path, encoding):
    editor = new_editor(encoding)
    text = kernel_text("// \f\u2028\n/* é😀 */ mov.u32 %r1, 0;").replace("\n", "\r\n")
    file = editor.open((tmp_path / "é 1.ptx").as_uri(), text)
    file.replace("mov", "move")
    findings, hovered = file.findings, file.ask("hover", position=file.at("%r^1, 0"))
    editor.quit()
    assert editor.capabilities.position_encoding == encoding
    assert findings == UNKNOWN_OPCODE
    assert file.text_in(hovered.range) == "%r1"
    assert editor.exit_status == 0


def test_a_quick_fix(open_file):
    file = open_file(CLEAN.replace("%r1, 0;", "%r1, 0"))
    fix, _ignore = actions(file).values()
    assert fix.is_preferred
    file.apply(fix.edit.changes[file.uri])
    assert (file.text, file.findings) == (CLEAN, [])


def test_the_fix_for_a_byte_order_mark(open_file):
    file = open_file(f"\ufeff{CLEAN}")
    file.apply(next(iter(actions(file).values())).edit.changes[file.uri])
    assert (file.text, file.findings) == (CLEAN, [])


def test_the_fix_for_a_version_that_is_too_old(open_file):
    file = open_file(kernel_text("discard.global.L2 [%rd1], 128;", version="7.0", target="sm_80"))
    assert "Write `.version 7.4`" in actions(file)


def test_actions_are_only_for_the_kinds_and_lines_asked_for(open_file):
    file = open_file(TYPO)
    assert actions(file, only=[types.CodeActionKind.Source]) == {}
    elsewhere = file.ask(
        "codeAction", range=file.range_of("ret"), context=types.CodeActionContext([])
    )
    assert list(elsewhere) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ptx", TYPO),
        ("a.ptx", TYPO.replace("0;", "0; // a remark").replace("\n", "\r\n")),
        ("a.ptx", TYPO.replace("move", "/* a\nb */ move")),
        ("a.cu", CUDA),
        ("a.cuh", MACRO),
        ("a.py", TRITON),
    ],
    ids=["ptx", "crlf", "block comment", "cuda", "macro", "triton"],
)
def test_ignoring_a_rule_here(open_file, name, text):
    file = open_file(text, name)
    assert file.findings == UNKNOWN_OPCODE
    file.apply(actions(file)["Ignore `unknown-opcode` here"].edit.changes[file.uri])
    assert file.findings == []
    # The statement is still checked.
    file.replace("ignore[unknown-opcode]", "")
    assert file.findings == UNKNOWN_OPCODE


def test_a_fix_in_inline_asm(open_file):
    file = open_file(CUDA, "a.cu", "cuda")
    file.apply(next(iter(actions(file).values())).edit.changes[file.uri])
    assert (file.text, file.findings) == (CUDA.replace("move", "mov"), [])


@pytest.mark.parametrize(("language", "text"), [("ptx", TYPO), ("cuda-cpp", CUDA)])
def test_a_document_with_no_file(editor, language, text):
    file = editor.open("untitled:Untitled-1", text, language)
    assert file.findings == UNKNOWN_OPCODE
    file.close()
    assert file.diagnostics == []


def test_a_burst_of_edits_ends_with_the_findings_of_the_last(open_file):
    file = open_file(CLEAN)
    for character in "{ add.s32 %r1, %r1, 1; }\nmove.u32 %r1, 1;\n":
        file.replace("ret;", f"{character}ret;")
    assert file.findings == UNKNOWN_OPCODE


@pytest.mark.parametrize(("bad", "cause"), [("\0", "NUL"), ("{" * 300, "nested deeper")])
def test_text_that_cannot_be_checked(open_file, bad, cause):
    file = open_file(TYPO)
    file.replace("ret;", f"{bad}ret;")
    (found,) = file.diagnostics
    assert cause in found.message
    assert file.ask("hover", position=file.at("%r^1, 0")) is None
    file.replace(bad, "")
    assert file.findings == UNKNOWN_OPCODE


def test_a_closed_document(open_file):
    file = open_file(TYPO)
    position = file.at("%r^1, 0")
    file.replace("ret;", "exit;")
    file.close()
    assert file.ask("hover", position=position) is None
    file.version = 5
    file.replace("exit;", "ret;")
    assert file.ask("documentSymbol") is None
    assert file.editor.diagnostics(file.uri, None) == []


def test_exit_without_shutdown_is_a_failure(new_editor):
    editor = new_editor()
    editor.quit(politely=False)
    assert editor.exit_status == 1


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['pygls'] = None; from ptxlint.cli.lint import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "--server"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install 'ptxlint[server]'" in done.stderr
