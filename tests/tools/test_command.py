import os
import re

import pytest
from click.testing import CliRunner
from commands import ROOT

from tools.differential import linking
from tools.differential.__main__ import main


def run(*arguments, **variables):
    return CliRunner().invoke(main, ["--seed", "1", *arguments], env=variables)


@pytest.mark.skipif("PTXAS" not in os.environ, reason="set PTXAS to compare with ptxas")
def test_a_seeded_sample_agrees_with_ptxas():
    # A sample this small is too noisy for the share that a full run must reach.
    result = run("--cases", "3000", "--share", "0.995", "--jobs", "2", PTXAS_OLD=None)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize(("share", "status"), [("0.998", 1), ("0.2", 0)])
def test_the_status_follows_the_share(fake_ptxas, share, status):
    arguments = ["--only", "popc", "--cases", "12", "--share", share]
    result = run(*arguments, PTXAS=str(fake_ptxas), PTXAS_OLD=None)
    assert result.exit_code == status
    assert "Cases: 12, of which ptxas accepts 12 " in result.output
    assert "false alarm [" in result.output


def test_an_unknown_opcode_is_named():
    result = run("--only", "add,ladd")
    assert result.exit_code == 2
    assert "no table for ladd" in result.output


def test_a_missing_ptxas_is_named(tmp_path):
    result = run(PTXAS=str(tmp_path / "absent"))
    assert result.exit_code == 2
    assert "absent" in result.output


@pytest.mark.skipif("PTXAS" not in os.environ, reason="set PTXAS to compare with ptxas")
def test_mutations_of_whole_files_agree_with_ptxas():
    result = run(str(ROOT / "examples"), "--cases", "400", "--share", "0.995")
    assert result.exit_code == 0, result.output
    assert "Cases: 400," in result.output


def test_a_mutant_that_only_ptxlint_rejects_is_shown(fake_ptxas):
    result = run(str(ROOT / "examples"), "--cases", "12", PTXAS=str(fake_ptxas), PTXAS_OLD=None)
    assert result.exit_code == 1
    assert re.search(r"false alarm \[\S+\] .*\.ptx:\d+: .* becomes ", result.output)


@pytest.mark.skipif(not linking.find_tools(), reason="ptxas and nvlink are not installed")
def test_random_programs_agree_with_nvlink():
    arguments = ["--seed", "1", "--cases", "100", "--share", "0.99"]
    result = CliRunner().invoke(linking.main, arguments)
    assert result.exit_code == 0, result.output
