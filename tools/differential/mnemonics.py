"""Random choices of a form's modifiers that keep its rules."""

from random import Random

from ptxlint.isa.matching.reading import Reading
from ptxlint.isa.tables.forms import Form
from ptxlint.isa.tables.spelling import Part

_REPAIRS = 60
_OPTIONAL_SHARE = 0.4
_TOLERATED_SHARE = 0.03


def random_reading(form: Form, rng: Random) -> Reading | None:
    """Draws every modifier, then draws again those that a broken rule names."""
    draft = _Draft(form, rng)
    for _ in range(_REPAIRS):
        reading = draft.reading()
        if not reading.broken:
            return reading
        names = rng.choice(reading.broken).names
        blamed = [part for part in form.spelling.parts if _is_named(part, names)]
        if not blamed:
            break
        draft.draw(rng.choice(blamed))
    return None


def _is_named(part: Part, names: set[str]) -> bool:
    return part.slot in names or any(f".{value}" in names for value in part.values)


class _Draft:
    def __init__(self, form: Form, rng: Random) -> None:
        self._form = form
        self._rng = rng
        self._values: dict[str | Part, str] = {}  # A slot that stands twice has one value.
        self._is_open: dict[int, bool] = {}
        self._parts = form.spelling.parts
        for part in self._parts:
            self.draw(part)

    def draw(self, part: Part) -> None:
        if part.values:
            self._values[part.slot or part] = self._rng.choice(part.values)
        share = _TOLERATED_SHARE if part.tolerated else _OPTIONAL_SHARE
        for brace in part.braces:
            self._is_open[brace] = bool(part.values) and self._rng.random() < share

    def reading(self) -> Reading:
        written = {
            index: self._values[part.slot or part]
            for index, part in enumerate(self._parts)
            if all(self._is_open[brace] for brace in part.braces)
        }
        return Reading(self._form, tuple(written.values()), list(written))
