"""Spellings that today's ptxas takes, and that another may not."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.isa.tables.needs import Need
from ptxlint.isa.targets import Version
from ptxlint.model.module import Function
from ptxlint.model.shapes import Shape
from ptxlint.problems import Problem


@rule("deprecated-form", "warning", "function", handwritten_only=True, in_fragments=True)
def deprecated_form(function: Function) -> Iterator[Problem]:
    """An instruction is legal here, and is gone from a later ISA version or target.

    Files from an earlier major version are left alone, since they may lack the replacement.

    Example:
        .version 6.3
        .target sm_60
        .address_size 64

        .visible .entry example()
        {
            .reg .b32 %r<2>;
            mov.u32 %r0, %laneid;
          - shfl.idx.b32 %r1, %r0, 0, 31;
          + shfl.sync.idx.b32 %r1, %r0, 0, 31, 0xffffffff;
            ret;
        }
    """
    listing, version = function.listing, function.module.platform.version
    for index in listing.where(lambda shape: _retired(shape, version)):
        need, gone = _retired(listing.shapes[index], version)[0]
        span = listing.syntax(index).mnemonic_span
        yield Problem(span, f"{need.subject} is deprecated, and gone {gone}", need.help or None)


@rule("undocumented-form", "warning", "function", handwritten_only=True, in_fragments=True)
def undocumented_form(function: Function) -> Iterator[Problem]:
    """ptxas accepts this form or modifier, but the ISA manual does not list it.

    Its meaning is not specified, and another release or a driver may reject it.

    Example:
      - addc.sat.s32 %r1, %r2, %r3;
      + addc.s32 %r1, %r2, %r3;
    """
    listing = function.listing
    for index in listing.where(_is_undocumented):
        syntax = listing.syntax(index)
        unlisted = _unlisted_modifiers(listing.shapes[index])
        if word := next((it for it in syntax.modifiers if it.text in unlisted), None):
            message = f"the manual lists no `.{word.text}` for this `{syntax.opcode.text}`"
            yield Problem(word.span, message, "ptxas accepts it, with no specified meaning")
        else:
            message = f"the manual lists no such form of `{syntax.mnemonic}`"
            yield Problem(syntax.mnemonic_span, message, "another ptxas may reject it")


def _retired(shape: Shape, version: Version | None) -> list[tuple[Need, str]]:
    """The features of a shape that a later version removes, and from where they are gone."""
    return [
        (need, f"from PTX {'.'.join(map(str, removal.version))}{target}")
        for need in shape.match.needs
        for removal in need.terms.removals
        if removal.version and (version is None or version[0] >= removal.version[0])
        for target in [f" on {removal.target.name} and later" if removal.target else ""]
    ]


def _unlisted_modifiers(shape: Shape) -> list[str]:
    if shape.match.attempt is None:
        return []
    reading = shape.match.attempt.reading
    parts = reading.form.spelling.parts
    placed = zip(reading.words, reading.filled, strict=True)
    return [word for word, part in placed if part < 0 or parts[part].tolerated]


def _is_undocumented(shape: Shape) -> bool:
    match = shape.match
    if any(need.terms.removals for need in match.needs):
        return False  # It was once documented.
    return bool(match.form and match.form.undocumented) or bool(_unlisted_modifiers(shape))
