"""Triton keeps `NAME.json` beside each `NAME.ptx` in its cache, and launches the kernel by it."""

import json
from contextlib import suppress

from ptxlint.inputs.files import read_file
from ptxlint.model.launches import Launch, read_launch
from ptxlint.problems import InputError

_WARP_SIZE = 32


def cached_launches(path: str) -> tuple[Launch, ...]:
    """The launch in a JSON file, or none if that is not Triton's."""
    with suppress(OSError, InputError, ValueError, LookupError, TypeError, RecursionError):
        metadata = json.loads(read_file(path))
        name, warps, shared = (metadata[key] for key in ("name", "num_warps", "shared"))
        return (read_launch({"kernel": name, "block": warps * _WARP_SIZE, "shared": shared}),)
    return ()
