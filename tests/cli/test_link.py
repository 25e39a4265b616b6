"""`--link` through the command. tests/legality/test_linking.py holds its verdicts to nvlink."""

import pytest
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
