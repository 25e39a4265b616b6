"""The rules under which `ptxlint.isa` reports an instruction that ptxas rejects."""

from ptxlint.checks.rule import Rule

UNKNOWN_OPCODE = Rule(
    "unknown-opcode",
    "error",
    """No PTX instruction has this name.

    Names are in lower case. In a file whose `.version` is newer than ptxlint's tables, this rule
    is off.
    """,
    bad=".reg .b32 %r;\nmove.u32 %r, 1;",
    good=".reg .b32 %r;\nmov.u32 %r, 1;",
)

UNKNOWN_MODIFIER = Rule(
    "unknown-modifier",
    "error",
    """No PTX instruction has this modifier.

    Modifiers are case-sensitive, as in `.L2::cache_hint` and `.NaN`. In a file whose `.version`
    is newer than ptxlint's tables, this rule is off.
    """,
    bad="barrier.sync.alinged 0;",
    good="barrier.sync.aligned 0;",
)

MISSING_MODIFIER = Rule(
    "missing-modifier",
    "error",
    """The instruction lacks a modifier that it must have.

    `--fix` adds the modifier when only one can be meant, such as `.sync`. It never makes a
    choice, such as that between `.lo` and `.hi`.
    """,
    bad=".reg .b32 %r;\nmul.s32 %r, 3, 4;",
    good=".reg .b32 %r;\nmul.lo.s32 %r, 3, 4;",
)

CONFLICTING_MODIFIERS = Rule(
    "conflicting-modifiers",
    "error",
    """Two modifiers cannot stand on one instruction.

    Either they answer the same question, as two rounding modes do, or they belong to different
    forms of the instruction.
    """,
    bad=".reg .f32 %f;\nadd.rn.rz.f32 %f, 1.0, 2.0;",
    good=".reg .f32 %f;\nadd.rn.f32 %f, 1.0, 2.0;",
)

REPEATED_MODIFIER = Rule(
    "repeated-modifier",
    "error",
    """A modifier is written twice.

    ptxas lets a few repeats pass, such as `.sat.sat`; those are not reported.
    """,
    bad=".reg .f32 %f;\nadd.ftz.ftz.f32 %f, 1.0, 2.0;",
    good=".reg .f32 %f;\nadd.ftz.f32 %f, 1.0, 2.0;",
)

MISPLACED_MODIFIER = Rule(
    "misplaced-modifier",
    "error",
    """A modifier stands where ptxas does not look for it.

    Most modifiers may come in any order. But some are part of the instruction's name, like the
    `.lo` of `mul.lo`, and must follow it directly. Types, state spaces and matrix layouts keep
    their order among themselves.
    """,
    bad=".reg .b32 %r;\nmul.s32.lo %r, 3, 4;",
    good=".reg .b32 %r;\nmul.lo.s32 %r, 3, 4;",
)

ILLEGAL_MODIFIER = Rule(
    "illegal-modifier",
    "error",
    """The modifier exists, but this instruction does not take it, or not with this type.

    `ptxlint --explain OPCODE` lists an instruction's forms.
    """,
    bad=".reg .f32 %f;\nmin.rn.f32 %f, 1.0, 2.0;",
    good=".reg .f32 %f;\nmin.f32 %f, 1.0, 2.0;",
)

WRONG_TYPE = Rule(
    "wrong-type",
    "error",
    """The instruction does not take this type, or this many types.

    Arithmetic needs to know what the bits mean, so it takes no `.bN` type. Logic takes only
    `.bN` and `.pred`.
    """,
    bad=".reg .b32 %r;\nadd.b32 %r, 1, 2;",
    good=".reg .b32 %r;\nadd.u32 %r, 1, 2;",
)

OPERAND_COUNT = Rule(
    "operand-count",
    "error",
    """The instruction has too many or too few operands.

    Some modifiers bring an operand of their own: `.L2::cache_hint` needs a cache policy.
    """,
    bad=".reg .b32 %r;\nmad.lo.s32 %r, 2, 3;",
    good=".reg .b32 %r;\nmad.lo.s32 %r, 2, 3, 4;",
)

OPERAND_KIND = Rule(
    "operand-kind",
    "error",
    """An operand is of the wrong sort: register, immediate, address, variable or label.

    Results are registers, addresses stand in brackets, and only `mov` and `cvt` read special
    registers.
    """,
    bad=".reg .b32 %r;\nadd.u32 %r, %tid.x, 1;",
    good=".reg .b32 %r;\nmov.u32 %r, %tid.x;\nadd.u32 %r, %r, 1;",
)

OPERAND_TYPE = Rule(
    "operand-type",
    "error",
    """An operand's type or width does not suit the instruction.

    PTX converts nothing by itself. A register fits if it has the instruction's width and is
    either `.bN` or of the same kind, integer or float. Only `ld`, `st` and `cvt` take wider
    registers. A float instruction takes `1.0` but not `1`.
    """,
    bad=".reg .b64 %rd;\nadd.s32 %rd, 1, 2;",
    good=".reg .b64 %rd;\nadd.s64 %rd, 1, 2;",
)

VECTOR_SIZE = Rule(
    "vector-size",
    "error",
    """A vector or a matrix fragment has the wrong number of elements.

    The number follows from `.v2`, `.v4` or `.v8`, or from a matrix instruction's shape and types.
    """,
    bad=".reg .b32 %r<4>;\n.shared .align 16 .b8 tile[16];\nld.shared.v4.b32 {%r0, %r1}, [tile];",
    good=".reg .b32 %r<4>;\n.shared .align 16 .b8 tile[16];\nld.shared.v2.b32 {%r0, %r1}, [tile];",
)

IMMEDIATE_RANGE = Rule(
    "immediate-range",
    "error",
    """An immediate has a value that the instruction does not allow there.""",
    bad="bar.sync 16;",
    good="bar.sync 15;",
)

STATE_SPACE_MISMATCH = Rule(
    "state-space-mismatch",
    "error",
    """A variable is not in the state space that the instruction addresses.

    An instruction with no state space takes `.global`, `.shared` and `.local` variables, but not
    `.const` or `.param` ones.
    """,
    bad=".reg .b32 %r;\n.shared .b32 count;\nld.global.b32 %r, [count];",
    good=".reg .b32 %r;\n.shared .b32 count;\nld.shared.b32 %r, [count];",
)

UNDECLARED_NAME = Rule(
    "undeclared-name",
    "error",
    """A register, variable or function is used where no declaration of it is in scope.

    `%r<4>` declares `%r0` to `%r3`, not `%r4`. A declaration comes before its first use, and one
    inside braces ends with them.
    """,
    bad=".reg .b32 %r<4>;\nmov.u32 %r4, 1;",
    good=".reg .b32 %r<5>;\nmov.u32 %r4, 1;",
)

UNDEFINED_LABEL = Rule(
    "undefined-label",
    "error",
    """A branch names a label that is not in scope.

    A label belongs to the braces around it, so a branch cannot enter a nested block.
    """,
    bad="bra FINISH;\nDONE:",
    good="bra DONE;\nDONE:",
)

CALL_MISMATCH = Rule(
    "call-mismatch",
    "error",
    """A call's arguments or results do not agree with the function or prototype that it names.

    Their number and types must agree, and for a `.param` array also its size and alignment. A
    call through a register needs a `.callprototype` or a `.calltargets` list.

    Example:
        .extern .func (.reg .b32 result) square(.reg .b32 value);
      - .entry kernel() { .reg .b32 %r; call (%r), square, (3, 4); }
      + .entry kernel() { .reg .b32 %r; call (%r), square, (3); }
    """,
)

PARAMETER_ACCESS = Rule(
    "parameter-access",
    "error",
    """A function writes one of its own input parameters, or reads its own result parameter.

    Example:
        .func (.param .b32 result) zero(.param .b32 value)
        {
      -     st.param.b32 [value], 0;
      +     st.param.b32 [result], 0;
        }
    """,
)

VERSION_TOO_OLD = Rule(
    "version-too-old",
    "error",
    """The file's `.version` is older than a feature that it uses.

    Raising `.version` also raises the oldest CUDA toolkit and driver that take the file.
    `ptxlint --requirements` prints what a file needs.

    Example:
      - .version 7.0
      + .version 7.6
        .target sm_80
        .entry kernel() { .reg .b32 %r; bmsk.clamp.b32 %r, 4, 8; }
    """,
)

WRONG_TARGET = Rule(
    "wrong-target",
    "error",
    """The file's `.target` does not have a feature that it uses.

    Most features stay in all later targets. Those of an `a` target such as `sm_90a` exist only
    there, and those of an `f` target only in its family. Targets from `sm_75` on take no 32-bit
    generic or global address.

    Example:
        .version 8.0
      - .target sm_75
      + .target sm_80
        .entry kernel() { .reg .b32 %r; redux.sync.add.u32 %r, 1, 0xffffffff; }
    """,
)
