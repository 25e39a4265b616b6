"""`--link` through the command. tests/legality/test_linking.py holds its verdicts to nvlink."""

import pytest
from commands import dump
from sources import module_text

USE = module_text(".extern .global .u32 count;")
DEFINITION = module_text(".visible .global .u32 count;")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_mismatch_names_both_files(project, jobs):
    project.write("a.ptx", USE)
    project.write("b.ptx", DEFINITION.replace("u32", "u64"))
    assert project.findings() == []
    [finding] = project.findings("--link", "-j", jobs)
    assert (finding["path"], finding["line"], finding["rule"]) == ("a.ptx", 4, "link-mismatch")
    assert finding["message"] == "`count` is 4 bytes here, but 8 bytes at b.ptx:4"


def test_modules_of_one_text_are_linked(project):
    assert project.rules("--link", "-", stdin=USE + DEFINITION) == []
    assert project.rules("--link", "-", stdin=DEFINITION * 2) == ["duplicate-definition"]


def test_it_heeds_comments_settings_and_baselines(project):
    project.write("a.ptx", USE)
    assert project.rules("--link") == ["undefined-reference"]
    assert project.rules("--link", "--ignore", "undefined-reference") == []
    project.lint("--link", "--write-baseline", "known.json")
    assert project.rules("--link", "--baseline", "known.json") == []
    project.write("a.ptx", USE.replace(";", "; // ptxlint: ignore[undefined-reference]"))
    assert project.rules("--link") == project.rules() == []


def test_a_file_that_was_not_read_may_hold_the_definition(project):
    project.write("a.ptx", USE)
    done = project.lint("--link", "a.ptx", "missing.ptx")
    assert done.returncode == 2 and not done.stdout


def test_people_see_one_error_for_all_the_targets_of_a_fatbin(project):
    uses = ".extern .global .u32 count, total;"
    modules = (module_text(uses, target=it) for it in ("sm_80", "sm_90"))
    project.write("a.ptx", dump(*modules, options="--compile-only"))
    assert project.rules("--link") == ["undefined-reference"] * 4
    count, total = project.lint("--link", "--output-format", "concise").stdout.splitlines()
    assert "`count` (and 1 like it)" in count and "`total` (and 1 like it)" in total
