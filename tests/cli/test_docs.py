"""The docs are current, and their snippets work as pasted."""

import re
import shutil

import pytest
from commands import ROOT, kernel

from ptxlint.checks.reference import rule_reference
from ptxlint.checks.registry import Registry
from ptxlint.project.settings_file import KEYS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def snippets(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


def test_the_rule_reference_is_current():
    hint = "run: python -m ptxlint.checks.reference > docs/rules.md"
    assert page("rules.md") == rule_reference(Registry()), hint


def test_every_setting_is_documented():
    assert set(re.findall(r"^\| `([a-z-]+)` \|", page("settings.md"), re.MULTILINE)) == set(KEYS)


def test_the_settings_and_suppressions_work(project):
    project.write("ptxlint.toml", snippets("settings.md", "toml")[0])
    project.write("a.ptx", kernel(snippets("settings.md", "ptx")[0]))
    assert project.rules() == []


def test_the_python_works():
    exec(snippets("usage.md", "python")[0], {})


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        ("ptx.yml", "github-workflows"),
        ("ptx-scanning.yml", "github-workflows"),
        (".gitlab-ci.yml", "gitlab-ci"),
    ],
)
def test_the_ci_snippets_follow_their_schemas(project, name, schema):
    [text] = [it for it in snippets("ci.md", "yaml") if it.split("\n")[0].endswith(name)]
    project.write(name, text)
    done = project.run("check-jsonschema", "--builtin-schema", f"vendor.{schema}", name)
    assert done.returncode == 0, done.stdout


def test_the_readme_shows_a_real_finding(project):
    project.write("examples/dot.ptx", (ROOT / "examples/dot.ptx").read_text())
    [shown] = re.findall(r"```\n(error.*?)```", page("../README.md"), re.DOTALL)
    assert shown in project.run("ptxlint", "examples/dot.ptx").stdout


@pytest.mark.skipif(not all(map(shutil.which, ("nvcc", "cmake"))), reason="needs nvcc and CMake")
def test_the_cmake_recipe_finds_a_race(project):
    project.write("k.cu", (ROOT / "examples/reverse.cu").read_text())
    lists = (
        "cmake_minimum_required(VERSION 3.18)",
        "project(k CUDA)",
        "add_library(kernels SHARED k.cu)",
    )
    project.write("CMakeLists.txt", "\n".join(lists))
    done = project.run("sh", "-ec", snippets("builds.md", "sh")[0])
    if "takes NVIDIA's cuobjdump" in done.stderr:
        pytest.skip("needs cuobjdump")
    assert done.returncode == 1 and "--> k.cu:4:5" in done.stdout


def test_the_test_of_a_compiler_works():
    exec(snippets("compilers.md", "python")[0], {})


def test_the_launch_is_a_valid_setting(project):
    project.write("ptxlint.toml", snippets("launches.md", "toml")[0])
    project.write("a.ptx", kernel())
    assert project.rules() == []


@pytest.mark.parametrize("path", PAGES, ids=lambda it: it.name)
def test_each_link_leads_to_a_page_and_a_heading(path):
    prose = re.sub(r"```.*?```|`.*?`", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (path.parent / name if name else path).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", target, re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}
        assert not anchor or anchor in anchors, f"{name}#{anchor}"
