"""`rules/actions.toml` and `rules/faults.toml` agree with the code that they describe."""

import re
from fnmatch import fnmatchcase

import pytest
from commands import ROOT

from ptxlint.checks.registry import Registry
from ptxlint.isa.catalog import Isa
from ptxlint.resources import load_table
from ptxlint.simulator.decoding.instructions import action_named

ACTIONS, FAULTS = load_table("actions.toml")["instruction"], load_table("faults.toml")


def test_each_action_has_its_function():
    assert all(callable(action_named(it["action"])) for it in ACTIONS)


@pytest.mark.parametrize("pattern", sorted({it for e in ACTIONS for it in e["names"].split()}))
def test_each_pattern_names_an_instruction(pattern):
    forms = Isa().forms(pattern.partition(".")[0].rstrip("*"))
    names = {re.sub("{.*?}", "", it.name_syntax) for it in forms}
    names |= {
        f"{it.opcode}.{word}" for it in forms for text in it.slots.values() for word in text.split()
    }
    assert any(fnmatchcase(it, pattern) for it in names)


def test_each_fault_is_a_warning_with_a_remedy():
    rules = Registry().all()
    assert {rules[it["rule"]].severity for it in FAULTS.values()} == {"warning"}
    assert all(it["help"] for it in FAULTS.values())


def test_each_fault_that_is_reported_by_name_has_its_words():
    source = "".join(it.read_text() for it in (ROOT / "ptxlint" / "simulator").rglob("*.py"))
    reported = set(re.findall(r'\.report\(\s*"([\w-]+)"', source))
    assert reported and reported <= FAULTS.keys()
