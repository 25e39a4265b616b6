"""Each way in which formatting a file can fail, and that the file survives it."""

import os
import stat
import subprocess
import sys

import pytest

from ptxlint import format_path
from ptxlint.formatting import ParseError, UnsafeResultError
from ptxlint.printer.module_printer import ModulePrinter
from ptxlint.printer.safety import check_same_content
from ptxlint.project.writing import write_safely

MESSY, TIDY = b"  mov.b32 a,1; // one\n", b"mov.b32             a, 1;  // one\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and limits")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "k.ptx"
    path.write_bytes(MESSY)
    return path


def assert_untouched(file):
    assert file.read_bytes() == MESSY
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"mov a, 1;", b"mov a, 2;"),
        (b"mov a;", b"mova;"),
        (b"5 % 2", b"5 %2"),
        (b"1 << 2", b"1 < < 2"),
        (b"1.5", b"1 .5"),
        (b"1e+5", b"1e + 5"),
        (b"ld.a::b", b"ld.a ::b"),
        (b"mma.sp::2:4", b"mma.sp::2: 4"),
        (b'.file 1 "a b"', b'.file 1 "a  b"'),
        (b"a; // b\nc;", b"a; // b c;"),
        (b"a; // b\nc;", b"a;\nc; // b"),
        (b"a; /* b */", b"a;"),
        (b"#line 1\na;", b"#line 1 a;"),
    ],
)
def test_the_check_sees_a_changed_token_or_comment(before, after):
    with pytest.raises(UnsafeResultError):
        check_same_content(before, after)


def test_the_check_names_the_first_changed_token():
    with pytest.raises(UnsafeResultError, match="at `ab`"):
        check_same_content(b"mov ab, cd;", b"mov a b, c d;")


def test_a_wrong_result_is_not_written(file, monkeypatch):
    monkeypatch.setattr(ModulePrinter, "lay_out", lambda _: "mov.b11 a, 1;")
    with pytest.raises(UnsafeResultError, match="more than white space"):
        format_path(file)
    assert_untouched(file)


def test_a_file_with_a_syntax_error_is_not_written(file):
    file.write_bytes(MESSY + b"mov a b;")
    with pytest.raises(ParseError):
        format_path(file)
    assert file.read_bytes() == MESSY + b"mov a b;"


def test_an_unchanged_file_is_not_written(file):
    assert format_path(file)
    os.utime(file, (1, 1))
    assert not format_path(file)
    assert (file.read_bytes(), file.stat().st_mtime) == (TIDY, 1)


@posix_only
def test_a_reader_never_sees_a_half_written_file(file):
    with file.open("rb") as reader:
        format_path(file)
        assert reader.read() == MESSY
    assert file.read_bytes() == TIDY


@posix_only
def test_the_mode_is_kept(file):
    file.chmod(0o754)
    format_path(file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o754


@pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="only root gives files away")
def test_the_owner_is_kept(file):
    os.chown(file, 12, 34)
    format_path(file)
    assert (file.stat().st_uid, file.stat().st_gid) == (12, 34)


@posix_only
def test_a_symlink_is_written_through(file):
    link = file.with_name("link.ptx")
    link.symlink_to(file.name)
    format_path(link)
    assert link.is_symlink()
    assert file.read_bytes() == TIDY


def test_a_read_only_file_is_refused(file):
    file.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        format_path(file)
    assert_untouched(file)


@posix_only
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with pytest.raises(OSError, match="Not a regular file"):
        write_safely(str(pipe), TIDY, was=b"")
    assert pipe.is_fifo()


def run_after(set_up, file):
    code = f"{set_up}\nfrom ptxlint.cli.format import main\nmain()"
    command = [sys.executable, "-B", "-c", code, str(file)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@posix_only
def test_a_write_that_runs_out_of_room_loses_nothing(file):
    done = run_after("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))", file)
    assert (done.returncode, done.stderr) == (2, f"error: {file}: File too large\n")
    assert_untouched(file)


def test_a_read_only_folder_is_named_as_the_cause(file):
    # Root may write anywhere, so the system's answer is staged.
    done = run_after("import os; os.access = lambda path, _: not os.path.isdir(path)", file)
    assert (done.returncode, done.stderr) == (2, f"error: {file}: The file's folder is read-only\n")
    assert_untouched(file)


@posix_only
def test_ctrl_c_during_a_write_loses_nothing(file):
    set_up = """
import os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
os.fsync = lambda _: signal.raise_signal(signal.SIGINT)
"""
    done = run_after(set_up, file)
    assert (done.returncode, done.stderr.strip()) == (130, "error: interrupted")
    assert_untouched(file)
