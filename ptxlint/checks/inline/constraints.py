"""Constraints that the compiler rejects, or that do not suit the host's value."""

import re
from collections.abc import Iterator

from ptxlint.checks.rule import Rule, rule
from ptxlint.inputs.hosts.asm import CONSTANT, REGISTERS, HostType, Packing
from ptxlint.inputs.hosts.fragments.fragment import Fragment
from ptxlint.messages.wording import listing
from ptxlint.model.listing import Instruction
from ptxlint.problems import Problem, Related, Span
from ptxlint.syntax.source import decoded

# Longer lists are matrix fragments, whose functions would cost more to parse than all the rest.
_MOST_TYPED_OPERANDS = 16
# On later targets, an instruction that works only on shared memory just takes the low bits of a
# generic address. So one that exists only there, such as `tcgen05.commit`, takes either sort.
_LAST_WITH_OFFSET = "sm_89"
_SHARED_BITS = 32  # Narrower elements share registers of up to this width.

float_constraint = Rule(
    "float-constraint",
    "warning",
    """An operand is bound as a float, and an integer instruction uses it.

    Newer compilers give `"f"` and `"d"` untyped registers, so the instruction works on the float's
    bits. For a target below sm_100, nvcc gives them float registers and ptxas rejects the
    instruction; where such a target surely reaches the statement, the finding is `operand-type`.
    """,
    bad='#if __CUDA_ARCH__ >= 1000\nasm("add.s32 %0, %0, 1;" : "+f"(x));\n#endif',
    good='#if __CUDA_ARCH__ >= 1000\nasm("add.f32 %0, %0, 1.0;" : "+f"(x));\n#endif',
    subject="asm",
    suffix=".cu",
)


@rule("invalid-constraint", "error", "asm", suffix=".cu")
def invalid_constraint(fragment: Fragment) -> Iterator[Problem]:
    """A constraint or a clobber is not one that device code may have.

    nvcc takes one letter: `h`, `r`, `l` or `q` for an integer of 16, 32, 64 or 128 bits, `f` or `d`
    for a float, `n` for a constant and `C` for a constant string. Outputs, and only they, start
    with `=` or `+`, and `&` may follow that. The only clobber is `"memory"`.

    Clang and LLVM also take `i`, several letters such as `rn`, and an output's number for an input
    that shares its register. LLVM has no `+`, so there such an input is the only way.

    Example:
      - asm("shl.b32 %0, %0, %1;" : "+r"(x) : "i"(4));
      + asm("shl.b32 %0, %0, %1;" : "+r"(x) : "n"(4));
    """
    asm = fragment.asm
    # Long lists repeat a few constraints, so each is judged once among outputs and among inputs.
    firsts: dict[tuple[str | None, bool], int] = {}
    for number, operand in enumerate(asm.operands):
        firsts.setdefault((operand.written, number < asm.output_count), number)
    for (written, _), number in firsts.items():
        if written is not None and (fault := _fault(fragment, number, written)):
            yield Problem(asm.constraint_span(number), *fault)
    for name, span in asm.clobbers if asm.dialect == "nvcc" else ():
        message = f'nvcc takes no clobber but `"memory"` in device code; found `"{name}"`'
        yield Problem(span, message)


def _fault(fragment: Fragment, number: int, written: str) -> tuple[str, str] | None:
    """What is wrong with a constraint, and what would be right."""
    asm, dialect = fragment.asm, fragment.dialect
    constraint, quoted = asm.operands[number].constraint, f'`"{decoded(written)}"`'
    is_output = number < asm.output_count
    order = "outputs come first, then inputs"
    if not re.fullmatch(dialect["constraint"], written):
        advice = f"use {listing(dialect['letters'].split())}"
        if constraint.letter.isdigit():
            advice = 'bind the output with `+`, as in `"+r"`, and drop this input'
        elif constraint.direction == "inout" and asm.dialect == "llvm":
            advice = f"write `=` for `+`, and add an input with the constraint `{number}`"
        elif re.fullmatch(dialect["constraint"], constraint.spelt(asm.dialect)):
            advice = f"write {fragment.spelt(constraint)}"
        return f"{quoted} is not a constraint that {dialect['compiler']} takes for PTX", advice
    if is_output and constraint.direction == "in":
        return f"{fragment.label(number)} is among the outputs, but has no `=` or `+`", order
    if not is_output and constraint.direction != "in":
        return f"{quoted} is for an output, but stands among the inputs", order
    if is_output and constraint.letter == CONSTANT:
        return "an output cannot be a constant", "bind it to a register"
    if constraint.letter.isdigit() and int(constraint.letter[:9]) >= asm.output_count:
        return f"{quoted} is not the number of an output", "outputs count from 0"
    return None


@rule("constraint-mismatch", "error", "asm", suffix=".cu")
def constraint_mismatch(fragment: Fragment) -> Iterator[Problem]:
    """A C++ value does not have the width or the class that its constraint asks for.

    nvcc converts nothing here: a pointer needs `l`, a `float` needs `f`, and a `bool` needs a cast.
    `n` needs a constant expression, which a parameter never is, even in a function that is inlined.
    Only types that the enclosing function spells out are known.

    Example:
      - __device__ void twice(double x) { asm("add.f32 %0, %0, %0;" : "+f"(x)); }
      + __device__ void twice(double x) { asm("add.f64 %0, %0, %0;" : "+d"(x)); }
    """
    asm = fragment.asm
    if asm.dialect != "nvcc" or len(asm.operands) > _MOST_TYPED_OPERANDS:
        return
    for number, operand in enumerate(asm.operands):
        letter = operand.constraint.letter
        found = asm.type_of(number)
        if found is None or found.is_guess:
            continue
        if letter == CONSTANT and found.is_variable:
            message = f'`{operand.code}` is a variable, but `"n"` takes a constant'
            advice = "make it `constexpr` or a template parameter, or bind it to a register"
            yield Problem(asm.constraint_span(number), message, advice)
        elif letter in REGISTERS and letter != _letter_for(found):
            yield _wrong_register(fragment, number, found)


def _wrong_register(fragment: Fragment, number: int, found: HostType) -> Problem:
    constraint = fragment.asm.operands[number].constraint
    span = fragment.asm.constraint_span(number)
    value = fragment.asm.operands[number].code
    noun = "a 64-bit pointer" if found.kind == "pointer" else f"of type `{found.name}`"
    register = REGISTERS[constraint.letter]
    wanted = f"a {register[1:]}-bit {'float' if register[0] == 'f' else 'integer'}"
    message = f"`{value}` is {noun}, but {fragment.spelt(constraint)} takes {wanted}"
    better = constraint._replace(letter=_letter_for(found))
    if not better.letter:
        return Problem(span, message, f"convert it to {wanted}")
    advice = f"bind it with {fragment.spelt(better)}, or convert it to {wanted}"
    return Problem(span, message, advice, fragment.rebind({number: better}))


def _letter_for(value: HostType) -> str:
    register = f"{'f' if value.kind == 'float' else 'b'}{value.bits}"
    return next((letter for letter, it in REGISTERS.items() if it == register), "")


@rule("asm-address-space", "warning", "asm", suffix=".cu")
def asm_address_space(fragment: Fragment) -> Iterator[Problem]:
    """A C++ pointer is used as a shared address, or a shared address as a pointer.

    Every C++ pointer is a generic address, even one to a `__shared__` variable. An instruction
    with `.shared` needs an offset into shared memory, which `__cvta_generic_to_shared` gives.
    One with no state space, such as a bare `ldmatrix`, needs a pointer, and no pointer has 32 bits.

    Example:
        __device__ void clear(int *p) {
      -     asm volatile("st.shared.u32 [%0], 0;" :: "l"(p) : "memory");
      +     asm volatile("st.shared.u32 [%0], 0;" :: "l"(__cvta_generic_to_shared(p)) : "memory");
        }
    """
    uses: dict[int, tuple[Instruction, str]] = {}  # Each operand's first use as an address.
    for instruction in reversed(fragment.instructions):
        for binding in (it for it in instruction.match.bindings if it.is_address):
            address = instruction.operand(binding.name)
            if address and (name := next(address.leaves()).name) in fragment.numbers:
                uses[fragment.numbers[name]] = instruction, binding.space
    last_with_offset = fragment.module.isa.targets.get(_LAST_WITH_OFFSET)
    assert last_with_offset is not None
    for number, (instruction, space) in uses.items():
        if not space and fragment.reach.lacking(instruction, last_with_offset):
            continue
        operand, value = fragment.asm.operands[number], fragment.asm.value_span(number)
        name, is_shared = instruction.match.name, space.startswith("shared")
        wrong = "generic" if is_shared else "shared"
        # Where ptxas rejects a narrow address, that is the finding.
        is_rejected = any(need.terms.narrow_address for need in instruction.match.needs)
        if not (space or is_rejected) and operand.constraint.letter == "r":
            message = (
                f"{fragment.label(number)} has 32 bits, as an offset into shared memory does, "
                f"but `{name}` with no state space takes a generic address"
            )
            span = value or fragment.use_spans(instruction, number)[0]
            yield Problem(span, message, "add `.shared`")
        elif value and _has_address(fragment, number, wrong):
            yield Problem(
                value,
                f"`{operand.code}` is a {wrong} address, but `{name}` takes "
                f"{fragment.label(number)} as a {f'`.{space}`' if space else 'generic'} one",
                "convert it with `__cvta_generic_to_shared`" if is_shared else "pass the pointer",
                related=(Related(fragment.use_spans(instruction, number)[0], "used here"),),
            )


def _has_address(fragment: Fragment, number: int, sort: str) -> bool:
    """Whether an operand surely holds a `generic` or a `shared` address."""
    if number in fragment.written or (sort == "shared" and not fragment.file.has_shared_addresses):
        return False  # The second test spares a parse of the function.
    found, constraint = fragment.asm.type_of(number), fragment.asm.operands[number].constraint
    if found is None or found.address != sort or _letter_for(found) != constraint.letter:
        return False
    return sort == "shared" or not fragment.file.has_disguised_addresses


@rule("packing-mismatch", "warning", "asm", suffix=".py")
def packing_mismatch(fragment: Fragment) -> Iterator[Problem]:
    """The constraints of a Triton call do not suit its `args`, `dtype` and `pack`.

    One copy of the template handles `pack` elements of each tensor. Elements under 32 bits share
    registers, and each register needs a constraint.

    Example:
      - tl.inline_asm_elementwise("abs.f32 $0, $1;", "=f,f", [x], tl.float32, True, pack=2)
      + tl.inline_asm_elementwise("abs.f32 $0, $1;", "=f,f", [x], tl.float32, True, pack=1)
    """
    asm = fragment.asm
    if (
        asm.packing
        and asm.operands
        and (fault := next(_packing_faults(fragment, asm.packing), None))
    ):
        yield Problem(Span(asm.constraint_span(0).start, asm.constraint_span(-1).end), fault)


def _packing_faults(fragment: Fragment, packing: Packing) -> Iterator[str]:
    asm, pack = fragment.asm, packing.pack
    widths = [width for bits in packing.result_bits for width in _registers(bits, pack)]
    if widths and len(widths) != asm.output_count:
        yield (
            f"the number of outputs is {asm.output_count} here, "
            f"but `dtype` with `pack={pack}` needs {len(widths)}"
        )
    for number, width in zip(fragment.outputs, widths, strict=False):
        constraint = asm.operands[number].constraint
        if constraint.letter in REGISTERS and int(REGISTERS[constraint.letter][1:]) < width:
            yield f"{fragment.spelt(constraint)} is too narrow for a result of {width} bits"
    if packing.tensors is not None:
        inputs = len(asm.operands) - asm.output_count
        # The tensors' types are not known, so anything from bytes to words is allowed for.
        least, most = packing.tensors * len(_registers(8, pack)), packing.tensors * pack
        if not least <= inputs <= most:
            needed = least if least == most else f"{least} to {most}"
            yield (
                f"the number of inputs is {inputs} here, "
                f"but `args` with `pack={pack}` needs {needed}"
            )


def _registers(bits: int, pack: int) -> list[int]:
    """The width of each register that `pack` elements take."""
    together = min(max(_SHARED_BITS // bits, 1), pack)
    return [bits * together] * (pack // together)
