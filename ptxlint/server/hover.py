"""What the name, the instruction or the directive under the cursor is, in Markdown."""

from bisect import bisect_right

from lsprotocol.types import Hover, HoverParams, MarkupContent, MarkupKind

from ptxlint.isa.help import describe_match, describe_opcode, describe_word, operand_help
from ptxlint.isa.symbols import Symbol
from ptxlint.model.listing import Instruction
from ptxlint.problems import Span
from ptxlint.server.document import Document
from ptxlint.server.name_index import NameIndex


def hover(document: Document, params: HoverParams) -> Hover | None:
    if found := _describe(document.names(), document.buffer.offset(params.position)):
        return Hover(MarkupContent(MarkupKind.Markdown, found[0]), document.buffer.range(found[1]))
    return None


def _describe(names: NameIndex, offset: int) -> tuple[str, Span] | None:
    mention = names.mention_at(offset)
    if mention and mention.symbol:
        return _describe_name(names, mention.symbol), mention.span
    instruction = _instruction_at(names, offset)
    if instruction and instruction.match.opcode and offset <= instruction.span.end:
        return _describe_instruction(names, instruction, offset)
    for piece in names.pieces_in(Span(offset, offset)):
        place = offset - piece.start
        if token := names.parsed(piece).descendant_for_byte_range(place, place):
            span = Span(*token.byte_range).shifted(piece.start)
            if paragraphs := describe_word(names.module.isa, names.module.source.excerpt(span)):
                return "\n\n".join(paragraphs), span
    return None


def _describe_instruction(
    names: NameIndex, instruction: Instruction, offset: int
) -> tuple[str, Span] | None:
    span, form = instruction.syntax.mnemonic_span, instruction.match.form
    if not span.start <= offset <= span.end:
        # On a number, say what it means there.
        texts = operand_help([form])[form] if form else {}
        for binding in instruction.bindings:
            place = instruction.listing.span(instruction.index, binding.operand)
            if binding.name in texts and place.start <= offset <= place.end:
                return f"`{binding.name}`: {texts[binding.name]}", place
        return None
    if text := describe_match(instruction.match):
        return text, span
    # No form fits, so show those that have as much of the mnemonic as any has.
    opcode, *words = instruction.mnemonic.split(".")
    places = [it.spelling.places.keys() for it in names.module.isa.forms(opcode)]
    while words and not any(known >= set(words) for known in places):
        words.pop()
    forms = describe_opcode(names.module.isa, ".".join([opcode, *words]))
    return (f"```text\n{forms}\n```", span) if forms else None


def _instruction_at(names: NameIndex, offset: int) -> Instruction | None:
    if not (function := names.function_at(offset)):
        return None
    listing = function.listing
    count = bisect_right(range(len(listing.shapes)), offset, key=lambda it: listing.span(it).start)
    return listing[count - 1] if count else None


def _describe_name(names: NameIndex, symbol: Symbol) -> str:
    code = f"```ptx\n{declaration_of(symbol)}\n```"
    if symbol.facts.kind == "special":
        return "\n\n".join([code, *describe_word(names.module.isa, symbol.name)])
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
