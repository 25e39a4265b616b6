"""The files that a command line names, and the run over them. Both commands share it."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from ptxlint.cli.process import Sweeper
from ptxlint.cli.terminal import Progress, complain, reason, say
from ptxlint.inputs.discovery import EXCLUDED, PTX_SUFFIXES, Discovery, File
from ptxlint.inputs.files import read_stream
from ptxlint.messages.wording import counted
from ptxlint.problems import InputError
from ptxlint.project.finder import SettingsFinder
from ptxlint.project.settings import Settings, SettingsError
from ptxlint.project.workers import Workers

R = TypeVar("R")
STDIN = "-"
KILLED = "its process was killed, perhaps for lack of memory"
_IS_WINDOWS = os.name == "nt"
_HOST_SPARSENESS = 8  # A host file makes about this many times fewer objects than PTX.


def settings_finder(options: Mapping[str, Any], flags: Mapping[str, Any]) -> SettingsFinder:
    """`flags` are the command's own overrides of settings."""
    fixed = Settings() if options["isolated"] else None
    if path := options["config"]:
        from ptxlint.project.settings_file import read_settings

        if fixed:
            raise SettingsError("--config and --isolated contradict each other")
        fixed = read_settings(path, os.curdir)
        if fixed is None:
            raise SettingsError(f"--config: {path!r} has no [tool.ptxlint] table")
    return SettingsFinder({**flags, "respect_gitignore": options["respect_gitignore"]}, fixed)


class Batch:
    """The files of one run, and the `failures` so far, each a path and a reason."""

    def __init__(
        self,
        options: Mapping[str, Any],
        flags: Mapping[str, Any],
        suffixes: Iterable[str],
        *,
        binaries: bool = False,
    ) -> None:
        self._options = options
        self._discovery = discovery = Discovery(
            settings_finder(options, flags),
            suffixes,
            binaries=binaries,
            force_exclude=options["force_exclude"],
            exclude=options["exclude"] or (),
            extend_exclude=options["extend_exclude"] or (),
        )
        self.workers = Workers(options["jobs"])
        name = options["stdin_filename"]
        self._paths: Sequence[str] = options["paths"] or [STDIN if name else os.curdir]
        self.stdin: bytes | None = None  # If it is read, `files` is it alone, or empty if excluded.
        if STDIN in self._paths or name:
            self.files = self._read_stdin(name)
        else:
            self.files = discovery.search(_expanded(self._paths) if _IS_WINDOWS else self._paths)
        self._content: bytes | None = self.stdin  # Of the only file, once it is read.
        self.failures = [(path, reason(error)) for path, error in discovery.errors]
        self.unread = discovery.unread
        self._tell_of_search()
        if (output := options["output_file"]) and self._is_source(output):
            raise SettingsError(f"--output-file would overwrite the source file {output!r}")

    def _is_source(self, path: str) -> bool:
        real = os.path.realpath(path)
        is_input = any(os.path.realpath(file.path) == real for file in self.files)
        return os.path.isfile(real) and (is_input or real.endswith(PTX_SUFFIXES))

    def _read_stdin(self, name: str | None) -> list[File]:
        if list(self._paths) != [STDIN]:
            raise SettingsError("standard input cannot be read together with other paths")
        if sys.stdin is None:
            raise SettingsError("standard input is closed")
        self.stdin = read_stream(sys.stdin.buffer)
        if name and self._discovery.refuses(name):
            self._discovery.left_out[name] = EXCLUDED
            return []
        path = name or "<stdin>"
        return [File(path, self._discovery.finder.for_file(path), len(self.stdin))]

    def _tell_of_search(self) -> None:
        options, left_out = self._options, self._discovery.left_out
        for warning in dict.fromkeys(self._discovery.warnings):
            say(f"warning: {warning}")
        for path, why in (left_out | self.unread).items() if options["verbose"] else ():
            say(f"{path}: not read: {why}")
        if (unopened := self._discovery.unopened) and not options["quiet"]:
            # Or `ptxlint build/` would pass, with none of the build's kernels checked.
            count = counted(len(unopened), "built file")
            say(
                f"Passed over {count}, such as {min(unopened, key=len)}; name one to check its PTX."
            )
        if self.files or self.failures or options["quiet"]:
            return
        if not left_out:
            say("No PTX files were found.")
        elif not options["force_exclude"]:
            say(
                "No PTX files were found, but .gitignore or `exclude` left something out: "
                "see --verbose, or try --no-respect-gitignore."
            )

    def only_content(self) -> bytes:
        """Read the only file now; `map` will use these same bytes."""
        if self._content is None:
            [file] = self.files
            self._content = file.read()
        return self._content

    def diff_folder(self) -> str:
        """Where a diff of the files applies. The user is told if that is not here."""
        from ptxlint.project.diffs import diff_folder

        folder = diff_folder(file.path for file in self.files)
        if folder != os.curdir and not self._options["quiet"]:
            say(f"The paths of the diff start in {folder}; apply it there.")
        return folder

    def map(
        self, work: Callable[[File, bytes], R], weight: Callable[[File], int] = lambda it: it.size
    ) -> list[tuple[File, R]]:
        """Apply `work`, which can be pickled, to each file. What it raises joins `failures`."""
        files, weights = self.files, list(map(weight, self.files))
        processes = min(len(files), self._options["jobs"] or self.workers.for_size(sum(weights)))
        with Progress(len(files), sum(weights), "files", quiet=self._options["quiet"]) as progress:
            coming = self.workers.map(
                _Guarded(work, self._content),
                files,
                processes,
                weights,
                if_killed=lambda: InputError(KILLED),
                on_done=lambda file: progress.advance(weight(file)),
            )
            results = list(coming)
        done = []
        for file, result in zip(self.files, results, strict=True):
            if isinstance(result, InputError):
                self.failures.append((file.path, str(result)))
            else:
                done.append((file, result))
        return done

    def show_failures(self) -> None:
        for path, message in self.failures:
            complain(message, path)


def _expanded(paths: Iterable[str]) -> list[str]:
    """Windows shells leave wildcards to the program. Only paths are expanded, never patterns."""
    from glob import glob

    return [it for path in paths for it in glob(os.path.expanduser(path), recursive=True) or [path]]


class _Guarded(Generic[R]):
    """One bad file must not hide the findings of the others."""

    def __init__(self, work: Callable[[File, bytes], R], content: bytes | None) -> None:
        self._work, self._content = work, content
        self._sweeper = Sweeper()

    def __call__(self, file: File) -> R | InputError:
        self._sweeper.before(file.size // _HOST_SPARSENESS if file.host_suffix else file.size)
        try:
            content = file.read() if self._content is None else self._content
            return self._work(file, content)
        except Exception as error:
            return InputError(reason(error))  # Not every error can be pickled.
