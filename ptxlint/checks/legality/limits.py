"""Memory that a module or a kernel declares, against what the hardware has."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.isa.symbols import Symbol
from ptxlint.isa.targets import Target
from ptxlint.model import memory_use
from ptxlint.model.module import Module
from ptxlint.problems import Problem, Related


@rule("memory-limit", "error", "module")
def memory_limit(module: Module) -> Iterator[Problem]:
    """Static shared memory, constant memory or a kernel's parameters exceed their limit.

    Static shared memory is limited to 48 KiB, except on some `a` targets. The target that counts is
    that of `--arch`, if it is given. Only the variables that a kernel or its callees use count.

    Example:
      - .shared .b32 tile[65536];
      + .shared .b32 tile[8192];
        st.shared.b32 [tile], 0;
    """
    yield from _parameters(module)
    yield from _constants(module)
    if own := module.platform.target:
        # An architecture with less room than the file's own is for `unsupported-arch` to report.
        roomiest = max(own, tightest_arch(module) or own, key=lambda it: it.shared_limit)
        yield from shared_memory_faults(module, roomiest)


def tightest_arch(module: Module) -> Target | None:
    """Of those that `--arch` names, the one with the least static shared memory."""
    arches = filter(None, map(module.isa.targets.get, module.build.arches))
    return min(arches, key=lambda it: it.shared_limit, default=None)


def _parameters(module: Module) -> Iterator[Problem]:
    table = module.session.directives
    most = table.limits["parameter_bytes"]
    for header in module.headers:
        size = table.parameter_bytes(header, module.pieces) if header.kind.text == "entry" else 0
        if size > most:
            message = f"these parameters take {size} bytes; a kernel's take at most {most}"
            yield Problem(header.name.span, message, "pass a pointer to the data")


def _largest(module: Module, symbols: list[Symbol]) -> Symbol:
    return max(symbols, key=lambda symbol: memory_use.total_bytes(module, [symbol]))


def _constants(module: Module) -> Iterator[Problem]:
    symbols = memory_use.variables_of_module(module, "const")
    for function in module.functions:
        symbols += memory_use.variables_of_function(function, "const")
    size = memory_use.total_bytes(module, symbols)
    most = module.session.directives.limits["constant_bytes"]
    if size > most:
        yield Problem(
            _largest(module, symbols).span,
            f"the file's `.const` variables take {size} bytes; the limit is {most}",
            "move large tables to `.global`",
        )


def shared_memory_faults(module: Module, target: Target) -> Iterator[Problem]:
    for kernel, symbols in memory_use.kernels_over(module, target.shared_limit):
        size = memory_use.total_bytes(module, symbols)
        yield Problem(
            _largest(module, symbols).span,
            f"`{kernel.name}` uses {size} bytes of static shared memory;"
            f" `{target.name}` allows {target.shared_limit}",
            "declare it `.extern .shared` without a size, and give the size at launch",
            related=(Related(kernel.header.name.span, "this kernel"),) if kernel.header else (),
        )
