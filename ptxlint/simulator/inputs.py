"""What a run is given: its block, and a guess for each input that the launch leaves open."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from ptxlint.flow.arithmetic import Bits, scrambled, wrapped
from ptxlint.flow.formulas import playing
from ptxlint.flow.parameters import parameter_names
from ptxlint.model.launch_lookup import launch_of
from ptxlint.model.launches import Dimensions, Launch
from ptxlint.model.module import Function
from ptxlint.simulator.program import Op
from ptxlint.simulator.values import ASSUMED, DATA, SIZES, Value
from ptxlint.syntax.constants import WARP_SIZE

# A size starts large and round, so that bounds checks pass, and shrinks if its loops are long.
LARGE, SMALLEST = 6144, 3
SMALL_DATA = 3  # A mask. Such values are in range for almost any table that they index.
GLOBAL_MEMORY = 0x4000_0000  # Pointers lie above the addresses of all other memory.
LOADED = SIZES.nth(0)  # What all threads load from one global address counts as one more size.

# What a run takes in: what decides which threads meet; that and all that can fault; everything.
Extent = Literal["control", "faults", "whole"]


class Inputs(NamedTuple):
    block: Dimensions
    sizes: Mapping[int, int] = {}  # By their flags.
    default_size: int = LARGE
    data: int = SMALL_DATA  # The bits that may be set in a thread's own data.
    is_last_block: bool = False
    may_resize: bool = True
    # Reads of shared memory, or registers, whose undefined values are followed. Each has a flag.
    watched: tuple[tuple[Function, int | str], ...] = ()
    extent: Extent = "faults"
    boxes: Mapping[Op, int] = {}  # The bytes of each tensor copy, as an earlier run shows them.
    used_sizes: int = 0  # The flags of those that an earlier run shows to excuse no assertion.

    @property
    def watches_registers(self) -> bool:
        return any(isinstance(it, str) for _, it in self.watched)

    def size(self, flag: int) -> int:
        return self.sizes.get(flag, self.default_size)

    def resized(self, sizes: Mapping[int, int]) -> "Inputs":
        return self._replace(sizes={**self.sizes, **sizes})


class Parameters:
    """The parameters of the function that is run. A part of a struct counts as one."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.launch = launch = launch_of(function)
        self.names = parameter_names(function)
        positions = {name: str(position) for position, name in enumerate(self.names)}
        self.given = {positions.get(key, key): value for key, value in launch.args}
        self._values: dict[tuple[int, int], Value | int] = {}  # A pointer, or the flag of a size.
        self.places = {LOADED: (-1, 0, 0)}  # For each flag: position, offset and width.

    def read(self, inputs: Inputs, position: int, offset: int, width: int, op: Op | None) -> Value:
        word, skipped = (position, offset & -4), 8 * (offset & 3)
        if str(position) in self.given:
            return wrapped(self.given[str(position)] >> 8 * offset, 8 * width), 0
        if word not in self._values and op and _loads_pointer(op):
            self._values[word] = GLOBAL_MEMORY + (len(self._values) % 64 << 24), ASSUMED
        elif word not in self._values:
            self._values[word] = flag = SIZES.nth(1 + (len(self.places) - 1) % (SIZES.count - 1))
            self.places.setdefault(flag, (*word, width))
        found = self._values[word]
        if not isinstance(found, int):
            return wrapped(found[0] >> skipped, 8 * width), ASSUMED
        size = inputs.size(found)
        is_flag = width == 1 and not offset
        return min(size, 1) if is_flag else wrapped(size >> skipped, 8 * width), found

    def describe(self, flag: int) -> str:
        position, offset, _ = self.places[flag]
        if position < 0:
            return "a value that all threads load"
        return f"parameter {position}" + (f" at offset {offset}" if offset else "")


def _loads_pointer(op: Op) -> bool:
    return not op.function.once(_pointers).isdisjoint(op.function.listing.writes(op.index))


def _pointers(function: Function) -> set[str]:
    """The registers that are converted to or from a generic address."""
    conversions = playing(function, "converts_address")
    return {name for index in conversions for name in function.listing.reads(index)}


def global_value(inputs: Inputs, address: Bits, width: int, is_strong: bool) -> Value:
    """What global memory holds. It depends on the address alone, so threads that agree still do."""
    if type(address) is int and width >= 4 and not is_strong:
        # Neighbours rise, as the offsets of a sparse matrix do.
        return wrapped(inputs.size(LOADED) * (1 + (address >> 2 & 3)), 8 * width), LOADED
    return wrapped(scrambled(address) >> 8 & inputs.data, 8 * width), DATA


def special_value(name: str, inputs: Inputs, launch: Launch) -> Value:
    register, _, suffix = name.partition(".")
    axis = "xyzw".find(suffix) % 3
    x, y, z = block = inputs.block
    threads = np.arange(x * y * z)
    lane = threads % WARP_SIZE
    if register == "%tid":
        return (threads // (1, x, x * y)[axis] % block[axis] if block[axis] > 1 else 0), 0
    if register == "%nctaid":
        return (launch.grid[axis], 0) if launch.grid else (1, ASSUMED)
    if register.startswith("%lanemask"):
        below, own = (1 << lane) - 1, 1 << lane
        masks = {"eq": own, "lt": below, "le": below | own, "ge": ~below, "gt": ~(below | own)}
        return wrapped(masks[register[-2:]], WARP_SIZE), 0
    is_given = launch.shared is not None
    known: dict[str, Value] = {
        "%ntid": (block[axis], 0),
        "%laneid": (lane, 0),
        "%warpid": (threads // WARP_SIZE, 0),
        "%ctaid": (launch.grid[axis] - 1 if launch.grid and inputs.is_last_block else 0, 0),
        "%clusterid": (0, ASSUMED),
        "%cluster_nctaid": (1, ASSUMED),
        "%cluster_nctarank": (1, ASSUMED),
        "%cluster_ctaid": (0, 0),
        "%cluster_ctarank": (0, 0),
        "%dynamic_smem_size": (launch.shared, 0) if is_given else (LARGE, ASSUMED),
    }
    return known.get(register, (1, DATA))
