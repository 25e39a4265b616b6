"""Bad files and rough conditions get a clear message and the right status."""

import codecs
import os
import pty
import resource
import signal
import subprocess
import sys
from functools import partial

import pytest
from commands import MUL, environment, kernel

from ptxlint import lint_string
from ptxlint.cli.terminal import Progress
from ptxlint.syntax.source import MAX_BYTES


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))


def start(project, *arguments, **streams):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen(["ptxlint", *arguments], cwd=project.folder, env=environment(), **pipes)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"\x7fELF\2\1", "cubin"),
        (b"\1\0\2", "binary data"),
        (kernel().encode("utf-16"), "UTF-16"),
        (kernel("{" * 100_000), "nested deeper than the limit"),
        (kernel(f"mov.u32 %r1, {'(' * 100_000}1{')' * 100_000};"), "nested deeper than the limit"),
    ],
    ids=["cubin", "binary", "utf-16", "braces", "brackets"],
)
def test_one_bad_file_does_not_hide_the_others(project, content, expected):
    project.write("a.ptx", content)
    project.write("b.ptx", kernel(MUL))
    done = project.lint("-q", preexec_fn=cap_memory)
    [message] = done.stderr.splitlines()
    assert (done.returncode, "b.ptx:7:5" in done.stdout) == (2, True)
    assert message.startswith("error: a.ptx: ")
    assert expected in message


def test_huge_numbers_cost_nothing(project):
    project.write("a.ptx", kernel(".reg .b32 %x<2000000000>;", "mov.u32 %x7, 1 << 4000000000;"))
    assert project.lint("--severity", "note", preexec_fn=cap_memory).returncode in (0, 1)


def test_a_huge_file_is_refused_unread(project):
    os.truncate(project.write("a.ptx", ""), 4 * MAX_BYTES)
    assert "larger than the limit" in project.refusal(preexec_fn=cap_memory)


def test_empty_and_truncated_files_get_one_finding(project):
    project.write("a.ptx", "")
    project.write("b.ptx", kernel().removesuffix("}\n"))
    assert project.rules() == ["empty-file", "syntax-error"]


def test_files_with_no_ptx_in_them(project):
    project.write("setup.py", "")
    assert project.lint().stderr == "No PTX was found in 1 file.\n"


def test_symlink_loops_and_pipes_in_a_folder(project):
    project.write("b.ptx", kernel(MUL))
    (project.folder / "a.ptx").symlink_to("a.ptx")
    (project.folder / "again").symlink_to(".")
    os.mkfifo(project.folder / "pipe.ptx")
    done = project.lint("-q")
    assert (done.returncode, done.stdout.count("b.ptx")) == (2, 1)
    assert done.stderr == "error: a.ptx: Too many levels of symbolic links\n"


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads anything")
def test_an_unreadable_file(project):
    project.write("a.ptx", kernel()).chmod(0)
    assert project.refusal() == "error: a.ptx: Permission denied\n"


def test_an_output_file_that_cannot_be_written(project):
    project.write("a.ptx", kernel(MUL))
    assert project.refusal("-o", ".git") == "error: .git: Is a directory\n"


def test_other_ways_to_save_a_file_give_the_same_findings():
    def places(data):
        return [finding[1:8] for finding in lint_string(data)]

    clean = kernel("// cafe", MUL).encode()
    assert len(places(clean)) == 1
    assert places(codecs.BOM_UTF8 + clean)[1:] == places(clean)
    variants = clean.replace(b"\n", b"\r\n"), clean.rstrip()
    for variant in *variants, clean.replace(b"cafe", b"caf\xe9"):
        assert places(variant) == places(clean)


def test_a_closed_pipe_ends_the_run_in_silence(project):
    project.write("a.ptx", kernel(*[MUL] * 2000))
    with start(project) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 141)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no EPIPE")
@pytest.mark.parametrize("command", [["ptxlint", "--help"], ["ptxfmt", "--version"]])
def test_help_into_a_closed_pipe_ends_as_a_run_does(command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run(command, env=environment(), stdout=pipe, stderr=subprocess.PIPE)
    assert (done.stderr, done.returncode) == (b"", 141)


def test_an_unbuffered_write_that_is_cut_short_is_noticed(project):
    project.write("a.ptx", kernel(*[MUL] * 9000))
    env = environment(PYTHONUNBUFFERED="1")
    command = ["ptxfmt", "--diff", "a.ptx"]
    with subprocess.Popen(command, cwd=project.folder, env=env, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(60) == 141


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a full device")
def test_a_full_disk_names_the_output_file(project):
    project.write("a.ptx", kernel(MUL))
    assert project.refusal("-o", "/dev/full") == "error: /dev/full: No space left on device\n"


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c(project, jobs):
    project.write("a.ptx", kernel())
    os.mkfifo(project.folder / "slow.ptx")
    # A shell's background job ignores the signal, and so would its children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with start(project, "-j", jobs, "a.ptx", "slow.ptx", preexec_fn=heed) as process:
        with open(project.folder / "slow.ptx", "w"):  # This returns once it is being read.
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
        assert (errors.strip(), process.returncode) == (b"error: interrupted", 130)


@pytest.mark.parametrize(
    ("variables", "is_terminal", "has_color"),
    [({}, True, True), ({"NO_COLOR": "1"}, True, False), ({"FORCE_COLOR": "1"}, False, True)],
)
def test_color(project, variables, is_terminal, has_color):
    project.write("a.ptx", kernel(MUL))
    ours, theirs = pty.openpty() if is_terminal else os.pipe()
    env = environment(TERM="xterm", **variables)
    subprocess.run(["ptxlint", "-q"], cwd=project.folder, env=env, stdout=theirs, timeout=60)
    assert (b"\x1b[1;31merror" in os.read(ours, 1000)) == has_color
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(("delay", "is_shown"), [(0, True), (1000, False)])
def test_progress_shows_on_a_terminal_once_a_run_is_long(monkeypatch, capsys, delay, is_shown):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(Progress, "DELAY", delay)
    with Progress(2, 10, "files") as progress:
        progress.advance(5)
    bar = f"[{'#' * 15}{'-' * 15}] 1/2 files"
    assert capsys.readouterr().err == (f"\r{bar}\r{' ' * len(bar)}\r" if is_shown else "")
