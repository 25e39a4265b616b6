"""Checks one large file on several cores."""

from ptxlint.engine import Engine, in_order, is_fatal
from ptxlint.model.module import Function, Module
from ptxlint.parallel.workers import MOST_WORKERS, can_fork, workers_for
from ptxlint.problems import Problem

# Each process matches its own shapes, which a smaller share does not repay.
_BYTES_PER_CORE = 400_000


def cores_for(size: int, jobs: int | None) -> int:
    """How many cores one file of this size gets."""
    return max(1, min(workers_for(size, jobs), size // _BYTES_PER_CORE, MOST_WORKERS))


def check_split(engine: Engine, module: Module, cores: int) -> list[Problem]:
    """What `engine.check(module)` gives, on up to so many cores."""
    sizes = [function.span.end - function.span.start for function in module.functions]
    processes = cores_for(sum(sizes), cores)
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
    from ptxlint.parallel.forks import shared_map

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
