"""A write loses no edit, and a diff applies."""

import os

import pytest
from commands import REPEATED, kernel

# An editor saves the file just as the new text reaches the disk. The size and time stay the same.
SAVING = """
import os
def save(_):
    before = os.stat("a.ptx")
    with open("a.ptx", "r+") as file:
        file.write(".version 8.1")
    os.utime("a.ptx", ns=(before.st_atime_ns, before.st_mtime_ns))
os.fsync = save
"""


@pytest.mark.parametrize("command", [["lint", "--fix"], ["format"]])
def test_an_edit_that_is_saved_during_the_run_is_kept(project, command):
    project.write("a.ptx", kernel(REPEATED))
    done = project.run_after(SAVING, *command)
    assert (done.returncode, "it changed after it was read" in done.stderr) == (2, True)
    assert "Fixed" not in done.stderr and "reformatted" not in done.stderr
    assert project.read("a.ptx") == kernel(REPEATED).replace("8.0", "8.1")
    assert sorted(os.listdir(project.folder)) == [".git", "a.ptx"]


@pytest.mark.parametrize("tool", ["ptxlint", "ptxfmt"])
@pytest.mark.parametrize("apply", [["git", "apply"], ["patch", "-p1"]])
def test_a_diff_of_a_file_outside_the_folder_applies_at_the_root(project, tool, apply):
    for name in "src/x.ptx", "src/inner/y.ptx":
        project.write(name, kernel(REPEATED))
    done = project.run(tool, "--diff", "../x.ptx", "y.ptx", cwd="src/inner")
    assert f"start in {project.folder}; apply it there" in done.stderr
    assert project.run(*apply, stdin=done.stdout).returncode == 0
    assert project.run(tool, "--diff").returncode == 0


def test_a_baseline_that_changes_during_the_run_is_kept(project):
    project.write("a.ptx", kernel(REPEATED))
    merging = (
        "import os, pathlib\nos.fsync = lambda _: pathlib.Path('known.json').write_text('new')"
    )
    done = project.run_after(merging, "lint", "--write-baseline", "known.json")
    assert (done.returncode, project.read("known.json")) == (2, "new")
