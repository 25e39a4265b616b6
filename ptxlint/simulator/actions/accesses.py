"""Loads, stores and atomics, in whichever state space their address is."""

import numpy as np

from ptxlint.flow.arithmetic import Bits, Computation, Operation, signed, wrapped
from ptxlint.flow.numbers import base_space
from ptxlint.simulator.actions.ordering import acquire_flags, poll, release_flags
from ptxlint.simulator.inputs import GLOBAL_MEMORY, global_value
from ptxlint.simulator.machine import Group, Machine
from ptxlint.simulator.memory.local import (
    LOCAL_MEMORY,
    PARAMETER_STRIDE,
    PARAMETERS,
    LocalLayout,
    read_words,
    write_words,
)
from ptxlint.simulator.memory.shadow import Access, Intent
from ptxlint.simulator.memory.shared import BLOCK_WINDOW, SharedMemory
from ptxlint.simulator.program import Op
from ptxlint.simulator.values import (
    DATA,
    GUESSED,
    PRIVATE,
    UNDEFINED,
    UNSET,
    VARIABLES,
    Array,
    Lanes,
    Value,
    blend,
)

# What an atomic leaves, from the old value and its operands. Any other is a primitive of that name.
_UPDATES: dict[str, Computation] = {
    "exch": lambda _, b, _c: b,
    "cas": lambda old, b, c: c if old == b else old,
    "inc": lambda old, b, _: 0 if old >= b else old + 1,
    "dec": lambda old, b, _: b if old == 0 or old > b else old - 1,
}


def locate(group: Group, op: Op, name: str) -> tuple[str, Bits, int]:
    """The state space of an address operand, the address, and its flags."""
    binding, sources = op.bindings[name], op.operands[name]
    address, grade = group.read(sources[0])
    if binding.operand.kind == "element":
        position, position_grade = group.read(sources[1])
        address, grade = address + position * (binding.bytes or 1), grade | position_grade
    flags, space = group.use(op, grade), op.spaces.get(name, "")
    if space in ("", "param", "local"):
        # Where the threads point into different state spaces, only the first one's is followed.
        flags |= DATA * bool(flags & PRIVATE and flags & VARIABLES.all)
        return _space_at(group.lanes.of_first(address), flags), address, flags
    return space, address, flags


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
    group: Group,
    op: Op,
    name: str,
    width: int,
    agent: str | int = "thread",
    values: list[Value] | None = None,
    lanes: Lanes | None = None,
    role: str = "",
) -> Access | None:
    """Access an address operand, if it is in this block's shared memory."""
    space, address, flags = locate(group, op, name)
    if space != "shared":
        return None
    intent = Intent(group, op, role or op.bindings[name].role, flags, agent)
    return _access(intent, address, width, values, lanes)


def _access(
    intent: Intent,
    address: Bits,
    width: int,
    values: list[Value] | None,
    among: Lanes | None = None,
) -> Access | None:
    lanes = own_block(intent.group, address)
    lanes = lanes.where(among.mask) if among else lanes
    if not lanes.count or width <= 0:
        return None
    starts = lanes.pick(address) if type(address) is np.ndarray else address
    return intent.group.machine.once(SharedMemory).access(intent, lanes.ids, starts, width, values)


def load(group: Group, op: Op) -> bool:
    machine, binding = group.machine, op.bindings["a"]
    space, address, flags = locate(group, op, "a")
    is_strong, results, size = "strong" in op.tags, op.operands.get("d", ()), binding.bytes or 1
    if is_strong and poll(group, op, address):
        return True
    width = size // max(len(results), 1)
    offsets = range(0, len(results) * width, width)
    if space == "shared":
        access = _access(Intent(group, op, "read", flags), address, size, None)
        values = _shared_values(group, op, access, len(results), address, flags) if results else []
    elif space == "local":
        places = _local_places(group, op, address, flags, size)
        values = [_read_local(group, places, it, width, flags) for it in offsets]
    elif space == "param" and type(address) is int:
        position, start = divmod(address - PARAMETERS, PARAMETER_STRIDE)
        read = machine.parameters.read
        values = [read(machine.inputs, position, start + it, min(width, 8), op) for it in offsets]
    else:
        values = [
            global_value(machine.inputs, address + it, min(width, 8), is_strong) for it in offsets
        ]
    for source, value in zip(results, values, strict=True):
        group.regs[source.slot] = _extended(op, value, width)
    if is_strong:
        acquire_flags(group)
    return False


def _extended(op: Op, value: Value, width: int) -> Value:
    if "vec" in op.match.modifiers and len(op.results) == 1:
        return value[0], value[1] | DATA  # The elements of a vector register are not followed.
    if width < op.outline.result_bytes and op.match.modifiers["type"][0] == "s":
        return wrapped(signed(value[0], 8 * width), 8 * op.outline.result_bytes), value[1]
    return value


def _shared_values(
    group: Group, op: Op, access: Access | None, count: int, address: Bits, flags: int
) -> list[Value]:
    machine, lanes = group.machine, group.lanes
    if access is None or access.cells.shape[1] % count:
        return [UNSET] * count
    # A value is no surer than the place that it comes from.
    doubt = flags & GUESSED | DATA * (len(access.threads) < lanes.count)
    values: list[Value] = []
    for bits, grades in machine.once(SharedMemory).load(access, count):
        if type(address) is int:
            values.append((int(bits[0]), int(grades[0]) | doubt))
            continue
        union = int(np.bitwise_or.reduce(grades)) | doubt
        each = _spread(machine, access, grades | doubt) if union & UNDEFINED.all else union
        values.append((_spread(machine, access, bits), each))
    return values


def _spread(machine: Machine, access: Access, elements: Array) -> Array:
    """An element for each thread of the block, from those of an access."""
    if len(elements) == machine.threads:
        return elements
    whole = np.zeros(machine.threads, np.int64)
    whole[access.threads] = elements
    return whole


def _local_places(
    group: Group, op: Op, address: Bits, flags: int, size: int
) -> list[tuple[int, Lanes]]:
    """Each address that the threads use, after a check of it."""
    machine = group.machine
    places = group.lanes.by_value(address)
    machine.spend(len(places))
    if "local" not in op.tags and "generic" not in op.tags:
        return places
    variable, extent = op.function.module.once(LocalLayout).around(places[0][0])
    is_sure = not (flags & GUESSED or group.is_tentative)
    if is_sure and variable and variable.symbol.facts.space == "local":
        machine.used_variables.add(variable)
        for start, lanes in places:
            if not extent.start <= start <= extent.stop - size or start % min(size, 16):
                facts = {"offset": start - extent.start, "width": size, "size": len(extent)}
                machine.report_stray(group.event(op, lanes.first), variable, **facts)
                break
    return places


def _read_local(
    group: Group, places: list[tuple[int, Lanes]], offset: int, width: int, flags: int
) -> Value:
    value = read_words(group.words, places[0][0] + offset, width)
    for start, lanes in places[1:]:
        other = read_words(group.words, start + offset, width)
        value = blend(lanes.mask, other, (value[0], value[1] | other[1] & DATA))
    return (value[0], value[1] | flags & GUESSED) if flags & GUESSED else value


def store(group: Group, op: Op) -> None:
    machine, size = group.machine, op.bindings["a"].bytes or 1
    space, address, flags = locate(group, op, "a")
    values = [group.read(it) for it in op.operands.get("b", ())]
    if "vec" in op.match.modifiers and len(values) == 1:
        values = [(values[0][0], values[0][1] | DATA)]
    if space == "shared":
        _access(Intent(group, op, "write", flags), address, size, values)
    elif space == "local":
        places = _local_places(group, op, address, flags, size)
        _write_local(group, places, size, values or [(0, DATA)] * op.elements, flags)
    if space not in ("shared", "local") or machine.inputs.watches_registers:
        for _, grade in values:
            group.use(op, grade)
    if "strong" in op.tags:
        release_flags(group, op)


def _write_local(
    group: Group, places: list[tuple[int, Lanes]], size: int, values: list[Value], flags: int
) -> None:
    words, doubt = group.words, flags & GUESSED
    for start, lanes in places:
        for number, (bits, grade) in enumerate(values):
            width = size // len(values)
            value, address = (bits, grade | doubt), start + number * width
            if len(places) > 1 or group.is_guarded:
                value = blend(lanes.mask, value, read_words(words, address, width))
            write_words(words, address, width, value)


def atomic(group: Group, op: Op) -> bool:
    """`atom` and `red`, in thread order. The real order is not known, so the results are data."""
    machine, lanes = group.machine, group.lanes
    _, address, _ = locate(group, op, "a")
    is_lock = "d" in op.operands and op.match.modifiers["op"] in ("cas", "exch")
    if is_lock and poll(group, op, address):
        return True
    access = use_shared(group, op, "a", op.bindings["a"].bytes or 1)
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
    [(before, grades)] = memory.load(access, 1)
    held = op.function.module.isa.types[op.match.modifiers["type"]]
    primitive = Operation(name, min(held.bits, 64), min(held.bits, 64), held.kind).function
    update: Computation = _UPDATES.get(name) or (lambda old, b, _: primitive(old, b))
    places = access.cells[:, 0].tolist()
    contents, olds = dict(zip(places, before.tolist(), strict=True)), []
    b, c = (
        np.broadcast_to(group.operand(op, it)[0], machine.threads)[access.threads] for it in "bc"
    )
    for place, *operands in zip(places, b.tolist(), c.tolist(), strict=True):
        olds.append(contents[place])
        contents[place] = update(contents[place], *operands)
    machine.spend(len(places) // 3)
    left = np.array([contents[it] for it in places], np.int64)
    memory.overwrite(access, left, grades * (name != "exch"))
    results = _spread(machine, access, np.array(olds, np.int64))
    return results, int(np.bitwise_or.reduce(grades)) * (name != "exch") | DATA


def touch(group: Group, op: Op) -> None:
    """An instruction that uses its addresses, and whose values are not followed."""
    size = group.lanes.of_first(group.operand(op, "size", (0, 0))[0])
    for binding in op.addresses:
        role = "write" if binding.role == "update" else ""
        use_shared(group, op, binding.name, binding.bytes or size, role=role)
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
