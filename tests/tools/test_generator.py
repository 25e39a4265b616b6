import pytest

from ptxlint.api import Linter
from tools.differential.__main__ import first_error
from tools.differential.generator import Generator
from tools.differential.statements import build_module


def generator(isa, seed=1):
    versions = {
        target: [it for it in isa.targets.versions if it >= max(target.version, (3, 1))]
        for target in isa.targets.all
        if target.number >= 20
    }
    return Generator(isa, versions, seed)


def test_every_documented_form_gives_a_statement_that_ptxlint_accepts(isa):
    source, linter = generator(isa), Linter()
    forms = [form for opcode in isa.opcodes() for form in isa.forms(opcode)]
    cases = {form: source.legal_case(form) for form in forms if not form.undocumented}
    assert [form for form, case in cases.items() if case is None] == []
    errors = {str(case): first_error(linter, build_module([case]).text) for case in cases.values()}
    assert [f"{case} {error}" for case, error in errors.items() if error] == []


def test_a_seed_gives_the_same_cases_and_another_seed_others(isa):
    first, again, other = (generator(isa, seed).cases(isa.forms("cvt"), 50) for seed in (1, 1, 2))
    assert len(first) == 50
    assert first == again
    assert first != other


def test_every_kind_of_near_miss_is_made_and_differs_from_its_origin(isa):
    cases = generator(isa).cases(isa.forms("add"), 800)
    assert len({case.kind for case in cases}) == 13
    for start in range(0, len(cases), 4):
        legal, *misses = cases[start : start + 4]
        assert legal.kind == "form"
        assert all(miss[1:] != legal[1:] for miss in misses)


@pytest.mark.parametrize("opcode", ["ret", "call", "brx", "ld"])
def test_a_module_has_each_case_on_its_own_line(isa, opcode):
    cases = generator(isa).cases(isa.forms(opcode), 20)
    module = build_module(cases)
    lines = module.text.splitlines()[module.first_line - 1 :]
    assert all(str(case.statement) in line for case, line in zip(cases, lines, strict=True))
