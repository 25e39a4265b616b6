"""Checks a module a function at a time, on several cores and in little memory."""

from ptxlint.linting.engine import Engine, in_order, is_fatal
from ptxlint.model.module import Function, Module
from ptxlint.problems import Problem
from ptxlint.project.workers import Workers


def check_split(engine: Engine, module: Module, workers: Workers | None) -> list[Problem]:
    """What `engine.check(module)` gives, with the help of any of `workers` that are free."""
    if not module.functions:
        return engine.check(module)
    workers = workers or Workers(1)
    sizes = [function.span.end - function.span.start for function in module.functions]
    processes = workers.for_size(sum(sizes))
    if 4 * max(sizes) > 3 * sum(sizes):  # All that can be shared is the reading of that function.
        module.processes = processes
        return engine.check(module)

    def check(function: Function | None) -> tuple[list[Problem], bool]:
        if function is None:
            return engine.check_module(module), False
        result = engine.check_function(function), function.has_problems
        if function.is_kernel or engine.finds_only_errors:  # No caller will read it.
            function.forget()
        return result

    parts, weights = [None, *module.functions], [max(sizes), *sizes]
    (problems, _), *results = workers.map(check, parts, processes, weights)
    if is_fatal(problems):
        return problems
    for function, (found, has_problems) in zip(module.functions, results, strict=True):
        function.has_problems = has_problems  # So that no one reads the body again to learn it.
        problems += found
    return in_order(problems)
