"""Repeats are folded on screen only, and baselines from before that was so stay valid."""

import json
import shutil

import pytest
from commands import ROOT

HINT = "write it again with --write-baseline"


def store(value):
    return f'asm volatile("st.release.gpu.u32 [%0], {value};" :: "l"(p));'


def clock(index):
    return f'asm("mov.u32 %0, %%clock;" : "=r"(p[{index}]));'


def function(*statements):
    """Its statements start on line 2."""
    return "\n".join(["__device__ void f(int *p, int x) {", *statements, "}\n"])


def append(project, name, statement):
    project.write(name, project.read(name).removesuffix("}\n") + f"{statement}\n}}\n")


def places(project, *arguments):
    return [(it["path"], it["line"]) for it in project.findings(*arguments)]


@pytest.fixture
def old_project(project):
    """Its baseline was written by ptxlint 0.1.0."""
    shutil.copytree(ROOT / "tests/cli/old_baseline", project.folder, dirs_exist_ok=True)
    assert json.loads(project.read("known.json"))["version"] == 1
    return project


@pytest.mark.parametrize(
    ("statement", "most_apart", "cure"), [(store, 1, '"memory"'), (clock, 5, "asm volatile")]
)
def test_people_see_one_finding_and_programs_each(project, statement, most_apart, cure):
    def shown(output_format):
        return project.lint("--output-format", output_format).stdout

    project.write("k.cu", function(*map(statement, range(most_apart))))
    assert len(shown("concise").splitlines()) == most_apart
    append(project, "k.cu", statement(9))
    for output_format in "concise", "github":
        [line] = shown(output_format).splitlines()
        assert f"the first of {most_apart + 1} such statements" in line
    assert shown("full").count("also here") == most_apart
    assert len(project.findings()) == len(json.loads(shown("gitlab"))) == most_apart + 1
    project.lint("--fix", "--unsafe-fixes")
    assert project.read("k.cu").count(cure) == most_apart + 1


def test_a_new_repeat_is_new(project):
    project.write("k.cu", function(store(1), store(2)))
    project.lint("--write-baseline", "known.json")
    append(project, "k.cu", store(3))
    assert places(project, "--baseline", "known.json") == [("k.cu", 4)]
    done = project.lint("--baseline", "known.json")
    assert "the first of" not in done.stdout and HINT not in done.stderr


@pytest.mark.parametrize("index", range(3))
def test_a_suppression_covers_its_own_repeat(project, index):
    statements = [store(1), store(2), store(3)]
    statements[index] += " // ptxlint: ignore[missing-memory-clobber]"
    project.write("k.cu", function(*statements))
    assert places(project) == [("k.cu", line) for line in (2, 3, 4) if line != index + 2]


def test_an_old_baseline_keeps_all_known_and_says_once_how_to_make_it_exact(old_project):
    assert len(places(old_project, "--isolated")) == 12
    done = old_project.lint()
    assert (done.returncode, done.stdout, done.stderr.count(HINT)) == (0, "", 1)
    assert HINT not in old_project.lint("few_clocks.cu").stderr


def test_an_old_baseline_excuses_no_more_than_it_did(old_project):
    append(old_project, "few_clocks.cu", clock(9))
    old_project.write("stores.cu", function(store(9), store(1), store(2), store(3)))
    assert places(old_project) == [("few_clocks.cu", 5), ("stores.cu", 2)]


def test_writing_an_old_baseline_again_makes_the_checked_files_exact(old_project):
    old_project.lint("--write-baseline", "known.json", "stores.cu")
    append(old_project, "stores.cu", store(9))
    assert places(old_project) == [("stores.cu", 5)]
    assert HINT in old_project.lint().stderr
    old_project.lint("--write-baseline", "known.json")
    assert HINT not in old_project.lint().stderr
    append(old_project, "many_clocks.cu", clock(9))
    assert places(old_project) == [("many_clocks.cu", 8)]


def test_a_project_with_no_ptx_gets_a_baseline_that_opens(project):
    project.lint("--write-baseline", "known.json")
    assert project.findings("--baseline", "known.json") == []
