"""Loads, stores and atomics, in whichever state space their address is."""

import numpy as np

from ptxlint.flow.arithmetic import Bits, Computation, Operation, signed, wrapped
from ptxlint.flow.numbers import base_space
from ptxlint.simulator.actions.ordering import acquire_flags, poll, release_flags
from ptxlint.simulator.inputs import GLOBAL_MEMORY, global_value
from ptxlint.simulator.machine import Group
from ptxlint.simulator.memory import local
from ptxlint.simulator.memory.local import LOCAL_MEMORY, PARAMETER_STRIDE, PARAMETERS
from ptxlint.simulator.memory.shadow import Access, Pointer
from ptxlint.simulator.memory.shared import BLOCK_WINDOW, SharedMemory
from ptxlint.simulator.program import Op
from ptxlint.simulator.values import DATA, GUESSED, PRIVATE, UNSET, VARIABLES, Lanes, Value

# What an atomic leaves, from the old value and its operands. Any other is a primitive of that name.
_UPDATES: dict[str, Computation] = {
    "exch": lambda _, b, _c: b,
    "cas": lambda old, b, c: c if old == b else old,
    "inc": lambda old, b, _: 0 if old >= b else old + 1,
    "dec": lambda old, b, _: b if old == 0 or old > b else old - 1,
}


def locate(group: Group, op: Op, name: str, agent: str | int = "thread", role: str = "") -> Pointer:
    """Read an address operand. `role` is given where the operand's own does not hold."""
    binding, sources = op.bindings[name], op.operands[name]
    address, grade = group.read(sources[0])
    if binding.operand.kind == "element":
        position, position_grade = group.read(sources[1])
        address, grade = address + position * (binding.bytes or 1), grade | position_grade
    flags, space = group.use(op, grade), op.spaces.get(name, "")
    if space in ("", "param", "local"):
        if flags & PRIVATE and flags & VARIABLES.all:
            flags |= DATA  # Threads point into different state spaces; we follow the first one's.
        space = _space_at(group.lanes.of_first(address), flags)
    return Pointer(group, op, role or binding.role, flags, agent, space, address)


def _space_at(address: int, flags: int) -> str:
    if flags & VARIABLES.all and address < PARAMETERS:
        return "shared"
    if flags & PRIVATE and PARAMETERS <= address < GLOBAL_MEMORY:
        return "param" if address < LOCAL_MEMORY else "local"
    return "global"


def own_block(group: Group, address: Bits) -> Lanes:
    """The threads whose shared address is not in another block of the cluster."""
    if "remote" not in group.machine.tags:
        return group.lanes
    return group.lanes.where(address < BLOCK_WINDOW)


def use_shared(
    pointer: Pointer, width: int, values: list[Value] | None = None, among: Lanes | None = None
) -> Access | None:
    """Make an access, if its address is in this block's shared memory."""
    group, address = pointer.group, pointer.address
    lanes = own_block(group, address).where(among.mask if among else True)
    if pointer.space != "shared" or not lanes.count or width <= 0:
        return None
    starts = lanes.pick(address) if type(address) is np.ndarray else address
    return group.machine.once(SharedMemory).access(pointer, lanes.ids, starts, width, values)


def load(group: Group, op: Op) -> bool:
    pointer, size = locate(group, op, "a"), op.bindings["a"].bytes or 1
    inputs, parameters, address = group.machine.inputs, group.machine.parameters, pointer.address
    is_strong, results = "strong" in op.tags, op.operands.get("d", ())
    if is_strong and poll(group, op, address):
        return True
    width = size // max(len(results), 1)
    offsets, held = range(0, len(results) * width, width), min(width, 8)
    if pointer.space == "shared":
        access = use_shared(pointer, size)
        values = _shared_values(pointer, access, len(results)) if results else []
    elif pointer.space == "local":
        values = local.load_local(pointer, size, offsets)
    elif pointer.space == "param" and type(address) is int:
        position, start = divmod(address - PARAMETERS, PARAMETER_STRIDE)
        values = [parameters.read(inputs, position, start + it, held, op) for it in offsets]
    else:
        values = [global_value(inputs, address + it, held, is_strong) for it in offsets]
    for source, value in zip(results, values, strict=True):
        group.regs[source.slot] = _extended(op, value, width)
    if is_strong:
        acquire_flags(group)
    return False


def _extended(op: Op, value: Value, width: int) -> Value:
    if "vec" in op.match.modifiers and len(op.results) == 1:
        return value[0], value[1] | DATA  # The elements of a vector register are not followed.
    if width < op.usage.result_bytes and op.match.modifiers["type"][0] == "s":
        return wrapped(signed(value[0], 8 * width), 8 * op.usage.result_bytes), value[1]
    return value


def _shared_values(pointer: Pointer, access: Access | None, count: int) -> list[Value]:
    lanes = pointer.group.lanes
    if access is None or access.cells.shape[1] % count:
        return [UNSET] * count
    values = pointer.group.machine.once(SharedMemory).load(access, count)
    if type(pointer.address) is int:
        values = [(lanes.of_first(bits), lanes.of_first(grade)) for bits, grade in values]
    # A value is no surer than the place that it comes from.
    doubt = pointer.flags & GUESSED | (DATA if len(access.threads) < lanes.count else 0)
    return [(bits, grade | doubt) for bits, grade in values]


def store(group: Group, op: Op) -> None:
    pointer, size = locate(group, op, "a"), op.bindings["a"].bytes or 1
    values = [group.read(it) for it in op.operands.get("b", ())]
    if "vec" in op.match.modifiers and len(values) == 1:
        values = [(values[0][0], values[0][1] | DATA)]
    if pointer.space == "local":
        stored = values or [(0, DATA)] * op.elements
        local.store_local(pointer, stored, size // len(stored))
    use_shared(pointer, size, values)
    if pointer.space not in ("shared", "local") or group.machine.inputs.watches_registers:
        for _, grade in values:
            group.use(op, grade)
    if "strong" in op.tags:
        release_flags(group, op)


def atomic(group: Group, op: Op) -> bool:
    """`atom` and `red`, in thread order. The real order is not known, so the results are data."""
    machine, lanes, pointer = group.machine, group.lanes, locate(group, op, "a")
    is_lock = "d" in op.operands and op.match.modifiers["op"] in ("cas", "exch")
    if is_lock and poll(group, op, pointer.address):
        return True
    access = use_shared(pointer, op.bindings["a"].bytes or 1)
    if op.has_values and access:
        group.give(op, "d", _update_shared(group, op, access))
    elif op.has_values:
        group.use(op, group.operand(op, "b")[1])
        # A counter in global memory starts at zero.
        first = sum(it.count for it in machine.visits[op]) - lanes.count
        tickets = first if lanes.count == 1 else lanes.spread(first + np.arange(lanes.count))
        group.give(op, "d", (tickets, DATA))
    acquire_flags(group)
    release_flags(group, op)
    return False


def _update_shared(group: Group, op: Op, access: Access) -> Value:
    machine, name = group.machine, op.match.modifiers["op"]
    memory = machine.once(SharedMemory)
    [before] = memory.load(access, 1)
    held = op.function.module.isa.types[op.match.modifiers["type"]]
    primitive = Operation(name, min(held.bits, 64), min(held.bits, 64), held.kind).function
    update: Computation = _UPDATES.get(name) or (lambda old, b, _: primitive(old, b))
    places, olds = access.cells[:, 0].tolist(), []
    operands = [it[0] for it in (before, group.operand(op, "b"), group.operand(op, "c"))]
    rows = np.stack([np.broadcast_to(it, machine.threads) for it in operands], 1)[access.threads]
    contents: dict[int, int] = {}
    for place, (first, b, c) in zip(places, rows.tolist(), strict=True):
        olds.append(contents.get(place, first))
        contents[place] = update(olds[-1], b, c)
    machine.spend(len(places) // 3)
    grade = DATA if name == "exch" else before[1] | DATA
    memory.store(access, [(access.spread(np.array([contents[it] for it in places])), grade)])
    return access.spread(np.array(olds)), group.lanes.flags(grade)


def touch(group: Group, op: Op) -> None:
    """An instruction that uses its addresses, and whose values are not followed."""
    size = group.lanes.of_first(group.operand(op, "size", (0, 0))[0])
    for binding in op.addresses:
        role = "write" if binding.role == "update" else ""
        use_shared(locate(group, op, binding.name, role=role), binding.bytes or size)
    for slot in op.results:
        group.regs[slot] = UNSET


def test_space(group: Group, op: Op) -> None:
    address, grade = group.operand(op, "a")
    flags, wanted = group.lanes.flags(grade), base_space(op.match.modifiers["space"])
    found = _space_at(group.lanes.of_first(address), flags)
    # A pointer that a kernel is given points to global memory.
    is_sure = found != "global" or op.function.is_kernel or group.stack
    group.give(op, "p", (found == wanted, 0 if is_sure and not flags & DATA else DATA))


def map_to_block(group: Group, op: Op) -> None:
    """`mapa`. The simulated block has rank 0, so any other rank gives a remote address."""
    (address, grade), (rank, rank_grade) = group.operand(op, "a"), group.operand(op, "b")
    bits = address % BLOCK_WINDOW + rank % 16 * BLOCK_WINDOW
    group.give(op, "d", (bits, grade | rank_grade))
