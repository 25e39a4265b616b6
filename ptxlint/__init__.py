"""A linter and a formatter for NVIDIA PTX."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ptxlint.api import Findings, Linter, lint_path, lint_string
    from ptxlint.findings import Finding
    from ptxlint.formatting import ParseError, format_path, format_string
    from ptxlint.problems import InputError
    from ptxlint.project.settings import Settings, SettingsError

__version__ = "0.1.0"
__all__ = [
    "Finding",
    "Findings",
    "InputError",
    "Linter",
    "ParseError",
    "Settings",
    "SettingsError",
    "format_path",
    "format_string",
    "lint_path",
    "lint_string",
]
_MODULES = "problems", "project.settings", "findings", "api", "formatting"


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, so that each command loads only its own part."""
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
