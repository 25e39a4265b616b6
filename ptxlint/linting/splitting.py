"""Checks one large file on several cores."""

from ptxlint.linting.engine import Engine, in_order, is_fatal
from ptxlint.model.module import Function, Module
from ptxlint.problems import Problem
from ptxlint.project.workers import can_fork, cores_for


def check_split(engine: Engine, module: Module, jobs: int | None) -> list[Problem]:
    """What `engine.check(module)` gives, on up to `jobs` processes."""
    sizes = [function.span.end - function.span.start for function in module.functions]
    processes = cores_for(sum(sizes), jobs)
    # A spawned process would have to parse the file again.
    if processes < 2 or not can_fork():
        return engine.check(module)
    if 4 * max(sizes) > 3 * sum(sizes):
        module.processes = processes
        return engine.check(module)
    return _check_by_function(engine, module, sizes, processes)


def _check_by_function(
    engine: Engine, module: Module, sizes: list[int], processes: int
) -> list[Problem]:
    from ptxlint.project.forks import shared_map

    reads_callees = any(rule.severity != "error" for rule in engine.rules.values())

    def check(function: Function | None) -> tuple[list[Problem], bool]:
        if function is None:
            return engine.check_module(module), False
        result = engine.check_function(function), function.has_problems
        if function.is_kernel or not reads_callees:
            function.forget()
        return result

    parts, weights = [None, *module.functions], [max(sizes), *sizes]
    (problems, _), *results = shared_map(check, parts, processes, weights)
    if is_fatal(problems):
        return problems
    for function, (found, has_problems) in zip(module.functions, results, strict=True):
        function.has_problems = has_problems  # So that no one reads the body again to learn it.
        problems += found
    return in_order(problems)
