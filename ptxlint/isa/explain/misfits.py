"""Messages for operands that do not fit their form: in number, in punctuation or in kind."""

from ptxlint.isa.explain.case import Case, text_of
from ptxlint.isa.explain.phrases import clauses
from ptxlint.isa.matching.control import signature_source
from ptxlint.isa.matching.match import Attempt
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.matching.scalars import holds, is_within, takes_number
from ptxlint.isa.matching.values import vector_length
from ptxlint.isa.tables.conditions import names_in
from ptxlint.isa.tables.context import NUMBERS
from ptxlint.isa.tables.descriptions import SOLE_NOUNS, Spec
from ptxlint.isa.tables.operand_layouts import Layout, Pairs
from ptxlint.isa.tables.types import INTEGER_KINDS
from ptxlint.messages.suggestions import rewrite
from ptxlint.messages.wording import counted, dotted, series
from ptxlint.problems import Fix, Problem, Span
from ptxlint.syntax.constants import as_float
from ptxlint.syntax.nodes import Operand

_ABOUT_DECLARATIONS = ("operand-type", "state-space-mismatch", "parameter-access")


def explain_count(case: Case, choices: list[tuple[Reading, Layout]]) -> Problem:
    instruction = case.instruction
    operands, found = instruction.operands, len(instruction.operands)
    counts = sorted({len(layout.places) for _, layout in choices})
    wanted = series([*map(str, counts[:-1]), counted(counts[-1], "operand")])
    reading, layout = min(
        choices, key=lambda it: (abs(len(it[1].places) - found), len(it[1].names), len(it[1].text))
    )
    name = case.short_mnemonic(reading)
    takes = "takes" if name == instruction.mnemonic else "with these modifiers takes"
    message = f"`{name}` {takes} {wanted if counts[-1] else 'no operands'}; found {found or 'none'}"
    span = instruction.mnemonic_span
    if operands:
        first = operands[counts[-1] if found > counts[-1] else 0]
        span = Span(first.span.start, operands[-1].span.end)
    return Problem(span, message, _operands_help(reading, layout), rule="operand-count")


def _operands_help(reading: Reading, layout: Layout) -> str | None:
    if len(layout.places) == 1:
        return f"its operand is {reading.form.titles.get(layout.text) or f'`{layout.text}`'}"
    return f"its operands are `{layout.text}`" if layout.places else None


def explain_shape(case: Case, reading: Reading, layout: Layout, wrong: Pairs) -> Problem:
    place, operand = wrong[0]
    subject = f"{case.place_of(operand, reading.form)} of `{case.short_mnemonic(reading)}`"
    help, fix, rule = _operands_help(reading, layout), None, "operand-kind"
    is_bracketed = place.shape in ("address", "list")
    if is_bracketed and operand.kind == "address" and operand.suffix not in ("", place.suffix):
        message = f"{subject} does not take `.{operand.suffix}`"
    elif operand.kind == ("address" if is_bracketed else place.shape):
        wanted = counted(len(place.inner) or 1, "item")
        message = f"{subject} must have {wanted}, as in `{place.text}`; found {len(operand.items)}"
        help, rule = None, "operand-count" if is_bracketed else "vector-size"
        if place.suffix != operand.suffix and len(operand.items) == (len(place.inner) or 1):
            message = f"{subject} needs `.{place.suffix}` after its brackets"
    elif place.shape == "plain":
        message = f"{subject} takes no second part after `|`"
    elif place.shape == "address":
        message = f"{subject} must be an address in brackets; found {case.noun(operand)}"
        kind = case.facts(operand).kind if operand.kind == "name" else ""
        if kind in ("register", "variable", "unknown") and not _is_swapped(case, layout):
            fix = rewrite(operand.span, f"[{text_of(operand)}]")
            help = fix.title
    else:
        message = f"{subject} must be written as `{place.text}`; found {case.noun(operand)}"
    return Problem(operand.span, message, help, fix, rule=rule)


def _is_swapped(case: Case, layout: Layout) -> bool:
    """Whether the addresses are all there, but in other places, as in `st.u32 %r1, [%rd1]`."""
    written = sum(operand.kind == "address" for operand in case.instruction.operands)
    return written >= sum(place.shape in ("address", "list") for place in layout.places)


class BadOperand:
    """The first misfit of an attempt."""

    def __init__(self, case: Case, attempt: Attempt) -> None:
        self.case = case
        self.attempt = attempt
        self.name, self.misfit = next(iter(attempt.misfits.items()))
        self.spec = attempt.specs[self.name]
        self.whole = attempt.operands[self.name]
        self.operand = self.misfit.operand  # The part at fault.
        self.facts = case.facts(self.operand)
        self.noun = case.noun(self.operand)
        self.mnemonic = f"`{case.short_mnemonic(attempt.reading)}`"
        self.place = case.place_of(self.whole, attempt.reading.form, self.name)
        self.subject = f"{self.place} of {self.mnemonic}"
        self.is_or_holds = f"{self.place} {'is' if self.operand is self.whole else 'holds'}"

    def explain(self) -> Problem:
        if self.misfit.message:
            return self._from_template()
        is_number = self.operand.kind in NUMBERS
        return {
            "operand-kind": self._wrong_kind,
            "operand-type": self._wrong_number if is_number else self._wrong_type,
            "immediate-range": self._out_of_range,
            "vector-size": self._wrong_length,
            "state-space-mismatch": self._wrong_space,
        }[self.misfit.rule]()

    def _problem(self, message: str, help: str = "", fix: Fix | None = None) -> Problem:
        rule, hint = self.misfit.rule, self.attempt.reading.form.hints.get(self.name)
        is_declared_wrongly = rule in _ABOUT_DECLARATIONS or "{declared}" in self.misfit.message
        related = self.case.declaration(self.operand) if is_declared_wrongly else ()
        if "{callee}" in self.misfit.message and (callee := signature_source(self.attempt)):
            related = self.case.declaration(callee) + related
        advice = help if fix else clauses(hint or help)
        return Problem(self.operand.span, message, advice, fix, related, rule)

    def _from_template(self) -> Problem:
        operand, spec, callee = self.operand, self.spec, signature_source(self.attempt)
        first, *others = contents = self._contents()
        number = sum(it.span.start <= operand.span.start for it in self.whole.items)
        fields = {
            "place": self.place,
            "mnemonic": self.mnemonic,
            "subject": self.subject,
            "noun": self.noun,
            "name": operand.name,
            "suffix": operand.suffix,
            "declared": self.case.declared(operand),
            "contents": ", and ".join(contents),
            "mixture": f"{first}{',' if ',' in first else ''} with {', and '.join(others)}",
            "types": dotted(it.name for it in spec.types),
            "item": f"{'result' if spec.is_result else 'argument'} {number}",
            "callee": callee and f"`{callee.name}`",
        }
        return self._problem(self.misfit.message.format(**fields), self.misfit.help)

    def _contents(self) -> list[str]:
        """A vector has one element type, so a wrong one is the fault of all its registers."""
        by_type: dict[str, list[Operand]] = {}
        for item in self.whole.items if self.whole.kind == "vector" else ():
            if item.kind != "sink":
                by_type.setdefault(self.case.facts(item).type or item.kind, []).append(item)
        return [self.case.declared(*items) for items in by_type.values() or [[self.operand]]]

    def _wrong_kind(self) -> Problem:
        spec, kind, space = self.spec, self.operand.kind, self.facts.space
        if nouns := [noun for flag, noun in SOLE_NOUNS.items() if flag in spec.flags]:
            return self._problem(f"{self.subject} must be {series(nouns)}; found {self.noun}")
        role = "is a result, so it " if spec.is_result else ""
        message = f"{self.subject} {role}must be {_expected(spec)}; found {self.noun}"
        help = ""
        if kind == "address" and not self.attempt.layout.addresses:
            help = "only memory instructions take an address; use `ld` or `st` for the access"
        elif self.facts.kind == "variable" and spec.is_result:
            help = f"write the result to a register, then store it with `st.{space}`"
        elif self.facts.kind == "variable":
            help = f"load its value with `ld.{space}`, or take its address with `mov`"
        elif kind in NUMBERS and not spec.is_result:
            help = "move the number into a register first"
        return self._problem(message, "" if "immediate" in spec.flags or spec.handles else help)

    def _wrong_type(self) -> Problem:
        spec, held = self.spec, self.case.types[self.facts.type]
        start = f"{self.is_or_holds} {', and '.join(self._contents())}; {self.mnemonic}"
        widths = sorted({it.bits for it in spec.types if it.kind != "pred"})
        is_wider = "wider" in spec.flags and held.bits > min(widths, default=0)
        if widths and held.kind != "pred" and held.bits not in widths and not is_wider:
            is_written = spec.is_result and not self.attempt.is_address(self.name)
            at_least = "at least " if "wider" in spec.flags else ""
            amount = f"{at_least}{series(map(str, widths))} bits"
            where = "" if spec.is_typed_by_instruction else " there"
            where = " for each element" if self.whole.kind == "vector" else where
            return self._problem(f"{start} {'writes' if is_written else 'reads'} {amount}{where}")
        # The kinds that ptxas only tolerates are not worth suggesting.
        kinds = {kind for wanted in spec.types for kind in wanted.registers}
        suited = [it for it in self.case.types.values() if it.kind in kinds and holds(spec, it)]
        names = dotted(it.name for it in suited if it.declarable and it.bits in (*widths, 1))
        help = f"`cvt` converts a value; `mov.b{held.bits}` copies its bits as they are"
        can_move = held.bits in widths and not spec.is_result
        return self._problem(f"{start} needs a {names} register there", help if can_move else "")

    def _wrong_number(self) -> Problem:
        operand, spec = self.operand, self.spec
        kinds = {kind for wanted in spec.types for kind in wanted.immediates}
        wanted, help, fix = "a register", "", None
        if spec.types and not kinds:
            help = (
                f"there are no `.{spec.types[0].name}` immediates; "
                f"put the value's bits into a register with `mov.b{max(spec.types[0].bits, 16)}`"
            )
        elif operand.kind == "float":
            prefixes = [it for it in ("0f", "0d") if takes_number(spec, operand._replace(name=it))]
            wanted = series(["an integer", *(f"a `{prefix}` literal" for prefix in prefixes)])
        elif "float" in kinds:
            wanted, (help, fix) = "a float", as_float(operand, spec.types[0].bits)
        message = f"{self.is_or_holds} {self.noun}; {self.mnemonic} needs {wanted} there"
        return self._problem(message, help, fix)

    def _out_of_range(self) -> Problem:
        spec, value = self.spec, int(self.operand.value)
        message = f"{self.subject} must be {_limits(spec)}; found {text_of(self.operand)}"
        step = max(spec.limits.get("multiple", [1]))
        below = value - value % step
        near = [str(it) for it in (below, below + step) if step > 1 and is_within(spec, it)]
        help = f"the nearest {'are' if len(near) > 1 else 'is'} {series(near, 'and')}"
        return self._problem(message, help if near else "")

    def _wrong_space(self) -> Problem:
        facts, spaces = self.facts, self.spec.spaces or ["generic"]
        where = f"in `.{facts.space}` memory"
        if facts.space == "param" and facts.role in ("kernel-input", ""):
            where = "a kernel parameter" if facts.role else "a parameter for a call"
        wanted = series("generic" if space == "generic" else f"`.{space}`" for space in spaces)
        message = f"`{self.operand.name}` is {where}, but {self.subject} is a {wanted} address"
        return self._problem(message)

    def _wrong_length(self) -> Problem:
        operand, spec, name = self.operand, self.spec, self.attempt.reading.name
        length, has_braces = vector_length(operand, self.case), operand.kind == "vector"
        if "pack" in spec.flags and not any(spec.lengths):
            message = f"{self.mnemonic} packs 2 or 4 elements; {self.place} has {length}"
            return self._problem(message)
        found = self.case.declared(operand) if length else self.noun
        if 0 in spec.lengths and max(spec.lengths) <= 1:
            message = f"{self.subject} must be one value; found "
            if has_braces:
                return self._problem(f"{message}a vector of {length}")
            return self._problem(message + found, f"pick a component, as in `{operand.name}.x`")
        because = dotted(self._deciding_words(), "and")
        subject = f"{self.place} of `{name}` with {because}" if because else self.subject
        ending = f"; found {length}" if has_braces else f" in braces; found {found}"
        return self._problem(f"{subject} must be {_lengths(spec)}{ending}")

    def _deciding_words(self) -> list[str]:
        """The modifiers that decide the vector's length."""
        attempt, reading, description = self.attempt, self.attempt.reading, self.spec.description
        names = [name for length in description.numbers.get("vector", ()) for name in length.names]
        for rule in (*reading.rules, *attempt.rules):
            if self.name in rule.made and rule.description == description.text:
                names += names_in(rule.condition.witness(attempt) or ())
        words = reading.written_words(names)
        return [word for word in reading.words if word in words and word not in reading.name_words]


def _expected(spec: Spec) -> str:
    if "immediate" in spec.flags:
        return f"an immediate ({_limits(spec)})" if spec.limits else "an immediate"
    if 0 not in spec.lengths:
        return f"{_lengths(spec)} in braces"
    nouns = [f"a `.{handle}` variable" for handle in spec.handles]
    sizes = {"`.pred`" if it.kind == "pred" else f"{it.bits}-bit" for it in spec.types}
    if len(sizes) == 1 and "wider" not in spec.flags:
        nouns.append(f"a {sizes.pop()} register".replace("a 8", "an 8"))
    elif spec.types or not nouns:
        nouns.append("a register")
    takes_numbers = any(it.immediates for it in spec.types) and "register" not in spec.flags
    if takes_numbers and not spec.is_result:
        nouns.append("an immediate")
    if any(it.kind in INTEGER_KINDS for it in spec.types):
        nouns += [f"a {flag}" for flag in ("variable", "function") if flag in spec.flags]
    return series([*nouns, "`_`"] if "sink" in spec.flags else nouns)


def _lengths(spec: Spec) -> str:
    *first, last = sorted({length for length in spec.lengths if length})
    return series([*map(str, first), counted(last, "register")])


def _limits(spec: Spec) -> str:
    limits = spec.limits
    if "values" in limits:
        return series(map(str, limits["values"]))
    phrases = [f"a multiple of {step}" for step in limits.get("multiple", ())]
    if "power-of-two" in spec.flags:
        phrases.append("a power of two")
    if len(limits.get("range", ())) == 2:
        least, most = limits["range"]
        if most <= least + 1:
            return series(map(str, (least, most)))
        phrases.append(f"at least {least}" if most >= 2**31 - 64 else f"from {least} to {most}")
    return " ".join(phrases).replace(" at least", " that is at least")
