"""The values of `ptxlint`'s options, with or without the parser of `lint_command`."""

from collections.abc import Mapping
from typing import Any

_SETTING_LISTS = "select", "extend_select", "ignore", "arch", "declared_elsewhere"
_SETTING_VALUES = "severity", "cuda", "handwritten", "baseline", "exclude", "extend_exclude"


class GivenOptions(dict[str, Any]):
    """No option has a default of its own: one that is not given is `None`."""

    def __missing__(self, name: str) -> None:
        return None


def flags(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that override settings."""
    given = {key: options[key] for key in _SETTING_VALUES}
    given["link"] = options["link"] or None
    for key in _SETTING_LISTS:
        given[key] = " ".join(options[key] or ()).replace(",", " ").split() or None
    return given
