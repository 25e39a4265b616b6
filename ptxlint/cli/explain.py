"""`--explain` and `--list-rules`."""

import click

from ptxlint.checks.registry import Registry
from ptxlint.isa.catalog import Isa
from ptxlint.isa.describe import describe_opcode
from ptxlint.reference import explanation, rule_list
from ptxlint.wording import printable, suggestion


def list_rules() -> str:
    registry = Registry()
    return rule_list(registry, registry.groups)


def explain(name: str) -> str:
    """A rule, a group or an instruction."""
    registry, isa = Registry(), Isa()
    if name in registry.groups:
        return rule_list(registry, [name])
    if group := registry.group_of(name):
        rule = registry.find(name)
        return f"# {name} ({rule.severity}, in the group {group})\n\n{explanation(rule)}"
    opcode, *words = name.split(".")
    if opcode in isa.opcodes():
        known = dict.fromkeys(word for form in isa.forms(opcode) for word in form.spelling.places)
        if unknown := next((word for word in words if word and word not in known), None):
            advice = suggestion(unknown, known, f"`--explain {opcode}` shows its forms")
            raise click.UsageError(printable(f"`{opcode}` has no `.{unknown}`; {advice}"))
        return describe_opcode(isa, name)
    advice = suggestion(opcode, topics(), "`--list-rules` names the rules")
    raise click.UsageError(printable(f"`{name}` is no rule, group or opcode; {advice}"))


def topics() -> list[str]:
    registry = Registry()
    return [*registry.all(), *registry.groups, *Isa().opcodes()]
