"""Renames a label, a register or any other name, unless that would change what the code means."""

from ptxlint.model.scopes import split_index
from ptxlint.problems import Edit, Span
from ptxlint.server.name_index import Mention, NameIndex
from ptxlint.syntax.nodes import Label


class RenameError(Exception):
    """The message says why the name must stay."""


def renameable(names: NameIndex, offset: int) -> Mention:
    target = names.mention_at(offset)
    if target is None:
        raise RenameError("there is no name here")
    symbol = target.symbol
    if symbol is None or target.declaration is None:
        raise RenameError(f"`{target.name}` is not declared in this file")
    if symbol.size is not None:
        series = f"{symbol.name}<{symbol.size}>"
        raise RenameError(f"`{target.name}` has no name of its own: `{series}` declares it")
    if symbol.facts.kind == "label":
        _check_label(names, target)
    return target


def _check_label(names: NameIndex, label: Mention) -> None:
    for section in names.module.sections:
        found = names.mentions(label.name, Span(section.start, section.end))
        if any(it.name == label.name for it in found):
            raise RenameError(f"a debug section refers to `{label.name}`")


def rename(names: NameIndex, offset: int, new_name: str) -> list[Edit]:
    target = renameable(names, offset)
    if new_name == target.name:
        return []
    _check_spelling(names, new_name)
    reach = names.reach(target)
    _check_not_in_series(names, target.name, reach)
    references = names.references(target)
    is_taken = any(names.scope_at(it.span.start).lookup(new_name, reach.end) for it in references)
    is_written = any(it.name == new_name for it in names.mentions(new_name, reach))
    # In a fragment every name has a meaning, since any may be declared elsewhere.
    if is_written or (is_taken and not names.module.is_fragment):
        raise RenameError(f"`{new_name}` is already in use")
    return [Edit(it.span, new_name) for it in references]


def _check_spelling(names: NameIndex, name: str) -> None:
    session = names.module.session
    parsed = session.parser.parse_strictly(f"{name}:", 0) if name.isascii() else None
    label = parsed[0][0] if parsed and parsed[0] else None
    if not isinstance(label, Label) or label.name.text != name or name == "WARP_SZ":
        raise RenameError(f"`{name}` is not a name in PTX")
    if name in session.opcodes:
        raise RenameError(f"`{name}` is an opcode")


def _check_not_in_series(names: NameIndex, name: str, reach: Span) -> None:
    stem, index = split_index(name)
    if index is None:
        return
    for mention in names.mentions(stem, reach):
        if mention.is_series and mention.symbol is None and name.startswith(mention.name):
            raise RenameError(f"a list of targets may name `{name}` as part of `{mention.name}<N>`")
