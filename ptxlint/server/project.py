"""The settings that apply to a document, found as the command line finds them."""

from collections.abc import Callable
from typing import NamedTuple

from ptxlint.inputs.discovery import Discovery
from ptxlint.linting.baseline import Baseline, Baselines
from ptxlint.linting.checker import Checker, Checkers
from ptxlint.project.finder import SettingsFinder
from ptxlint.project.settings import Settings, SettingsError


class Profile(NamedTuple):
    settings: Settings
    checker: Checker
    baseline: Baseline | None
    is_excluded: bool


class Project:
    """Settings are read for each check, since not every client tells us when a file changes."""

    def __init__(
        self, new_finder: Callable[[], SettingsFinder], complain: Callable[[str], None]
    ) -> None:
        self._new_finder = new_finder
        self._complain = complain
        self._checkers = Checkers()
        self.session = self._checkers.session
        self._baselines = Baselines()
        self._defaults = Settings()
        self._known: dict[str, Settings] = {}  # Equal settings must be one, to share a checker.
        self._complaints: dict[str, str] = {}  # By the path that they were made for.

    def forget_baselines(self) -> None:
        self._baselines.clear()

    def profile(self, path: str) -> Profile:
        """What applies to a document. If the settings are broken: the defaults, and one warning."""
        try:
            profile = self._profile(path)
        except SettingsError as error:
            if str(error) not in self._complaints.values():
                self._complain(f"{error}; the default settings apply until that is mended")
            self._complaints[path] = str(error)
            checker = self._checkers.for_file(path, self._defaults)
            return Profile(self._defaults, checker, None, is_excluded=False)
        self._complaints.pop(path, None)
        return profile

    def _profile(self, path: str) -> Profile:
        finder = self._new_finder()
        found = finder.for_file(path)
        settings = self._known.setdefault(repr(found), found)
        return Profile(
            settings,
            self._checkers.for_file(path, settings),
            self._baselines[settings.baseline] if settings.baseline else None,
            Discovery(finder, force_exclude=True).refuses(path),
        )
