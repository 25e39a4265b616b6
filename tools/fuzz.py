"""Feeds mutated files to the checks, the fixes, the reports and the printer.

    python -m tools.fuzz --seconds 600 examples/ MORE_FILES_OR_FOLDERS

A crash, a hang or a broken invariant is printed once, and its input is saved.
"""

import random
import re
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import click

from ptxlint.checks.examples import example_file, examples
from ptxlint.checks.registry import Registry
from ptxlint.formatting import UnsafeResultError, format_bytes
from ptxlint.inputs.hosts import HOST_SUFFIXES
from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import Checkers
from ptxlint.linting.fixes import fix
from ptxlint.model.feature_uses import describe_requirements
from ptxlint.problems import InputError
from ptxlint.project.settings import Settings
from ptxlint.report import FORMATS, Report

Sample = tuple[str, bytes]  # A suffix and a file's content.

_LARGEST_SAMPLE = 12_000
_CPU_SECONDS = 10
_TOKEN = re.compile(rb"[\w%$]+|\.[\w:]+|\s+|.", re.DOTALL)
_ODDITIES = [
    *b"{ } ( ) [ ] < > ; , : :: . @ ! - + * / % | = _ ? ~ << \" ' \\ # /* */ //".split(),
    *b"0 -1 0x 1e999 0f7FC00000 4294967296 99999999999999999999999 1<<4000000000 1/0".split(),
    *b"%r<2000000000> [] [0] .v4 .b128 .pred .entry .func .section .loc .file .extern".split(),
    *(
        b"\n",
        b"\r\n",
        b"\r",
        b"\t",
        b"\x0c",
        b"\xe9",
        "\u4e2d".encode(),
        b"\xef\xbb\xbf",
        b"9" * 5000,
    ),
    *(
        b"// ptxlint: ignore[syntax-error]\n",
        b".version 1.0\n",
        b".target sm_10\n",
        b".loc 1 1 1\n",
    ),
]


def rule_examples() -> list[Sample]:
    """Small files that between them reach every rule."""
    return [
        (rule.suffix, example_file(rule, example).encode())
        for rule in Registry().all().values()
        for example in examples(rule)
    ]


def mutated(rng: random.Random, data: bytes, donor: bytes) -> bytes:
    tokens = _TOKEN.findall(_window(rng, data)) or [b""]
    foreign = _TOKEN.findall(_window(rng, donor)) or [b""]
    for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
        at, other = rng.randrange(len(tokens)), rng.randrange(len(foreign))
        width = rng.choice((1, 1, 2, 5, 30))
        match rng.randrange(9):
            case 0:
                tokens[at : at + width] = [b""]
            case 1:
                tokens[at:at] = tokens[at : at + width]
            case 2:
                tokens[at : at + rng.randrange(2)] = [rng.choice(_ODDITIES)]
            case 3:
                tokens[at:at] = foreign[other : other + width]
            case 4:
                tokens = b"".join(tokens).splitlines(keepends=True) or [b""]
                tokens.insert(rng.randrange(len(tokens)), tokens.pop(rng.randrange(len(tokens))))
                tokens = _TOKEN.findall(b"".join(tokens)) or [b""]
            case 5 if rng.random() < 0.2:
                del tokens[at + 1 :]
            case _:  # A word of the same kind often keeps the code legal, so that analyses run.
                _swap_alike(rng, tokens, rng.choice((tokens, foreign + _ODDITIES)))
    return b"".join(tokens)


def _swap_alike(rng: random.Random, tokens: list[bytes], pool: list[bytes]) -> None:
    def kind(token: bytes) -> bytes:
        return b"0" if token[:1].isdigit() else b"a" if token[:1].isalpha() else token[:1]

    words = [index for index, token in enumerate(tokens) if kind(token) in (b"0", b"a", b"%", b".")]
    if words:
        at = rng.choice(words)
        tokens[at] = rng.choice([it for it in pool if kind(it) == kind(tokens[at])] or [b""])


def _window(rng: random.Random, data: bytes) -> bytes:
    """Of a large file, its start and a stretch from anywhere in it."""
    if len(data) <= _LARGEST_SAMPLE:
        return data
    half = _LARGEST_SAMPLE // 2
    start = rng.randrange(half, len(data) - half)
    stretch = data[start : start + half].partition(b"\n")[2].rpartition(b"\n")[0]
    return data[:half].rpartition(b"\n")[0] + b"\n" + stretch + b"\n}\n"


class Fuzzer:
    def __init__(self, samples: Sequence[Sample], seed: int) -> None:
        self._samples = samples
        self._rng = random.Random(seed)
        self._checkers = Checkers()
        self._settings = [
            Settings(severity="note", handwritten=True),
            Settings(arch=["sm_75", "sm_90a", "sm_120"], cuda="11.8"),
        ]

    def next_input(self) -> Sample:
        (suffix, data), (_, donor) = self._rng.choices(self._samples, k=2)
        return suffix, mutated(self._rng, data, donor)

    def _lint(self, path: str, data: bytes, settings: Settings) -> None:
        checker = self._checkers.for_file(path, settings)
        checked = checker.check(checker.source(data))
        for problem in checked.problems:
            edits = problem.fix.edits if problem.fix else ()
            spans = problem.span, *(it.span for it in problem.related), *(it.span for it in edits)
            for start, end in spans:
                assert 0 <= start <= end <= len(data), f"{problem.rule} points outside the file"
        if settings.arch:
            if checked.module:
                describe_requirements(checked.module)
            return
        for name in FORMATS:
            "".join(Report(checked.findings(ModuleText.named(path))[:5]).render(name))
        fix(checker, checked, unsafe=True)

    def _format(self, data: bytes) -> None:
        try:
            format_bytes(data)
        except UnsafeResultError as error:  # The printer's check of its own result has failed.
            checker = self._checkers.for_file("input.ptx", self._settings[0])
            rules = {problem.rule for problem in checker.check(checker.source(data)).problems}
            assert rules & {"syntax-error", "needs-preprocessor"}, f"code that parses is {error}"

    def failures(self, suffix: str, data: bytes) -> Iterator[Exception]:
        """`InputError` is a fair answer to bad input; any other exception is a bug."""
        steps: list[Callable[[], object]] = [
            partial(self._lint, f"input{suffix}", data, settings) for settings in self._settings
        ]
        if suffix == ".ptx":
            steps.append(partial(self._format, data))
        for step in steps:
            try:
                with _cpu_limit(), suppress(InputError):
                    step()
            except Exception as error:
                yield error


@contextmanager
def _cpu_limit() -> Iterator[None]:
    def expire(*_: object) -> None:
        raise TimeoutError(f"no end after {_CPU_SECONDS} s")

    previous = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _read_samples(paths: Sequence[Path]) -> list[Sample]:
    files = [it for path in paths for it in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    return [(it.suffix, it.read_bytes()) for it in files if it.suffix in (".ptx", *HOST_SUFFIXES)]


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--seconds", default=60, help="How long to run.")
@click.option("--seed", default=0)
@click.option("--keep", type=Path, default="build/fuzz", help="The folder for failing inputs.")
def main(paths: tuple[Path, ...], seconds: int, seed: int, keep: Path) -> None:
    fuzzer = Fuzzer(rule_examples() + _read_samples(paths), seed)
    places: set[tuple[str, int | None]] = set()
    count, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        count += 1
        suffix, data = fuzzer.next_input()
        for error in fuzzer.failures(suffix, data):
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (frame.filename, frame.lineno) not in places:
                places.add((frame.filename, frame.lineno))
                keep.mkdir(parents=True, exist_ok=True)
                (saved := keep / f"{seed}-{count}{suffix}").write_bytes(data)
                print(saved, *traceback.format_exception(error, limit=-2), sep="\n", flush=True)
    print(f"{count} inputs, {len(places)} distinct failures")
    raise SystemExit(bool(places))


if __name__ == "__main__":
    main()
