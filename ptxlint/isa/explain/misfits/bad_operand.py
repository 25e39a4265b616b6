"""An operand that does not fit, and the words that all messages about it share."""

from ptxlint.isa.explain.case import Case
from ptxlint.isa.explain.phrases import clause
from ptxlint.isa.matching.attempt import Attempt
from ptxlint.isa.symbols import Facts
from ptxlint.isa.tables.descriptions import Spec
from ptxlint.messages.wording import series
from ptxlint.problems import Fix, Problem
from ptxlint.syntax.nodes import Operand

_ABOUT_DECLARATIONS = ("operand-type", "state-space-mismatch", "parameter-access")


class BadOperand:
    def __init__(self, case: Case, attempt: Attempt, name: str) -> None:
        self.case = case
        self.attempt = attempt
        self.name = name
        self.spec = attempt.specs[name]
        self.misfit = attempt.misfits[name]
        self.operand = self.misfit.operand  # The part at fault.
        self.whole = attempt.context.operands[name]
        self.mnemonic = f"`{case.short_mnemonic(attempt.reading)}`"
        self.place = case.place_of(self.whole, attempt.reading.form, name)
        self.subject = f"{self.place} of {self.mnemonic}"

    @property
    def facts(self) -> Facts:
        is_named = self.operand.kind in ("name", "element")
        return self.case.symbols[self.operand.name].facts if is_named else Facts("unknown")

    @property
    def elements(self) -> list[str]:
        """What its vector holds: the registers of each type together, and any numbers."""
        by_type: dict[str, list[Operand]] = {}
        for item in self.whole.items:
            key = self.case.symbols[item.name].facts.type if item.kind == "name" else item.kind
            by_type.setdefault(key, []).append(item)
        return [self.case.declared(*items) for key, items in by_type.items() if key != "sink"]

    @property
    def noun(self) -> str:
        return self.case.noun(self.operand)

    @property
    def declared(self) -> str:
        """A vector has one element type, so a wrong one is the fault of all its registers."""
        if self.whole.kind == "vector" and self.misfit.cause in ("type", "pack"):
            return ", and ".join(self.elements)
        return self.case.declared(self.operand)

    @property
    def is_or_holds(self) -> str:
        return f"{self.place} {'is' if self.operand is self.whole else 'holds'}"

    def problem(self, rule: str, message: str, help: str = "", fix: Fix | None = None) -> Problem:
        hint = self.attempt.reading.form.hints.get(self.name)
        help = clause(hint) if hint and not fix else help
        related = self.case.declaration(self.operand) if rule in _ABOUT_DECLARATIONS else ()
        return Problem(self.operand.span, message, help or None, fix, related, rule)


def describe_limits(spec: Spec) -> str:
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
