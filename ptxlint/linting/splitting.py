"""Checks the functions of one large file on several cores."""

from ptxlint.engine import Engine, in_order, is_fatal
from ptxlint.model.module import Function, Module
from ptxlint.problems import Problem
from ptxlint.system.workers import ordered_map, workers_for

# Each worker loads its own tables and matches its own shapes, which a smaller share does not repay.
_BYTES_PER_WORKER = 400_000
_BATCHES_PER_WORKER = 24


def check_split(engine: Engine, module: Module, jobs: int | None) -> list[Problem]:
    """What `engine.check(module)` gives, on up to `jobs` processes."""
    size = _size(module.functions)
    workers = min(workers_for(size, jobs), size // _BYTES_PER_WORKER, len(module.functions))
    if workers < 2:
        return engine.check(module)
    from ptxlint.system.pool import can_fork

    # A spawned worker would have to parse the file again.
    if not can_fork():
        return engine.check(module)

    def check(batch: list[Function]) -> list[Problem]:
        if not batch:
            return engine.check_module(module)
        return [problem for function in batch for problem in engine.check_function(function)]

    batches = [[], *_batches(module.functions, size // (workers * _BATCHES_PER_WORKER))]
    outside, *inside = ordered_map(check, batches, workers, weight=lambda it: _size(it) or size)
    if is_fatal(outside):
        return outside
    return in_order([*outside, *(problem for problems in inside for problem in problems)])


def _size(functions: list[Function]) -> int:
    return sum(function.span.end - function.span.start for function in functions)


def _batches(functions: list[Function], size: int) -> list[list[Function]]:
    batches: list[list[Function]] = []
    room = 0
    for function in functions:
        if room <= 0:
            batches.append([])
            room = size
        batches[-1].append(function)
        room -= _size([function])
    return batches
