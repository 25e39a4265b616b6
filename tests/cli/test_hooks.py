"""The pre-commit hooks and the GitHub action."""

import os
import re
import shutil

import pytest
import yaml
from commands import GIT, MUL, REPEATED, ROOT, SCRIPTS, Project, kernel

from ptxlint import format_string
from ptxlint.inputs.hosts import HOST_SUFFIXES


def test_the_lint_hooks_take_every_suffix():
    hooks = {it["id"]: it for it in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
    assert list(hooks) == ["ptxlint", "ptxlint-fix", "ptxfmt", "ptxfmt-check"]
    for name, hook in hooks.items():
        taken = {it for it in (".ptx", ".md", *HOST_SUFFIXES) if re.search(hook["files"], f"a{it}")}
        assert taken == {".ptx", *(HOST_SUFFIXES if "lint" in name else ())}


def test_the_action_annotates_and_fails(project):
    def check(**inputs):
        variables = {"PTXLINT_TOOLS": str(SCRIPTS), "PATHS": ".", "ARGS": ""} | inputs
        done = project.run("bash", "-eo", "pipefail", "-c", script, env=variables)
        return done.returncode, [line.split()[0] for line in done.stdout.splitlines()]

    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    project.write("bad.ptx", kernel(MUL))
    assert check(CHECK_FORMAT="true") == (1, ["::error", "::warning"])
    assert check(ARGS="--ignore legality", CHECK_FORMAT="true") == (1, ["::warning"])
    assert check(ARGS="--ignore legality") == (0, [])
    assert check(PATHS="bad.ptx $(missing)")[0] == 2
    assert check(PATHS="b*.ptx") == (1, ["::error"])
    (project.folder / "bad.ptx").unlink()
    project.write("k.cu", "")
    assert check(CHECK_FORMAT="true") == (0, [])
    for name in "a", "b":
        project.write(f"vendor/{name}.ptx", kernel(MUL))
    assert check(ARGS="--exclude vendor/*") == (0, [])


def test_the_action_lets_python_find_its_library(project):
    install, check = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][1:]
    # It stands for Python and the tools, which start only if the loader can find libpython.
    program = '#!/bin/sh\ntest -e "${LD_LIBRARY_PATH%%:*}/libpython.so"\n'
    for name in "python/bin/python", "ptxlint/bin/python", "ptxlint/bin/ptxlint":
        project.write(name, program).chmod(0o755)
    project.write("python/lib/libpython.so", "")
    variables = {"PYTHON": "python/bin/python", "RUNNER_TEMP": ".", "GITHUB_ENV": "exported"}
    assert project.run("bash", "-ec", install["run"], env=variables).returncode == 0
    exported = dict(line.split("=", 1) for line in project.read("exported").splitlines())
    assert project.run("bash", "-ec", check["run"], env=exported).returncode == 0


def test_on_windows_paths_are_expanded_and_patterns_are_not(project):
    as_on_windows = (
        "import click.core, os, types, ptxlint.cli.batch as inputs\n"
        "click.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'})\n"
        "inputs._IS_WINDOWS = True"
    )
    for name in "src/a", "vendor/b", "vendor/c":
        project.write(f"{name}.ptx", kernel(MUL))
    for arguments in ["--exclude", "vendor/*", "."], ["s*/*.ptx"]:
        assert "1 error in 1 file" in project.run_after(as_on_windows, "lint", *arguments).stderr


def commit(repository, **options):
    repository.run(*GIT, "add", ".")
    return repository.run(*GIT, "commit", "-m", "Change", **options)


def copy_of_this_repository(folder):
    """The working tree, committed, so that what is tested need not be."""
    listing = Project(ROOT).run("git", "ls-files", "-zco", "--exclude-standard").stdout
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    copy = Project(folder)
    copy.run(*GIT, "init")
    commit(copy)
    return copy


@pytest.mark.skipif(not os.environ.get("PTXLINT_SLOW_TESTS"), reason="it builds and installs")
def test_the_real_pre_commit(tmp_path):
    ours = copy_of_this_repository(tmp_path / "ptxlint")
    team, env = Project(tmp_path / "team"), {"PRE_COMMIT_HOME": str(tmp_path / "cache")}

    def configure(*hooks):
        revision = ours.run("git", "rev-parse", "HEAD").stdout.strip()
        entry = {
            "repo": ours.folder.as_uri(),
            "rev": revision,
            "hooks": [{"id": it} for it in hooks],
        }
        team.write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [entry]}))

    configure("ptxlint", "ptxfmt-check")
    team.run(*GIT, "init")
    team.run("pre-commit", "install", env=env)
    team.write("ptxlint.toml", 'exclude = ["vendor/"]')
    team.write("vendor/old.ptx", kernel(REPEATED))
    assert (done := commit(team, env=env)).returncode == 0, done.stderr

    team.write("a.ptx", kernel(REPEATED))
    done = commit(team, env=env)
    assert (done.returncode, team.read("a.ptx")) == (1, kernel(REPEATED))
    assert "error[repeated-modifier]" in done.stderr
    assert "would reformat a.ptx" in done.stderr

    configure("ptxlint-fix", "ptxfmt")
    team.write("vendor/new.ptx", kernel(REPEATED))
    assert commit(team, env=env).returncode == 1
    assert team.read("a.ptx") == format_string(kernel(REPEATED.replace(".ftz", "", 1)))
    assert team.read("vendor/new.ptx") == kernel(REPEATED)
    assert commit(team, env=env).returncode == 0
