"""Settings files, the choice of rules, and the choice of files."""

import codecs

import pytest
from commands import MISSPELT, MUL, UNSET, kernel

from ptxlint import Settings, SettingsError
from ptxlint.checks.registry import Registry
from ptxlint.linting.checker import Checkers
from ptxlint.linting.selection import Selection
from ptxlint.project.finder import SettingsFinder

BOTH = ["missing-modifier", "unknown-opcode"]
NOTE = next(rule.name for rule in Registry().in_group("performance") if rule.severity == "note")


def chosen(settings):
    return Selection(Registry(), settings).rules(False, frozenset()).keys()


def test_the_nearest_file_wins_and_flags_win_over_it(project):
    project.write("pyproject.toml", '[tool.ptxlint]\nignore = ["missing-modifier"]')
    project.write("near/ptxlint.toml", 'ignore = ["unknown-opcode"]')
    project.write("far/pyproject.toml", "not [ours")
    for folder in "near", "far":
        project.write(f"{folder}/a.ptx", kernel(MUL, MISSPELT))
    assert project.rules("far", "near") == ["unknown-opcode", "missing-modifier"]
    assert project.rules("far", "--select", "legality") == BOTH
    assert project.rules("far", "--extend-select", "missing-modifier") == BOTH
    assert project.rules("far", "--ignore", "unknown-opcode") == []
    assert project.rules("far", "--isolated") == BOTH
    assert project.rules("far", "--config", "near/ptxlint.toml") == ["missing-modifier"]


@pytest.mark.parametrize(
    ("settings", "on", "off"),
    [
        (Settings(), ["missing-modifier", "undefined-read"], [NOTE, "unescaped-percent"]),
        (Settings(severity="note"), [NOTE], []),
        (Settings(select=["all"]), [NOTE], []),
        (Settings(extend_select=[NOTE]), [NOTE, "undefined-read"], []),
        (Settings(extend_select=[Registry().group_of(NOTE)]), [NOTE], []),
        (Settings(extend_select=[NOTE], severity="error"), [], [NOTE, "undefined-read"]),
        (Settings(select=["values"]), ["undefined-read", "syntax-error"], ["missing-modifier"]),
        (Settings(select=["values"], ignore=["values"]), [], ["undefined-read"]),
        (
            Settings(ignore=["values"], extend_select=["undefined-read"]),
            ["undefined-read"],
            ["division-by-zero"],
        ),
    ],
)
def test_selection(settings, on, off):
    assert chosen(settings) >= set(on)
    assert chosen(settings).isdisjoint(off)


def test_per_file_ignores(project):
    project.write(
        "ptxlint.toml", '[per-file-ignores]\n"old/" = ["legality"]\n"!a.ptx" = ["values"]'
    )
    for name, line in ("old/a", MUL), ("new/a", MUL), ("a", UNSET), ("b", UNSET):
        project.write(f"{name}.ptx", kernel(line))
    assert project.paths() == ["a.ptx", "new/a.ptx"]


def test_launches_reach_the_build(project):
    path = project.write("ptxlint.toml", '[[launch]]\nkernel = "k*"\nblock = [32, 8]')
    for settings in (
        SettingsFinder().for_file(str(path)),
        Settings(launch=[{"kernel": "k*", "block": (32, 8)}]),
    ):
        [launch] = Checkers().for_file("a.ptx", settings).build.launches
        assert (launch.kernel, launch.block) == ("k*", (32, 8, 1))


def test_other_suffixes_can_be_given_a_language(project):
    project.write("ptxlint.toml", 'languages = { ".TPP" = "cuda", ".in" = "c", ".ptx.in" = "ptx" }')
    project.write("a.tpp", '__device__ void f(int x) { asm("mul.s32 %0, 2, 3;" : "=r"(x)); }')
    project.write("b.ptx.in", kernel(MUL))
    assert project.rules() == project.rules("a.tpp", "b.ptx.in") == ["missing-modifier"] * 2
    for paths in [], ["a.tpp", "b.ptx.in"]:
        done = project.run("ptxfmt", "--check", *paths)
        assert (done.returncode, done.stdout) == (1, "would reformat b.ptx.in\n")


def test_arch_and_cuda_by_path(project):
    project.write(
        "ptxlint.toml",
        'arch = ["sm_80"]\n'
        'per-file-arch = { "hopper/" = ["sm_90a"], "any.ptx" = ["sm_75"] }\n'
        'per-file-cuda = { "old.ptx" = "11.8" }',
    )
    for name in "a", "hopper/any", "hopper/new", "hopper/old":
        project.write(f"{name}.ptx", kernel(target="sm_90a"))
    assert {(it["path"], it["rule"]) for it in project.findings()} == {
        ("a.ptx", "unsupported-arch"),
        ("hopper/any.ptx", "unsupported-arch"),
        ("hopper/old.ptx", "unsupported-toolkit"),
    }
    assert project.findings("--arch", "sm_90a", "--cuda", "12.8") == []


def test_names_declared_elsewhere(project):
    project.write("a.ptx", kernel("call _optix_trace, ();", "call _rt_trace, ();"))
    assert [finding["line"] for finding in project.findings()] == [8]
    project.write("ptxlint.toml", 'declared-elsewhere = ["_rt_*"]')
    assert project.findings() == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("line_length = 80", "unknown setting `line_length`; did you mean `line-length`?"),
        ('ignore = ["missing-modifer"]', "`ignore`: unknown rule `missing-modifer`; did you mean"),
        ('per-file-ignores = { "x" = ["valeus"] }', "did you mean `values`?"),
        ('select = "values"', "`select` must be a list"),
        ("cuda = 12.4", '`cuda` must be a release in quotes, such as "12.4"'),
        ("line-length = true", "`line-length` must be a number"),
        ('arch = ["sm_91"]', "`arch`: unknown target `sm_91`"),
        ("[tool.ptxlint]", "remove that heading"),
        ('extend-exclude = ["a"]', "did you mean `exclude`?"),
        ('baseline = ""', "`baseline` must be a path"),
        ("[launch]\nblock = 32", "each under a `[[launch]]` heading"),
        ("[[launch]]\nblock = 32", "`launch`: each launch needs a `kernel`"),
        ("[[launch]]\nkernel = 'k'\nblok = 32", "`launch`: a launch has no key `blok`"),
        ('languages = { tpp = "cuda" }', '`tpp` is not a suffix; write one like ".tpp"'),
        ('languages = { ".tpp" = "c++" }', "`languages`: unknown language `c++`"),
        ('per-file-arch = { "no/" = ["sm_91"] }', "`per-file-arch`: unknown target `sm_91`"),
        ('per-file-cuda = { "no/" = "99" }', "`per-file-cuda`: unknown CUDA release `99`"),
        ("select = [", "it is not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(project, text, expected):
    project.write("a.ptx", kernel())
    path = project.write("ptxlint.toml", text)
    [message] = project.refusal().splitlines()
    assert message.startswith(f"error: {path}: ")
    assert expected in message


@pytest.mark.parametrize("prefix", [codecs.BOM_UTF8, b"# caf\xe9\r\n", b"\t"])
def test_a_settings_file_as_windows_saves_it(project, prefix):
    path = project.write("ptxlint.toml", prefix + b'cuda = "12.4"\r\nline-length = 80')
    settings = SettingsFinder().for_file(str(path))
    assert (settings.cuda, settings.line_length) == ("12.4", 80)


def test_settings_in_utf16_are_refused(project):
    path = project.write("pyproject.toml", "[tool.ptxlint]\n".encode("utf-16"))
    with pytest.raises(SettingsError, match="UTF-8"):
        SettingsFinder().for_file(str(path))


def test_a_table_for_ptxfmt_is_not_passed_over(project):
    project.write("a.ptx", kernel())
    project.write("pyproject.toml", "[tool.ptxfmt]\nline-length = 80")
    assert "reads its settings from `[tool.ptxlint]`" in project.refusal()


def test_a_pattern_may_start_with_a_dot_and_a_slash(project):
    settings = 'exclude = ["./a.ptx"]\nper-file-ignores = { "./b.ptx" = ["legality"] }'
    project.write("ptxlint.toml", settings)
    for name in "a.ptx", "b.ptx", "c/c.ptx", "d/a.ptx":
        project.write(name, kernel(MUL))
    assert project.paths("--extend-exclude", "./c") == ["d/a.ptx"]


def test_exclude(project):
    project.write("ptxlint.toml", 'exclude = ["vendor/", "*.gen.ptx"]')
    for name in "a.ptx", "b.gen.ptx", "vendor/c.ptx", ".venv/d.ptx":
        project.write(name, kernel(MUL))
    assert project.paths() == ["a.ptx"]
    assert project.paths("b.gen.ptx", "vendor") == ["b.gen.ptx", "vendor/c.ptx"]
    assert project.paths("--force-exclude", "b.gen.ptx", "vendor/c.ptx") == []
    assert project.paths("--exclude", "a.ptx") == ["b.gen.ptx", "vendor/c.ptx"]
    assert project.paths("--extend-exclude", "a.ptx", ".", "b.gen.ptx") == ["b.gen.ptx"]


def test_an_excluded_folder_with_settings_of_its_own(project):
    project.write("ptxlint.toml", 'exclude = ["vendor/"]')
    project.write("vendor/ptxlint.toml", 'exclude = ["old.ptx"]')
    for name in "a.ptx", "vendor/new.ptx", "vendor/old.ptx":
        project.write(name, kernel(MUL))
    assert project.paths() == ["a.ptx"]
    assert project.paths("--force-exclude", cwd="vendor") == ["new.ptx"]
    assert project.paths("--force-exclude", "new.ptx", "old.ptx", cwd="vendor") == ["new.ptx"]


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [
        ('["lib/"]', "", ["a.ptx"]),
        ('["lib/"]', "not [valid", ["a.ptx"]),
        ('["lib/own"]', "", ["a.ptx", "lib/b.ptx"]),
        ('["lib/", "!lib/b.ptx"]', 'exclude = ["!c.ptx"]', ["a.ptx"]),
        ('["c.ptx"]', 'exclude = ["deep"]', ["a.ptx", "lib/b.ptx", "lib/own/c.ptx"]),
    ],
)
def test_a_hook_takes_the_files_that_a_walk_does(project, outer, inner, expected):
    project.write("ptxlint.toml", f"exclude = {outer}")
    project.write("lib/own/ptxlint.toml", inner)
    names = "a.ptx", "lib/b.ptx", "lib/own/c.ptx", "lib/own/deep/d.ptx"
    for name in names:
        project.write(name, kernel(MUL))
    assert project.paths() == expected
    assert project.paths("--force-exclude", *names) == expected
    formatted = project.run("ptxfmt", "--check", "--force-exclude", *names).stdout
    assert formatted.splitlines() == [f"would reformat {name}" for name in expected]


def test_an_excluded_submodule_keeps_its_own_hooks(project):
    project.write("ptxlint.toml", 'exclude = ["vendor/"]')
    project.write("vendor/module/.git", "gitdir: elsewhere")
    for name in "vendor/a.ptx", "vendor/module/b.ptx":
        project.write(name, kernel(MUL))
    assert project.paths("--force-exclude", "b.ptx", cwd="vendor/module") == ["b.ptx"]
    assert project.paths("--force-exclude", "a.ptx", "module/b.ptx", cwd="vendor") == []


def test_a_flag_excludes_within_an_excluded_folder_that_is_named(project):
    project.write("ptxlint.toml", 'exclude = ["vendor/"]')
    for name in "vendor/new.ptx", "vendor/old.ptx":
        project.write(name, kernel(MUL))
    assert project.paths("vendor", "--extend-exclude", "old.ptx") == ["vendor/new.ptx"]


def test_settings_above_a_project_that_has_its_own_are_not_read(project):
    project.write("ptxlint.toml", "not [valid")
    project.write("ours/ptxlint.toml", "")
    project.write("ours/a.ptx", kernel(MUL))
    assert project.paths(cwd="ours") == ["a.ptx"]


def test_gitignore(project):
    project.write(".gitignore", "# built\nbuild/\n*.tmp.ptx\n!\n")
    project.write("src/.gitignore", "!keep.tmp.ptx\r\n")
    project.write(".git/info/exclude", "local.ptx\n")
    for name in "build/a.tmp", "src/b.tmp", "src/keep.tmp", "src/local":
        project.write(f"{name}.ptx", kernel(MUL))
    assert project.paths() == ["src/keep.tmp.ptx"]
    assert project.paths(cwd="src") == ["keep.tmp.ptx"]
    assert project.paths("build") == ["build/a.tmp.ptx"]
    assert len(project.paths("--no-respect-gitignore")) == 4


def test_a_file_can_be_excepted_from_all_in_its_folder(project):
    project.write(".gitignore", "out/**\n!out/keep.ptx\n")
    for name in "keep", "other", "deep/other":
        project.write(f"out/{name}.ptx", kernel(MUL))
    assert project.paths() == ["out/keep.ptx"]


def test_a_file_that_is_named_twice_is_checked_once(project):
    path = project.write("a.ptx", kernel(MUL))
    (project.folder / "link.ptx").symlink_to(path)
    assert project.paths("a.ptx", ".", str(path)) == ["a.ptx"]


def test_a_rule_that_is_named_runs_on_compiler_output(project):
    project.write("a.ptx", "// Generated by NVIDIA NVVM Compiler\n" + kernel(UNSET))
    assert project.rules() == project.rules("--select", "values") == []
    assert project.rules("--select", "undefined-read") == ["undefined-read"]
    assert project.rules("--extend-select", "undefined-read") == ["undefined-read"]
