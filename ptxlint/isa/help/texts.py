"""The texts of `rules/help/`, which only `--explain` and hover read."""

import re

from ptxlint.isa.catalog import Isa
from ptxlint.isa.help.prose import describe_needs
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.notation import expand_series
from ptxlint.resources import load_table

NOTE = "note"  # The key of a text on a whole instruction.


def operand_help(forms: list[Form]) -> dict[Form, dict[str, str]]:
    """For each form, the texts that it has: by operand, and under `NOTE`."""
    table = load_table("help", "instructions.toml")
    found: dict[Form, dict[str, str]] = {form: {} for form in forms}
    for form, texts in found.items():
        words = set(re.findall(r"[\w:]+", form.name_syntax + form.modifier_syntax))
        for names, section in table.items():
            if any(it[0] == form.opcode and words >= set(it) for it in _dotted(names)):
                texts.update(
                    (key, section[key]) for key in section.keys() & {NOTE, *form.operand_names}
                )
    return found


def _dotted(names: str) -> list[list[str]]:
    return [name.split(".") for name in names.split()]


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
        kind = f"`.{special.type}`" + " with `.x`, `.y` and `.z`" * bool(special.vector)
        sameness = "each thread has its own" if extent == "thread" else f"the same in a {extent}"
        change = "; it may change between reads" * special.volatile
        paragraphs.append(f"A special register of type {kind}: {sameness}{change}.")
    else:
        table = load_table("directives.toml")
        entry = table["directives"].get(name.removeprefix("."), {})
        is_also_type = name[1:] in isa.types
        needs = "" if is_also_type else entry.get("needs") or table["features"].get(f"`{name}`", "")
    if needs and (phrase := describe_needs([isa.common.terms(needs)])):
        paragraphs.append(f"Needs {phrase}.")
    return paragraphs
