"""Names that are declared twice, or declared and never defined, and aliases."""

from collections.abc import Iterator

from ptxlint.checks.rule import Rule, rule
from ptxlint.isa.symbols import Facts, Symbol
from ptxlint.messages.wording import counted
from ptxlint.model.declarations import declared_symbols
from ptxlint.model.module import Module
from ptxlint.problems import Problem, Related, Span
from ptxlint.syntax.nodes import Declaration, Directive, FunctionHeader, Operand

duplicate_name = Rule(
    "duplicate-name",
    "error",
    """A name or a label is declared twice in one scope.

    A function's parameters and its outermost block are one scope. An inner block may hide a name.
    """,
    bad="SKIP:\nmov.u32 %r1, 0;\nSKIP:",
    good="{ SKIP: }\nmov.u32 %r1, 0;\n{ SKIP: }",
)


def _linkage(statement: Declaration | FunctionHeader) -> str:
    return statement.linkage.text if statement.linkage else ""


@rule("conflicting-declaration", "error", "module")
def conflicting_declaration(module: Module) -> Iterator[Problem]:
    """A variable or a function is defined twice, or its declarations disagree.

    Example:
      - .func f(.param .b32 a);
      + .func f(.param .b64 a);
        .func f(.param .b64 a) { ret; }
    """
    last: dict[Span, Declaration | FunctionHeader] = {}  # By the span of the first declaration.
    for statement in module.statements:
        if isinstance(statement, FunctionHeader):
            symbols = [Symbol(statement.name.text, Facts("func"), statement.name.span)]
        elif isinstance(statement, Declaration):
            symbols = declared_symbols(statement)
        else:
            continue
        for symbol in symbols:
            scope = module.scope
            first = scope.ranges[symbol.name] if symbol.size is not None else None
            first = first or scope.own(symbol.name, symbol.span.start) or symbol
            earlier = last.get(first.span)
            fault = earlier and _conflict(module, earlier, first, statement, symbol)
            if fault is not None:
                line = module.line_of(first.span.start)
                message = f"`{symbol.name}` is already declared on line {line}{fault}"
                yield Problem(symbol.span, message, related=(Related(first.span, "first here"),))
            elif not earlier or _linkage(statement) != "extern":
                last[first.span] = statement


def _conflict(
    module: Module,
    earlier: Declaration | FunctionHeader,
    first: Symbol,
    later: Declaration | FunctionHeader,
    second: Symbol,
) -> str | None:
    """How the two disagree, as the end of a sentence; None if they may both stand."""
    if isinstance(earlier, FunctionHeader) and isinstance(later, FunctionHeader):
        return _function_conflict(module, earlier, later)
    if isinstance(earlier, FunctionHeader) or isinstance(later, FunctionHeader):
        return ", as a function" if isinstance(earlier, FunctionHeader) else ", as a variable"
    if "extern" not in (_linkage(earlier), _linkage(later)):
        return ""
    if not _linkage(later):
        return " as `.extern`, so its definition needs `.visible` or `.weak`"
    one, other = first.facts, second.facts
    sizes_agree = len(one.dimensions) == len(other.dimensions) and all(
        a == b or not a or not b for a, b in zip(one.dimensions, other.dimensions, strict=True)
    )
    agree = sizes_agree and (one.type, one.vector) == (other.type, other.vector)
    return None if agree or one.kind == "unknown" else ", with another type or size"


def _function_conflict(
    module: Module, earlier: FunctionHeader, later: FunctionHeader
) -> str | None:
    before, now = _linkage(earlier), _linkage(later)
    if earlier.span in module.defined:
        return ", with a body"
    if earlier.kind.text != later.kind.text:
        return f", as `.{earlier.kind.text}`"
    if before != now and (now or before == "extern"):
        return f", as `.{before}`" if before else f", without `.{now}`"
    if difference := _signature_difference(module, earlier, later):
        return f", with {difference}"
    return None


def _signature_difference(module: Module, one: FunctionHeader, other: FunctionHeader) -> str | None:
    def aligned(facts: Facts) -> Facts:
        return facts._replace(align=module.session.directives.alignment(facts))

    signatures = [module.facts_of(header).signature or ((), ()) for header in (one, other)]
    for noun, ours, theirs in zip(("result", "parameter"), *signatures, strict=True):
        if len(ours) != len(theirs):
            return f"{counted(len(ours), noun)} and not {len(theirs)}"
        for number, (first, second) in enumerate(zip(ours, theirs, strict=True), 1):
            if first != second and aligned(first) != aligned(second):
                return f"another type, size or alignment for {noun} {number}"
    returns = {
        all(it.name.text != "noreturn" for it in header.directives) for header in (one, other)
    }
    return "`.noreturn` on only one of the two" if len(returns) > 1 else None


def _aliases(module: Module) -> list[Directive]:
    return [it for it in module.directives if it.name.text == "alias"]


def _is_fully_read(module: Module) -> bool:
    """A header that does not parse, or an `.alias` in a body, could define any function."""
    return not module.problems and module.source.text.count(".alias") == len(_aliases(module))


@rule("missing-definition", "error", "module")
def missing_definition(module: Module) -> Iterator[Problem]:
    """A function is neither defined in the file nor `.extern`, or is both.

    Example:
      - .func helper();
      + .extern .func helper();
    """
    known = {function.name for function in module.functions}
    known.update(alias.arguments[0].name for alias in _aliases(module))
    known.update(header.name.text for header in module.headers if _linkage(header) == "extern")
    for header in module.headers:
        name, has_body = header.name, header.span in module.defined
        if has_body and header.linkage and _linkage(header) == "extern":
            message = f"`{name.text}` has a body, so it is not `.extern`"
            yield Problem(header.linkage.span, message, "write `.visible` to export it")
        elif name.text not in known and module.once(_is_fully_read):
            known.add(name.text)
            advice = "give it a body, or write `.extern` if another file has one"
            yield Problem(name.span, f"`{name.text}` is declared but never defined", advice)


@rule("invalid-alias", "error", "module")
def invalid_alias(module: Module) -> Iterator[Problem]:
    """An `.alias` does not join a declared `.func` to a defined one of the same signature.

    Example:
        .func f() { ret; }
      + .func g();
        .alias g, f;
    """
    headers = {header.name.text: header for header in reversed(module.headers)}
    bodies = {function.name for function in module.functions}
    taken: set[str] = set()
    for directive in _aliases(module):
        alias, target = directive.arguments
        if stray := next((it for it in (alias, target) if not _is_func(module, it)), None):
            yield Problem(stray.span, f"`{stray.name}` is not a `.func` declared before this")
        elif alias.name in bodies or alias.name in taken:
            yield Problem(
                alias.span, f"`{alias.name}` is defined already, so it cannot be an alias"
            )
        elif alias.name in headers and target.name in headers:
            one, other = headers[target.name], headers[alias.name]
            if target.name not in bodies or _linkage(one) == "weak":
                message = f"`{target.name}` must have its body in this file, and not be `.weak`"
                yield Problem(target.span, message)
            elif difference := _signature_difference(module, one, other):
                yield Problem(target.span, f"`{target.name}` is declared with {difference}")
        taken.add(alias.name)


def _is_func(module: Module, name: Operand) -> bool:
    symbol = module.scope.lookup(name.name, name.span.start)
    return symbol is not None and symbol.facts.kind in ("func", "unknown")
