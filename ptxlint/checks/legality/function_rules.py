"""A function's header, and what must hold across its body."""

from collections.abc import Iterator

from ptxlint.checks.rule import rule
from ptxlint.model.module import Function, Module, Site
from ptxlint.problems import Problem, Related, Span
from ptxlint.syntax.nodes import FunctionHeader, Operand


@rule("invalid-signature", "error", "statement", triggers=["FunctionHeader"])
def invalid_signature(site: Site) -> Iterator[Problem]:
    """A function has results or parameters that the calling convention cannot pass.

    A kernel has no result, and a `.func` at most one. Only the last input of a `.func` may be an
    array without a size.

    Example:
      - .func f(.param .u8 flag) { ret; }
      + .func f(.param .u32 flag) { ret; }
    """
    header, module = site.statement, site.module
    assert isinstance(header, FunctionHeader)
    yield from _shape_faults(module, header)
    kind, is_defined = header.kind.text, header.span in module.defined
    if kind == "func" and is_defined:
        yield from _passing_faults(module, header)
    elif kind == "func" and site.place == "body" and _is_never_defined(module, header):
        message = f"`{header.name.text}` is declared but never defined"
        yield Problem(header.name.span, message, rule="missing-definition")
    is_unfinished = header.directives or not header.has_semicolon
    if kind == "entry" and is_unfinished and not is_defined and not module.problems:
        last = Span(header.span.end - 1, header.span.end)
        yield Problem(last, "expected the kernel's body, or a `;` straight after its parameters")


def _is_never_defined(module: Module, inner: FunctionHeader) -> bool:
    is_extern = module.is_fragment or (inner.linkage and inner.linkage.text == "extern")
    is_outside = module.scope.own(inner.name.text, len(module.source.text))
    return not (is_extern or is_outside or ".alias" in module.source.text)


def _shape_faults(module: Module, header: FunctionHeader) -> Iterator[Problem]:
    is_kernel = header.kind.text == "entry"
    if header.linkage and header.linkage.text == "common":
        yield Problem(header.linkage.span, "a function cannot be `.common`; write `.weak`")
    if is_kernel and header.has_results:
        yield Problem(header.name.span, "a kernel has no results; store them through a pointer")
    elif len(header.results) > 1 and not _may_have_several_results(module, header):
        message = "a function has at most one result; return several in a `.param` array"
        yield Problem(header.results[1].span, message)
    for parameter in (*header.results, *header.parameters):
        declarator = parameter.declarators[0]
        is_last = bool(header.parameters) and parameter is header.parameters[-1]
        if declarator.dimensions in ((None,), (0,)) and (is_kernel or not is_last):
            advice = "only the last input of a `.func` goes without"
            yield Problem(declarator.span, f"`{declarator.name.text}` needs a size", advice)
        if declarator.name.text == "_" and header.kind.text != "callprototype":
            yield Problem(declarator.span, "only a `.callprototype` has parameters named `_`")


def _may_have_several_results(module: Module, header: FunctionHeader) -> bool:
    in_registers = all(result.space.text == "reg" for result in header.results)
    if header.kind.text == "callprototype":
        return in_registers
    return not module.session.directives.has_abi(module.platform)


def _passing_faults(module: Module, header: FunctionHeader) -> Iterator[Problem]:
    table = module.session.directives
    most = table.limits["parameter_alignment"]
    narrow = table.words("narrow_parameters") if table.has_abi(module.platform) else []
    for name, facts, span, _ in module.pieces.parameters_of(header):
        if facts.align > most:
            yield Problem(span, f"a parameter of a `.func` is aligned to at most {most} bytes")
        elif facts.type in narrow and not facts.dimensions and not facts.vector:
            message = f"`{name}` is `.{facts.type}`, which a call cannot pass"
            yield Problem(span, message, "widen it to 32 bits")


@rule("mixed-cta-group", "error", "function", triggers=["tcgen05"])
def mixed_cta_group(function: Function) -> Iterator[Problem]:
    """The `tcgen05` instructions of one function use both `.cta_group::1` and `.cta_group::2`.

    Example:
        .version 8.6
        .target sm_100a
        .entry k()
        {
      -     tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;
            tcgen05.relinquish_alloc_permit.cta_group::2.sync.aligned;
        }
    """
    groups = set(function.module.session.directives.words("uniform_modifiers"))
    listing = function.listing
    opcodes = mixed_cta_group.triggers
    users = listing.where(lambda it: it.match.opcode in opcodes and it.match.written & groups)
    used = [min(listing.shapes[index].match.written & groups) for index in users]
    for index, group in zip(users, used, strict=True):
        if group != used[0]:
            first = listing.span(users[0])
            line = function.module.line_of(first.start)
            yield Problem(
                listing.syntax(index).mnemonic_span,
                f"this has `.{group}`, but line {line} of the same function has `.{used[0]}`",
                related=(Related(first, f"`.{used[0]}` here"),),
            )
            return


@rule("guarded-argument", "error", "function", in_fragments=True, triggers=["guarded-param"])
def guarded_argument(function: Function) -> Iterator[Problem]:
    """A load or store of a call's argument or result has a guard.

    Guard the `call`, or branch around the whole sequence.

    Example:
        .param .b32 argument;
      - @%p1 st.param.b32 [argument], %r1;
      + st.param.b32 [argument], %r1;
    """
    for index in function.listing.where(lambda it: "guarded-param" in it.triggers):
        for binding in function.listing[index].bindings:
            name = next(binding.operand.leaves()).name
            symbol = function.symbol(name) if binding.is_address else None
            if symbol and symbol.facts.space == "param" and not symbol.facts.role:
                yield Problem(
                    function.listing.span(index),
                    f"`{symbol.name}` belongs to a call, so an access to it cannot have a guard",
                    "guard only the `call`, or branch around the whole sequence",
                )


@rule("missing-directive", "error", "function")
def missing_directive(function: Function) -> Iterator[Problem]:
    """A kernel reads a special register that only a directive in its header provides.

    Example:
        .version 9.4
        .target sm_90
      - .entry k()
      + .entry k() .minperctamemory 2048
        { .reg .u64 a; mov.u64 a, %perctamemoryoffset; }
    """
    gated = function.module.session.directives.gated
    if not (function.is_kernel and function.has_any(gated)):
        return

    def ungated(operand: Operand) -> bool:
        return operand.name in gated and not function.directive(gated[operand.name])

    readers = function.listing.where(
        lambda shape: shape.match.needs and any(map(ungated, shape.statement.operands))
    )
    for index in readers[:1]:
        special = next(filter(ungated, function.listing.syntax(index).operands))
        message = f"`{special.name}` needs `.{gated[special.name]}` in this kernel's header"
        yield Problem(special.span, message)
