"""Nothing that was not checked passes for clean."""

import pytest
from commands import kernel

CUDA = '// caf\u00e9\nvoid f(int x) {\n  /* \u4e2d */ asm("mul.s32 %0, 2, 3;" : "=r"(x));\n}\n'
TRITON = '# caf\u00e9\ndef f(x):\n  inline_asm_elementwise("mul.s32 $0, 2, 3;", "=r")\n'
RUST = '// caf\u00e9\nfn f() {\n  asm!("mul.s32 {0}, 2, 3;", out(reg32) x);\n}\n'
FIXABLE = '__device__ void f(int x) {\n  asm("cvt.rzi.ftz.ftz.s32.f32 %0, 1.0;" : "=r"(x));\n}\n'
WAYS_TO_SAVE = {
    "nul at the end": lambda text: text.encode() + b"\0\0",
    "nul inside": lambda text: text.replace("\n", "\0\n", 1).encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "one cr": lambda text: text.replace("\n", "\r", 1).encode(),
}
GIVING_UP = """
from ptxlint.linting.engine import Engine
from ptxlint.problems import UNFINISHED_ANALYSIS, Problem
Engine.check_function = lambda _, function: [
    Problem(function.span, why, rule=UNFINISHED_ANALYSIS) for why in ("too long", "too deep")
]
"""


@pytest.mark.parametrize("save", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
def test_a_host_file_gets_its_findings_however_it_is_saved(project, save):
    texts = {"k.cu": CUDA, "k.py": TRITON, "k.rs": RUST}
    for name, text in texts.items():
        project.write(name, text)
    expected = project.findings()
    assert [it["line"] for it in expected] == [3, 3, 3]
    for name, text in texts.items():
        project.write(name, save(text))
    assert project.findings() == expected


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_fix_never_changes_how_a_file_is_saved(project, way):
    save = WAYS_TO_SAVE[way]
    path = project.write("k.cu", save(FIXABLE))
    is_fixed = way == "nul at the end"
    assert project.lint("--fix").returncode == (not is_fixed)
    assert path.read_bytes() == save(FIXABLE.replace(".ftz", "", is_fixed))
    assert project.lint("--diff").stdout == ""


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_asm_in_another_wide_encoding_is_refused(project, encoding):
    project.write("k.cu", CUDA.encode(encoding))
    assert "save it as UTF-8" in project.refusal()


def test_unread_files_are_counted_apart_and_named(project):
    project.write("a.ptx", kernel())
    project.write("blob.inc", b"\1\0\2")
    (project.folder / "made.h").symlink_to("nowhere.h")
    assert project.lint().stderr.splitlines() == [
        "No findings in 1 other file.",
        "2 files could not be checked.",
        "--verbose names what was not checked, and says why.",
    ]
    done = project.lint("--verbose", "--quiet")
    assert (done.returncode, done.stderr.splitlines()) == (
        0,
        ["made.h: not read: it is a broken link", "blob.inc: not read: it is binary data"],
    )


def test_a_function_that_an_analysis_gave_up_on_is_counted_once_and_named(project):
    project.write("a.ptx", kernel())
    assert project.run_after(GIVING_UP, "lint", "--verbose").stderr.splitlines() == [
        "a.ptx:4:1: not checked: too deep",
        "a.ptx:4:1: not checked: too long",
        "No findings in what was checked of 1 file.",
        "An analysis gave up on 1 function.",
    ]


def test_skipped_asm_is_counted_and_named(project):
    project.write("k.cu", '__device__ void f(int x) {\n  asm(FROM_ELSEWHERE : "=r"(x));\n}\n')
    gap, *summary = project.lint("--verbose").stderr.splitlines()
    assert gap.startswith("k.cu:2:") and ": not checked: " in gap
    assert summary == [
        "No findings in what was checked of 1 file.",
        "Checked 0 asm statements; skipped 1.",
    ]
