"""The settings that apply to a document, found as the command line finds them."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Query

from ptxlint.inputs.discovery import Discovery
from ptxlint.linting.baseline import Baseline
from ptxlint.linting.checker import Checker, Checkers
from ptxlint.project.finder import SettingsFinder
from ptxlint.project.settings import Settings, SettingsError
from ptxlint.resources import resource_path


class Profile(NamedTuple):
    checker: Checker
    baseline: Baseline | None = None
    is_excluded: bool = False


class Project:
    """Settings are read for each check, since not every client tells us when a file changes."""

    def __init__(
        self, new_finder: Callable[[], SettingsFinder], complain: Callable[[str], None]
    ) -> None:
        self._new_finder, self._complain = new_finder, complain
        self.checkers = Checkers()
        self._defaults = Settings()
        self._known: dict[str, Settings] = {}  # Equal settings must be one, to share a checker.
        self._complaints: dict[str, str] = {}  # By the path that they were made for.

    @cached_property
    def highlights(self) -> Query:
        with open(resource_path("queries", "ptx", "highlights.scm"), encoding="utf-8") as file:
            return Query(self.checkers.session.parser.language, file.read())

    def profile(self, path: str) -> Profile:
        """What applies to a document. If the settings are broken: the defaults, and one warning."""
        try:
            finder = self._new_finder()
            found = finder.for_file(path)
            settings = self._known.setdefault(repr(found), found)
            checker = self.checkers.for_file(path, settings)
            is_excluded = Discovery(finder, force_exclude=True).refuses(path)
            profile = Profile(checker, self.checkers.baseline(settings), is_excluded)
        except SettingsError as error:
            if str(error) not in self._complaints.values():
                self._complain(f"{error}; the default settings apply until that is mended")
            self._complaints[path] = str(error)
            return Profile(self.checkers.for_file(path, self._defaults))
        self._complaints.pop(path, None)
        return profile
