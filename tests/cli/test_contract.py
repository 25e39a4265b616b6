"""Exit statuses, the JSON, standard input and the help options."""

import json
import sys

import pytest
from commands import BODY_LINE, MISSPELT, MUL, REPEATED, UNSET, kernel

from ptxlint import __version__


def test_a_clean_file_prints_only_a_summary(project):
    project.write("a.ptx", kernel())
    done = project.lint()
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "No findings in 1 file.\n")
    assert project.lint("-q").stderr == ""


def test_json_counts_characters_from_one(project):
    project.write("a.ptx", kernel(f"/* é中 */ {MISSPELT}"))
    [finding] = project.findings()
    place = {"line": BODY_LINE, "column": 14, "end_line": BODY_LINE, "end_column": 17}
    assert finding.items() >= {"path": "a.ptx", "rule": "unknown-opcode", **place}.items()
    assert finding.keys() >= {"severity", "message", "help"}
    assert (finding["fix"]["safe"], finding["fix"]["edits"]) == (False, [place | {"text": "mov"}])


def test_severity_limits_the_rules(project):
    project.write("a.ptx", kernel(UNSET))
    assert project.rules() == ["undefined-read"]
    assert project.rules("--severity", "error") == []


def test_the_summary_counts_findings_and_fixes(project):
    project.write("a.ptx", kernel(MUL, REPEATED))
    project.write("b.ptx", kernel(UNSET))
    done = project.lint("--exit-zero")
    assert done.returncode == 0
    assert done.stderr == "Found 2 errors and 1 warning in 2 files.\n1 can be fixed with --fix.\n"


def test_statistics(project):
    project.write("a.ptx", kernel(REPEATED, MUL, MUL))
    assert project.lint("--statistics").stdout.splitlines() == [
        "     2  error    missing-modifier",
        "     1  error    repeated-modifier  (1 fixable)",
    ]
    rows = json.loads(project.lint("--statistics", "--output-format", "json").stdout)
    assert rows[0] == {"rule": "missing-modifier", "severity": "error", "count": 2, "fixable": 0}


def test_standard_input_takes_the_settings_of_its_name(project):
    project.write("old/ptxlint.toml", 'ignore = ["missing-modifier"]')
    assert project.paths("-", stdin=kernel(MUL)) == ["<stdin>"]
    assert project.paths("--stdin-filename", "old/a.ptx", "-", stdin=kernel(MUL)) == []


def test_host_files_are_found_and_counted(project):
    project.write("k.cu", '__device__ void f(int x) { asm("mul.s32 %0, 2, 3;" : "=r"(x)); }\n')
    project.write("wide.h", "// asm\n".encode("utf-16"))
    project.write("blob.inc", b"asm\0\1")
    assert project.rules() == ["missing-modifier"]
    assert "Checked 1 asm statement." in project.lint().stderr


def test_arch_and_cuda(project):
    project.write("a.ptx", kernel(target="sm_90"))
    assert project.rules("--arch", "sm_90a,sm_120", "--cuda", "12.8") == []
    assert project.rules("--arch", "sm_80,sm_90") == ["unsupported-arch"]
    assert project.rules("--cuda", "11.8") == ["unsupported-toolkit"]
    assert "--arch: unknown target `90a`; did you mean `sm_90a`?" in project.refusal(
        "--arch", "90a"
    )
    assert "--cuda: unknown CUDA release `99.1`" in project.refusal("--cuda", "99.1")


def test_requirements(project):
    project.write("a.ptx", kernel("redux.sync.add.s32 %r1, 1, -1;", target="sm_75"))
    done = project.lint("--requirements")
    assert done.returncode == 0
    assert done.stdout.startswith("a.ptx:\n  .version 7.0 or later")
    assert ".target sm_80 or later" in done.stdout
    project.write("a.ptx", kernel(MISSPELT))
    assert "may be incomplete, as the file has 1 error" in project.lint("--requirements").stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--version"], f"ptxlint {__version__}\n"),
        (["--help"], "Exit status:"),
        (["--explain", "missing-semicolon"], "does not end with `;`"),
        (["--explain", "suppression"], "unused-suppression"),
        (["--explain", "dp2a"], "sm_61"),
        (["--list-rules"], "legality: What ptxas rejects."),
    ],
)
def test_help(project, arguments, expected):
    done = project.lint(*arguments)
    assert done.returncode == 0
    assert expected in done.stdout


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--explain", "missing-semicolons"], "did you mean `missing-semicolon`?"),
        (["--explain", "ld.globl"], "`ld` has no `.globl`; did you mean `global`?"),
        (["--jobs", "0"], "--jobs"),
        (["-", "a.ptx"], "cannot be read together"),
        (["--requirements", "--fix"], "--requirements does not go with --fix"),
        (["--statistics", "--output-format", "sarif"], "has no sarif format"),
        (["--output-file", "a.ptx"], "would overwrite the source file"),
    ],
)
def test_bad_usage(project, arguments, expected):
    project.write("a.ptx", kernel())
    assert expected in project.refusal(*arguments)
    assert project.read("a.ptx") == kernel()


def test_shell_completion_offers_rules(project):
    words = {"COMP_WORDS": "ptxlint --ignore values,missing-semi", "COMP_CWORD": "2"}
    done = project.lint(env={"_PTXLINT_COMPLETE": "bash_complete", **words})
    assert done.stdout == "plain,values,missing-semicolon\n"


def test_bare_paths_and_parsed_options_run_alike(project):
    project.write("ptxlint.toml", 'exclude = ["b.ptx"]')
    for name in "a.ptx", "b.ptx":
        project.write(name, kernel(REPEATED))
    for flags in [], ["--force-exclude"]:
        bare, parsed = (project.lint(*flags, *end, "a.ptx", "b.ptx") for end in ([], ["--"]))
        assert (bare.returncode, bare.stdout, bare.stderr) == (1, parsed.stdout, parsed.stderr)
        assert ("b.ptx" in bare.stdout) != bool(flags)


def test_a_clean_run_imports_only_what_it_needs(project):
    project.write("a.ptx", kernel())
    done = project.run(sys.executable, "-X", "importtime", "-m", "ptxlint", "a.ptx")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ptxlint.linting.engine" in imported
    heavy = {
        "click",
        "json",
        "pathspec",
        "multiprocessing",
        "pickle",
        "difflib",
        "ptxlint.findings",
    }
    assert imported & heavy == set()
