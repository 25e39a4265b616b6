"""The entry point of `ptxlint`."""

import sys
from typing import NoReturn

from ptxlint.cli.process import finish, invoke, is_completing

_HOOK_FLAG = "--force-exclude"


def main() -> NoReturn:
    finish(_start)


def _start() -> int:
    """Importing click takes longer than checking a small file, so bare paths go without it."""
    paths = [argument for argument in sys.argv[1:] if argument != _HOOK_FLAG]
    has_options = any(path.startswith("-") for path in paths)
    if has_options or is_completing("ptxlint"):
        from ptxlint.cli.lint_command import command

        return invoke(command)
    from ptxlint.cli.lint_options import GivenOptions
    from ptxlint.cli.lint_run import LintRun

    return LintRun(GivenOptions(paths=paths, force_exclude=_HOOK_FLAG in sys.argv[1:])).run()
