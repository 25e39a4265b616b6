"""How a value is spread over the threads of a block, and what arithmetic makes of that."""

from math import gcd
from typing import NamedTuple

from ptxlint.analysis.arithmetic import COMPARISONS, Operation
from ptxlint.syntax.constants import WARP_SIZE

_WRAP = 2**64
_LINEAR = ("copy", "convert", "add", "subtract")
# They may drop just the bits in which threads differ.
_LOSSY = ("shift_right", "divide", "multiply_high", "min", "max")
# They may drop what two values have in common, as in `x + a < x + b`.
_CANCELLING = ("subtract", "xor", *COMPARISONS)


class Spread(NamedTuple):
    """Thread `t` holds `table[t]`, plus an unknown multiple of `step` that all threads share.

    With a `step` of None the entries are only labels: threads with equal labels hold equal values,
    and the others have a reason to differ.
    """

    table: list[int]  # One entry if it is the same for all; none if nothing is known.
    step: int | None
    cause: int = -1  # The instruction that brought in the difference between threads.
    is_offset: bool = False  # The table holds offsets from the address of a variable.
    load: int = -1  # The instruction that read the labels from memory; -1 if none did.

    @property
    def is_exact(self) -> bool:
        return self.step == 0

    @property
    def is_uniform(self) -> bool:
        return len(self.table) == 1

    def at(self, thread: int) -> int:
        return self.table[thread % len(self.table)]

    def differs_among(self, threads: list[int]) -> bool:
        """Whether there is evidence that these threads do not all hold one value."""
        return len(self.table) > 1 and len({self.table[thread] for thread in threads}) > 1


UNKNOWN = Spread([], None)
UNIFORM = Spread([0], 1)


def spread(table: list[int], step: int | None, cause: int, is_offset: bool = False) -> Spread:
    if table.count(table[0]) < len(table):
        return Spread(table, step, cause, is_offset)
    return UNIFORM if step is None else Spread(table[:1], step, -1, is_offset)


def mixed(arguments: list[Spread]) -> Spread:
    """Some function of the arguments."""
    if not all(it.table for it in arguments):
        return UNKNOWN
    varying = [it for it in arguments if not it.is_uniform]
    if not varying:
        return UNIFORM
    labels = varying[0].table
    if len(varying) > 1:
        labels = list(map(hash, zip(*[it.table for it in varying], strict=True)))
    return Spread(labels, None, varying[0].cause, load=max([it.load for it in varying]))


def either(a: Spread, b: Spread) -> Spread:
    """One of two values, where all threads make the same choice."""
    if not a.table or not b.table or a == b:
        return a if b.table else b
    if a.step is None or b.step is None:
        return a if a.table == b.table and a.step is None else UNKNOWN
    distances = {x - y for x, y in zip(*_columns([a, b]), strict=True)}
    if len(distances) > 1 or a.is_offset != b.is_offset:
        return UNKNOWN
    return a._replace(step=gcd(a.step, b.step, *distances))


def apply(operation: Operation, arguments: list[Spread]) -> Spread:
    name = operation.name
    if name in ("and", "or") and operation.bits == 1:
        return _connected(operation, arguments)
    if not all(it.table for it in arguments):
        return UNKNOWN
    offsets = [it.is_offset for it in arguments]
    is_offset = name in _LINEAR and offsets.count(True) == 1 and (offsets[0] or name == "add")
    if any(offsets) and not is_offset:
        arguments = [_without_base(it) for it in arguments]
    if name == "select" and not arguments[2].is_exact:
        return chosen(*arguments)
    steps = [it.step for it in arguments if it.step is not None]
    if len(steps) < len(arguments):
        return UNKNOWN if _may_even_out(name, arguments) else mixed(arguments)
    if name in COMPARISONS and any(steps):
        return _compared(name, arguments, gcd(*steps))
    step = _step(name, arguments, steps) if any(steps) else 0
    if step is None:
        return _labelled(operation, arguments)
    return spread(
        operation.apply_to_columns(_columns(arguments)), step, _cause(arguments), is_offset
    )


def chosen(a: Spread, b: Spread, choice: Spread) -> Spread:
    """One of two values, by a condition whose outcome is not known."""
    if choice.is_uniform or a == b:
        return either(a, b)
    return mixed([choice]) if a.is_uniform and b.is_uniform else UNKNOWN


def _may_even_out(name: str, arguments: list[Spread]) -> bool:
    """Whether threads with different labels may well get the same result."""
    varying = [it for it in arguments if not it.is_uniform]
    if len(varying) == 2 and name in _CANCELLING:
        return varying[0].load == varying[1].load
    if all(it.load >= 0 for it in varying):
        return False  # Data may differ in any bit.
    constants = [it.table[0] for it in arguments if it.is_exact and it.is_uniform]
    if name == "and":
        return any(it % WARP_SIZE == 0 for it in constants)  # It clears the lane's bits.
    if name in COMPARISONS:
        is_whole_warps = any(it > 1 and it % WARP_SIZE in (0, WARP_SIZE - 1) for it in constants)
        return is_whole_warps and name not in ("eq", "ne")
    return name in _LOSSY


def _without_base(value: Spread) -> Spread:
    return Spread(value.table, 1, value.cause) if value.is_offset else value


def side_by_side(tables: list[list[int]]) -> list[list[int]]:
    """The tables at one length: an entry that stands for all threads is repeated."""
    size = max(map(len, tables))
    return [it * size if len(it) == 1 else it for it in tables]


def _columns(arguments: list[Spread]) -> list[list[int]]:
    return side_by_side([it.table for it in arguments])


def _cause(arguments: list[Spread]) -> int:
    return next((it.cause for it in arguments if it.cause >= 0), -1)


def _step(name: str, arguments: list[Spread], steps: list[int]) -> int | None:
    """The step of a result, if the operation can be applied to the tables alone."""
    if name in _LINEAR:
        return gcd(*steps)
    if name == "multiply" and all(it.is_uniform for it in arguments):
        a, b = arguments[0].table[0], arguments[1].table[0]
        return _bounded(gcd(steps[0] * steps[1], steps[0] * b, steps[1] * a))
    if len(arguments) != 2:
        return None
    if name in ("multiply", "and") and not steps[0]:
        arguments, steps = arguments[::-1], steps[::-1]
    if steps[1] or not arguments[1].is_uniform:
        return None
    return _step_with_constant(name, steps[0], arguments[1].table[0])


def _step_with_constant(name: str, step: int, constant: int) -> int | None:
    if name in ("shift_left", "shift_right"):
        name = "multiply" if name == "shift_left" else "divide"
        constant = 1 << min(constant % 256, 64)
    if name == "multiply":
        return _bounded(step * constant)
    if name in ("divide", "remainder") and constant > 0 and step % constant == 0:
        return step // constant if name == "divide" else 0
    if name == "and" and -(step & -step) <= constant < step & -step:
        return step if constant < 0 else 0
    return None


def _bounded(step: int) -> int:
    """A divisor of the step that does not grow without end in a chain of products."""
    return abs(step) if abs(step) < _WRAP else gcd(step, _WRAP)


def _labelled(operation: Operation, arguments: list[Spread]) -> Spread:
    """The result where the shared unknown parts are zero tells which threads agree."""
    if all(it.is_uniform for it in arguments):
        return _shared_result(operation.name, arguments)
    if operation.name == "xor" and _may_even_out("xor", arguments):
        return UNKNOWN
    is_unknown_modulus = operation.name == "remainder" and not arguments[1].is_exact
    if is_unknown_modulus or operation.name in ("multiply", "shift_left", "not", "xor"):
        return mixed(arguments)
    if not all(it.is_exact for it in arguments[1:]) or operation.name in ("min", "max"):
        return UNKNOWN
    return spread(operation.apply_to_columns(_columns(arguments)), None, _cause(arguments))


def _shared_result(name: str, arguments: list[Spread]) -> Spread:
    """A bound that is rounded to whole warps must stay known as such."""
    if name in ("min", "max"):
        return either(*arguments)
    masks = [it.table[0] for it in arguments if it.is_exact]
    return Spread([0], masks[0] & -masks[0]) if name == "and" and masks else UNIFORM


def _compared(name: str, arguments: list[Spread], step: int) -> Spread:
    differences = [a - b for a, b in zip(*_columns(arguments), strict=True)]
    return spread(comparison_labels(name, differences, step), None, _cause(arguments))


def comparison_labels(name: str, differences: list[int], step: int) -> list[int]:
    """Threads agree unless some multiple of the step falls between their differences."""
    if name in ("eq", "ne"):
        return [1 if difference % step else 2 * difference for difference in differences]
    tie = name in ("le", "gt")
    return [(difference - tie) // step for difference in differences]


def _connected(operation: Operation, arguments: list[Spread]) -> Spread:
    """The `and` or `or` of predicates. Where one side settles it, the other does not matter."""
    exact = [it for it in arguments if it.is_exact]
    if len(exact) == len(arguments):
        return spread(operation.apply_to_columns(_columns(arguments)), 0, _cause(arguments))
    known = [it for it in arguments if it.table]
    if not exact:
        is_evident = len(known) == len(arguments) or not all(it.is_uniform for it in known)
        return mixed(known) if is_evident else UNKNOWN
    other = next(it for it in arguments if not it.is_exact)
    if exact[0].is_uniform:
        return exact[0] if bool(exact[0].table[0]) == (operation.name == "or") else other
    settles = operation.name == "or"
    rows = zip(*_columns([exact[0], other if other.table else UNIFORM]), strict=True)
    labels = [1 if bool(truth) == settles else 2 * label for truth, label in rows]
    return spread(labels, None, exact[0].cause)
