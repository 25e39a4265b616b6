"""Many processes give what one gives."""

import os
import signal
import subprocess
import sys

import pytest
from commands import MISSPELT, MUL, UNSET, environment, kernel

SPAWNING = "import multiprocessing; multiprocessing.set_start_method('spawn')"
DYING = """
import os
from ptxlint.inputs import discovery as inputs
read = inputs.read_file
inputs.read_file = lambda path: os.kill(os.getpid(), 9) if "dies" in path else read(path)
"""


def test_the_report_is_the_same_for_any_jobs(project):
    project.write("ptxlint.toml", '[per-file-ignores]\n"7.ptx" = ["legality"]')
    for index in range(12):
        project.write(f"{index}.ptx", kernel(*[(MUL, MISSPELT, UNSET)[index % 3]] * (index + 1)))
    runs = project.lint("-j1"), project.lint("-j3"), project.run_after(SPAWNING, "lint", "-j2")
    assert len({(done.returncode, done.stdout, done.stderr) for done in runs}) == 1
    assert runs[0].returncode == 1


@pytest.mark.parametrize("preamble", ["", SPAWNING], ids=["fork", "spawn"])
def test_a_busy_worker_ends_when_its_parent_is_killed(project, preamble):
    project.write("a.ptx", kernel())
    os.mkfifo(project.folder / "slow.ptx")
    script = f"{preamble}\nfrom ptxlint.cli.lint import main\nmain()"
    command = sys.executable, "-c", script, "-j2", "a.ptx", "slow.ptx"
    options = {"cwd": project.folder, "env": environment(), "stdout": subprocess.PIPE}
    # `open` returns once a worker reads the file.
    with subprocess.Popen(command, **options) as process, open(project.folder / "slow.ptx", "w"):
        process.kill()
        assert process.communicate(timeout=60)[0] == b""  # It waits for all who hold the pipe.


def test_a_dead_worker_is_reported_with_its_file(project):
    for name in "a", "dies", "z":
        project.write(f"{name}.ptx", kernel(MUL))
    done = project.run_after(DYING, "lint", "-j2")
    assert (done.returncode, done.stdout.count("missing-modifier")) == (2, 2)
    assert "error: dies.ptx: its process was killed, perhaps for lack of memory" in done.stderr


@pytest.mark.skipif(not hasattr(signal, "SIGCHLD"), reason="needs SIGCHLD")
@pytest.mark.parametrize("names", [["large.ptx"], ["large.ptx", "small.ptx"]])
def test_it_runs_where_the_system_reaps_its_workers(project, names):
    project.write("large.ptx", kernel(MUL, *["mov.u32 %r1, 0;"] * 60_000))
    project.write("small.ptx", kernel(MUL))
    ignoring = "import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)"
    done = project.run_after(ignoring, "lint", "-j2", *names)
    assert (done.returncode, done.stdout.count("missing-modifier")) == (1, len(names))


def test_a_large_file_is_the_same_for_any_jobs(project):
    filler = ["mov.u32 %r1, 0;"] * 30_000
    project.write("large.ptx", kernel(*filler, MUL, *filler, MISSPELT) + "\0")
    for arguments in [], ["--diff", "--unsafe-fixes"]:
        one, two = (project.lint(jobs, *arguments, "large.ptx") for jobs in ("-j1", "-j2"))
        assert (two.returncode, two.stdout, two.stderr) == (1, one.stdout, one.stderr)


def test_a_large_file_that_is_no_text_is_refused(project):
    project.write("large.ptx", "\0" * 2_000_000)
    done = project.lint("-j2", "large.ptx")
    assert (done.returncode, done.stderr.count("large.ptx: it is binary data")) == (2, 1)


MEASURING = """
import pickle, sys
from ptxlint.project import spawns, workers

def measured(work, items, indices, processes):
    print(len(pickle.dumps(work)), file=sys.stderr)
    return ((it, work(items[it])) for it in indices)

workers.can_fork, spawns.spawned_map = lambda: False, measured
"""


@pytest.mark.parametrize("path", ["joined.ptx", "-"])
def test_a_spawned_worker_is_not_sent_the_modules_of_the_others(project, path):
    text = kernel(*["mov.u32 %r1, 0;"] * 6000) * 8
    project.write("joined.ptx", text)
    script = f"{MEASURING}\nfrom ptxlint.cli.lint import main\nmain()"
    arguments = "-q", "-j2", "--severity=error", path
    done = project.run(sys.executable, "-c", script, *arguments, stdin=text)
    assert int(done.stderr) < len(text) // 100
