"""In a repository, git says which files there are."""

import shutil

import pytest
from commands import GIT, MUL, SCRIPTS, kernel

NAMES = ["a.ptx", "Upper.ptx", "build/b.ptx", "build/deep/c.ptx", "src/d.ptx", "src/build/é f.ptx"]


def write_all(project, *names):
    for name in names:
        project.write(name, kernel(MUL))


def commit(project, *names, cwd="."):
    for command in ["init"], ["add", "--force", *names], ["commit", "-m", "Add"]:
        assert project.run(*GIT, *command, cwd=cwd).returncode == 0


def listed_by_git(project):
    listing = project.run("git", "ls-files", "-zco", "--exclude-standard").stdout
    return sorted(it for it in listing.split("\0") if it.endswith(".ptx"))


@pytest.mark.parametrize(
    "patterns",
    ["build/**/", "build/\n!build/b.ptx", "[[:upper:]]*", "build/**\n!b.ptx", "*\n!*/\n!d.ptx"],
)
def test_a_walk_agrees_with_git(project, patterns):
    write_all(project, *NAMES)
    project.write(".gitignore", patterns)
    assert sorted(project.paths()) == listed_by_git(project) != sorted(NAMES)


@pytest.mark.parametrize("patterns", [["build/**/"], ["build/", "!build/b.ptx"], ["/*/", "!src"]])
def test_exclude_agrees_with_git(project, patterns):
    write_all(project, *NAMES)
    found = project.paths(*(f"--exclude={it}" for it in patterns))
    project.write(".gitignore", "\n".join(patterns))
    assert sorted(found) == listed_by_git(project)


def test_a_tracked_file_is_taken_whatever_git_ignores(project):
    write_all(project, "gone.ptx", *NAMES)
    project.write(".gitignore", "*.ptx\nbuild/")
    commit(project, "a.ptx", "build/b.ptx", "gone.ptx")
    (project.folder / "gone.ptx").unlink()
    assert project.paths() == ["a.ptx", "build/b.ptx"]
    assert project.run("ptxfmt", "--check").stdout.split()[2::3] == ["a.ptx", "build/b.ptx"]
    assert len(project.paths("--no-respect-gitignore")) == len(NAMES)
    assert "Upper.ptx: not read: git ignores it" in project.lint("--verbose").stderr


@pytest.mark.parametrize(
    ("file", "patterns"),
    [
        (".gitignore", "build/"),
        (".gitignore", "build/\n*.ptx"),
        (".gitignore", "build/*\n!.gitkeep"),
        ("build/.gitignore", "*"),
    ],
)
def test_a_named_folder_is_walked_even_if_git_ignores_it(project, file, patterns):
    write_all(project, "build/b.ptx", "build/deep/c.ptx")
    project.write(file, patterns)
    project.write("build/.gitkeep", "")
    commit(project, "build/.gitkeep")
    assert project.paths() == []
    assert project.paths("build/") == ["build/b.ptx", "build/deep/c.ptx"]
    assert project.paths(cwd="build/deep") == ["c.ptx"]


def test_a_named_folder_of_sources_keeps_its_ignores(project):
    write_all(project, "src/d.ptx")
    project.write("src/d.cu", "")
    project.write(".gitignore", "*.ptx")
    assert project.paths("src") == []


def test_submodules_and_clones_have_their_own_ignores(project):
    write_all(project, "clone/a.ptx", "clone/b.ptx")
    project.write("clone/.gitignore", "b.ptx")
    commit(project, ".gitignore", "a.ptx", cwd="clone")
    project.run(*GIT, "-c", "protocol.file.allow=always", "submodule", "add", "./clone", "module")
    write_all(project, "module/b.ptx", "module/c.ptx")
    project.write(".gitignore", "c.ptx")
    expected = ["clone/a.ptx", "module/a.ptx", "module/c.ptx"]
    assert project.paths() == expected
    in_hook = {"GIT_DIR": str(project.folder / ".git"), "GIT_INDEX_FILE": ".git/index"}
    assert project.paths(env=in_hook) == expected
    annotations = project.lint("--output-format", "github").stdout.splitlines()
    files = [line.partition(",")[0].partition("file=")[2] for line in annotations]
    assert files == ["a.ptx", "module/a.ptx", "module/c.ptx"]


def test_a_worktree_heeds_the_shared_and_the_personal_ignores(project):
    write_all(project, "a.ptx")
    commit(project, "a.ptx")
    project.run("git", "worktree", "add", "tree")
    write_all(project, "tree/b.ptx", "tree/c.ptx")
    project.write(".git/info/exclude", "b.ptx")
    project.run("git", "config", "core.excludesFile", str(project.write("personal", "c.ptx")))
    assert project.paths(cwd="tree") == ["a.ptx"]


def test_without_git_nothing_is_hidden(project):
    write_all(project, "a.ptx")
    project.write(".gitignore", "*.ptx")
    done = project.run(str(SCRIPTS / "ptxlint"), env={"PATH": str(SCRIPTS)})
    assert done.returncode == 1
    assert done.stderr.count(".gitignore does not apply") == 1
    shutil.rmtree(project.folder / ".git")
    assert project.paths() == ["a.ptx"]


@pytest.mark.parametrize("command", [["ptxlint"], ["ptxfmt"], ["ptxfmt", "--check"]])
def test_a_walk_that_finds_nothing_succeeds_and_says_so(project, command):
    done = project.run(*command)
    assert (done.returncode, done.stderr) == (0, "No PTX files were found.\n")
    done = project.run(*command, "none")
    assert (done.returncode, done.stderr) == (2, "error: none: No such file or directory\n")
    write_all(project, "a.ptx")
    project.write(".gitignore", "*.ptx")
    done = project.run(*command)
    assert (done.returncode, "--no-respect-gitignore" in done.stderr) == (0, True)
