"""`--requirements`: what each file needs of a toolkit and a GPU."""

from ptxlint.cli.batch import Batch
from ptxlint.cli.process import CLEAN, FAILED, FINDINGS, Sweeper
from ptxlint.inputs.discovery import File
from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import Checkers
from ptxlint.messages.wording import counted, printable
from ptxlint.model.feature_uses import describe_requirements
from ptxlint.problems import InputError
from ptxlint.project.settings import Settings
from ptxlint.project.workers import Workers

# These say only that the header differs from what the file needs.
_HEADER_RULES = ("version-too-old", "wrong-target")


class _Job:
    def __init__(self, workers: Workers) -> None:
        self._workers, self._sweeper = workers, Sweeper()
        self._checkers = Checkers()
        self._settings: dict[Settings, Settings] = {}

    def __call__(self, file: File, data: bytes) -> list[tuple[str, str, int]]:
        """Each module's name, its needs, and how many errors may make those incomplete."""
        if file.host_suffix:
            raise InputError("--requirements takes PTX files, not asm in other languages")
        elsewhere = file.settings.declared_elsewhere
        errors_only = Settings(severity="error", ignore=_HEADER_RULES, declared_elsewhere=elsewhere)
        checker = self._checkers.for_file("", self._settings.setdefault(file.settings, errors_only))
        texts = file.modules(data, self._workers.for_size(file.size))

        def describe(text: ModuleText) -> tuple[str, str, int]:
            self._sweeper.before(len(text.data))
            checked = checker.check(checker.source(text.data))
            assert checked.module is not None
            needs = text.lines.renumbered(describe_requirements(checked.module), text.path)
            is_named = file.is_binary or len(texts) == 1
            return text.path if is_named else str(text.first_line), needs, len(checked.problems)

        sizes = [len(it.data) for it in texts]
        return list(self._workers.map(describe, texts, self._workers.for_size(sum(sizes)), sizes))


def show_requirements(inputs: Batch) -> int:
    results = [it for _, modules in inputs.map(_Job(inputs.workers)) for it in modules]
    for name, description, errors in results:
        print(f"{printable(name)}:")
        for line in description.split("\n"):
            print(f"  {printable(line)}")
        if errors:
            print(f"  this may be incomplete, as the file has {counted(errors, 'error')}")
    inputs.show_failures()
    if inputs.failures:
        return FAILED
    return FINDINGS if any(errors for _, _, errors in results) else CLEAN
