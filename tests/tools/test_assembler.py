import pytest

from ptxlint.isa.targets import Platform
from tools.differential.assembler import NO_VERDICT, Assembler, assign_targets
from tools.differential.comparison import agreement, compare, report
from tools.differential.statements import Case, Statement


@pytest.fixture
def assembler(fake_ptxas, isa):
    return Assembler(str(fake_ptxas), isa.targets)


@pytest.fixture
def cases(isa):
    def make(opcodes, target="sm_90"):
        platform = Platform((8, 0), isa.targets.get(target))
        return [
            Case("form", Statement(opcode, (), (), f"@%p{number}"), platform)
            for number, opcode in enumerate(opcodes.split())
        ]

    return make


def runs(fake_ptxas):
    return fake_ptxas.with_suffix(".runs").read_text().split()


def test_errors_with_lines_cost_one_more_run(assembler, cases, fake_ptxas):
    verdicts = assembler.judge(cases("good wrong doubtful wrong good"))
    assert verdicts == [None, "First", None, "First", None]
    assert runs(fake_ptxas) == ["-arch=sm_90"] * 2


def test_cases_after_a_fatal_error_are_still_judged(assembler, cases):
    verdicts = assembler.judge(cases("wrong good garbled wrong garbled good"))
    assert verdicts == ["First", None, "Parsing error", "First", "Parsing error", None]


def test_the_back_end_is_heard_although_front_end_errors_hide_it(assembler, cases):
    verdicts = assembler.judge(cases("good late wrong good crash garbled"))
    assert verdicts == [None, "Back end", "First", None, NO_VERDICT, "Parsing error"]


def test_a_run_that_never_ends_counts_as_a_crash(cases, fake_ptxas, isa):
    impatient = Assembler(str(fake_ptxas), isa.targets, patience=0.2)
    assert impatient.judge(cases("endless")) == [NO_VERDICT]


def test_versions_run_from_the_targets_first_to_the_assemblers_last(assembler, isa):
    assert assembler.versions(isa.targets.get("sm_90a")) == [(8, minor) for minor in range(5)]


def test_only_an_old_assembler_takes_targets_that_it_does_not_list(assembler, isa):
    alone = [target.name for target in assign_targets(isa.targets, assembler, None)]
    assert alone == ["sm_80", "sm_90", "sm_90a"]
    with_old = {target.name for target in assign_targets(isa.targets, assembler, assembler)}
    assert "sm_35" in with_old
    assert "sm_100" not in with_old


def test_an_old_target_is_built_for_the_oldest_arch(assembler, cases, fake_ptxas):
    assembler.judge(cases("good", "sm_35"))
    assert runs(fake_ptxas) == ["-arch=sm_80"]


def test_the_report_tells_false_alarms_from_misses(assembler, cases, isa):
    def lint(case):
        return "Refused" if case.statement.opcode in ("doubtful", "garbled") else None

    assemblers = assign_targets(isa.targets, assembler, None)
    outcomes = compare(cases("good wrong doubtful garbled crash"), assemblers, lint, jobs=2)
    assert agreement(outcomes) == 0.5
    alarm, miss, _, *rows, totals = report(outcomes)
    header = "[form] .version 8.0 .target sm_90:"
    assert alarm == f"false alarm {header} @%p2 doubtful;\n    ptxlint: Refused"
    assert miss == f"miss {header} @%p1 wrong;\n    ptxas: First"
    assert [row.split() for row in rows] == [["doubtful", "1", "1", "0"], ["wrong", "1", "0", "1"]]
    assert totals.startswith("50.000% agree. Cases: 5, of which ptxas accepts 2 and has no verdict")
