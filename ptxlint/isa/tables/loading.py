"""Finding and reading the files of `rules/instructions/`."""

import os
from functools import cache, cached_property
from itertools import chain

from ptxlint.isa.tables.common import Common
from ptxlint.isa.tables.forms import Form, Layer
from ptxlint.isa.tables.notation import TableError, as_list, as_words
from ptxlint.resources import load_table, resource_path


class Tables:
    """A table's name is its opcode, or `opcode.word` for a file in the opcode's folder."""

    def __init__(self) -> None:
        self.table = cache(self._load)  # The forms of one table.
        self._shared_family = cache(_load_family)

    @cached_property
    def common(self) -> Common:
        return Common()

    @cached_property
    def table_names(self) -> dict[str, list[str]]:
        """The tables of each opcode."""
        names = {opcode: [opcode] for opcode in _stems("instructions")}
        for folder in os.scandir(resource_path("rules", "instructions")):
            if folder.is_dir():
                for word in _stems("instructions", folder.name):
                    names.setdefault(folder.name, []).append(f"{folder.name}.{word}")
        return names

    def opcodes(self) -> list[str]:
        return sorted(self.table_names)

    def forms(self, opcode: str) -> list[Form]:
        return [form for name in self.table_names.get(opcode, ()) for form in self.table(name)]

    def tables_for(self, opcode: str, words: tuple[str, ...]) -> list[str]:
        """The tables that may hold an instruction which starts so."""
        wanted = [f"{opcode}.{word.partition('::')[0]}" for word in words[:1]]
        return [name for name in (*wanted, opcode) if name in self.table_names.get(opcode, ())]

    def _load(self, name: str) -> list[Form]:
        top = load_table(_path(name))
        original = top.get("like", name)
        if original != name:
            top = _overlay(load_table(_path(original)), top)
        forms = []
        shared = self._families(top, top.get("families", ()))
        for own in top["form"]:
            added = [it for it in self._families(top, own.get("family", ())) if it not in shared]
            for syntax in as_list(own["syntax"]):
                syntax = syntax.replace(original, name, 1)
                forms.append(Form(self.common, name, syntax, [*shared, top, *added, own]))
        return forms

    def _families(self, top: Layer, names: str | list[str]) -> list[Layer]:
        """These families, each after those that it names itself."""
        found: list[Layer] = []
        for name in as_words(names):
            family = top.get("family", {}).get(name) or self._shared_family(name)
            inherited = self._families(top, family.get("family", ()))
            found += [it for it in (*inherited, family) if it not in found]
        return found

    def has_modifier(self, word: str) -> bool:
        """Whether any instruction has it. A search of the text spares parsing most tables."""
        if word in self._shared_modifiers:
            return True
        names = (name for name, text in self._texts.items() if word in text)
        return any(word in form.spelling.places for name in names for form in self.table(name))

    @cached_property
    def _shared_modifiers(self) -> set[str]:
        common = self.common
        slots = [self._shared_family(name).get("modifiers", {}) for name in _stems("families")]
        words = as_words(values for it in (common.sets, *slots) for values in it.values())
        return {*words, *common.ordered_class, *common.ignored}

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for name in chain.from_iterable(self.table_names.values()):
            with open(resource_path("rules", _path(name)), encoding="utf-8") as file:
                texts[name] = file.read()
        return texts


def _path(name: str) -> str:
    return os.path.join("instructions", *name.split(".")) + ".toml"


def _stems(*folder: str) -> list[str]:
    files = sorted(os.listdir(resource_path("rules", *folder)))
    return [file.removesuffix(".toml") for file in files if file.endswith(".toml")]


def _load_family(name: str) -> Layer:
    try:
        return load_table("families", f"{name}.toml")
    except FileNotFoundError as error:
        raise TableError(f"there is no family `{name}`") from error


def _overlay(base: Layer, own: Layer) -> Layer:
    merged = {**base, **own}
    for key in ("modifiers", "operands", "hints", "titles", "family"):
        merged[key] = {**base.get(key, {}), **own.get(key, {})}
    return merged
