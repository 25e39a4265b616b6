"""The data that ships with the package: `rules/` and `queries/`."""

import os
from importlib import import_module
from typing import Any

import tomli


def resource_path(package: str, *parts: str) -> str:
    # importlib.resources alone would cost a fifth of the start-up time.
    return os.path.join(import_module(f"ptxlint.{package}").__path__[0], *parts)


def load_table(*parts: str) -> dict[str, Any]:
    """Read a TOML file under `rules/`."""
    with open(resource_path("rules", *parts), "rb") as file:
        return tomli.load(file)
