"""A header that repeats another under a new name is read as if it were parsed itself."""

import pytest
from sources import module_text

from ptxlint import Settings, lint_string
from ptxlint.model.declarations import parameter_symbols
from ptxlint.model.headers import RepeatedHeader
from ptxlint.model.module import Build
from ptxlint.model.reading.top_level import read_module
from ptxlint.model.shapes import Session
from ptxlint.syntax.source import Source

NAMES = ["_Z4fillIiEvPT_", "_Z1fv", "_Z4fillI6float4EvPT_"]
PARTS = "span linkage kind name results parameters directives has_results has_semicolon"


def instantiated(template):
    return module_text("".join(template.replace("NAME", name) + "\n" for name in NAMES))


@pytest.mark.parametrize(
    "template",
    [
        ".visible .entry NAME(.param .u64 NAME_param_0, .param .b8 n[4]) .maxntid 32 { ret; }",
        ".func (.param .b32 out) NAME(\n.param .b32 a_NAME, // NAME\n.reg .b32 NAME_NAME) { ret; }",
        ".extern .func () NAME;",
    ],
)
def test_its_parts_are_those_of_a_parse(template):
    text, session = instantiated(template), Session()
    module = read_module(session, Source(text.encode()), Build())
    assert [isinstance(it, RepeatedHeader) for it in module.headers] == [False, True, True]
    for header in module.headers:
        start, end = header.span
        [parsed], _ = session.parser.parse_statements(text[start:end], start)
        assert module.pieces.parameters_of(header) == parameter_symbols(parsed)
        for part in PARTS.split():
            assert getattr(header, part) == getattr(parsed, part)


@pytest.mark.parametrize(
    ("template", "rule"),
    [
        (".entry NAME(.param .u33 NAME_param_0) { ret; }", "invalid-declaration"),
        (".entry NAME(.param .u32 NAME_a, .param .u32 NAME_a) { ret; }", "duplicate-name"),
        (".entry NAME() .maxntid 32 .reqntid 32 { ret; }", "invalid-directive"),
    ],
)
def test_each_repeat_has_its_own_finding(template, rule):
    findings = lint_string(instantiated(template), settings=Settings(severity="error"))
    assert [it.rule for it in findings] == [rule] * len(NAMES)
    assert len({it.line for it in findings}) == len(NAMES)


def test_a_definition_is_not_excused_by_a_declaration():
    header = ".func {0}(.param .u8 {0}_param_0)\n"
    text = header.format("_Z1fh") + header.format("_Z1gh") + "{ ret; }"
    assert "invalid-signature" in {it.rule for it in lint_string(module_text(text))}
