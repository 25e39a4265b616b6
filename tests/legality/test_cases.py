"""Declarations, directives, headers and constants, each with the verdict of ptxas."""

import re
from pathlib import Path

import pytest
from sources import errors, kernel_text, module_text

from ptxlint.model.shapes import Session

CASE = re.compile(r"(\S+) +(?:\[(\S+) (.*?)\] )?(body|module|file): ?(.*)")
LINES = (Path(__file__).parent / "cases.txt").read_text().splitlines()
WRAPPERS = {"body": kernel_text, "module": module_text, "file": lambda text, **_: text}


@pytest.fixture(scope="module")
def session():
    return Session()


@pytest.mark.parametrize("line", [line for line in LINES if line and line[0] != "#"])
def test_verdict(line, session):
    verdict, version, target, place, text = CASE.fullmatch(line).groups()
    source = WRAPPERS[place](
        text.replace("\\n", "\n"), version=version or "8.8", target=target or "sm_90"
    )
    assert [*(error.rule for error in errors(source, session)), "ok"][0] == verdict
