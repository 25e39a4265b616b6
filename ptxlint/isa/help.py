"""The tables in a person's words: for `--explain`, hover and completion."""

import re
from collections.abc import Iterator
from textwrap import fill, wrap

from ptxlint.isa.catalog import Isa
from ptxlint.isa.matching.match import Binding, Match
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.tables.conditions import Comparison, Condition, OneOf, TableRule, Term
from ptxlint.isa.tables.descriptions import SOLE_NOUNS, Description
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.needs import OLDEST, Removal, TargetChoice, Terms
from ptxlint.isa.tables.notation import expand_series
from ptxlint.isa.tables.spelling import Words
from ptxlint.isa.targets import Platform, Version, format_version
from ptxlint.messages.wording import counted, series
from ptxlint.resources import load_table

WIDTH = 88
_MOST_VALUES = 24
NOTE = "note"  # The key of a text on a whole instruction.
_VALUE_ROLES = {"write": "result: ", "update": "source and result: "}
_ROLE_VERBS = {"read": "read", "write": "written", "update": "read and written"}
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


def describe_opcode(isa: Isa, opcode: str) -> str:
    """Plain text on an opcode such as `ld`, or on the forms under a name such as `cp.async`."""
    first, *words = opcode.split(".")
    documented = [form for form in isa.forms(first) if not form.undocumented]
    forms = [it for it in documented if it.spelling.places.keys() >= set(words)] or documented
    paragraphs: list[str] = []
    summary = ""
    for form, texts in operand_help(forms).items():
        if form.summary != summary:
            summary = form.summary
            paragraphs.append(fill(summary, WIDTH))
        paragraphs.append("\n".join(_form_lines(form, texts)))
    return "\n\n".join(paragraphs)


def _syntax(form: Form) -> str:
    """The syntax as it is written in a program."""
    return f"{form.name_syntax}{form.modifier_syntax} {form.operand_syntax}".strip()


def _form_lines(form: Form, texts: dict[str, str]) -> Iterator[str]:
    # A long syntax may break before a modifier, but not inside one.
    pieces = re.split(r"(?<!\{)(?=\{?\.)|(?<!\{)(?=\{?, )", _syntax(form))
    line = "  "
    for piece in pieces:
        if len(line + piece) > WIDTH:
            yield line
            line = "    "
        line += piece
    yield line
    rows = list(_rows(form, texts))
    width = max((len(label) for label, _ in rows), default=0)
    for label, text in rows:
        start = f"      {label:{width}}  "
        yield from wrap(
            text,
            WIDTH,
            initial_indent=start,
            subsequent_indent=" " * len(start) + ("  " if text.startswith("- ") else ""),
            break_on_hyphens=False,
            break_long_words=False,
        )


def _rows(form: Form, texts: dict[str, str]) -> Iterator[tuple[str, str]]:
    for slot in dict.fromkeys(part.slot for part in form.spelling.parts if part.slot):
        values = [f".{value}" for value in form.values_of(slot)]
        shown = values if len(values) <= _MOST_VALUES else [*values[:3], "...", values[-1]]
        yield f".{slot}", " ".join(shown)
    layout = form.layouts[0]
    for name in layout.names:
        description = form.description(form.operands.get(name, ""))
        text = _operand(form, description, name in layout.addresses)
        yield name, "; ".join(filter(None, (form.titles.get(name), text))) or "as the rules say"
        if name in texts:
            yield "", texts[name]
    if NOTE in texts:
        yield NOTE, texts[NOTE]
    if needs := _needs([form.common.terms(text) for text in form.needs]):
        yield "needs", needs
    rules = filter(None, (_rule(form, rule) for rule in form.rules))
    for index, text in enumerate(dict.fromkeys(rules)):
        yield "" if index else "rules", f"- {text}"


def describe_match(match: Match) -> str:
    """Markdown on one instruction: its form, what it does with each operand, and its needs."""
    if match.form is None:
        return ""
    titles, texts = match.form.titles, operand_help([match.form])[match.form]
    paragraphs = [f"```ptx\n{_syntax(match.form)}\n```", match.form.summary]
    lines = [_binding_line(it, titles.get(it.name), texts.get(it.name)) for it in match.bindings]
    paragraphs += "\n".join(lines), texts.get(NOTE, "")
    if needs := _needs([need.terms for need in match.needs]):
        paragraphs.append(f"Needs {needs}.")
    return "\n\n".join(filter(None, paragraphs))


def _binding_line(binding: Binding, title: str | None, meaning: str | None) -> str:
    facts = [title] if title else []
    if binding.is_address:
        facts.append(f"a `.{binding.space}` address" if binding.space else "a generic address")
        if binding.role:
            amount = counted(binding.bytes, "byte") if binding.bytes else "memory"
            facts.append(f"{amount} {_ROLE_VERBS[binding.role]}")
    else:
        count = f"{len(binding.operand.items)} x " if binding.operand.kind == "vector" else ""
        facts += [f"{count}`.{binding.type}`"] if binding.type else []
        facts.append(_ROLE_VERBS[binding.role])
    return f"- `{binding.name}`: {', '.join(facts)}" + (f". {meaning}" if meaning else "")


def next_modifiers(isa: Isa, mnemonic_so_far: str, platform: Platform) -> list[str]:
    """The modifiers, without dots, that may follow in a documented form that the platform has."""
    opcode, *written = mnemonic_so_far.rstrip(".").split(".")
    found: list[str] = []
    for form in isa.forms(opcode):
        if form.undocumented or not all(isa.need(text, "").met(platform) for text in form.needs):
            continue
        for reading in _extensions(form, tuple(written)):
            rules = [rule for rule in reading.rules if _is_settled(rule)]
            is_excluded = any(rule.verb == "excludes" and rule in reading.broken for rule in rules)
            if not is_excluded and all(it.met(platform) for it in reading.needs_of(rules, reading)):
                found.append(reading.words[-1])
    return list(dict.fromkeys(found))


def _extensions(form: Form, written: Words) -> Iterator[Reading]:
    """Each way to add one modifier that leaves the form's spelling possible."""
    spelling = form.spelling
    for word, places in spelling.places.items():
        words = (*written, word)
        if not spelling.parts[places[0]].tolerated:
            for filled in spelling.beginnings(words, len(words), ()):
                if filled[-1] in places and spelling.can_finish(words, filled):
                    yield Reading(form, words, filled)


def _is_settled(rule: TableRule) -> bool:
    """Whether a rule that applies now will still apply after more modifiers."""
    return not any(term.negated or isinstance(term, Comparison) for term in rule.terms)


def operand_help(forms: list[Form]) -> dict[Form, dict[str, str]]:
    """For each form, the texts that it has: by operand, and under `NOTE`."""
    table = load_table("help", "instructions.toml")
    found: dict[Form, dict[str, str]] = {form: {} for form in forms}
    for form, texts in found.items():
        words = set(re.findall(r"[\w:]+", form.name_syntax + form.modifier_syntax))
        for names, section in table.items():
            mnemonics = [name.split(".") for name in names.split()]
            if any(it[0] == form.opcode and words >= set(it) for it in mnemonics):
                texts |= {key: section[key] for key in section.keys() & {NOTE, *form.operand_names}}
    return found


def word_help() -> dict[str, str]:
    """The text on each special register and directive, by its name with the `%` or the dot."""
    table = load_table("help", "special_registers.toml") | load_table("help", "directives.toml")
    return {
        name: table[key] for key in table for word in key.split() for name in expand_series(word)
    }


def describe_word(isa: Isa, name: str) -> list[str]:
    """Paragraphs on a special register or a directive; none if `name` is neither."""
    if not (text := word_help().get(name)):
        return []
    paragraphs = [text]
    if special := isa.special(name):
        extent, needs = special.same_in, special.needs
        kind = f"`.{special.type}`" + (" with `.x`, `.y` and `.z`" if special.vector else "")
        sameness = "each thread has its own" if extent == "thread" else f"the same in a {extent}"
        change = "; it may change between reads" if special.volatile else ""
        paragraphs.append(f"A special register of type {kind}: {sameness}{change}.")
    else:
        table = load_table("directives.toml")
        entry = table["directives"].get(name.removeprefix("."), {})
        is_also_type = name[1:] in isa.types
        needs = "" if is_also_type else entry.get("needs") or table["features"].get(f"`{name}`", "")
    if needs and (phrase := _needs([isa.common.terms(needs)])):
        paragraphs.append(f"Needs {phrase}.")
    return paragraphs


def _operand(form: Form, description: Description, is_address: bool) -> str:
    rows, words = description.numbers, description.words
    numbers = {key: [_named(form, it.text) for it in row] for key, row in rows.items()}
    phrases = [series(f".{it}" for it in description.types)]
    if is_address or "address" in description.flags:
        spaces = series(it if it == "generic" else f".{it}" for it in words["space"])
        phrases = [f"an address in {spaces}" if spaces else "an address"]
        phrases.append(_ROLE_VERBS.get(description.role, ""))
    if lengths := [it for it in numbers.get("vector", ()) if it != "0"]:
        article = "or a" if "0" in numbers["vector"] else "a"
        phrases.append(f"{article} vector of {series(lengths)}")
    phrases += [phrase for flag, phrase in _FLAGS.items() if flag in description.flags]
    phrases += [f"or a .{handle}" for handle in words["handle"]]
    phrases.append(" to ".join(numbers.get("range", ())))
    phrases.append(series(numbers.get("values", ())))
    phrases += [f"a multiple of {step}" for step in numbers.get("multiple", ())]
    if description.selectors:
        phrases.append(f"may select {series(f'.{it}' for it in description.selectors)}")
    role = "" if is_address else _VALUE_ROLES.get(description.role, "")
    return role + ", ".join(filter(None, phrases))


def _rule(form: Form, rule: TableRule) -> str:
    """Empty for a rule that cannot apply to this form, or that only gives an effect."""
    condition = _condition(form, rule.condition)
    other = _condition(form, rule.other) if rule.other else ""
    if not condition or rule.verb == "does" or (rule.verb == "excludes" and not other):
        return ""
    if rule.verb == "needs":
        return f"{condition}: needs {_needs([form.common.terms(rule.consequence)])}"
    if rule.verb == "makes":
        names = [name for name in rule.made if name in form.operand_names]
        is_address = any(name in layout.addresses for layout in form.layouts for name in names)
        text = _operand(form, form.description(rule.description), is_address)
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
    if isinstance(term, Comparison):
        text = f"{_named(form, term.left.text)} {term.sign} {_named(form, term.right.text)}"
        return f"not ({text})" if term.negated else text
    if isinstance(term, OneOf) and (term.numbers or term.left in form.operand_names):
        being = "being no" if term.negated else "being"
        return f"{_named(form, term.left)} {being} {'|'.join(term.values)}"
    if isinstance(term, OneOf):
        own = form.values_of(term.left) if term.left in slots else ()
        text = "|".join(f".{value}" for value in term.values if value in own)
        is_ambiguous = any(len(form.spelling.places[it]) > 1 for it in own if it in term.values)
        text = f"{text} as .{term.left}" if is_ambiguous else text
    else:
        present = {*slots, *form.operand_names, *(f".{word}" for word in form.spelling.places)}
        text = "|".join(_named(form, name) for name in term.names if name in present)
    if term.negated:
        return f"no {text}" if text else ""
    return text or None


def _named(form: Form, word: str) -> str:
    return f".{word}" if word in form.slots else word


def _needs(needs: list[Terms]) -> str:
    """All of these needs as one, such as "PTX 7.8, sm_90 or later"."""
    version = max((terms.version for terms in needs), default=OLDEST)
    phrases = [f"PTX {format_version(version)}"] if version > OLDEST else []
    rows = [row for terms in needs for row in terms.choices]
    specific = [row for row in rows if any(choice.suffix for choice in row)]
    newest = sorted(rows, key=lambda row: row[0].number)[-1:]
    phrases += [series(_choice(it, version) for it in row) for row in specific or newest]
    for terms in needs:
        phrases += terms.options
        if terms.narrow_address:
            phrases.append("a target with 32-bit addresses")
        phrases += map(_removal, terms.removals)
    return ", ".join(dict.fromkeys(phrases))


def _choice(choice: TargetChoice, version: Version) -> str:
    text = choice.name if choice.suffix else f"{choice.name} or later"
    return f"{text} (PTX {format_version(choice.version)})" if choice.version > version else text


def _removal(removal: Removal) -> str:
    before = [f"PTX before {format_version(removal.version)}"] if removal.version else []
    before += [f"a target before {removal.target.name}"] if removal.target else []
    return " or ".join(before)
