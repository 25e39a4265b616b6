"""Does for one asm statement what the preprocessor would, with the macros of its own file."""

import re
from collections.abc import Iterator

from ptxlint.inputs.hosts.cuda import CPP
from ptxlint.inputs.hosts.cuda.preprocessor import (
    Conditional,
    IfBranch,
    MacroDefinition,
    Preprocessor,
)
from ptxlint.inputs.hosts.guards import Guard, negation
from ptxlint.inputs.hosts.text import HOLE, MappedText, TextPart, edited, replaced, stripped
from ptxlint.inputs.hosts.variants import Choices
from ptxlint.problems import Span

_DEEPEST = 30
_PARAMETER = re.compile(r"(?P<paste>\s*##\s*)|(?P<quote>#\s*)?\b(?P<name>\w+)")
_NAME = re.compile(r"\b([A-Za-z_]\w*)\s*(\()?|\(")
# Such a macro is usually defined in another header, and its name says what it does.
_STRINGIFIES = r"(?i)\w*(stringi[fz]\w+|to_str(ing)?)|_*x?str"

Active = tuple[str, ...]  # The macros that are being expanded, and so are not expanded again.


class Variant:
    """One way to preprocess a statement: its `code`, and the `guard` under which it holds."""

    def __init__(self, macros: Preprocessor, guard: Guard, span: Span, choices: Choices) -> None:
        self._macros, self._choices = macros, choices
        self.guard = guard
        self.has_too_many_branches = False
        self._macro = macro = macros.macro_at(span.start)  # The one whose body holds it.
        self._offset = macro.body.end if macro and macro.body else span.start
        self._outer = macros.branches_at(span.start)
        self._taken: dict[Conditional, IfBranch | None] = {it.conditional: it for it in self._outer}
        parts = []
        for stretch, branches in macros.stretches(span):
            if all(self._branch(it.conditional, span) == it for it in branches):
                parts += self._in_call(stretch, macro, 0)
        code = MappedText(parts)
        changes = list(self._expansions(code.text, (), is_argument=False))
        choices.reserved += [(code.origin(origin), "") for _, origin in changes]
        self.code = code.changed(changes)

    def _branch(self, conditional: Conditional, statement: Span) -> IfBranch | None:
        """The one that this variant takes. A statement may begin or end in a branch."""
        branches = conditional.branches
        if conditional in self._taken:
            return self._taken[conditional]
        if conditional.end is None or conditional.end > statement.end:
            return branches[0]
        places: list[Span | None] = [it.directive for it in branches]
        if branches[-1].test != "1":  # It has no `#else`.
            places.append(None)
        number = self._choices.pick(tuple(it.test for it in branches), places)
        self.has_too_many_branches |= number is None
        taken = branches[number] if number is not None and number < len(branches) else None
        self._narrow(taken.guard if taken else conditional.rest)
        return self._taken.setdefault(conditional, taken)

    def _narrow(self, guard: Guard) -> None:
        self.guard = Guard(self.guard, guard.admits)

    def _in_call(self, span: Span, macro: MacroDefinition | None, depth: int) -> list[TextPart]:
        """A stretch of the file, with the arguments of one call if it lies in a macro."""
        code = self._macros.code
        words = set(re.findall(r"\w+", CPP.bare(code[span.start : span.end])))
        if not macro or words.isdisjoint(macro.parameters or ()):
            return edited(code, span, ())
        calls = self._macros.calls.get(macro.start, [])
        # A macro that tests its arguments, or that has other definitions, may not get every call.
        is_only = len(self._macros.visible(macro.name, len(code))) < 2
        is_sure = is_only and not re.search(r"\bif\b", code[macro.start : span.start])
        places = [None, *(place for place, _ in calls)]
        number = self._choices.pick(macro.start, places, is_sure) if depth < _DEEPEST else None
        # The first alternative is a call in another file.
        values = [MappedText([(HOLE + it, span)]) for it in macro.parameters or ()]
        if number:
            place, spans = calls[number - 1]
            self._narrow(self._macros.branches_at(place.start)[-1].guard)
            self._offset = max(self._offset, place.start)
            outer = self._macros.macro_at(place.start)
            spans = _grouped(code, macro, spans)
            values = [MappedText(self._in_call(it, outer, depth + 1)) for it in spans]
            if outer:  # Its arguments were expanded before they were passed on.
                values = [it.changed(self._expansions(it.text, (), True)) for it in values]
        return self._substituted(span, macro, values)

    def _substituted(
        self, span: Span, macro: MacroDefinition, values: list[MappedText]
    ) -> list[TextPart]:
        """Part of a macro's body. A string literal that is an argument keeps its own place."""
        code, parts, at = self._macros.code, [], span.start
        arguments = dict(zip(macro.parameters or (), values, strict=False))
        for found in _PARAMETER.finditer(CPP.bare(code[span.start : span.end])):
            place, value = Span(*found.span()).shifted(span.start), arguments.get(found["name"])
            if value is None and not found["paste"]:
                continue
            parts += edited(code, Span(at, place.start), ())
            at, text = place.end, value.text if value else ""
            if value and not found["quote"] and text.startswith('"'):
                parts += value.cut(0, len(text))
            else:
                parts.append((_quoted(text) if found["quote"] else text, place))
                self._choices.reserved.append((place, ""))
            if not self._choices.affords(len(text)):
                return [(HOLE, span)]
        return parts + edited(code, Span(at, span.end), ())

    def _expansions(self, code: str, active: Active, is_argument: bool) -> Iterator[TextPart]:
        """What each macro outside brackets gives. The host's expressions stay as they are."""
        bare, lists, at = CPP.bare(code), CPP.lists(code), 0
        while found := _NAME.search(bare, at):
            name, spans = found[1], lists.get(found.end() - 1, [])
            at = spans[-1].end + 1 if spans else found.end()
            if not name or bare.endswith((".", "["), 0, found.start()):
                continue
            macro = None if name in active or len(active) > _DEEPEST else self._definition(name)
            if macro and macro.body and (macro.parameters is None or spans):
                at = found.end(1) if macro.parameters is None else at
                texts = [code[slice(*it)] for it in _grouped(code, macro, spans)]
                # An argument is expanded first, unless `#` or `##` takes it as it is written.
                if "#" not in CPP.bare(self._macros.code[slice(*macro.body)]):
                    texts = [self._expanded(it, active) for it in texts]
                values = [MappedText([(it, macro.body)]) for it in texts]
                body = MappedText(self._substituted(macro.body, macro, values)).text
                yield self._expanded(body, (*active, name), is_argument), Span(found.start(), at)
            elif len(spans) == 1 and re.fullmatch(_STRINGIFIES, name):
                text = self._expanded(code[slice(*spans[0])], active)
                yield _quoted(text), Span(found.start(), at)
            elif name.isupper() or not is_argument:  # It comes from another file.
                yield HOLE, Span(found.start(), at if spans else found.end(1))

    def _expanded(self, text: str, active: Active, is_argument: bool = True) -> str:
        return replaced(text, self._expansions(text, active, is_argument))

    def _definition(self, name: str) -> MacroDefinition | None:
        found = self._macros.visible(name, self._offset, bool(self._macro))
        # The statement's own conditions may rule out a definition in ways that we cannot follow.
        theirs = {it for definition in found for it in definition.branches}
        is_sure = not any(it.conditional.is_opaque for it in self._outer if it not in theirs)
        is_open = found and self._choices.affords()
        number = self._choices.pick(name, [it.body for it in found], is_sure) if is_open else None
        if number is None:
            return None
        self._narrow(found[number].guard)
        for later in found[:number]:
            self.guard = Guard(self.guard, negation(later.guard.admits))
        return found[number]


def _grouped(code: str, macro: MacroDefinition, arguments: list[Span]) -> list[Span]:
    """A macro's arguments, one for each parameter. With `...`, the last takes all the rest."""
    count = len(macro.parameters or ())
    if count and len(arguments) > count:
        arguments = [*arguments[: count - 1], Span(arguments[count - 1].start, arguments[-1].end)]
    return [stripped(code, it) for it in arguments[:count]]


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", " ".join(text.split())) + '"'
