"""Several modules as one program. nvlink confirms each verdict where it is installed."""

import pytest
from sources import module_text

from ptxlint import Settings, lint_string
from tools.differential.linking import find_tools, nvlink_verdict

RULES = "undefined-reference", "duplicate-definition", "link-mismatch", "unchecked-prototype"
CALL = ".extern .func f(); .entry k() { call f; }"
# The rule that is broken, and the modules.
CASES = [
    ("undefined-reference", CALL),
    ("undefined-reference", CALL, ".func f() { ret; }"),
    ("undefined-reference", ".extern .func f(); .global .u64 p = f;"),
    ("undefined-reference", ".entry k() { .extern .func f(); call f; }"),
    ("undefined-reference", ".extern .shared .u32 v[4];"),
    ("undefined-reference", CALL, ".extern .func g(); .visible .func f() { call g; }"),
    ("undefined-reference", CALL, ".func g() { ret; } .visible .func f(); .alias f, g;"),
    (None, CALL, ".visible .func g() { ret; } .visible .func f(); .alias f, g;"),
    (None, CALL, ".visible .func f(); .func f() { ret; }"),
    (None, CALL, ".weak .func f() { ret; }", ".visible .func f() { ret; }"),
    (None, ".extern .func g(); .visible .func never_called() { call g; }"),
    (None, ".extern .func free(); .entry k() { call free; }"),
    (None, ".extern .shared .u32 dynamic[];"),
    (None, ".extern .func f();", ".visible .global .u32 f;"),
    (None, ".global .u32 v; .entry k() { }", ".global .u64 v; .entry k() { }"),
    (None, ".extern .global .u32 v[];", ".visible .global .f32 v[4];"),
    (None, ".common .global .u32 v;", ".common .global .u64 v;"),
    (None, ".weak .func f(.param .u32 a) { }", ".weak .func f(.reg .b32 a) { }"),
    ("link-mismatch", ".weak .func f(.param .f32 a) { }", ".weak .func f(.param .b32 a) { }"),
    ("link-mismatch", CALL, ".visible .entry f() { ret; }"),
    ("link-mismatch", ".extern .const .u32 v;", ".visible .global .u32 v;"),
    ("link-mismatch", ".extern .global .u32 v;", ".visible .global .attribute(.managed) .u32 v;"),
    ("duplicate-definition", ".visible .entry k() { }", ".visible .entry k() { }"),
    ("unchecked-prototype", CALL, ".visible .func f(.param .b32 a) { } .global .u64 p = f;"),
]


def link(*texts, **settings):
    return lint_string("".join(texts), "k.ptx", Settings(link=True, select=RULES, **settings))


@pytest.mark.parametrize("case", CASES, ids=str)
def test_verdict(case):
    rule, *texts = case
    modules = [module_text(text, version="8.0") for text in texts]
    assert [it.rule for it in link(*modules)] == [rule] * bool(rule)
    if tools := find_tools():
        is_accepted = nvlink_verdict(modules, *tools) is None
        assert is_accepted == (rule in (None, "unchecked-prototype"))


def test_a_mismatch_is_reported_at_the_declaration_and_names_the_definition():
    definition = ".visible .func (.param .f32 r) f(.param .b8 a[16]) { ret; }"
    [finding] = link(module_text(CALL), module_text(definition))
    assert finding.line == 4
    assert finding.message == "`f` is `() -> ()` here, but `(.b8[16]) -> (.f32)` at k.ptx:8"


def test_a_name_may_be_defined_by_a_library_or_by_a_module_that_does_not_parse():
    assert link(module_text(CALL), declared_elsewhere=("f*",)) == []
    broken = link(module_text(CALL), module_text(".visible .func f( { ret; }"))
    assert [it.rule for it in broken] == ["syntax-error"]
