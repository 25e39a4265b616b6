"""`--requirements`: what each file needs of a toolkit and a GPU."""

from functools import partial

from ptxlint.cli.batch import Batch, Done
from ptxlint.inputs.discovery import File
from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import Checkers
from ptxlint.messages.wording import counted, printable
from ptxlint.model.feature_uses import describe_requirements
from ptxlint.problems import InputError
from ptxlint.project.settings import Settings

# These say only that the header differs from what the file needs.
_HEADER_RULES = ("version-too-old", "wrong-target")

_Needs = tuple[ModuleText, str, int]  # With the number of errors that may make them incomplete.


class RequirementsRun:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._checkers = batch, Checkers()
        self._errors_only = {
            names: Settings(severity="error", ignore=_HEADER_RULES, declared_elsewhere=names)
            for names in {file.settings.declared_elsewhere for file in batch.files}
        }

    def show(self) -> int:
        results = self._batch.map(self._of_file)
        for file, modules in results.items():
            for text, needs, errors in modules:
                name = text.path if file.is_binary or len(modules) == 1 else str(text.first_line)
                print(f"{printable(name)}:")
                for line in needs.split("\n"):
                    print(f"  {printable(line)}")
                if errors:
                    print(f"  this may be incomplete, as the file has {counted(errors, 'error')}")
        self._batch.show_failures()
        return self._batch.status(any(errors for it in results.values() for *_, errors in it))

    def _of_file(self, file: File) -> Done[_Needs]:
        if file.host_suffix:
            raise InputError("--requirements takes PTX files, not asm in other languages")
        settings = self._errors_only[file.settings.declared_elsewhere]
        return self._batch.map_modules(partial(self._of_module, settings), file)

    def _of_module(self, settings: Settings, text: ModuleText) -> _Needs:
        checker = self._checkers.for_file("", settings)
        checked = checker.check(checker.source(text.data))
        assert checked.module is not None
        needs = text.lines.renumbered(describe_requirements(checked.module), text.path)
        return text._replace(data=b""), needs, len(checked.problems)
