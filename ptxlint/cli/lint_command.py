"""The `ptxlint` command: its options and its modes."""

from collections.abc import Mapping
from typing import Any

import click

from ptxlint.cli.batch import Batch, settings_finder
from ptxlint.cli.lint_options import flags
from ptxlint.cli.process import CLEAN
from ptxlint.cli.shared_options import shared_parameters
from ptxlint.inputs.discovery import PTX_SUFFIXES
from ptxlint.problems import SEVERITIES

_CONFLICTS = {
    "requirements": (
        *("fix", "diff", "link", "statistics"),
        *("write_baseline", "output_format", "output_file"),
    ),
    "write_baseline": ("fix", "diff", "statistics", "output_format", "output_file"),
    "diff": ("statistics",),
}


def _complete_rules(_context: click.Context, _option: click.Parameter, start: str) -> list[str]:
    from ptxlint.checks.registry import Registry

    done, comma, last = start.rpartition(",")
    return [done + comma + name for name in Registry().names() if name.startswith(last)]


def _complete_topics(_context: click.Context, _option: click.Parameter, start: str) -> list[str]:
    from ptxlint.cli.explain import topics

    return [name for name in topics() if name.startswith(start)]


def _parameters() -> list[click.Parameter]:
    option, file = click.Option, click.Path(readable=False)
    rules: dict[str, Any] = {
        "multiple": True,
        "metavar": "RULES",
        "shell_complete": _complete_rules,
    }
    return [
        option(
            ["--severity"],
            type=click.Choice(SEVERITIES),
            help="Run only the rules at this level or above (default: warning).",
        ),
        option(["--select"], **rules, help="Run only these rules or groups, separated by commas."),
        option(["--extend-select"], **rules, help="Run these too."),
        option(["--ignore"], **rules, help="Do not run these."),
        option(
            ["--arch"], multiple=True, metavar="TARGETS", help="Check for these GPUs: sm_80,sm_90a."
        ),
        option(["--cuda"], metavar="RELEASE", help="Check for this toolkit, such as 12.4."),
        option(
            ["--declared-elsewhere"],
            multiple=True,
            metavar="NAMES",
            help="Names or patterns that need no declaration.",
        ),
        option(
            ["--handwritten/--no-handwritten"],
            default=None,
            help="Whether people wrote the files (default: unless they look compiled).",
        ),
        option(
            ["--link"],
            is_flag=True,
            help="Take the modules as one program, and report what nvlink rejects.",
        ),
        option(["--fix"], is_flag=True, help="Apply the fixes that have a single right answer."),
        option(["--diff"], is_flag=True, help="Print the fixes as a diff, and write nothing."),
        option(["--unsafe-fixes"], is_flag=True, help="Include the fixes that guess at intent."),
        option(
            ["--baseline"], type=file, help="Report only the findings that are not in this file."
        ),
        option(["--write-baseline"], type=file, help="Record the present findings in this file."),
        option(["--statistics"], is_flag=True, help="Count the findings of each rule."),
        option(["--exit-zero"], is_flag=True, help="Exit with 0 even if there are findings."),
        option(
            ["--requirements"], is_flag=True, help="Print the version and targets that files need."
        ),
        option(
            ["--explain"],
            metavar="NAME",
            shell_complete=_complete_topics,
            help="Explain a rule, a group, an opcode, a special register or a directive.",
        ),
        option(["--list-rules"], is_flag=True, help="List all rules."),
        option(
            ["--server"], is_flag=True, help="Be a language server on standard input and output."
        ),
        *shared_parameters(),
    ]


@click.command(
    "ptxlint", params=_parameters(), context_settings={"help_option_names": ["-h", "--help"]}
)
def command(**options: Any) -> int:
    """Check PTX files, and the inline asm in CUDA, C++, Python, Rust, Julia and LLVM IR files.

    PATHS are files and folders (default: the current folder), or `-` for standard input. A library,
    an object, an executable, a fatbin or a wheel that you name is checked for the PTX in it.

    \b
    Exit status:
      0  no findings
      1  findings
      2  bad usage or settings, or a file that could not be checked
    """
    if options["server"]:
        return _serve(options)
    if options["list_rules"] or options["explain"] is not None:
        from ptxlint.cli.explain import explain, list_rules

        print(list_rules() if options["list_rules"] else explain(options["explain"]))
        return CLEAN
    _refuse_conflicts(options)
    if options["requirements"]:
        from ptxlint.cli.requirements import show_requirements

        return show_requirements(Batch(options, flags(options), PTX_SUFFIXES, binaries=True))
    from ptxlint.cli.lint_run import LintRun

    return LintRun(options).run()


def _refuse_conflicts(options: Mapping[str, Any]) -> None:
    for one, others in _CONFLICTS.items():
        for other in others:
            if options[one] and options[other]:
                raise click.UsageError(f"--{one} does not go with --{other}".replace("_", "-"))
    output_format = options["output_format"]
    if options["diff"] and output_format and not options["output_file"]:
        raise click.UsageError("with --diff, --output-format needs --output-file")
    if options["statistics"] and output_format not in (None, "full", "concise", "json"):
        raise click.UsageError(f"--statistics has no {output_format} format")


def _serve(options: Mapping[str, Any]) -> int:
    from importlib.util import find_spec

    from ptxlint.problems import InputError

    if not find_spec("pygls"):
        raise InputError("the language server needs pygls: run `pip install 'ptxlint[server]'`")
    from ptxlint.server.protocol import serve

    return serve(lambda: settings_finder(options, flags(options)))
