"""`--requirements`: what each file needs of a toolkit and a GPU."""

from ptxlint.cli.batch import Batch
from ptxlint.cli.process import CLEAN, FAILED, FINDINGS
from ptxlint.inputs.discovery import File
from ptxlint.linting.checker import Checkers
from ptxlint.messages.wording import counted, printable
from ptxlint.model.feature_uses import describe_requirements
from ptxlint.problems import InputError
from ptxlint.project.settings import Settings

# These say only that the header differs from what the file needs.
_HEADER_RULES = ("version-too-old", "wrong-target")


class _Job:
    def __init__(self) -> None:
        self._checkers = Checkers()
        self._settings: dict[Settings, Settings] = {}

    def __call__(self, file: File, data: bytes) -> tuple[str, int]:
        """The description, and the number of errors that may make it incomplete."""
        if file.host_suffix:
            raise InputError("--requirements takes PTX files, not asm in other languages")
        elsewhere = file.settings.declared_elsewhere
        errors_only = Settings(severity="error", ignore=_HEADER_RULES, declared_elsewhere=elsewhere)
        settings = self._settings.setdefault(file.settings, errors_only)
        checker = self._checkers.for_file("", settings)
        checked = checker.check(checker.source(data))
        assert checked.module is not None
        return describe_requirements(checked.module), len(checked.problems)


def show_requirements(inputs: Batch) -> int:
    results = inputs.map(_Job())
    for file, (description, errors) in results:
        print(f"{printable(file.path)}:")
        for line in description.split("\n"):
            print(f"  {printable(line)}")
        if errors:
            print(f"  this may be incomplete, as the file has {counted(errors, 'error')}")
    inputs.show_failures()
    if inputs.failures:
        return FAILED
    return FINDINGS if any(errors for _, (_, errors) in results) else CLEAN
