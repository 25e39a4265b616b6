"""How much constant and shared memory a module declares."""

from ptxlint.isa.symbols import Symbol
from ptxlint.model.declarations import declared_symbols
from ptxlint.model.module import Function, Module
from ptxlint.syntax.nodes import Declaration


def _defined(declarations: list[Declaration], space: str) -> list[Symbol]:
    return [
        symbol
        for it in declarations
        if it.space.text == space and not (it.linkage and it.linkage.text == "extern")
        for symbol in declared_symbols(it)
    ]


def variables_of_module(module: Module, space: str) -> list[Symbol]:
    return _defined(module.declarations, space)


def variables_of_function(function: Function, space: str) -> list[Symbol]:
    """Those in `.const` or `.shared`."""
    return _defined(function.once(_limited_declarations), space)


def _limited_declarations(function: Function) -> list[Declaration]:
    """Found from the outline, so that the body need not be read."""
    reader = function.module.pieces
    starts_with = reader.text.startswith
    pieces = [
        it
        for it in function.block.pieces(opens_plain=False)
        if starts_with((".const", ".shared"), it.start)
    ]
    return [it for piece in pieces for it in reader.parse(piece)[0] if isinstance(it, Declaration)]


def total_bytes(module: Module, symbols: list[Symbol]) -> int:
    # Strictest first, as ptxas lays them out with the least padding.
    table = module.session.directives
    return table.packed_bytes(sorted((it.facts for it in symbols), key=table.alignment)[::-1])


def kernels_over(module: Module, limit: int) -> list[tuple[Function, list[Symbol]]]:
    """The kernels that use more static shared memory than this, and the variables that they use."""
    own = module.once(_shared_by_function)
    common = [it for function, found in own.items() if not function.is_kernel for it in found]
    room = limit - total_bytes(module, common + variables_of_module(module, "shared"))
    suspects = [it for it in own if it.is_kernel and total_bytes(module, own[it]) > room]
    used = [(kernel, _used_shared(kernel)) for kernel in suspects]
    return [(kernel, found) for kernel, found in used if total_bytes(module, found) > limit]


def _shared_by_function(module: Module) -> dict[Function, list[Symbol]]:
    return {function: variables_of_function(function, "shared") for function in module.functions}


def _used_shared(kernel: Function) -> list[Symbol]:
    functions = kernel.module.functions_by_name
    reached, pending = {kernel}, [kernel]
    used: set[Symbol] = set()
    while pending:
        for symbol in pending.pop().once(_mentioned):
            callee = functions.get(symbol.name) if symbol.facts.kind == "func" else None
            if callee and callee not in reached:
                reached.add(callee)
                pending.append(callee)
            elif symbol.facts.space == "shared":
                used.add(symbol)
    return sorted(used, key=lambda symbol: symbol.span)


def _mentioned(function: Function) -> list[Symbol]:
    operands = (binding.operand for it in function.listing for binding in it.bindings)
    names = {leaf.name for operand in operands for leaf in operand.leaves()}
    symbols = (function.symbol(name, placed=False) for name in names if name)
    return [symbol for symbol in symbols if symbol]
