"""The Python API."""

import gc

import pytest
from commands import MUL, kernel

import ptxlint


def test_every_public_name_resolves():
    assert all(getattr(ptxlint, name).__name__ == name for name in ptxlint.__all__)
    assert not hasattr(ptxlint, "nothing")


def test_strings_and_bytes_agree():
    [finding] = ptxlint.lint_string(kernel(MUL), "k.ptx")
    assert ptxlint.lint_string(kernel(MUL).encode(), "k.ptx") == [finding]
    assert str(finding).startswith("k.ptx:7:5: error[missing-modifier]: ")


@pytest.mark.parametrize("is_enabled", [True, False])
def test_the_collector_is_left_as_it_was_even_after_an_error(is_enabled):
    if not is_enabled:
        gc.disable()
    try:
        with pytest.raises(ptxlint.InputError):
            ptxlint.lint_string(b"\x7fELF")
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


def test_a_path_gets_the_nearest_settings_unless_some_are_given(project):
    project.write("old/ptxlint.toml", 'ignore = ["legality"]')
    old, new = project.write("old/a.ptx", kernel(MUL)), project.write("new/a.ptx", kernel(MUL))
    assert [finding.path for finding in ptxlint.lint_path(project.folder)] == [str(new)]
    assert len(ptxlint.lint_path(old, ptxlint.Settings())) == 1


def test_errors(project):
    with pytest.raises(FileNotFoundError):
        ptxlint.lint_path(project.folder / "a.ptx")
    with pytest.raises(ptxlint.InputError, match=r"a\.ptx: it is a compiled object"):
        ptxlint.lint_path(project.write("a.ptx", b"\x7fELF"))
    with pytest.raises(ptxlint.SettingsError, match="did you mean `values`"):
        ptxlint.lint_string("", settings=ptxlint.Settings(select=["value"]))
    with pytest.raises(ptxlint.SettingsError, match="`severity`"):
        ptxlint.Settings(severity="fatal")
