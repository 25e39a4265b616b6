"""Triton's constraints, set against the tensors that go in and come out."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.inputs.hosts.fragments.fragment import Fragment
from ptxlint.inputs.hosts.templates.asm import REGISTERS, Packing
from ptxlint.problems import Problem, Span

_SHARED_BITS = 32  # Narrower elements share registers of up to this width.
_EXAMPLE = 'tl.inline_asm_elementwise("abs.f32 $0, $1;", "=f,f", [x], tl.float32, True, pack={})'


@rule(
    "packing-mismatch",
    "warning",
    "asm",
    bad=_EXAMPLE.format(2),
    good=_EXAMPLE.format(1),
    suffix=".py",
)
def packing_mismatch(fragment: Fragment) -> Iterator[Problem]:
    """The constraints of a Triton call do not suit its `args`, `dtype` and `pack`.

    One copy of the template handles `pack` elements of each tensor. Elements under 32 bits share
    registers, and each register needs a constraint.
    """
    asm = fragment.asm
    if asm.packing and asm.operands and (fault := next(_faults(fragment, asm.packing), None)):
        yield Problem(Span(asm.constraint_span(0).start, asm.constraint_span(-1).end), fault)


def _faults(fragment: Fragment, packing: Packing) -> Iterator[str]:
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
