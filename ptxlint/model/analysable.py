"""Work that is done once for a run, a module or a function, and only if it is asked for."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

T = TypeVar("T")


class Analysable:
    """A base class that caches the results of analyses of an object."""

    def __init__(self) -> None:
        self._results: dict[object, Any] = {}

    def once(self, analysis: Callable[[Self], T]) -> T:
        """The result of an analysis, worked out when it is first asked for."""
        if analysis not in self._results:
            self._results[analysis] = analysis(self)
        result: T = self._results[analysis]
        return result
