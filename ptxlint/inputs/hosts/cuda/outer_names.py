"""Guesses what the names that a function does not declare stand for."""

import re
from functools import cached_property
from typing import Any

from ptxlint.inputs.hosts.templates.asm import TO_SHARED, HostType

_LONGEST_DECLARATION = 200
_TYPE = r"\s*(?!return\b|else\b)[\w:<>, \t]*[\w>](?P<marks>[\s*&]+)(?:(?:const|__restrict__)\s+)*"


def may_convert(code: str) -> bool:
    """Whether code of unknown type may give an address in another state space."""
    return bool(re.search(r"(?i)(cvta|shared|smem)\w*\s*\(", code))


class OuterNames:
    """Types, members and globals. All declarations of a name must agree, whatever their scope."""

    def __init__(self, text: str, table: dict[str, Any]) -> None:
        self.types = {
            name: HostType(name, it["kind"], it["bits"])
            for it in table["cpp_types"]
            for name in it["names"].split(", ")
        }
        self._text = text
        self._pointers: dict[str, bool] = {}

    @cached_property
    def converters(self) -> set[str]:
        """The functions that only return a shared address."""
        pattern = rf"\b(\w++)\s*\([^(){{}};]*\)\s*\{{\s*return\b[^;]*{TO_SHARED}"
        return {TO_SHARED, *re.findall(pattern, self._text)} if TO_SHARED in self._text else set()

    def is_pointer(self, name: str) -> bool:
        if name not in self._pointers:
            self._pointers[name] = self._verdicts(re.escape(name)) == {True}
        return self._pointers[name]

    def _verdicts(self, name: str) -> set[bool]:
        """For each place that declares or converts the name, whether it is a plain pointer."""
        verdicts = set()
        for found in re.finditer(rf"{name}(?<!\w{name})\s*(?=([;=\[({{][^;\n]*))", self._text):
            start, rest = found.start(), found[1]
            before = self._text[max(0, start - _LONGEST_DECLARATION) : start]
            lead = re.split(r"[;{}]|[^\t -~]", before)[-1]
            if rest[0] != "[" and may_convert(rest):
                return {False}
            if declaration := re.fullmatch(_TYPE, re.sub(r"\w+\(\w*\)", "", lead)):
                verdicts.add("*" in declaration["marks"] or rest[0] == "[")
        return verdicts
