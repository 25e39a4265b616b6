"""The notation of the tables, spelt out for someone who has not learnt it."""

from ptxlint.isa.tables.conditions import Comparison, Condition, OneOf, TableRule, Term
from ptxlint.isa.tables.descriptions import SOLE_NOUNS, Description
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.needs import OLDEST, Removal, TargetChoice, Terms
from ptxlint.isa.targets import Version, format_version
from ptxlint.messages.wording import series

_VALUE_ROLES = {"write": "result: ", "update": "source and result: "}
ROLE_VERBS = {"read": "read", "write": "written", "update": "read and written"}
_FLAGS = {
    "wider": "a wider register fits too",
    "register": "a register",
    "immediate": "an immediate",
    "power-of-two": "a power of two",
    "pack": "or a vector of that size",
    "sink": "or _",
    "sinks": "elements may be _",
    "special": "or a special register",
    "variable": "or a variable's address",
    "function": "or a function",
    "not": "may have !",
    "minus": "may have -",
    **{flag: noun.replace("`", "") for flag, noun in SOLE_NOUNS.items()},
}
_VERBS = {"requires": "requires", "excludes": "cannot go with"}


def describe_operand(form: Form, description: Description, is_address: bool) -> str:
    def named(word: str) -> str:
        return f".{word}" if word in form.slots else word

    numbers = {key: [named(it.text) for it in row] for key, row in description.numbers.items()}
    words = description.words
    phrases = [series(f".{it}" for it in description.types)]
    if is_address or "address" in description.flags:
        spaces = series(it if it == "generic" else f".{it}" for it in words["space"])
        phrases = [f"an address in {spaces}" if spaces else "an address"]
        phrases.append(ROLE_VERBS.get(description.role, ""))
    if lengths := [it for it in numbers.get("vector", ()) if it != "0"]:
        phrases.append(f"{'or ' * ('0' in numbers['vector'])}a vector of {series(lengths)}")
    phrases += [phrase for flag, phrase in _FLAGS.items() if flag in description.flags]
    phrases += [f"or a .{handle}" for handle in words["handle"]]
    phrases.append(" to ".join(numbers.get("range", ())))
    phrases.append(series(numbers.get("values", ())))
    phrases += [f"a multiple of {step}" for step in numbers.get("multiple", ())]
    if description.selectors:
        phrases.append(f"may select {series(f'.{it}' for it in description.selectors)}")
    role = "" if is_address else _VALUE_ROLES.get(description.role, "")
    return role + ", ".join(filter(None, phrases))


def describe_rule(form: Form, rule: TableRule) -> str:
    """Empty for a rule that cannot apply to this form, or that only gives an effect."""
    condition = _condition(form, rule.condition)
    other = _condition(form, rule.other) if rule.other else ""
    if not condition or rule.verb == "does" or (rule.verb == "excludes" and not other):
        return ""
    if rule.verb == "needs":
        return f"{condition}: needs {describe_needs([form.common.terms(rule.consequence)])}"
    if rule.verb == "makes":
        names = [name for name in rule.made if name in form.operand_names]
        is_address = any(name in layout.addresses for layout in form.layouts for name in names)
        text = describe_operand(form, form.description(rule.description), is_address)
        return f"{condition}: {series(names, 'and')} is {text.rpartition(': ')[2]}" if names else ""
    help = f" ({rule.help})" if rule.help else ""
    return f"{condition}: {f'{_VERBS[rule.verb]} {other}' if other else 'not in this form'}{help}"


def _condition(form: Form, condition: Condition) -> str:
    """The condition in words, without the alternatives that this form cannot meet."""
    rows = [[_term(form, term) for term in terms] for terms in condition.alternatives]
    possible = [list(filter(None, row)) for row in rows if None not in row]
    return ", or ".join(" and ".join(row) or "always" for row in possible)


def _term(form: Form, term: Term) -> str | None:
    """Empty if the term always holds in this form, and None if it never does."""
    slots = {part.slot for part in form.spelling.parts}

    def named(text: str) -> str:
        return f".{text}" if text in slots else text

    if isinstance(term, Comparison):
        text = f"{named(term.left.text)} {term.sign} {named(term.right.text)}"
        return f"not ({text})" if term.negated else text
    if isinstance(term, OneOf) and (term.numbers or term.left in form.operand_names):
        return f"{named(term.left)} being {'no ' * term.negated}{'|'.join(term.values)}"
    if isinstance(term, OneOf):
        own = form.values_of(term.left) if term.left in slots else ()
        text = "|".join(f".{value}" for value in term.values if value in own)
        is_ambiguous = any(len(form.spelling.places[it]) > 1 for it in own if it in term.values)
        text = f"{text} as .{term.left}" if is_ambiguous else text
    else:
        present = {*slots, *form.operand_names, *(f".{word}" for word in form.spelling.places)}
        text = "|".join(named(name) for name in term.names if name in present)
    if term.negated:
        return f"no {text}" if text else ""
    return text or None


def describe_needs(needs: list[Terms]) -> str:
    """All of these needs as one, such as "PTX 7.8, sm_90 or later"."""
    version = max((terms.version for terms in needs), default=OLDEST)
    phrases = [f"PTX {format_version(version)}"] if version > OLDEST else []
    rows = [row for terms in needs for row in terms.choices]
    specific = [row for row in rows if any(choice.suffix for choice in row)]
    newest = sorted(rows, key=lambda row: row[0].number)[-1:]
    phrases += [series(_choice(it, version) for it in row) for row in specific or newest]
    for terms in needs:
        phrases += terms.options
        phrases += ["a target with 32-bit addresses"] * terms.narrow_address
        phrases += map(_removal, terms.removals)
    return ", ".join(dict.fromkeys(phrases))


def _choice(choice: TargetChoice, version: Version) -> str:
    text = choice.name if choice.suffix else f"{choice.name} or later"
    return f"{text} (PTX {format_version(choice.version)})" if choice.version > version else text


def _removal(removal: Removal) -> str:
    before = [f"PTX before {format_version(removal.version)}"] if removal.version else []
    before += [f"a target before {removal.target.name}"] if removal.target else []
    return " or ".join(before)
