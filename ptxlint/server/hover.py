"""What the name or the instruction under the cursor is, in Markdown."""

from bisect import bisect_right

from ptxlint.isa.describe import describe_match, describe_opcode
from ptxlint.isa.symbols import Symbol
from ptxlint.model.instructions import Instruction
from ptxlint.problems import Span
from ptxlint.server.names import NameIndex


def hover(names: NameIndex, offset: int) -> tuple[str, Span] | None:
    mention = names.mention_at(offset)
    if mention and mention.symbol:
        return _describe_name(names, mention.symbol), mention.span
    instruction = _instruction_at(names, offset)
    if instruction is None or not instruction.match.opcode:
        return None
    span = instruction.syntax.mnemonic_span
    if not span.start <= offset <= span.end:
        return None
    if text := describe_match(instruction.match):
        return text, span
    # No form fits, so show those that there are.
    forms = describe_opcode(names.module.isa, _leading_name(names, instruction))
    return (f"```text\n{forms}\n```", span) if forms else None


def _instruction_at(names: NameIndex, offset: int) -> Instruction | None:
    function = names.function_at(offset)
    instructions = function.instructions if function else []
    count = bisect_right(instructions, offset, key=lambda it: it.span.start)
    return instructions[count - 1] if count else None


def _leading_name(names: NameIndex, instruction: Instruction) -> str:
    """As much of the mnemonic as some form has."""
    opcode, *words = instruction.mnemonic.split(".")
    places = [form.spelling.places.keys() for form in names.module.isa.forms(opcode)]
    while words and not any(known >= set(words) for known in places):
        words.pop()
    return ".".join([opcode, *words])


def _describe_name(names: NameIndex, symbol: Symbol) -> str:
    code = f"```ptx\n{declaration_of(symbol)}\n```"
    if special := names.module.isa.special(symbol.name):
        extent = special.same_in
        sameness = "each thread has its own" if extent == "thread" else f"the same in a {extent}"
        change = "; it may change between reads" if special.volatile else ""
        return f"{code}\n\nA special register: {sameness}{change}."
    verb = "Defined" if symbol.facts.kind == "label" else "Declared"
    return f"{code}\n\n{verb} on line {names.module.line_of(symbol.span.start)}."


def declaration_of(symbol: Symbol) -> str:
    """A symbol as PTX declares it, without any initializer."""
    name, facts, _, size = symbol
    if facts.kind == "label":
        return f"{name}:"
    if facts.kind in ("func", "entry") and facts.signature:
        results, parameters = (
            ", ".join(declaration_of(symbol._replace(name="_", facts=it)) for it in group)
            for group in facts.signature
        )
        return f".{facts.kind} {f'({results}) ' if results else ''}{name}({parameters})"
    if not facts.space:
        return f"{name}: .{facts.kind}"
    words = [
        ".sreg" if facts.kind == "special" else f".{facts.space}",
        f".align {facts.align}" if facts.align else "",
        f".v{facts.vector}" if facts.vector else "",
        f".{facts.type}",
        name if size is None else f"{name}<{size}>",
    ]
    return " ".join(filter(None, words)) + "".join(f"[{it or ''}]" for it in facts.dimensions)
