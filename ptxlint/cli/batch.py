"""The files that a command line names, and the run over them. Both commands share it."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from ptxlint.cli.process import CLEAN, FAILED, FINDINGS, Options
from ptxlint.cli.terminal import Progress, complain, reason, say, write_code
from ptxlint.inputs.discovery import EXCLUDED, PTX_SUFFIXES, Discovery, File
from ptxlint.inputs.files import read_stream
from ptxlint.inputs.hosts import CUDA_SUFFIXES
from ptxlint.inputs.modules import ModuleText
from ptxlint.messages.wording import counted
from ptxlint.problems import InputError
from ptxlint.project.finder import SettingsFinder
from ptxlint.project.settings import Settings, SettingsError
from ptxlint.project.workers import Workers

T = TypeVar("T", File, ModuleText)
R = TypeVar("R")

_IS_WINDOWS = os.name == "nt"
_SEARCH_SPEEDUP = 50  # Most host files only get a byte search.
_BYTES_BETWEEN_SWEEPS = 2 * 2**20
# The options that override settings.
_SETTING_LISTS = "select", "extend_select", "ignore", "arch", "declared_elsewhere"
_SETTING_VALUES = (
    *("severity", "cuda", "handwritten", "baseline", "link", "line_length", "keep_lines"),
    *("exclude", "extend_exclude", "respect_gitignore"),
)


def settings_finder(options: Options) -> SettingsFinder:
    flags = {key: options[key] for key in _SETTING_VALUES}
    for key in _SETTING_LISTS:
        flags[key] = " ".join(options[key] or ()).replace(",", " ").split() or None
    if not (path := options["config"]):
        return SettingsFinder(flags, Settings() if options["isolated"] else None)
    from ptxlint.project.settings_file import read_settings

    if options["isolated"]:
        raise SettingsError("--config and --isolated contradict each other")
    if not (fixed := read_settings(path, os.curdir)):
        raise SettingsError(f"--config: {path!r} has no [tool.ptxlint] table")
    return SettingsFinder(flags, fixed)


class HeldFile(File):
    """One that has been read already."""

    def __init__(self, path: str, settings: Settings, data: bytes) -> None:
        super().__init__(path, settings, len(data))
        self._data = data

    def read(self) -> bytes:
        return self._data


class Done(Generic[R]):
    """What the work on a file gives, perhaps in another process."""

    def __init__(self, results: Iterable[R] = (), output: bytes = b"") -> None:
        self.results = list(results)  # One for each module, or for the whole file.
        self.output = output  # A diff, or what standard input becomes.
        self.failures: list[tuple[str, str]] = []


class Batch:
    """The files of one run, and the `failures` so far, each a path and a reason."""

    def __init__(self, options: Options, suffixes: Iterable[str], binaries: bool = False) -> None:
        self.options = options
        self.workers = Workers(options["jobs"])
        discovery = Discovery(
            settings_finder(options),
            suffixes,
            binaries=binaries,
            force_exclude=options["force_exclude"],
            exclude=options["exclude"] or (),
            extend_exclude=options["extend_exclude"] or (),
        )
        self.stdin: bytes | None = None  # If it is read, `files` is it alone, or empty if excluded.
        self.files = self._search(discovery)
        self.has_several = len(self.files) > 1
        self.failures = [(path, reason(error)) for path, error in discovery.errors]
        self.unread, self.unfound = discovery.unread, len(discovery.errors)
        self._diff_folder, self._unswept = os.curdir, 0
        self._tell_of_search(discovery)
        if (output := options["output_file"]) and self._is_source(output):
            raise SettingsError(f"--output-file would overwrite the source file {output!r}")

    def __getstate__(self) -> dict[str, Any]:
        """A spawned worker is sent only its own files, or its own modules."""
        return vars(self) | {"files": [], "stdin": None}

    def _search(self, discovery: Discovery) -> list[File]:
        paths, name = list(self.options["paths"]), self.options["stdin_filename"]
        if "-" not in paths and not name:
            return discovery.search((_expanded(paths) if _IS_WINDOWS else paths) or [os.curdir])
        if paths not in ([], ["-"]):
            raise SettingsError("standard input cannot be read together with other paths")
        if sys.stdin is None:
            raise SettingsError("standard input is closed")
        self.stdin = read_stream(sys.stdin.buffer)
        if name and discovery.refuses(name):
            discovery.left_out[name] = EXCLUDED
            return []
        path = name or "<stdin>"
        return [HeldFile(path, discovery.finder.for_file(path), self.stdin)]

    def _tell_of_search(self, discovery: Discovery) -> None:
        for warning in dict.fromkeys(discovery.warnings):
            say(f"warning: {warning}")
        if self.options["verbose"]:
            for path, why in (discovery.left_out | self.unread).items():
                say(f"{path}: not read: {why}")
        if built := discovery.unopened:  # Or `ptxlint build/` would pass, with nothing checked.
            count, example = counted(len(built), "built file"), min(built, key=len)
            self.remark(f"Passed over {count}, such as {example}; name one to check its PTX.")
        if self.files or self.failures:
            return
        if not discovery.left_out:
            self.remark("No PTX files were found.")
        elif not self.options["force_exclude"]:
            self.remark(
                "No PTX files were found, but .gitignore or `exclude` left something out: "
                "see --verbose, or try --no-respect-gitignore."
            )

    def _is_source(self, path: str) -> bool:
        real = os.path.realpath(path)
        is_input = any(os.path.realpath(file.path) == real for file in self.files)
        return os.path.isfile(real) and (is_input or real.endswith(PTX_SUFFIXES))

    def remark(self, message: str) -> None:
        if not self.options["quiet"]:
            say(message)

    def map(self, work: Callable[[File], Done[R]], prints: bool = False) -> dict[File, list[R]]:
        """The results of `work`, which can be pickled, for each file that has some.

        Its output is printed, and what it raises joins `failures`. With `prints`, an editor may
        replace its buffer with that output, so input that fails is printed as it came.
        """
        if self.options["diff"]:
            from ptxlint.project.diffs import diff_folder

            self._diff_folder = folder = diff_folder(file.path for file in self.files)
            if folder != os.curdir:
                self.remark(f"The paths of the diff start in {folder}; apply it there.")
        results = {}
        for file, done in self._share(work, self.files, "files"):
            if isinstance(done, InputError):
                self.failures.append((file.path, str(done)))
                continue
            write_code(done.output)
            self.failures += done.failures
            if done.results:
                results[file] = done.results
        if prints and self.stdin and not results:
            write_code(self.stdin)
        return results

    def map_modules(self, work: Callable[[ModuleText], R], file: File) -> Done[R]:
        """Apply `work` to each module of a file. One that fails hides no other's result."""
        texts = file.modules(file.read(), self.workers.for_size(file.size))
        if len(texts) == 1:
            return Done([work(texts[0])])
        done: Done[R] = Done()
        for text, result in self._share(work, texts, "modules"):
            if isinstance(result, InputError):
                where = "" if file.is_binary else f"the module at {text.first_line}: "
                done.failures.append((text.path, f"{where}{result}"))
            else:
                done.results.append(result)
        return done

    def _share(
        self, work: Callable[[T], R], items: Sequence[T], noun: str
    ) -> list[tuple[T, R | InputError]]:
        # The modules of the only file are shared out as whole files would be.
        is_inner = noun == "modules" and self.has_several
        weights, quiet = list(map(_weight, items)), self.options["quiet"] or is_inner
        processes = self.workers.for_size(sum(weights))
        if noun == "files":
            processes = self.options["jobs"] or processes
        with Progress(len(items), sum(weights), noun, quiet=quiet) as bar:
            results = self.workers.map(
                partial(self._guarded, work),
                items,
                min(len(items), processes),
                weights,
                if_killed=None if is_inner else _killed,
                on_done=lambda item: bar.advance(_weight(item)),
            )
            return list(zip(items, results, strict=True))

    def _guarded(self, work: Callable[[T], R], item: T) -> R | InputError:
        if self._unswept > _BYTES_BETWEEN_SWEEPS:
            gc.collect(0)  # It frees the models of finished files, as automatic collection is off.
            self._unswept = 0
        try:
            return work(item)
        except Exception as error:
            return InputError(reason(error))  # Not every error can be pickled.
        finally:
            self._unswept += item.size if isinstance(item, File) else len(item.data)

    def save(self, file: File, old: bytes, new: bytes) -> bytes:
        """Write a file's new content, or return what is to be printed instead."""
        if self.options["diff"]:
            from ptxlint.project.diffs import unified_diff

            return unified_diff(file.path, old, new, self._diff_folder)
        if self.stdin is None and new != old:
            from ptxlint.project.writing import write_safely

            write_safely(file.path, new, was=old)
        return b"" if self.stdin is None else new

    def show_failures(self) -> None:
        for path, message in self.failures:
            complain(message, path)

    def status(self, has_findings: bool) -> int:
        if self.failures:
            return FAILED
        return FINDINGS if has_findings else CLEAN


def _expanded(paths: Iterable[str]) -> list[str]:
    """Windows shells leave wildcards to the program. Only paths are expanded, never patterns."""
    from glob import glob

    return [it for path in paths for it in glob(os.path.expanduser(path), recursive=True) or [path]]


def _weight(item: File | ModuleText) -> int:
    if isinstance(item, ModuleText):
        return len(item.data)
    is_parsed = item.host_suffix is None or item.host_suffix in CUDA_SUFFIXES
    return item.size if is_parsed else item.size // _SEARCH_SPEEDUP


def _killed() -> InputError:
    return InputError("its process was killed, perhaps for lack of memory")
