"""`--explain` and `--list-rules`."""

from textwrap import fill

from ptxlint.checks.reference import explanation, rule_list
from ptxlint.checks.registry import Registry
from ptxlint.isa.catalog import Isa
from ptxlint.isa.help import WIDTH, describe_opcode, describe_word, word_help
from ptxlint.messages.suggestions import suggestion
from ptxlint.project.settings import SettingsError


def list_rules() -> str:
    registry = Registry()
    return rule_list(registry, registry.groups)


def explain(name: str) -> str:
    """A rule, a group, an instruction, a special register or a directive."""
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
            raise SettingsError(f"`{opcode}` has no `.{unknown}`; {advice}")
        return describe_opcode(isa, name)
    for word in name, opcode, f"%{opcode}", f".{name}":  # Also `%tid.x`, `tid` and `maxntid`.
        if paragraphs := describe_word(isa, word):
            return "\n\n".join([word, *[fill(it, WIDTH) for it in paragraphs]])
    advice = suggestion(opcode or name, topics(), "`--list-rules` names the rules")
    kinds = "rule, group, opcode, special register or directive"
    raise SettingsError(f"`{name}` is no {kinds}; {advice}")


def topics() -> list[str]:
    registry = Registry()
    return [*registry.all(), *registry.groups, *Isa().opcodes(), *word_help()]
