"""The graph of what is computed from what. It grows backwards from the operands asked about."""

from ptxlint.flow.arithmetic import Operation, signed
from ptxlint.flow.control import ControlFlow
from ptxlint.flow.formulas import PURE, Formula, Formulas
from ptxlint.flow.parameters import parameter_names
from ptxlint.flow.ssa import Definition, Definitions, Merge
from ptxlint.model.module import Function
from ptxlint.model.shapes import facts_of
from ptxlint.syntax.nodes import Operand

CONSTANT = Operation("constant")  # `source` is the number.
VARIABLE = Operation("variable")  # Its address; `source` is its unique name.
SPECIAL = Operation("special")  # `source` is its name, such as `%tid.x`.
INITIAL = Operation("initial")  # The register `source` is not written yet.
MERGE = Operation("merge")  # One of its inputs; `source` is the `Merge`.
GUARDED = Operation("guarded")  # Its inputs are the new value, the old value and the guard.
_ADD = Operation("add")
_NOT = Operation("not", 1, 1)


class ValueNode:
    """Two operands that give the same node hold the same result of one instruction."""

    __slots__ = ("index", "inputs", "operation", "register", "source")

    def __init__(
        self,
        operation: Operation,
        index: int,
        source: Formula | Merge | str | int,
        inputs: list["ValueNode"] | None = None,
        register: str = "",
    ) -> None:
        self.operation = operation
        self.index = index  # The instruction that computes or first names it.
        self.source = source
        self.inputs = inputs  # None until `Values.inputs` is asked.
        self.register = register

    @property
    def is_computed(self) -> bool:
        """Whether it is a result of the instruction at `index`."""
        return isinstance(self.source, Formula) or self.operation is GUARDED


class Values:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._listing = function.listing
        self._definitions = function.once(Definitions)
        self._formulas = function.module.session.once(Formulas)
        self._parameters = set(parameter_names(function))
        self._only: dict[str, ValueNode] = {}  # Of registers that one instruction writes.
        self._defined: dict[tuple[str, Definition], ValueNode] = {}
        self._constants: dict[int, ValueNode] = {}

    def named(self, index: int, name: str) -> ValueNode | None:
        """The value of the scalar operand that the table calls `name`."""
        operand = self._listing.operand(index, name)
        return self.operand(index, operand) if operand else None

    def result(self, index: int) -> ValueNode:
        """What an instruction writes to its first result."""
        return self._result(index, self._listing.writes(index)[0])

    def guard(self, index: int) -> ValueNode | None:
        """The condition under which an instruction runs, its `!` included."""
        guard = self._listing.shapes[index].statement.guard
        return self.operand(index, guard) if guard else None

    def operand(self, index: int, leaf: Operand) -> ValueNode:
        """The value of a name or number in the instruction's shape, with its offset or `!`."""
        if leaf.kind == "integer":
            return self._constant(self._listing.integer(index, leaf))
        if leaf.kind != "name" or leaf.sign == "-":
            return ValueNode(PURE, index, 0, [])
        value = self.base(index, leaf)
        if leaf.has_offset:
            offset = self._constant(self._listing.integer(index, leaf))
            return ValueNode(_ADD, index, 0, [value, offset])
        return ValueNode(_NOT, index, 0, [value]) if leaf.sign else value

    def base(self, index: int, leaf: Operand) -> ValueNode:
        """The value of a name in the instruction's shape, without its offset or `!`."""
        name = self._listing.words[index][leaf.word]
        if name in self._only:
            return self._only[name]
        kind = facts_of(self._listing.shapes[index], leaf).kind
        if kind == "register":
            return self.register(index, name)
        if kind == "variable":
            return ValueNode(VARIABLE, index, name, [])
        if kind == "special":
            return ValueNode(SPECIAL, index, f"{leaf.name}.{leaf.suffix}".rstrip("."), [])
        return ValueNode(PURE, index, name, [])

    def register(self, index: int, name: str) -> ValueNode:
        """What a register holds just before an instruction.

        One that is written once is taken to hold that value wherever it is read, which spares most
        compiled code the control flow.
        """
        writers = self._definitions.writers.get(name, ())
        if len(writers) == 1 and name not in self._parameters:
            if name not in self._only:
                self._only[name] = self._result(writers[0], name)
            return self._only[name]
        return self._value_of(name, self._definitions.history(name).before(index))

    def block_of(self, value: ValueNode) -> int:
        """The block in which a value comes about."""
        if isinstance(value.source, Merge):
            return value.source.block
        return self._function.once(ControlFlow).block_of(value.index)

    def inputs(self, value: ValueNode) -> list[ValueNode]:
        if value.inputs is None:
            value.inputs = self._find_inputs(value)
        return value.inputs

    def _find_inputs(self, value: ValueNode) -> list[ValueNode]:
        source, index, name = value.source, value.index, value.register
        if isinstance(source, Formula):
            return [self._argument(index, it, source.operation) for it in source.arguments]
        history = self._definitions.history(name)
        if isinstance(source, Merge):
            return [self._value_of(name, it) for it in history.sources(source)]
        guard = self.guard(index)
        assert guard is not None
        return [self._result(index, name), self._value_of(name, history.before(index)), guard]

    def _argument(
        self, index: int, argument: Formula | Operand | int, user: Operation
    ) -> ValueNode:
        if isinstance(argument, Operand):
            if argument.kind == "integer":
                number = self._listing.integer(index, argument)
                return self._constant(signed(number, user.source_bits))
            return self.operand(index, argument)
        if isinstance(argument, Formula):
            return ValueNode(argument.operation, index, argument)
        return self._constant(argument)

    def _constant(self, number: int) -> ValueNode:
        if number not in self._constants:
            self._constants[number] = ValueNode(CONSTANT, 0, number, [])
        return self._constants[number]

    def _value_of(self, name: str, definition: Definition) -> ValueNode:
        value = self._defined.get((name, definition))
        if value is None:
            if definition is None:
                value = ValueNode(PURE if name in self._parameters else INITIAL, 0, name, [])
            elif isinstance(definition, Merge):
                value = ValueNode(MERGE, 0, definition, None, name)
            elif self._listing.is_guarded(definition):
                value = ValueNode(GUARDED, definition, 0, None, name)
            else:
                value = self._result(definition, name)
            self._defined[name, definition] = value
        return value

    def _result(self, index: int, name: str) -> ValueNode:
        words = self._listing.words[index]
        for place, formula in self._formulas.of(self._listing.shapes[index]).items():
            if words[place] == name:
                return ValueNode(formula.operation, index, formula)
        raise AssertionError(f"instruction {index} does not write {name}")
