"""Verdicts from ptxas, with as few runs of it as will do."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ptxlint.isa.targets import Target, Targets, Version, split_target
from ptxlint.syntax.trivia import blank_comments
from tools.differential.statements import Case, build_module

Verdict = str | None  # The first error, or None if the case is accepted.
NO_VERDICT = "ptxas crashes, does not finish, or has dropped what the case is for"

_LEAST_VERSION: Version = (3, 1)  # For `-c`.
_TOO_OLD_TO_LINK = "'Compile only(-c)' requires PTX ISA"
_NARROW_ADDRESSES = "32-Bit compilation is no longer supported"
_ERROR = re.compile(r"(?:line (\d+); |ptxas\S* )(error|fatal) *: (.*)")


class Assembler:
    def __init__(self, path: str, targets: Targets, patience: float = 8) -> None:
        self._patience = patience  # In seconds. A few statements send the back end into a loop.
        self._path = path
        self._targets = targets
        self._archs: set[str] = set(re.findall(r"'(sm_\d+[af]?)'", self._output("--help")))
        release = re.search(r"release (\d+\.\d+)", self._output("--version"))
        if not release or not self._archs:
            raise OSError(f"{path} does not answer as ptxas does")
        self.release = release[1]

    def _output(self, option: str) -> str:
        return subprocess.run([self._path, option], capture_output=True, text=True).stdout

    def knows(self, target: Target) -> bool:
        return target.name in self._archs

    @property
    def oldest_arch(self) -> str:
        return min(self._archs, key=split_target)

    def versions(self, target: Target) -> list[Version]:
        newest = self._targets.version_for_cuda(self.release) or self._targets.newest_version
        least = max(target.version, _LEAST_VERSION)
        return [version for version in self._targets.versions if least <= version <= newest]

    def judge(self, cases: Sequence[Case]) -> list[Verdict]:
        """For cases of one platform. A case is accepted only as part of a module that is."""
        verdicts: dict[Case, Verdict] = dict.fromkeys(cases)
        pending = [list(verdicts)]
        parsed: list[Case] = []  # What came before fatal errors: not worth a run each time.
        while pending or parsed:
            if not pending:
                pending, parsed = [parsed], []
            batch = pending.pop()
            errors, stop = self._run(batch)
            if None in errors and len(errors) == 1 and len(batch) > 1:
                # The back end names no line, so halve the batch until the case is found.
                middle = len(batch) // 2
                pending += [batch[:middle], batch[middle:]]
            elif errors:
                if len(batch) == 1:
                    errors = {0: next(iter(errors.values()))}
                verdicts.update({batch[i]: text for i, text in errors.items() if i is not None})
                parsed += [case for i, case in enumerate(batch[:stop]) if i not in errors]
                pending += [batch[stop:]] if batch[stop:] else []
        return [verdicts[case] for case in cases]

    def _run(self, batch: list[Case]) -> tuple[dict[int | None, str], int]:
        """The first error of each case (under None, of no case), and how many cases were read."""
        module = build_module(batch)
        try:
            result = self._assemble(module.text, batch[0].platform.target, "-c")
        except subprocess.TimeoutExpired:
            return {None: NO_VERDICT}, len(batch)
        if result.returncode == 0:
            return {}, len(batch)
        errors: dict[int | None, str] = {}
        stop = len(batch)
        for line, severity, message in _ERROR.findall(result.stderr):
            index = int(line or 0) - module.first_line
            is_placed = 0 <= index < len(batch)
            errors.setdefault(index if is_placed else None, message)
            if is_placed and severity == "fatal":
                stop = index + 1
        return errors or {None: NO_VERDICT}, stop

    def judge_file(self, text: str) -> Verdict:
        """For a whole file, built for its own `.target`. `text` has a character for each byte."""
        lines = re.findall(r"\.target\s+([\w\s,]+)", blank_comments(text))
        named = map(self._targets.as_ptxas_reads, re.findall(r"\w+", " ".join(lines)))
        target = max(filter(None, named), key=lambda it: (it.number, it.suffix), default=None)
        try:
            result = self._assemble(text, target, "-c")
            if _TOO_OLD_TO_LINK in result.stderr:
                result = self._assemble(text, target)
            elif not result.returncode and ".shared" in text:
                # Only a whole program is held to the limit on static shared memory.
                whole = self._assemble(text, target)
                result = whole if "too much shared data" in whole.stderr else result
        except subprocess.TimeoutExpired:
            return NO_VERDICT
        errors = [message for _, _, message in _ERROR.findall(result.stderr)]
        if _NARROW_ADDRESSES in result.stderr and target and not self.knows(target):
            return NO_VERDICT  # That is true of the newer target that it had to be built for.
        return [*errors, NO_VERDICT][0] if result.returncode else None

    def _assemble(
        self, text: str, target: Target | None, *options: str
    ) -> subprocess.CompletedProcess[str]:
        arch = target.name if target and self.knows(target) else self.oldest_arch
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "cases.ptx")
            source.write_bytes(text.encode("latin-1"))
            command = [self._path, f"-arch={arch}", *options, str(source), "-o", f"{source}.o"]
            return subprocess.run(
                command, capture_output=True, text=True, errors="replace", timeout=self._patience
            )


def assign_targets(
    targets: Targets, current: Assembler, old: Assembler | None
) -> dict[Target, Assembler]:
    """The assembler that judges each target. Targets that neither takes are left out."""
    assigned = {}
    for target in targets.all:
        if current.knows(target):
            assigned[target] = current
        elif old and (old.knows(target) or target.number < split_target(old.oldest_arch)[0]):
            assigned[target] = old
    return assigned
