"""The tables in a person's words: for `--explain OPCODE`, hover and completion."""

from collections.abc import Iterator
from textwrap import fill

from ptxlint.isa.catalog import Isa
from ptxlint.isa.conditions import Comparison, TableRule
from ptxlint.isa.explain.wording import counted, listing
from ptxlint.isa.forms import Form
from ptxlint.isa.match import Binding, Match
from ptxlint.isa.needs import OLDEST, Terms
from ptxlint.isa.reading import Reading
from ptxlint.isa.spelling import Words
from ptxlint.isa.targets import Platform, format_version

_WIDTH = 88
_ROLE_VERBS = {"read": "read", "write": "written", "update": "read and written"}


def describe_opcode(isa: Isa, opcode: str) -> str:
    """Plain text on an opcode such as `ld`, or on the forms under a name such as `cp.async`."""
    first, *words = opcode.split(".")
    documented = [form for form in isa.forms(first) if not form.undocumented]
    forms = [it for it in documented if it.spelling.places.keys() >= set(words)] or documented
    paragraphs: list[str] = []
    summary = ""
    for form in forms:
        if form.summary != summary:
            summary = form.summary
            paragraphs.append(fill(summary, _WIDTH))
        paragraphs.append("\n".join(_form_lines(form)))
    return "\n\n".join(paragraphs)


def syntax_of(form: Form) -> str:
    """The syntax as it is written in a program."""
    return f"{form.name_syntax}{form.modifier_syntax} {form.operand_syntax}".strip()


def _form_lines(form: Form) -> Iterator[str]:
    yield fill(syntax_of(form), _WIDTH, initial_indent="  ", subsequent_indent="      ")
    rows = [
        (f".{slot}", _values(form.slot_values(slot) or ()))
        for slot in dict.fromkeys(part.slot for part in form.spelling.parts if part.slot)
    ]
    names = [name for name in form.layouts[0].names if name in form.operands]
    rows += [(name, form.operands[name]) for name in names]
    if needs := _requirements([form.common.terms(text) for text in form.needs]):
        rows.append(("needs", needs))
    rows += [("rule", text) for text in _rules(form)]
    width = max((len(label) for label, _ in rows), default=0)
    for label, text in rows:
        start = f"      {label:{width}}  "
        yield fill(
            text,
            _WIDTH,
            initial_indent=start,
            subsequent_indent=" " * len(start),
            break_on_hyphens=False,
        )


def _values(values: tuple[str, ...]) -> str:
    shown = [f".{value}" for value in values]
    return " ".join(shown if len(shown) <= 24 else [*shown[:3], "...", shown[-1]])


def _rules(form: Form) -> Iterator[str]:
    """The rules that can apply to this form."""
    present = {
        name
        for part in form.spelling.parts
        for name in (part.slot, *(f".{it}" for it in part.values))
    }
    present |= form.operand_names | ({"m", "n", "k"} if "shape" in present else set())
    for rule in form.rules:
        can_hold = any(
            all(
                term.negated or not term.names or not present.isdisjoint(term.names)
                for term in terms
            )
            for terms in rule.condition.alternatives
        )
        if not can_hold or rule.verb == "does":
            continue
        if rule.verb == "needs":
            yield f"{rule.condition.text} needs {_requirements([form.common.terms(rule.consequence)])}"
        else:
            yield rule.text + (f" ({rule.help})" if rule.help else "")


def _requirements(needs: list[Terms]) -> str:
    version = max((terms.version for terms in needs), default=OLDEST)
    phrases = [f"PTX {format_version(version)}"] if version > OLDEST else []
    rows = [row for terms in needs for row in terms.choices]
    plain = [row for row in rows if len(row) == 1 and not row[0].suffix]
    strictest = [row for row in rows if row not in plain] or sorted(
        plain, key=lambda row: row[0].number
    )[-1:]
    for row in strictest:
        phrases.append(
            listing(
                it.name
                + ("" if it.suffix else " or later")
                + (f" (PTX {format_version(it.version)})" if it.version > version else "")
                for it in row
            )
        )
    for terms in needs:
        phrases += terms.options
        phrases += ["a target with 32-bit addresses"] * terms.narrow_address
        for removal in terms.removals:
            before = [f"PTX before {format_version(removal.version)}"] if removal.version else []
            before += [f"a target before {removal.target.name}"] if removal.target else []
            phrases.append(" or ".join(before))
    return ", ".join(dict.fromkeys(phrases))


def describe_match(match: Match) -> str:
    """Markdown on one instruction: its form, what it does with each operand, and its needs."""
    if match.form is None:
        return ""
    titles = match.form.titles
    paragraphs = [f"```ptx\n{syntax_of(match.form)}\n```", match.form.summary]
    paragraphs.append("\n".join(_binding_line(it, titles.get(it.name)) for it in match.bindings))
    if needs := _requirements([need.terms for need in match.needs]):
        paragraphs.append(f"Needs {needs}.")
    return "\n\n".join(filter(None, paragraphs))


def _binding_line(binding: Binding, title: str | None) -> str:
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
    return f"- `{binding.name}`: {', '.join(facts)}"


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
            if not is_excluded and all(
                it.met(platform) for it in reading.needs_of(rules, reading.bare)
            ):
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
