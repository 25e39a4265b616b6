"""Runs the chosen rules over a module."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from ptxlint.checks.rule import Rule, Subject
from ptxlint.isa.catalog import unmet
from ptxlint.model.body import Body
from ptxlint.model.headers import RepeatedHeader
from ptxlint.model.module import Function, Module, Site
from ptxlint.problems import GAP_RULES, Problem
from ptxlint.project.workers import Workers
from ptxlint.syntax.nodes import FunctionHeader, Statement

# After one of these, all else would be noise.
_FATAL = ("needs-preprocessor", "empty-file")
# A newer ISA may well have what the tables lack.
_UNKNOWN_TO_TABLES = (
    "unknown-opcode",
    "unknown-modifier",
    "unknown-special-register",
    "unknown-directive",
    "unknown-target",
)


class Engine:
    """`rules` are those to run, by name. `handwritten` overrides what a file's banner says.

    The user has asked for each rule in `named`, so those run on compiler output too.
    """

    def __init__(
        self, rules: Mapping[str, Rule], handwritten: bool | None = None, named: Container[str] = ()
    ) -> None:
        self.rules = rules
        self.finds_only_errors = all(rule.severity == "error" for rule in rules.values())
        self._handwritten, self._named = handwritten, named
        self._applicable: dict[tuple[Subject, bool, bool], list[Rule]] = {}

    def check(self, module: Module, workers: Workers | None = None) -> list[Problem]:
        """With `workers`, it takes little memory, and those that are free share the functions."""
        sizes = [function.span.end - function.span.start for function in module.functions]
        if workers and sizes and 4 * max(sizes) <= 3 * sum(sizes):
            return self._check_shared(module, workers, sizes)
        if workers:  # All that can be shared is the reading of the one large function.
            module.processes = workers.for_size(sum(sizes))
        problems = self.check_module(module)
        for function in () if is_fatal(problems) else module.functions:
            problems += self.check_function(function)
        return in_order(problems)

    def _check_shared(self, module: Module, workers: Workers, sizes: list[int]) -> list[Problem]:
        def check(function: Function | None) -> tuple[list[Problem], bool]:
            if function is None:
                return self.check_module(module), False
            result = self.check_function(function), function.has_problems
            if function.is_kernel or self.finds_only_errors:  # No caller will read it.
                function.forget()
            return result

        parts, weights = [None, *module.functions], [max(sizes), *sizes]
        (problems, _), *results = workers.map(check, parts, workers.for_size(sum(sizes)), weights)
        if is_fatal(problems):
            return problems
        for function, (found, has_problems) in zip(module.functions, results, strict=True):
            function.has_problems = has_problems  # So that no one reads the body again to learn it.
            problems += found
        return in_order(problems)

    def check_module(self, module: Module) -> list[Problem]:
        """What is wrong outside the functions that it defines."""
        problems = list(module.problems)
        loose = [(it, 0) for it in module.statements if it.span not in module.defined]
        problems += self._check_statements(loose, "module", module)
        problems += self._check_statements(module.section_statements, "section", module)
        for rule in self.applicable("module", module):
            problems += run(rule, module)
        fatal = [problem for problem in problems if problem.rule in _FATAL]
        return self._wanted(fatal[:1] or problems, module)

    def check_function(self, function: Function) -> list[Problem]:
        """What is wrong in one function. It reads no other body but those of its callees."""
        module = function.module
        body = function.skimmed_body if self.finds_only_errors else function.body
        problems = self._check_body(body, module)
        if problems and not body.is_whole:
            problems = self._check_body(function.body, module)
        if function.header:
            problems += self._check_statements([(function.header, 0)], "module", module)
        # Analyses would draw wrong conclusions from code that does not assemble.
        is_broken = bool(module.outline.problems) or any(
            problem.rule not in ("version-too-old", "wrong-target") for problem in problems
        )
        for rule in self.applicable("function", module):
            if is_broken and rule.severity != "error":
                continue
            if not rule.triggers or function.has_any(rule.triggers):
                problems += run(rule, function)
        return self._wanted(problems, module)

    def _check_body(self, body: Body, module: Module) -> list[Problem]:
        return body.problems + self._check_statements(body.statements, "body", module)

    def applicable(self, subject: Subject, module: Module) -> list[Rule]:
        handwritten = not module.is_compiled if self._handwritten is None else self._handwritten
        key = subject, handwritten, module.is_fragment
        if key not in self._applicable:
            self._applicable[key] = [
                rule if handwritten else rule._replace(check=rule.compiled_check or rule.check)
                for rule in self.rules.values()
                if rule.check and rule.subject == subject
                if handwritten or not rule.handwritten_only or rule.name in self._named
                if rule.in_fragments or not module.is_fragment
            ]
        return self._applicable[key]

    def _check_statements(
        self, statements: Iterable[tuple[Statement, int]], place: str, module: Module
    ) -> list[Problem]:
        """Statements of equal text share one parse, and so one verdict."""
        verdicts = module.once(_verdicts).setdefault(place, {})
        problems = []
        for statement, shift in statements:
            found = verdicts.get(statement.span.start)
            if found is None:
                found = self._check_statement(Site(statement, place, module))
                verdicts[statement.span.start] = found
            if found:
                problems += [problem.shifted(shift) for problem in found]
        return problems

    def _check_statement(self, site: Site) -> list[Problem]:
        statement, module = site.statement, site.module
        if isinstance(statement, RepeatedHeader):
            original = statement.original
            is_alike = (statement.span in module.defined) == (original.span in module.defined)
            if is_alike and not self._check_statements([(original, 0)], site.place, module):
                return []
        kind = FunctionHeader if isinstance(statement, FunctionHeader) else type(statement)
        found = []
        for rule in self.applicable("statement", module):
            if not rule.triggers or kind.__name__ in rule.triggers:
                found += run(rule, site)
        return found or _unmet_needs(site)

    def _wanted(self, problems: list[Problem], module: Module) -> list[Problem]:
        dropped = _UNKNOWN_TO_TABLES if module.is_too_new else ()
        kept = (it for it in problems if it.rule in self.rules or it.rule in GAP_RULES)
        return [it for it in kept if it.rule not in dropped]


def _verdicts(_module: Module) -> dict[str, dict[int, list[Problem]]]:
    return {}


def _unmet_needs(site: Site) -> list[Problem]:
    """The first need that the platform does not meet: one change mends them all."""
    for need, span in site.table.needs(site.statement, site.module.pieces):
        if problem := unmet([need], site.module.platform, span):
            return [problem]
    return []


def run(rule: Rule, subject: Any) -> list[Problem]:
    assert rule.check is not None
    return [it if it.rule else it._replace(rule=rule.name) for it in rule.check(subject)]


def is_fatal(problems: list[Problem]) -> bool:
    return bool(problems) and problems[0].rule in _FATAL


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda problem: (problem.span, problem.rule, problem.message))
