"""Checks of the tables themselves: `python -m tools.selfcheck [OPCODES]`."""

import sys
from collections.abc import Iterator
from itertools import product
from random import Random

import tomli

from ptxlint.isa.catalog import Isa
from ptxlint.isa.matching.reading import Reading, read_as
from ptxlint.isa.tables.conditions import OneOf, TableRule
from ptxlint.isa.tables.descriptions import Description, type_name
from ptxlint.isa.tables.forms import Form, Layer
from ptxlint.isa.tables.notation import TableError, as_list
from ptxlint.isa.tables.operand_layouts import Layout
from ptxlint.isa.targets import Targets

KEYS = {
    *("summary", "syntax", "modifiers", "operands", "needs", "rules", "effects", "tolerates"),
    *("repeatable", "undocumented", "hints", "titles", "like", "family", "families", "form"),
}
EFFECTS = {
    *("branch", "call", "return", "exit", "trap", "barrier", "aligned", "collective", "varying"),
    *("carry-in", "carry-out", "async", "ordering", "side-effect"),
}
# With types, state spaces and widths such as `32-bit`, what `Context.traits` can hold.
TRAITS = {
    *("immediate", "integer", "float", "register", "special", "variable", "function", "label"),
    *("vector", "sink", "sinks", "negated", "selected", "suffixed", "offset"),
    *("kernel-input", "input", "result"),
}
_SAMPLES = 12  # Legal spellings of each form that are compared with the earlier forms.
_STEPS = 3000  # Of the search for them.


def check_tables(isa: Isa, opcodes: list[str] | None = None) -> list[str]:
    """Each fault of these opcodes' tables, as `table: fault`."""
    faults: list[str] = []
    users: dict[int, tuple[Layer, list[Form]]] = {}
    for opcode in isa.opcodes():
        for table in isa.table_names[opcode]:
            try:
                forms = isa.table(table)
                for form in forms:
                    _compile(form, isa.targets)
            except (TableError, tomli.TOMLDecodeError) as error:
                faults.append(f"{table}: {error}")
                continue
            for form in forms:
                for layer in form.layers:
                    users.setdefault(id(layer), (layer, []))[1].append(form)
            if not opcodes or opcode in opcodes:
                faults += [f"{table}: {fault}" for fault in _table_faults(forms)]
    for layer, forms in users.values():
        faults += [f"{forms[0].table}: {fault}" for fault in _layer_faults(layer, forms)]
    wanted = [it for it in faults if not opcodes or it.split(":")[0].split(".")[0] in opcodes]
    return list(dict.fromkeys(wanted))


def _compile(form: Form, targets: Targets) -> None:
    """Raises TableError for whatever breaks the notation."""
    if form.name_syntax.replace("{", ".").split(".")[0] != form.opcode:
        raise TableError(f"`{form.syntax}` is not a form of `{form.opcode}`")
    if not all(part.values or part.tolerated for part in form.spelling.parts):
        raise TableError(f"a slot of `{form.syntax}` has no values")
    needs = [rule.consequence for rule in form.rules if rule.verb == "needs"]
    for text in (*form.needs, *needs):
        for choice in (it for row in form.common.terms(text).choices for it in row):
            if not targets.get(choice.name):
                raise TableError(f"`{text}` names an unknown target")
    for rule in form.rules:
        if rule.verb in ("requires", "excludes"):
            form.condition(rule.consequence)
    described = _descriptions(form)
    if missing := form.operand_names - {name for name, _ in described}:
        raise TableError(f"`{form.syntax}` does not describe {', '.join(sorted(missing))}")


def _descriptions(form: Form) -> list[tuple[str, Description]]:
    texts = list(form.operands.items())
    texts += [(name, rule.description) for rule in form.rules for name in rule.made]
    return [(name, form.description(text)) for name, text in texts if name in form.operand_names]


def _table_faults(forms: list[Form]) -> Iterator[str]:
    for index, form in enumerate(forms):
        faults = [*_form_faults(form), *_overlap_faults(form, forms[:index])]
        yield from (f"`{form.syntax}` {fault}" for fault in faults)


def _form_faults(form: Form) -> Iterator[str]:
    slots = {part.slot for part in form.spelling.parts}
    if not form.summary:
        yield "has no summary"
    for name in slots & form.operand_names:
        yield f"has both a slot and an operand named `{name}`"
    does = [word for rule in form.rules for word in rule.effects]
    for effect in {*form.effects, *does} - EFFECTS:
        yield f"has the unknown effect `{effect}`"
    for name, description in _descriptions(form):
        known = {*form.slots, *form.operand_names, "shape"}
        for unknown in description.names - known:
            yield f"describes `{name}` by the unknown name `{unknown}`"


def _layer_faults(layer: Layer, forms: list[Form]) -> Iterator[str]:
    """A table's top, a family or a form, against all the forms that it applies to."""
    slots = {slot for form in forms for slot in _used_slots(form)}
    operands = {name for form in forms for name in form.operand_names}
    for key in layer.keys() - KEYS:
        yield f"unknown key `{key}`"
    for slot in layer.get("modifiers", {}).keys() - slots:
        yield f"the slot `{slot}` is not used"
    for name in (layer.get("operands", {}).keys() | layer.get("titles", {}).keys()) - operands:
        yield f"the operand `{name}` is in no syntax"
    for name in layer.get("hints", {}).keys() - slots - operands:
        yield f"the hint for `{name}` is for no slot or operand"
    for text in as_list(layer.get("rules", ())):
        rule = TableRule(text, forms[0].expand)
        yield from (f"the rule `{rule.text}` {fault}" for fault in _rule_faults(rule, forms))


def _used_slots(form: Form) -> set[str]:
    used = {part.slot for part in form.spelling.parts}
    for _, description in _descriptions(form):
        used.update(description.words["selector"], map(type_name, description.types))
    texts = [*form.slots.values(), *(rule.text for rule in form.rules)]
    texts += [text for layer in form.layers for text in as_list(layer.get("tolerates", ()))]
    words = " ".join(texts).replace("$", " $").replace("|", " ").replace(",", " ").split()
    return used | {word[1:] for word in words if word.startswith("$")}


def _rule_faults(rule: TableRule, forms: list[Form]) -> Iterator[str]:
    words = {word for form in forms for word in form.spelling.places}
    slots = {part.slot for form in forms for part in form.spelling.parts}
    operands = {name for form in forms for name in form.operand_names}
    types = forms[0].common.types
    for name in set(rule.made) - operands:
        yield f"describes the unknown operand `{name}`"
    for term in rule.terms:
        modifiers = {name[1:] for name in term.names if name.startswith(".")}
        if modifiers and modifiers.isdisjoint(words):
            yield f"names `.{min(modifiers)}`, which no form has"
        for name in set(term.names) - slots - operands - {"shape"}:
            if not name.startswith("."):
                yield f"names `{name}`, which is no slot or operand"
        if not isinstance(term, OneOf) or term.numbers:
            continue
        if term.left in operands:
            for value in set(term.values) - TRAITS - types.keys():
                if not value.endswith("-bit") and value not in forms[0].common.ordered_class:
                    yield f"asks whether an operand is `{value}`"
        elif term.left in slots and words.isdisjoint(term.values):
            yield f"names the value `{term.values[0]}`, which no form has"


def _overlap_faults(form: Form, earlier: list[Form]) -> Iterator[str]:
    samples = legal_spellings(form, Random(0))
    if not samples:
        yield "has no spelling that keeps its rules"
        return
    hidden = 0
    for sample in samples:
        rivals = [it for it in read_as(earlier, sample.words, len(sample.words)) if not it.broken]
        hidden += any(_hides(rival, sample) for rival in rivals)
        for rival in rivals:
            if _roles_differ(rival, sample):
                yield f"and `{rival.form.syntax}` give `{sample.mnemonic}` different roles"
                return
    if hidden == len(samples):
        yield "is unreachable: earlier forms take all that it does"


def legal_spellings(form: Form, random: Random) -> list[Reading]:
    """A few spellings that keep the form's rules, found by changing one modifier at a time."""
    parts = form.spelling.parts
    choices = [
        (None,) if part.tolerated else (*part.values, *[None] * bool(part.braces)) for part in parts
    ]
    chosen: list[str | None] = [None if part.braces else part.values[0] for part in parts]
    found: dict[tuple[str, ...], Reading] = {}
    faults, _ = _judge(form, chosen)
    for step in range(_STEPS):
        trial = list(chosen)
        for index in random.sample(range(len(parts)), min(len(parts), step % 3)):
            trial[index] = random.choice(choices[index])
        trial_faults, reading = _judge(form, trial)
        if trial_faults <= faults or random.random() < 0.1:
            chosen, faults = trial, trial_faults
        if not trial_faults:
            found[reading.words] = reading
        if len(found) >= _SAMPLES or (found and step > 5 * _SAMPLES):
            break
    return list(found.values())


def _judge(form: Form, chosen: list[str | None]) -> tuple[int, Reading]:
    filled = [index for index, word in enumerate(chosen) if word]
    reading = Reading(form, tuple(filter(None, chosen)), filled)
    return len(form.spelling.missing(filled)) + len(reading.broken), reading


def _outline(layout: Layout) -> list[tuple[str, str, int]]:
    return [(place.shape, place.suffix, len(place.names)) for place in layout.places]


def _described(reading: Reading, layout: Layout) -> list[str]:
    return [reading.description_of(name, []) for name in layout.names]


def _hides(rival: Reading, reading: Reading) -> bool:
    taken = [(_outline(it), _described(rival, it)) for it in rival.form.layouts]
    return not rival.operand_rules and all(
        (_outline(layout), _described(reading, layout)) in taken for layout in reading.form.layouts
    )


def _roles_differ(first: Reading, second: Reading) -> bool:
    def results(reading: Reading, layout: Layout) -> list[str]:
        roles = [reading.form.description(text).role for text in _described(reading, layout)]
        return [role.replace("read", "") for role in roles]

    return any(
        _outline(one) == _outline(other) and results(first, one) != results(second, other)
        for one, other in product(first.form.layouts, second.form.layouts)
    )


def main(arguments: list[str]) -> int:
    faults = check_tables(Isa(), " ".join(arguments).replace(",", " ").split())
    print("\n".join(faults) or "The tables are consistent.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
