"""The tables in a person's words: for `--explain OPCODE`, hover and completion."""

import re
from collections.abc import Iterator
from textwrap import fill, wrap

from ptxlint.isa.catalog import Isa
from ptxlint.isa.help.prose import ROLE_VERBS, describe_needs, describe_operand, describe_rule
from ptxlint.isa.help.texts import NOTE, operand_help
from ptxlint.isa.matching.match import Binding, Match
from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.tables.conditions import Comparison, TableRule
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.spelling import Words
from ptxlint.isa.targets import Platform
from ptxlint.messages.wording import counted

WIDTH = 88
_MOST_VALUES = 24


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


def syntax_of(form: Form) -> str:
    """The syntax as it is written in a program."""
    return f"{form.name_syntax}{form.modifier_syntax} {form.operand_syntax}".strip()


def _form_lines(form: Form, texts: dict[str, str]) -> Iterator[str]:
    # A long syntax may break before a modifier, but not inside one.
    pieces = re.split(r"(?<!\{)(?=\{?\.)|(?<!\{)(?=\{?, )", syntax_of(form))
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
            subsequent_indent=" " * (len(start) + 2 * text.startswith("- ")),
            break_on_hyphens=False,
            break_long_words=False,
        )


def _rows(form: Form, texts: dict[str, str]) -> Iterator[tuple[str, str]]:
    for slot in dict.fromkeys(part.slot for part in form.spelling.parts if part.slot):
        values = [f".{value}" for value in form.values_of(slot)]
        yield (
            f".{slot}",
            " ".join(values if len(values) <= _MOST_VALUES else [*values[:3], "...", values[-1]]),
        )
    layout = form.layouts[0]
    for name in layout.names:
        description = form.description(form.operands.get(name, ""))
        text = describe_operand(form, description, name in layout.addresses)
        yield name, "; ".join(filter(None, (form.titles.get(name), text))) or "as the rules say"
        if name in texts:
            yield "", texts[name]
    if NOTE in texts:
        yield NOTE, texts[NOTE]
    if needs := describe_needs([form.common.terms(text) for text in form.needs]):
        yield "needs", needs
    rules = filter(None, (describe_rule(form, rule) for rule in form.rules))
    for index, text in enumerate(dict.fromkeys(rules)):
        yield "" if index else "rules", f"- {text}"


def describe_match(match: Match) -> str:
    """Markdown on one instruction: its form, what it does with each operand, and its needs."""
    if match.form is None:
        return ""
    titles, texts = match.form.titles, operand_help([match.form])[match.form]
    paragraphs = [f"```ptx\n{syntax_of(match.form)}\n```", match.form.summary]
    lines = [_binding_line(it, titles.get(it.name), texts.get(it.name)) for it in match.bindings]
    paragraphs += "\n".join(lines), texts.get(NOTE, "")
    if needs := describe_needs([need.terms for need in match.needs]):
        paragraphs.append(f"Needs {needs}.")
    return "\n\n".join(filter(None, paragraphs))


def _binding_line(binding: Binding, title: str | None, meaning: str | None) -> str:
    facts = [title] if title else []
    if binding.is_address:
        facts.append(f"a `.{binding.space}` address" if binding.space else "a generic address")
        if binding.role:
            amount = counted(binding.bytes, "byte") if binding.bytes else "memory"
            facts.append(f"{amount} {ROLE_VERBS[binding.role]}")
    else:
        count = f"{len(binding.operand.items)} x " if binding.operand.kind == "vector" else ""
        facts += [f"{count}`.{binding.type}`"] if binding.type else []
        facts.append(ROLE_VERBS[binding.role])
    return f"- `{binding.name}`: {', '.join(facts)}" + (f". {meaning}" if meaning else "")


def next_modifiers(isa: Isa, mnemonic_so_far: str, platform: Platform) -> list[str]:
    """The modifiers, without dots, that may follow in a documented form that the platform has."""
    opcode, *written = mnemonic_so_far.rstrip(".").split(".")
    found: list[str] = []
    for form in isa.forms(opcode):
        if form.undocumented or not all(isa.need(text, "").met(platform) for text in form.needs):
            continue
        for reading in _extensions(form, tuple(written)):
            is_excluded = any(
                rule.verb == "excludes" and _is_settled(rule) for rule in reading.broken
            )
            rules = [rule for rule in reading.rules if _is_settled(rule)]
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
