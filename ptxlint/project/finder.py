"""Which settings file applies where."""

import os
from collections.abc import Mapping
from typing import Any

from ptxlint.project.settings import Settings

SETTINGS_FILES = (".ptxlint.toml", "ptxlint.toml", "pyproject.toml")


class SettingsFinder:
    """Gives each file the nearest settings, or the `fixed` ones, with `flags` laid over them."""

    def __init__(self, flags: Mapping[str, Any] | None = None, fixed: Settings | None = None):
        self._flags = flags or {}
        self._is_fixed = fixed is not None
        self._fallback = (fixed or Settings()).overridden(self._flags)
        self._by_folder: dict[str, Settings] = {}

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(os.path.abspath(path)))

    def for_folder(self, folder: str) -> Settings:
        """`folder` is absolute. Raises `SettingsError`."""
        if self._is_fixed:
            return self._fallback
        if folder not in self._by_folder:
            self._by_folder[folder] = self._own(folder) or self._inherited(folder)
        return self._by_folder[folder]

    def _inherited(self, folder: str) -> Settings:
        parent = os.path.dirname(folder)
        return self._fallback if parent == folder else self.for_folder(parent)

    def _own(self, folder: str) -> Settings | None:
        for name in SETTINGS_FILES:
            path = os.path.join(folder, name)
            if os.path.isfile(path):
                from ptxlint.project.settings_file import read_settings

                if settings := read_settings(path, folder):
                    return settings.overridden(self._flags)
        return None
