"""Generated PTX, so that the benchmarks need no other project's files."""

import random

HEADER = ".version 8.0\n.target sm_80\n.address_size 64\n\n"
_STEPS = (
    "mad.lo.s32 %r{new}, %r{old}, {number}, %r0;",
    "xor.b32 %r{new}, %r{old}, {number};",
    "shr.u32 %r{new}, %r{old}, 3;",
    "ld.global.u32 %r{new}, [%rd1+{offset}];",
    "st.global.u32 [%rd1+{offset}], %r{old};\n    add.s32 %r{new}, %r{old}, %r0;",
    "mov.u32 %r{new}, %r{old};\nL{new}:\n    add.s32 %r{new}, %r{new}, 7;\n"
    "    setp.lt.s32 %p0, %r{new}, {number};\n    @%p0 bra L{new};",
)
FAULTS = {
    "unfixable": "mul.s32 %r{new}, %r{old}, {number};",
    "fixable": "add.s32 %r{new}, %r{old}, {number}",
}


def kernel(name: str, steps: int, fault: str = "") -> str:
    """A kernel in which each step reads the one before. With `fault`, each step has that one."""
    rng = random.Random(name)
    lines = [
        (FAULTS[fault] if fault else rng.choice(_STEPS)).format(
            new=step + 1, old=step, number=rng.randrange(1, 9999), offset=4 * rng.randrange(99)
        )
        for step in range(steps)
    ]
    return (
        f".visible .entry {name}(.param .u64 data)\n{{\n"
        f"    .reg .pred %p<1>;\n    .reg .b32 %r<{steps + 1}>;\n    .reg .b64 %rd<2>;\n"
        "    ld.param.u64 %rd0, [data];\n    cvta.to.global.u64 %rd1, %rd0;\n"
        "    mov.u32 %r0, %tid.x;\n"
        + "".join(f"    {line}\n" for line in lines)
        + f"    st.global.u32 [%rd1], %r{steps};\n    ret;\n}}\n\n"
    )


def module(kernels: int, steps: int, fault: str = "") -> str:
    return HEADER + "".join(kernel(f"k{number}", steps, fault) for number in range(kernels))
