"""Initial values of variables."""

from collections.abc import Iterator
from itertools import islice

from ptxlint.checks.rule import HEADER, rule
from ptxlint.isa.tables.types import INTEGER_KINDS
from ptxlint.messages.suggestions import misspelt
from ptxlint.messages.wording import dotted, listing
from ptxlint.model.declarations import element_count, element_facts
from ptxlint.model.module import Site
from ptxlint.problems import Problem
from ptxlint.syntax.constants import ConstantError, integer_literal
from ptxlint.syntax.nodes import Declaration, Declarator, Operand

_BYTE_MASKS = tuple(0xFF << shift for shift in range(0, 64, 8))


@rule(
    "invalid-initializer",
    "error",
    "statement",
    bad=HEADER + ".const .f32 weights[2] = {1, 2};",
    good=HEADER + ".const .f32 weights[2] = {1.0, 2.0};",
    triggers=["Declaration"],
)
def invalid_initializer(site: Site) -> Iterator[Problem]:
    """An initial value does not fit its variable's state space, type or shape.

    Only `.global` and `.const` variables take one. Integers and floats are not converted.
    """
    declaration = site.statement
    if isinstance(declaration, Declaration):
        for declarator in declaration.declarators:
            if declarator.initializer:
                check = _Initializer(site, declaration, declarator)
                yield from islice(check.faults(declarator.initializer), 1)


def _is_byte_mask(text: str) -> bool:
    try:
        return integer_literal(text).value in _BYTE_MASKS
    except ConstantError:
        return False


class _Initializer:
    def __init__(self, site: Site, declaration: Declaration, declarator: Declarator) -> None:
        self._site = site
        self._linkage = declaration.linkage.text if declaration.linkage else ""
        self._name = declarator.name.text
        self._sizes = declarator.dimensions
        self._facts = element_facts(declaration)
        type_ = site.module.isa.types.get(self._facts.type)
        self._kind = type_.kind if type_ and type_.declarable else ""
        self._takes_values = bool(type_ and type_.immediates)

    def faults(self, value: Operand) -> Iterator[Problem]:
        space, type_name = self._facts.space, self._facts.type
        if self._linkage == "extern":
            yield Problem(value.span, "an `.extern` variable gets its value where it is defined")
        elif not self._site.table.spaces[space].get("initialized"):
            advice = "set it with an instruction; only `.global` and `.const` take one"
            yield Problem(value.span, f"a `.{space}` variable takes no initial value", advice)
        elif self._kind == "opaque":
            yield from () if self._sizes else self._fields(value)
        elif self._takes_values:
            yield from self._nested(value, 0)
        elif self._kind:
            message = f"a `.{type_name}` variable takes no initial value"
            yield Problem(value.span, message, "declare it with a `.b` type, and give its bits")

    def _fields(self, value: Operand) -> Iterator[Problem]:
        if value.kind != "vector" or any(item.kind != "pair" for item in value.items):
            yield Problem(value.span, "expected named fields, as in `{ filter_mode = nearest }`")
            return
        fields, values = map(self._site.table.words, ("opaque_fields", "opaque_values"))
        for field, setting in (item.items for item in value.items):
            if field.name not in fields:
                yield misspelt(field.span, f"there is no field `{field.name}`", field.name, fields)
            elif setting.kind == "name" and setting.name not in values:
                yield Problem(setting.span, f"expected a number, {listing(values)}")

    def _nested(self, value: Operand, depth: int) -> Iterator[Problem]:
        is_vector = depth == len(self._sizes) and bool(self._facts.vector)
        if depth >= len(self._sizes) and not is_vector:
            yield from self._scalar(value)
            return
        if value.kind != "vector":
            part = "row" if depth else "array"
            what = "vector" if is_vector else part
            yield Problem(value.span, f"expected `{{ ... }}` for this {what} of `{self._name}`")
            return
        size, count = self._facts.vector if is_vector else self._sizes[depth], element_count(value)
        if size and (count > size or (is_vector and count < size)):
            yield Problem(value.span, f"`{self._name}` has room for {size} here; found {count}")
        for item in value.items:
            yield from self._nested(item, depth + 1)

    def _scalar(self, value: Operand) -> Iterator[Problem]:
        holder = f"`{self._name}` is `.{self._facts.type}`"
        if value.kind == "vector":
            yield Problem(value.span, f"expected one value without braces; {holder}")
        elif value.kind in ("integer", "integers") and self._kind not in INTEGER_KINDS:
            help = "write `1.0` for `1`, and `0f3F800000` for the bits `0x3F800000`"
            yield Problem(value.span, f"{holder}, so it takes no integer", help)
        elif value.kind == "float" and self._kind in ("unsigned", "signed"):
            yield Problem(value.span, f"{holder}, so it takes no floating-point number")
        elif value.kind == "applied" and value.name[0].isdigit():
            yield from self._mask(value, holder)
        elif value.kind in ("name", "applied"):
            yield from self._address(value)
            types = self._site.table.words("address_types")
            if self._facts.type not in types:
                yield Problem(value.span, f"an address needs a {dotted(types)} variable; {holder}")

    def _mask(self, value: Operand, holder: str) -> Iterator[Problem]:
        if not _is_byte_mask(value.name):
            yield Problem(value.span, "a mask picks one whole byte, as `0xFF` and `0xFF00` do")
        if value.items[0].kind in ("name", "applied"):
            yield from self._address(value.items[0])
            if self._kind != "unsigned":
                yield Problem(value.span, f"a byte of an address needs a `.u8` variable; {holder}")

    def _address(self, value: Operand) -> Iterator[Problem]:
        if value.kind == "applied" and value.name != "generic":
            yield Problem(value.span, f"expected `generic(...)`, found `{value.name}(...)`")
        name = value.items[0] if value.items else value
        module, at = self._site.module, name.span.start
        around = (it for it in module.functions if it.span.start <= at < it.span.end)
        function = next(around, None) if self._site.place == "body" else None
        scopes = reversed(function.body.scopes) if function else ()
        scope = next((it for it in scopes if it.span.start <= at < it.span.end), module.scope)
        symbol = scope.lookup(name.name, at)
        if symbol is None:
            yield Problem(name.span, f"`{name.name}` is not declared before this")
        elif symbol.facts.signature and (value.items or value.has_offset):
            yield Problem(value.span, "a function's address takes no offset and no `generic()`")
        elif symbol.facts.space not in ("", "global", "const"):
            message = f"`{name.name}` is `.{symbol.facts.space}`, so it has no fixed address"
            yield Problem(name.span, message)
