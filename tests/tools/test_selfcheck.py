import shutil
from importlib import import_module

import pytest

from ptxlint.isa.catalog import Isa
from ptxlint.resources import resource_path
from tools.selfcheck import check_tables, main

TABLE = """
summary = "An instruction for tests."
{top}

[modifiers]
type = "u32 u64"
{slots}

[[form]]
syntax = "{syntax}"
operands = {{ {operands} }}
{form}
"""
SOUND = {
    "top": "",
    "slots": "",
    "syntax": "toy {.sat}.type d, a",
    "operands": 'd = "write type", a = "type"',
    "form": "",
}
AGAIN = '[[form]]\nsyntax = "toy .type d, a"\noperands = {{ d = "{}", a = "type" }}'


@pytest.fixture
def faults_of(tmp_path, monkeypatch):
    """Checks a set of rules whose only instruction is the given table."""
    shutil.copytree(resource_path("rules"), tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "instructions")
    (tmp_path / "instructions").mkdir()
    monkeypatch.setattr(import_module("ptxlint.rules"), "__path__", [str(tmp_path)])

    def check(**changes):
        (tmp_path / "instructions" / "toy.toml").write_text(TABLE.format(**SOUND | changes))
        return check_tables(Isa())

    return check


def test_the_shipped_tables_are_consistent():
    assert check_tables(Isa()) == []


def test_a_sound_table_passes(faults_of):
    assert faults_of() == []


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"top": "= broken"}, "Invalid statement"),
        ({"top": 'sumary = "x"'}, "unknown key `sumary`"),
        ({"top": 'families = "absent"'}, "there is no family `absent`"),
        ({"slots": 'spare = "a b"'}, "the slot `spare` is not used"),
        ({"slots": 'sat = "$absent"'}, "`$absent` is neither a slot nor a common set"),
        ({"syntax": "other .type d, a"}, "is not a form of `toy`"),
        ({"syntax": "toy .type d, a, b"}, "does not describe b"),
        ({"syntax": "toy .type d"}, "the operand `a` is in no syntax"),
        ({"syntax": "toy .type d{, a"}, "unclosed brace"),
        ({"operands": 'd = "wirte type", a = "type"'}, "unknown word `wirte`"),
        ({"operands": 'd = "write type", a = "vector=size"'}, "the unknown name `size`"),
        ({"operands": 'd = "write type", a = "vector=(2"'}, "cannot read the arithmetic"),
        ({"form": 'needs = "ptx eight"'}, "cannot read the needs"),
        ({"form": 'needs = "hopper"'}, "unknown need `hopper`"),
        ({"form": 'needs = "sm_91"'}, "names an unknown target"),
        ({"form": 'effects = "magic"'}, "unknown effect `magic`"),
        ({"form": 'hints = { kind = "x" }'}, "the hint for `kind`"),
        ({"form": 'rules = [".sat wants type=u32"]'}, "is not CONDITION"),
        ({"form": 'rules = [".sat requires very much"]'}, "cannot read the condition"),
        ({"form": 'rules = [".ftz requires type=u32"]'}, "names `.ftz`"),
        ({"form": 'rules = [".sat requires kind=u32"]'}, "names `kind`"),
        ({"form": 'rules = [".sat excludes type=f32"]'}, "names the value `f32`"),
        ({"form": 'rules = ["a=big requires .sat"]'}, "asks whether an operand is `big`"),
        ({"form": 'rules = [".sat makes z: u32"]'}, "the unknown operand `z`"),
        ({"form": 'rules = ["always excludes type"]'}, "has no spelling that keeps its rules"),
        ({"form": AGAIN.format("write type")}, "is unreachable"),
        ({"form": AGAIN.format("update type")}, "different roles"),
    ],
)
def test_a_fault_is_found(faults_of, changes, fault):
    assert any(fault in found for found in faults_of(**changes))


def test_the_command_fails_on_a_fault(faults_of, capsys):
    faults_of(slots='spare = "a"')
    assert main(["toy"]) == 1
    assert capsys.readouterr().out == "toy: the slot `spare` is not used\n"
