"""Which functions a module's code and data refer to."""

from ptxlint.model.module import Module
from ptxlint.model.shapes import Shape
from ptxlint.syntax.nodes import Declaration, Directive


class References:
    def __init__(self, module: Module) -> None:
        self.callees: dict[str, set[str]] = {it.name: set() for it in module.functions}
        self.named: set[str] = set()  # All that are called or whose address is taken, and more.
        # Those that may run with no direct call: kernels, and functions whose address is taken.
        self.roots = {it.name for it in module.functions if it.is_kernel}
        statements = list(module.statements)
        for function in module.functions:
            statements += [it.statement for it in function.body.statements]
            for index in function.listing.where(_names_function):
                instruction = function.listing[index]
                names = {it.operand.name for it in instruction.bindings}
                is_call = "call" in instruction.match.effects
                (self.callees[function.name] if is_call else self.named).update(names)
        for statement in statements:
            if isinstance(statement, Declaration):
                values = filter(None, (it.initializer for it in statement.declarators))
                self.named.update(leaf.name for value in values for leaf in value.leaves())
            elif isinstance(statement, Directive) and statement.name.text == "alias":
                alias, target = statement.arguments
                self.callees[alias.name] = {target.name}
        self.roots |= self.named
        self.named.update(*self.callees.values())


def _names_function(shape: Shape) -> bool:
    return any(it.facts.signature for it in shape.match.symbols.values())
