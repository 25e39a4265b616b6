"""The command, run as users run it."""

import json
import subprocess
import sys

import pytest

MESSY, TIDY, BROKEN = "L:\n  ret ;\n", "L:\nret;\n", "L:\n  mov a b;\n"


@pytest.fixture
def ptxfmt(tmp_path):
    (tmp_path / "messy.ptx").write_text(MESSY)
    (tmp_path / "tidy.ptx").write_text(TIDY)

    def run(*arguments, stdin=""):
        command = [sys.executable, "-c", "from ptxlint.cli.format import main; main()", *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=60
        )
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_it_formats_the_current_folder_in_place(ptxfmt, tmp_path, jobs):
    assert ptxfmt("--jobs", jobs) == (0, "", "1 file reformatted, 1 file left unchanged\n")
    assert (tmp_path / "messy.ptx").read_text() == TIDY
    assert ptxfmt("--check") == (0, "", "2 files already formatted\n")


def test_check_names_the_files_and_writes_nothing(ptxfmt, tmp_path):
    summary = "1 file would be reformatted, 1 file already formatted\n"
    assert ptxfmt("--check") == (1, "would reformat messy.ptx\n", summary)
    assert (tmp_path / "messy.ptx").read_text() == MESSY


def test_diff_prints_only_the_diff_and_writes_nothing(ptxfmt, tmp_path):
    diff = "--- a/messy.ptx\n+++ b/messy.ptx\n@@ -1,2 +1,2 @@\n L:\n-  ret ;\n+ret;\n"
    assert ptxfmt("--diff", "--check", "--quiet") == (1, diff, "")
    assert (tmp_path / "messy.ptx").read_text() == MESSY


def test_bad_files_are_reported_and_the_others_formatted(ptxfmt, tmp_path):
    (tmp_path / "broken.ptx").write_text(BROKEN)
    (tmp_path / "cubin.ptx").write_bytes(b"\x7fELF\0")
    status, _, errors = ptxfmt(".", "missing.ptx")
    *complaints, summary = errors.splitlines()
    assert status == 2
    assert [line.split(":")[1] for line in complaints] == [
        " broken.ptx",
        " missing.ptx",
        " cubin.ptx",
    ]
    assert complaints[0].startswith("error: broken.ptx:2:")
    assert summary == "1 file reformatted, 1 file left unchanged, 3 files could not be formatted"
    assert (tmp_path / "broken.ptx").read_text() == BROKEN
    assert (tmp_path / "messy.ptx").read_text() == TIDY


def test_standard_input_goes_to_standard_output(ptxfmt, tmp_path):
    assert ptxfmt("-", stdin=MESSY) == (0, TIDY, "")
    assert ptxfmt("--stdin-filename", "messy.ptx", stdin=MESSY) == (0, TIDY, "")
    assert (tmp_path / "messy.ptx").read_text() == MESSY
    assert ptxfmt("-q", "--check", "-", stdin=MESSY) == (1, "would reformat <stdin>\n", "")


def test_standard_input_that_is_not_formatted_is_echoed(ptxfmt):
    assert ptxfmt("-", stdin=BROKEN)[:2] == (2, BROKEN)
    excluded = "--force-exclude", "--exclude", "k.ptx", "--stdin-filename", "k.ptx"
    assert ptxfmt(*excluded, stdin=MESSY) == (0, MESSY, "")


def test_the_flag_overrides_the_line_length_setting(ptxfmt, tmp_path):
    line = "mad.lo.s32          %r100, %r200, %r300, %r400;\n"
    (tmp_path / "ptxlint.toml").write_text("line-length = 40")
    assert ptxfmt("-", stdin=line)[1].count("\n") == 2
    assert ptxfmt("-", "--line-length", "60", stdin=line)[1] == line


def test_the_flags_override_the_keep_lines_setting(ptxfmt, tmp_path):
    row, kept, canonical = "a ;b ;", "a;  b;\n", "a;\nb;\n"
    assert ptxfmt("-", "--keep-lines", stdin=row)[1] == kept
    (tmp_path / "ptxlint.toml").write_text("keep-lines = true")
    assert ptxfmt("-", stdin=row)[1] == kept
    assert ptxfmt("-", "--check", stdin=kept)[0] == 0
    assert ptxfmt("-", "--no-keep-lines", stdin=row)[1] == canonical


def test_a_host_file_is_never_touched(ptxfmt, tmp_path):
    (tmp_path / "k.cu").write_text(MESSY)
    status, _, errors = ptxfmt("k.cu")
    assert (status, errors.partition(":")[0]) == (0, "skipped k.cu")
    assert (tmp_path / "k.cu").read_text() == MESSY


def test_check_reports_the_first_change_and_syntax_errors_as_findings(ptxfmt, tmp_path):
    (tmp_path / "broken.ptx").write_text(BROKEN)
    (tmp_path / "open.ptx").write_text(TIDY.rstrip())
    status, output, _ = ptxfmt("--check", "--output-format", "json")
    assert status == 2
    assert [(it["path"], it["line"], it["rule"]) for it in json.loads(output)] == [
        ("broken.ptx", 2, "syntax-error"),
        ("messy.ptx", 2, "unformatted"),
        ("open.ptx", 2, "unformatted"),
    ]


@pytest.mark.parametrize("flags", [[], ["--diff"]])
def test_an_output_format_needs_check(ptxfmt, tmp_path, flags):
    assert ptxfmt("--output-format", "github", *flags)[:2] == (2, "")
    assert (tmp_path / "messy.ptx").read_text() == MESSY
