"""How a kernel is launched, as the `[[launch]]` setting or a comment says."""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

import tomli

from ptxlint.messages.suggestions import suggestion

Dimensions = tuple[int, int, int]
MOST_THREADS = 1024
_MOST_BLOCKS = 2**31 - 1
_MOST_SHARED_BYTES = 2**24
_KEYS = ("kernel", "block", "grid", "shared", "args")


class Launch(NamedTuple):
    block: Dimensions | None = None
    grid: Dimensions | None = None
    shared: int | None = None  # Bytes of dynamic shared memory.
    args: tuple[tuple[str, int], ...] = ()  # Integer parameters, by position or by name.
    kernel: str = "*"  # A pattern for the kernel's name, as it stands or demangled.


def read_launch(table: Mapping[str, Any]) -> Launch:
    """Raises `ValueError`, whose message says what is wrong and what would be right."""
    for key in table:
        if key not in _KEYS:
            raise ValueError(f"a launch has no key `{key}`; {suggestion(key, _KEYS)}")
    kernel, shared, args = table.get("kernel", "*"), table.get("shared"), table.get("args", {})
    if not isinstance(kernel, str):
        raise ValueError('`kernel` must be a name or a pattern, such as "transpose*"')
    if shared is not None and not _is_within(shared, 0, _MOST_SHARED_BYTES):
        raise ValueError(f"`shared` must be a number of bytes, up to {_MOST_SHARED_BYTES}")
    if not isinstance(args, Mapping) or not all(type(it) is int for it in args.values()):
        raise ValueError("`args` must be a table of integers, such as { 2 = 64, n = 1000 }")
    block = _dimensions(table, "block", MOST_THREADS)
    if block and prod(block) > MOST_THREADS:
        raise ValueError(f"`block` has {prod(block)} threads, and {MOST_THREADS} is the most")
    grid = _dimensions(table, "grid", _MOST_BLOCKS)
    return Launch(block, grid, shared, tuple((str(k), v) for k, v in args.items()), kernel)


def _is_within(value: object, least: int, most: int) -> bool:
    return type(value) is int and least <= value <= most


def _dimensions(table: Mapping[str, Any], key: str, most: int) -> Dimensions | None:
    if key not in table:
        return None
    sizes = table[key] if isinstance(table[key], list | tuple) else [table[key]]
    if not 1 <= len(sizes) <= 3 or not all(_is_within(it, 1, most) for it in sizes):
        raise ValueError(f"`{key}` must be one to three sizes from 1 to {most}, such as [32, 8]")
    x, y, z = (*sizes, 1, 1)[:3]
    return x, y, z


def read_launch_comment(table: str) -> Launch:
    """Raises `ValueError`."""
    try:
        return read_launch(tomli.loads(f"launch = {{{table.partition('{')[2]}")["launch"])
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ValueError("a launch is a TOML inline table, such as { block = [32, 8] }") from error
