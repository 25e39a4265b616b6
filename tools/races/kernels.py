"""Writes random CUDA kernels that share memory.

Each fills its arrays, and then loads, stores and synchronises at random. Every index stays in range
and every barrier is reached by all its threads, so the only fault that one can have is a race.
"""

import random
from math import prod

_BLOCKS = [(64, 1, 1), (96, 1, 1), (128, 1, 1), (256, 1, 1), (16, 8, 1), (32, 4, 1), (8, 4, 4)]
_TYPES = ["int", "int", "float", "short", "char", "long long", "double"]
# `t` is the thread, `B` the block's size, `i` the round, `n` a parameter and `K` any number.
_OWN = ["t", "t", "t", "2 * t", "t + B", "t + (i & 1) * B", "t + (t >> 5)"]
_IN_WARP = [
    "t ^ (K & 31)",
    "(t & ~31) | ((t + K) & 31)",
    "(t & ~31) + (__brev(t) >> 27)",
    "t ^ (1 << (i & 3))",
]
_IN_BLOCK = [
    "B - 1 - t",
    "(t + K) % B",
    "(t + n) % B",
    "(t + 32 * i) % B",
    "t % 32 * (B / 32) + t / 32",
    "2 * t + 1",
    "2 * B - 1 - t",
    "t + (~i & 1) * B",
]
_COLLIDING = [
    "t / 2",
    "t >> 5",
    "K % B",
    "min(t + K, B - 1)",
    "max(t - K, 0)",
    "__popc(t)",
    "i % B",
]
_IN_WHOLE_WARPS = ["t < 32", "t >= 32", "(t >> 5 & 1)", "t >> 5 == (i & 1)"]
_IN_SOME_LANES = ["t == 0", "t < K", "t % 3 == 0", "(t & 31) == 0", "t == B - 1", "t + n < B"]
_IN_ALL = ["n > 2", "n < 100", "(i & 1)", "i + 1 < n", "i > 0"]


class Writer:
    """One kernel, with the block and the value of `n` to launch it with."""

    def __init__(self, seed: int) -> None:
        self._random = chance = random.Random(seed)
        self.block = chance.choice(_BLOCKS)
        self.rounds = chance.randint(2, 7)
        self._arrays = {name: chance.choice(_TYPES) for name in "ab"[: chance.randint(1, 2)]}
        self._barrier_share = chance.choice([0.4, 0.7, 0.9])

    def _pick(self, *choices: list[str]) -> str:
        text = self._random.choice(self._random.choice(choices))
        return text.replace("K", str(self._random.randint(1, 47)))

    def _access(self) -> str:
        array, kind = self._random.choice(list(self._arrays.items()))
        action = self._random.choice(["load", "load", "store", "store", "update", "wide"])
        if action == "load":
            return f"v = v * 3 + {array}[{self._pick(_OWN, _IN_WARP, _IN_BLOCK, _COLLIDING)}];"
        if action == "wide":
            vector = f"PAIR({array}, ({self._pick(_OWN, _IN_BLOCK)}) * sizeof({kind}) / 8)"
            return f"{{ int2 w = {vector}; v += w.x ^ w.y; }}"
        place = f"{array}[{self._pick(_OWN, _OWN, _IN_WARP, _IN_BLOCK)}]"
        return f"{place} {'=' if action == 'store' else '+='} v;"

    def _statement(self, depth: int, team: str) -> str:
        """`team` is who is sure to run it together: the `block`, a `warp` or a `lane` alone."""
        roll = self._random.random() if depth < 3 else 1
        if roll < 0.15:
            head = self._pick(
                ["i = 0; i < n; i++", "i = 0; i < 3; i++", "i = n; i > 0; i >>= 1"],
                ["i = 1; i < B; i *= 2", "i = 0; i < K; i += 4"],
            )
            return f"for (int {head}) {{ {self._block(depth + 1, team)} }}"
        if roll < 0.4:
            teams = {"block": _IN_ALL, "warp": _IN_WHOLE_WARPS, "lane": _IN_SOME_LANES}
            inner = self._random.choice(list(teams))
            smaller = max(team, inner, key=list(teams).index)
            text = f"if ({self._pick(teams[inner])}) {{ {self._block(depth + 1, smaller)} }}"
            return text + (f" else {{ {self._block(depth + 1, smaller)} }}" if roll < 0.2 else "")
        return self._access()

    def _barrier(self, team: str) -> str:
        if team == "lane" or self._random.random() > self._barrier_share:
            return ""
        if team == "warp" or self._random.random() < 0.2:
            return "__syncwarp();"
        return self._pick(["__syncthreads();"] * 5 + ["v += __syncthreads_count(t < K);"])

    def _block(self, depth: int, team: str) -> str:
        count = self._random.randint(1, 2) if depth else self._random.randint(2, 4)
        return "\n".join(self._statement(depth, team) + self._barrier(team) for _ in range(count))

    def source(self) -> str:
        arrays = "".join(
            f"SHARED({kind}, {name}); {name}[t] = v; {name}[t + B] = in[t + B];\n"
            for name, kind in self._arrays.items()
        )
        results = "".join(f" + {name}[t] + {name}[t + B]" for name in self._arrays)
        return (
            '#include "shared.h"\n'
            'extern "C" __global__ void kernel(int* out, const int* in, int n) {\n'
            f"const int B = {prod(self.block)}, i = 0;\n"
            "int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);\n"
            f"int v = in[t] + t;\n{arrays}__syncthreads();\n{self._block(0, 'block')}\n"
            f"__syncthreads(); out[t] = v{results};\n}}\n"
        )
