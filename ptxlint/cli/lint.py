"""The `ptxlint` command and its modes. Each imports only what it needs."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

from ptxlint.cli.batch import Batch, HeldFile, settings_finder
from ptxlint.cli.process import CLEAN, Options, finish
from ptxlint.inputs.discovery import PTX_SUFFIXES
from ptxlint.inputs.hosts import HOST_SUFFIXES
from ptxlint.inputs.modules import is_one_module
from ptxlint.problems import InputError
from ptxlint.syntax.source import Source

if TYPE_CHECKING:
    from tree_sitter import Tree

_HOOK_FLAG = "--force-exclude"


def main() -> NoReturn:
    finish(lambda: _run(_options()))


def _options() -> Options:
    """Importing click takes longer than checking a small file, so bare paths go without it."""
    paths = [argument for argument in sys.argv[1:] if argument != _HOOK_FLAG]
    if any(path.startswith("-") for path in paths) or "_PTXLINT_COMPLETE" in os.environ:
        from ptxlint.cli.options import lint_options

        return lint_options()
    return Options(paths=paths, force_exclude=_HOOK_FLAG in sys.argv[1:])


def _run(options: Options) -> int:
    if options["server"]:
        return _serve(options)
    if options["list_rules"] or options["explain"] is not None:
        from ptxlint.cli.explain import explain, list_rules

        print(list_rules() if options["list_rules"] else explain(options["explain"]))
        return CLEAN
    if options["requirements"]:
        from ptxlint.cli.requirements import RequirementsRun

        return RequirementsRun(Batch(options, PTX_SUFFIXES, binaries=True)).show()
    batch = Batch(options, PTX_SUFFIXES + HOST_SUFFIXES, binaries=True)
    outline = _start_outline(batch)
    from ptxlint.cli.lint_run import LintRun  # Imported while another core parses.

    return LintRun(batch, outline).run()


def _serve(options: Options) -> int:
    from importlib.util import find_spec

    if not find_spec("pygls"):
        raise InputError("the language server needs pygls: run `pip install 'ptxlint[server]'`")
    from ptxlint.server.protocol import serve

    return serve(lambda: settings_finder(options))


def _start_outline(batch: Batch) -> "Iterable[Tree]":
    """Set other cores to parse the only file, if it is large PTX."""
    if len(batch.files) != 1:
        return ()
    [file] = batch.files
    if file.host_suffix or file.is_binary or (cores := batch.workers.for_size(file.size)) < 2:
        return ()
    from ptxlint.syntax.stretches import StretchedOutline

    try:
        batch.files = [file := HeldFile(file.path, file.settings, file.read())]
        data = Source(file.read()).data
        return StretchedOutline(data, cores) if is_one_module(data) else ()
    except (OSError, InputError):
        return ()  # The run reports it, as for any file.
