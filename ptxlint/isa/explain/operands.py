"""Messages for an operand that does not fit."""

from ptxlint.isa.attempt import Attempt
from ptxlint.isa.descriptions import Spec
from ptxlint.isa.explain.case import Case, text_of
from ptxlint.isa.explain.wording import counted, dotted, listing
from ptxlint.isa.misfit import Cause
from ptxlint.isa.reading import written_words
from ptxlint.isa.scalars import holds, is_within, takes_number
from ptxlint.isa.types import INTEGER_KINDS
from ptxlint.isa.vectors import vector_length
from ptxlint.problems import Edit, Fix, Problem

_FLAG_NOUNS = {
    "label": "a label",
    "branch-targets": "a `.branchtargets` list",
    "results": "a list of results in parentheses",
    "arguments": "a list of arguments in parentheses",
    "callee": "a `.func`, or a register that holds the address of one",
    "prototype": "a `.callprototype`, a `.calltargets` list or a table of functions",
}


class WrongOperand:
    def __init__(self, case: Case, attempt: Attempt, name: str) -> None:
        self.case = case
        self.attempt = attempt
        self.name = name
        self.spec = attempt.specs[name]
        self.misfit = attempt.misfits[name]
        self.operand = self.misfit.operand
        self.whole = attempt.context.operands[name]
        self.mnemonic = f"`{case.instruction.mnemonic}`"
        title = attempt.reading.form.titles.get(name)
        self.place = f"operand {case.number_of(self.whole)}" + (f" ({title})" if title else "")
        self.subject = f"{self.place} of {self.mnemonic}"

    def explain(self) -> Problem:
        explainers = {
            "kind": self._kind,
            "type": self._type,
            "number-type": self._number_type,
            "range": self._range,
            "sign": self._sign,
            "special": self._special,
            "component": self._component,
            "selector": self._selector,
            "length": self._length,
            "element": self._element,
            "only-sinks": self._only_sinks,
            "mixed": self._mixed,
            "pack": self._pack,
            "address-type": self._address_type,
            "space": self._space,
            "not-array": self._not_array,
            "index": self._index,
            "absolute": self._absolute,
            "base": self._base,
            "narrow-base": self._narrow_base,
            "writes-input": self._writes_input,
            "reads-result": self._reads_result,
        }
        cause: Cause = self.misfit.cause
        return explainers[cause]()

    def _problem(
        self, rule: str, message: str, help: str | None = None, fix: Fix | None = None
    ) -> Problem:
        help = self.attempt.reading.form.hints.get(self.name, help)
        is_about_declaration = rule in ("operand-type", "state-space-mismatch", "parameter-access")
        related = self.case.declaration(self.operand) if is_about_declaration else ()
        return Problem(self.operand.span, message, help, fix, related, rule)

    def _kind(self) -> Problem:
        operand, spec = self.operand, self.spec
        found = self.case.noun(operand)
        role = "is a result, so it " if spec.is_result and not self._flag_nouns() else ""
        message = f"{self.subject} {role}must be {self._expected()}; found {found}"
        help = None
        if operand.kind == "address":
            help = "Only memory instructions take an address; load the value with `ld` first."
        elif operand.kind in ("name", "element") and not self._flag_nouns():
            facts = self.case.symbols[operand.name].facts
            if facts.kind == "variable" and spec.is_result:
                help = f"Write the result to a register, then store it with `st.{facts.space}`."
            elif facts.kind == "variable" and "immediate" not in spec.flags:
                help = f"Load its value with `ld.{facts.space}`, or take its address with `mov`."
        elif operand.kind in ("integer", "float") and not spec.is_result and spec.types:
            help = "Move the number into a register first."
        return self._problem("operand-kind", message, help)

    def _flag_nouns(self) -> list[str]:
        return [noun for flag, noun in _FLAG_NOUNS.items() if flag in self.spec.flags]

    def _expected(self) -> str:
        spec = self.spec
        if nouns := self._flag_nouns():
            return listing(nouns)
        if "immediate" in spec.flags:
            return "an immediate" + (f": {describe_limits(spec)}" if spec.limits else "")
        if 0 not in spec.lengths:
            return f"a vector of {self._lengths()}"
        nouns = [f"a `.{handle}` variable" for handle in spec.handles]
        if spec.types or not nouns:
            nouns.append(f"a {self._register_words()}register")
        if (
            not spec.is_result
            and "register" not in spec.flags
            and any(it.immediates for it in spec.types)
        ):
            nouns.append("an immediate")
        extras = {"variable": "a variable", "function": "a function", "sink": "`_`"}
        return listing(nouns + [noun for flag, noun in extras.items() if flag in spec.flags])

    def _register_words(self) -> str:
        widths = {"`.pred`" if it.kind == "pred" else f"{it.bits}-bit" for it in self.spec.types}
        return f"{widths.pop()} " if len(widths) == 1 and "wider" not in self.spec.flags else ""

    def _type(self) -> Problem:
        spec, types = self.spec, self.attempt.context.common.types
        held = types[self.case.symbols[self.operand.name].facts.type]
        verb = "writes" if spec.is_result and not self.attempt.is_address(self.name) else "reads"
        is_element = self.operand is not self.whole
        start = f"{self.place} {'holds' if is_element else 'is'} {self.case.declared(self.operand)}"
        widths = sorted({it.bits for it in spec.types if it.kind != "pred"})
        is_wide_enough = held.bits in widths or (
            "wider" in spec.flags and held.bits > min(widths, default=0)
        )
        help = None
        if widths and held.kind != "pred" and not is_wide_enough:
            least = "at least " if "wider" in spec.flags else ""
            each = " from each element" * (self.whole.kind == "vector" and verb == "reads")
            wanted = f"{verb} {least}{listing(map(str, widths))} bits{each}"
            if not spec.is_typed_by_instruction:
                wanted += " there"
        else:
            # The kinds that ptxas only tolerates are not worth suggesting.
            kinds = {kind for wanted in spec.types for kind in wanted.registers}
            names = [
                it.name
                for it in types.values()
                if it.declarable
                and it.kind in kinds
                and (it.bits in widths or it.kind == "pred")
                and holds(spec, it)
            ]
            wanted = f"needs a {dotted(names)} register there"
            if held.bits in widths and held.kind != "pred":
                help = f"`cvt` converts a value; `mov.b{held.bits}` copies its bits as they are."
        return self._problem("operand-type", f"{start}; {self.mnemonic} {wanted}", help)

    def _number_type(self) -> Problem:
        operand, spec = self.operand, self.spec
        start = (
            f"{self.place} {'is' if operand is self.whole else 'holds'} {self.case.noun(operand)}"
        )
        kinds = {kind for wanted in spec.types for kind in wanted.immediates}
        if spec.types and not kinds:
            wanted = spec.types[0]
            message = f"{start}, but there are no `.{wanted.name}` immediates; {self.mnemonic} needs a register there"
            help = f"Put the value's bits into a register with `mov.b{max(wanted.bits, 16)}` first."
            return self._problem("operand-type", message, help)
        if operand.kind == "integer" and "float" in kinds:
            text = f"{operand.value}.0"
            fix = Fix(f"Write `{text}`", (Edit(operand.span, text),), safe=False)
            message = f"{start}; {self.mnemonic} needs a float there"
            return self._problem(
                "operand-type", message, f"Write `{text}`, or the bits after `0f` or `0d`.", fix
            )
        if operand.kind == "integer":
            return self._problem("operand-type", f"{start}; {self.mnemonic} needs registers there")
        single = operand._replace(name="0f")
        double = operand._replace(name="0d")
        literals = [f"a `{it.name}` literal" for it in (single, double) if takes_number(spec, it)]
        return self._problem(
            "operand-type",
            f"{start}; {self.mnemonic} needs {listing(['an integer', *literals])} there",
        )

    def _range(self) -> Problem:
        spec, value = self.spec, int(self.operand.value)
        message = f"{self.subject} must be {describe_limits(spec)}; found {text_of(self.operand)}"
        step = max(spec.limits.get("multiple", [1]))
        below = value - value % step
        near = [it for it in (below, below + step) if step > 1 and is_within(spec, it)]
        help = f"The nearest is {listing(map(str, near))}." if near else None
        return self._problem("immediate-range", message, help)

    def _sign(self) -> Problem:
        if self.operand.sign == "!":
            message = f"`!` negates only a predicate; found {self.case.declared(self.operand._replace(sign=''))}"
            return self._problem("operand-kind", message, "`not` inverts the bits of a register.")
        message = f"{self.subject} cannot be negated with `-`"
        return self._problem("operand-kind", message, "Negate the value with `neg` first.")

    def _special(self) -> Problem:
        text = text_of(self.operand)
        if self.spec.is_result:
            return self._problem(
                "operand-kind",
                f"{self.place} is a result, but the special register `{text}` is read-only",
            )
        held = self.case.symbols[self.operand.name].facts.type
        message = f"{self.mnemonic} cannot read the special register `{text}` directly"
        return self._problem(
            "operand-kind", message, f"Copy it into a register with `mov.{held}` first."
        )

    def _component(self) -> Problem:
        message = f"`{self.operand.name}` has no component `.{self.operand.suffix}`"
        return self._problem(
            "operand-kind",
            message,
            "A vector's components are `.x`, `.y`, `.z` and `.w`, one at a time.",
        )

    def _selector(self) -> Problem:
        operand, selectors = self.operand, self.spec.selectors
        if selectors:
            message = (
                f"{self.subject} cannot select `.{operand.suffix}`; it takes {dotted(selectors)}"
            )
        else:
            message = f"`{operand.name}` is not a vector, and {self.subject} takes no selector such as `.{operand.suffix}`"
        return self._problem("operand-kind", message)

    def _lengths(self) -> str:
        *first, last = sorted({length for length in self.spec.lengths if length})
        return listing([*map(str, first), counted(last, "register")])

    def _length(self) -> Problem:
        operand, spec = self.operand, self.spec
        length = vector_length(operand, self.attempt.context)
        if not any(spec.lengths) and "pack" in spec.flags:
            message = f"{self.mnemonic} packs 2 or 4 elements; {self.place} has {length}"
            return self._problem("vector-size", message)
        if operand.kind == "name" and length and max(spec.lengths) <= 1:
            message = f"{self.subject} must be one value; found {self.case.declared(operand)}"
            return self._problem(
                "vector-size", message, f"Pick a component, as in `{operand.name}.x`."
            )
        if 0 in spec.lengths and max(spec.lengths) <= 1:
            message = f"{self.subject} must be one value; found a vector of {length}"
            takes_vectors = f"v{length}" in self.attempt.reading.form.spelling.places
            return self._problem(
                "vector-size", message, f"Add `.v{length}`." if takes_vectors else None
            )
        found = str(length) if length else self.case.noun(operand)
        because = self._length_words()
        subject = (
            f"{self.place} of `{self.attempt.reading.name}` with {dotted(because, 'and')}"
            if because
            else self.subject
        )
        return self._problem(
            "vector-size", f"{subject} must be {self._lengths()} in braces; found {found}"
        )

    def _length_words(self) -> list[str]:
        """The modifiers that decide the vector's length."""
        reading, context = self.attempt.reading, self.attempt.context
        text = reading.descriptions_with(self.attempt.rules).get(self.name, "")
        lengths = reading.form.description(text).numbers.get("vector", ())
        names = [name for expression in lengths for name in expression.names]
        for rule in (*reading.rules, *self.attempt.rules):
            if self.name in rule.made and rule.description == text:
                names += [
                    name for term in rule.condition.witness(context) or () for name in term.names
                ]
        return [
            word for word in written_words(names, context) if word not in reading.name.split(".")
        ]

    def _element(self) -> Problem:
        wanted = (
            "registers"
            if self.spec.is_result or "register" in self.spec.flags
            else "registers or immediates"
        )
        if "immediate" in self.spec.flags:
            wanted = "immediates"
        message = (
            f"the elements of {self.subject} must be {wanted}; found {self.case.noun(self.operand)}"
        )
        return self._problem("operand-kind", message)

    def _only_sinks(self) -> Problem:
        return self._problem(
            "operand-kind", f"{self.subject} needs at least one register among its `_`"
        )

    def _mixed(self) -> Problem:
        assert self.misfit.other is not None
        first, second = (self.case.declared(it) for it in (self.misfit.other, self.operand))
        message = f"{self.place} mixes {first}{',' * (',' in first)} with {second}"
        return self._problem(
            "operand-type",
            message,
            "The elements of a vector have one width, and are all integers or all floats.",
        )

    def _pack(self) -> Problem:
        length, bits = vector_length(self.operand, self.attempt.context), self.spec.types[0].bits
        names = [it for it in self.operand.leaves() if it.kind != "sink"]
        first = next((it for it in names if it.kind == "name"), names[0])
        message = (
            f"{self.mnemonic} moves {bits} bits, so each of the {length} elements of {self.place} "
            f"must have {bits // length}; found {self.case.declared(first)}"
        )
        return self._problem("operand-type", message)

    def _address_type(self) -> Problem:
        message = f"{self.place} is the address of `{self.operand.name}`, which does not fit {dotted(it.name for it in self.spec.types)}"
        is_integer = any(it.kind in INTEGER_KINDS for it in self.spec.types)
        help = (
            "Use `.u64`."
            if is_integer
            else "An address is an integer. To get the variable's value, use `ld`."
        )
        return self._problem("operand-type", message, help)

    def _space(self) -> Problem:
        name, facts = self.operand.name, self.case.symbols[self.operand.name].facts
        spaces = self.spec.spaces or ["generic"]
        kind = (
            "a kernel parameter" if facts.role == "kernel-input" else f"in `.{facts.space}` memory"
        )
        wanted = listing("generic" if space == "generic" else f"`.{space}`" for space in spaces)
        message = f"`{name}` is {kind}, but {self.subject} is a {wanted} address"
        help = None
        if (
            facts.space in self.attempt.reading.form.spelling.places
            and len(self.attempt.layout.addresses) < 2
        ):
            help = f"Write `.{facts.space}` in the instruction."
        return self._problem("state-space-mismatch", message, help)

    def _not_array(self) -> Problem:
        name = self.operand.name
        return self._problem(
            "operand-kind",
            f"`{name}` is not an array, so it takes no index",
            f"For an offset in bytes, write `[{name}+4]`.",
        )

    def _index(self) -> Problem:
        return self._problem(
            "operand-type", f"an index must be an integer; found {self.case.declared(self.operand)}"
        )

    def _absolute(self) -> Problem:
        spaces = dotted(self.attempt.context.common.absolute_spaces)
        message = f"{self.subject} is the bare number `{text_of(self.operand)}`; only a {spaces} address may be one"
        return self._problem("operand-kind", message, "Move the address into a register first.")

    def _base(self) -> Problem:
        wanted = "an integer register of at most 64 bits" + " or a variable" * (
            "register" not in self.spec.flags
        )
        if self.spec.handles:
            wanted = self._expected()
        is_register = (
            self.operand.kind == "name"
            and self.case.symbols[self.operand.name].facts.kind == "register"
        )
        found = self.case.declared(self.operand) if is_register else self.case.noun(self.operand)
        message = f"the address in {self.subject} must be {wanted}; found {found}"
        return self._problem("operand-type" if is_register else "operand-kind", message)

    def _narrow_base(self) -> Problem:
        message = f"the address in {self.subject} must be a 32-bit register; found {self.case.declared(self.operand)}"
        return self._problem("operand-type", message)

    def _writes_input(self) -> Problem:
        message = f"`{self.operand.name}` is an input parameter, so {self.mnemonic} cannot write it"
        return self._problem(
            "parameter-access", message, "Load it into a register, and change the copy."
        )

    def _reads_result(self) -> Problem:
        message = (
            f"`{self.operand.name}` is this function's result, so {self.mnemonic} cannot read it"
        )
        return self._problem(
            "parameter-access", message, "Keep the value in a register until it is stored."
        )


def describe_limits(spec: Spec) -> str:
    limits = spec.limits
    if "values" in limits:
        return listing(map(str, limits["values"]))
    phrases = [f"a multiple of {step}" for step in limits.get("multiple", ())]
    if "power-of-two" in spec.flags:
        phrases.append("a power of two")
    if len(limits.get("range", ())) == 2:
        least, most = limits["range"]
        phrases.append(
            f"from {least} to {most}" if most > least + 1 else listing(map(str, (least, most)))
        )
    return " ".join(phrases)
