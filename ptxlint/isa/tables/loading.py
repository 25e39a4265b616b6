"""Finding and reading the files of `rules/instructions/`."""

import os
from functools import cached_property

from ptxlint.isa.tables.common import Common
from ptxlint.isa.tables.forms import Form, Layer
from ptxlint.isa.tables.notation import TableError, as_list, as_words
from ptxlint.resources import load_table, resource_path

_FOLDER = "instructions"
_SUFFIX = ".toml"


class Tables:
    """A table's name is its opcode, or `opcode.word` for a file in the opcode's folder."""

    def __init__(self, common: Common) -> None:
        self.common = common
        self._entries = frozenset(os.listdir(resource_path("rules", _FOLDER)))
        self._names: dict[str, list[str]] = {}
        self._forms: dict[str, list[Form]] = {}
        self._shared: dict[str, Layer] = {}

    def opcodes(self) -> list[str]:
        stems = {entry.removesuffix(_SUFFIX) for entry in self._entries}
        return sorted(stem for stem in stems if self.names(stem))

    def names(self, opcode: str) -> list[str]:
        """The tables of an opcode."""
        if opcode not in self._names:
            names = [opcode] if opcode + _SUFFIX in self._entries else []
            if opcode in self._entries and "." not in opcode:
                files = sorted(os.listdir(resource_path("rules", _FOLDER, opcode)))
                stems = [file.removesuffix(_SUFFIX) for file in files if file.endswith(_SUFFIX)]
                names += [f"{opcode}.{stem}" for stem in stems]
            self._names[opcode] = names
        return self._names[opcode]

    def names_for(self, opcode: str, first_modifier: str) -> list[str]:
        """The tables that may hold an instruction which starts so."""
        wanted = (f"{opcode}.{first_modifier.partition('::')[0]}", opcode)
        return [name for name in wanted if name in self.names(opcode)]

    def forms(self, name: str) -> list[Form]:
        if name not in self._forms:
            self._forms[name] = self._load(name)
        return self._forms[name]

    def all_forms(self, opcode: str) -> list[Form]:
        return [form for name in self.names(opcode) for form in self.forms(name)]

    def has_modifier(self, word: str) -> bool:
        """Whether any instruction has it. A search of the text spares parsing most tables."""
        common = self.common
        if word in common.ordered_class or word in common.ignored:
            return True
        if any(word in values.split() for values in common.sets.values()):
            return True
        return any(
            word in form.spelling.places
            for name, text in self._texts.items()
            if word in text
            for form in self.forms(name)
        ) or any(word in family for family in self._family_words)

    @cached_property
    def _texts(self) -> dict[str, str]:
        names = [name for opcode in self.opcodes() for name in self.names(opcode)]
        return {name: _read_text(*_path(name)) for name in names}

    @cached_property
    def _family_words(self) -> list[list[str]]:
        files = os.listdir(resource_path("rules", "families"))
        names = [file.removesuffix(_SUFFIX) for file in files if file.endswith(_SUFFIX)]
        slots = [self._shared_family(name).get("modifiers", {}) for name in names]
        return [values.split() for modifiers in slots for values in modifiers.values()]

    def _load(self, name: str) -> list[Form]:
        top = _read(name)
        original = top.get("like", name).replace("/", ".")
        if original != name:
            top = _overlay(_read(original), top)
        forms = []
        shared = self._families(top, top.get("families", ()))
        for own in top["form"]:
            layers = [*shared, top]
            layers += [it for it in self._families(top, own.get("family", ())) if it not in shared]
            layers.append(own)
            for syntax in as_list(own["syntax"]):
                forms.append(Form(self.common, name, syntax.replace(original, name, 1), layers))
        return forms

    def _families(self, top: Layer, names: str | list[str]) -> list[Layer]:
        """These families, each after those that it names itself."""
        found: list[Layer] = []
        for name in as_words(names):
            family = top.get("family", {}).get(name) or self._shared_family(name)
            inherited = self._families(top, family.get("family", ()))
            found += [it for it in (*inherited, family) if it not in found]
        return found

    def _shared_family(self, name: str) -> Layer:
        if name not in self._shared:
            try:
                self._shared[name] = load_table("families", name + _SUFFIX)
            except FileNotFoundError as error:
                raise TableError(f"there is no family `{name}`") from error
        return self._shared[name]


def _path(name: str) -> list[str]:
    return [_FOLDER, *(name.replace(".", "/") + _SUFFIX).split("/")]


def _read_text(*parts: str) -> str:
    with open(resource_path("rules", *parts), encoding="utf-8") as file:
        return file.read()


def _read(name: str) -> Layer:
    return load_table(*_path(name))


def _overlay(base: Layer, own: Layer) -> Layer:
    merged = {**base, **own}
    for key in ("modifiers", "operands", "hints", "titles", "family"):
        merged[key] = {**base.get(key, {}), **own.get(key, {})}
    return merged
