"""Whole files, each one small change away from a real file that ptxas accepts."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

LARGEST_FILE = 30_000  # Bytes. A larger one takes ptxas seconds, and adds no new kind of line.

_TOKEN = re.compile(r'"[^"\n]*"|\d+\.\d+|[\w%$]+|\.[\w$]+(?:::\w+)*|\S')
# Comments mean nothing, and what the bytes of DWARF sections mean is for a debugger to say.
_LEFT_ALONE = re.compile(r"//.*|(?s:/\*.*?\*/)|^[ \t]*\.b(?:8|16|32|64)\b.*", re.MULTILINE)
_WORDS = """
    0 1 -1 3 256 65536 4294967296 99999999999999999999 1.0 0x10 0f3F800000 WARP_SZ %tid.x
    .reg .param .shared .global .const .local .extern .visible .weak .entry .func .align .ptr
    .pred .b8 .u16 .s32 .f32 .b64 .f64 .f16x2 .b128 .v2 .v4
"""
_STRANGERS = (*"{}()[]<>;,:.@!-+*/%|=_\"#$'\\\v\f\r\xe9", *_WORDS.split())


class Mutant(NamedTuple):
    kind: str
    origin: str  # The file and the line.
    change: str
    text: str  # A character for each byte.

    @property
    def topic(self) -> str:
        return self.kind

    def __str__(self) -> str:
        return f"{self.origin}: {self.change}"


class Original:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        code = _LEFT_ALONE.sub(lambda found: re.sub(".", " ", found[0]), text)
        self.tokens = list(_TOKEN.finditer(code))
        self.lines = list(re.finditer(r"^.*\S.*\n", code, re.MULTILINE))

    def line_text(self, line: re.Match[str]) -> str:
        return self.text[line.start() : line.end()]


def read_originals(paths: Sequence[Path]) -> Iterator[Original]:
    for path in paths:
        for file in sorted(path.rglob("*.ptx")) if path.is_dir() else [path]:
            if file.stat().st_size <= LARGEST_FILE:
                yield Original(str(file), file.read_bytes().decode("latin-1"))


Change = tuple[int, int, str]  # What replaces the text from a start to an end.


class Mutator:
    def __init__(self, originals: Sequence[Original], seed: int) -> None:
        self._originals = originals
        self._rng = Random(seed)
        self._kinds: dict[str, Callable[[Original], Change]] = {
            "token-deleted": lambda it: (*self._token(it).span(), ""),
            "token-doubled": self._token_doubled,
            "token-swapped": self._token_swapped,
            "token-joined": self._token_joined,
            "token-inserted": self._token_inserted,
            "token-replaced": lambda it: (*self._token(it).span(), self._any_token(it)),
            "token-alike": lambda it: self._token_alike(it, it),
            "token-foreign": lambda it: self._token_alike(it, self._rng.choice(originals)),
            "line-deleted": lambda it: (*self._rng.choice(it.lines).span(), ""),
            "line-doubled": self._line_doubled,
            "line-moved": self._line_moved,
            "line-foreign": self._line_foreign,
        }

    def mutants(self, count: int) -> Iterator[Mutant]:
        seen: set[int] = set()
        for _ in range(count * 10):  # A tiny file has only so many mutants.
            original = self._rng.choice(self._originals)
            kind = self._rng.choice(list(self._kinds))
            start, end, new = self._kinds[kind](original)
            text = original.text[:start] + new + original.text[end:]
            if text != original.text and hash(text) not in seen:
                seen.add(hash(text))
                line = text.count("\n", 0, start)
                old = original.text[start:end]
                change = f"{_brief(old)} becomes {_brief(new)}, in "
                change += _brief(text.split("\n")[line].strip())
                yield Mutant(kind, f"{original.name}:{line + 1}", change, text)
                if len(seen) == count:
                    return

    def _token(self, original: Original) -> re.Match[str]:
        return self._rng.choice(original.tokens)

    def _neighbours(self, original: Original) -> list[re.Match[str]]:
        index = self._rng.randrange(len(original.tokens) - 1)
        return original.tokens[index : index + 2]

    def _any_token(self, original: Original) -> str:
        return self._rng.choice((self._token(original)[0], self._rng.choice(_STRANGERS)))

    def _token_doubled(self, original: Original) -> Change:
        token = self._token(original)
        return *token.span(), token[0] + self._rng.choice(("", " ")) + token[0]

    def _token_swapped(self, original: Original) -> Change:
        first, second = self._neighbours(original)
        between = original.text[first.end() : second.start()]
        return first.start(), second.end(), second[0] + between + first[0]

    def _token_joined(self, original: Original) -> Change:
        """Two tokens lose the space between them, or gain one."""
        first, second = self._neighbours(original)
        return first.end(), second.start(), " " * (first.end() == second.start())

    def _token_inserted(self, original: Original) -> Change:
        at = self._token(original).start()
        return at, at, self._any_token(original) + self._rng.choice(("", " "))

    def _token_alike(self, original: Original, donor: Original) -> Change:
        """A number for a number and a register for a register, which often still parses."""

        def kind(token: str) -> str:
            return "0" if token[0].isdigit() else "a" if token[0].isalpha() else token[0]

        token = self._token(original)
        pool = [*(it[0] for it in donor.tokens), *_STRANGERS]
        alike = [it for it in pool if kind(it) == kind(token[0])]
        return *token.span(), self._rng.choice(alike or pool)

    def _line_doubled(self, original: Original) -> Change:
        line = self._rng.choice(original.lines)
        return line.end(), line.end(), original.line_text(line)

    def _line_moved(self, original: Original) -> Change:
        line, place = self._rng.choices(original.lines, k=2)
        moved, text = original.line_text(line), original.text
        if place.start() <= line.start():
            return place.start(), line.end(), moved + text[place.start() : line.start()]
        return line.start(), place.end(), text[line.end() : place.end()] + moved

    def _line_foreign(self, original: Original) -> Change:
        donor = self._rng.choice(self._originals)
        at = self._rng.choice(original.lines).end()
        return at, at, donor.line_text(self._rng.choice(donor.lines))


def _brief(text: str) -> str:
    return ascii(text if len(text) <= 100 else f"{text[:50]}...{text[-50:]}")
