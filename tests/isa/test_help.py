"""The texts of `rules/help/` cover what they should, and match the tables."""

import pytest

from ptxlint.cli.explain import explain
from ptxlint.isa.catalog import Isa
from ptxlint.isa.help import describe_word, operand_help, word_help
from ptxlint.resources import load_table

ISA = Isa()


def documented(*opcodes):
    return [form for opcode in opcodes for form in ISA.forms(opcode) if not form.undocumented]


def test_each_operand_of_the_tricky_instructions_has_a_text():
    forms = documented("shfl", "bar", "barrier", "mbarrier", "cp", "ldmatrix", "prmt", "lop3")
    missing = [
        (form, name)
        for form, texts in operand_help(forms).items()
        for name in form.operand_names - texts.keys()
    ]
    assert missing == []


def test_each_text_belongs_to_an_operand_of_some_form():
    sections = load_table("help", "instructions.toml").values()
    shown = operand_help(documented(*ISA.opcodes())).values()
    assert {text for it in sections for text in it.values()} == {
        text for it in shown for text in it.values()
    }


def test_each_special_register_directive_and_state_space_has_a_text():
    table = load_table("directives.toml")
    directives = [*table["directives"], *table["spaces"]]
    dotted = {name if name[0] == "@" else f".{name}" for name in directives}
    assert dotted - word_help().keys() == set()
    assert {name for name in word_help() if name[0] == "%"} == ISA.common.specials.keys()
    assert all(describe_word(ISA, name) for name in word_help())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("shfl", "Bits 0-4 are the clamp"),
        ("mbarrier.init", "How many arrivals complete a phase"),
        ("cp.async.bulk.tensor", "aligned to 128"),
        ("%tid.y", "`threadIdx`. A special register of type `.u32` with `.x`, `.y` and `.z`"),
        ("clock64", "it may change between reads. Needs PTX 2.0, sm_20 or later."),
        ("%envreg31", "the driver sets"),
        (".reqnctapercluster", "Needs PTX 7.8, sm_90 or later."),
        ("maxntid", "`__launch_bounds__`"),
        (".weak", "Needs PTX 3.1."),
    ],
)
def test_explain(name, expected):
    assert expected in " ".join(explain(name).split())
