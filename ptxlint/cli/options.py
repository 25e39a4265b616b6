"""The command lines of `ptxlint` and `ptxfmt`, as click reads them."""

import os
import sys
from typing import Any

import click

from ptxlint import __version__
from ptxlint.cli.process import FAILED, Options
from ptxlint.problems import SEVERITIES
from ptxlint.project.settings import LINE_LENGTHS
from ptxlint.report import FORMATS

_PATH = click.Path(readable=False)
_LINT_HELP = """\
Check PTX files, and the inline asm in CUDA, C++, Python, Rust, Julia and LLVM IR files.

PATHS are files and folders (default: the current folder), or `-` for standard input. A library,
an object, an executable, a fatbin or a wheel that you name is checked for the PTX in it.

\b
Exit status:
  0  no findings
  1  findings
  2  bad usage or settings, or a file that could not be checked
"""
_FORMAT_HELP = """\
Format PTX files in place. Only white space changes.

PATHS are files and folders (default: the current folder), or `-` to format standard input to
standard output.

\b
Exit status:
  0  all files are formatted
  1  with --check or --diff, some would change
  2  a file could not be read, parsed or written
"""
_LINT_CONFLICTS = {
    "requirements": (
        *("fix", "diff", "link", "statistics"),
        *("write_baseline", "output_format", "output_file"),
    ),
    "write_baseline": ("fix", "diff", "statistics", "output_format", "output_file"),
    "diff": ("statistics",),
}


def lint_options() -> Options:
    rules = {"multiple": True, "metavar": "RULES", "shell_complete": _complete_rules}
    parameters = [
        _option(
            "--severity",
            "Run only the rules at this level or above (default: warning).",
            type=click.Choice(SEVERITIES),
        ),
        _option("--select", "Run only these rules or groups, separated by commas.", **rules),
        _option("--extend-select", "Run these too.", **rules),
        _option("--ignore", "Do not run these.", **rules),
        _list("--arch", "TARGETS", "Check for these GPUs: sm_80,sm_90a."),
        _option("--cuda", "Check for this toolkit, such as 12.4.", metavar="RELEASE"),
        _list("--declared-elsewhere", "NAMES", "Names or patterns that need no declaration."),
        _switch(
            "handwritten", "Whether people wrote the files (default: unless they look compiled)."
        ),
        _flag("--link", "Take the modules as one program, and report what nvlink rejects."),
        _flag("--fix", "Apply the fixes that have a single right answer."),
        _flag("--diff", "Print the fixes as a diff, and write nothing."),
        _flag("--unsafe-fixes", "Include the fixes that guess at intent."),
        _option("--baseline", "Report only the findings that are not in this file.", type=_PATH),
        _option("--write-baseline", "Record the present findings in this file.", type=_PATH),
        _flag("--statistics", "Count the findings of each rule."),
        _flag("--exit-zero", "Exit with 0 even if there are findings."),
        _flag("--requirements", "Print the version and targets that files need."),
        _option(
            "--explain",
            "Explain a rule, a group, an opcode, a special register or a directive.",
            metavar="NAME",
            shell_complete=_complete_topics,
        ),
        _flag("--list-rules", "List all rules."),
        _flag("--server", "Be a language server on standard input and output."),
    ]
    return _parse(click.Command("ptxlint", None, _for_lint, parameters, _LINT_HELP))


def _for_lint(**options: Any) -> Options:
    for one, others in _LINT_CONFLICTS.items():
        for other in others:
            if options[one] and options[other]:
                raise click.UsageError(f"--{one} does not go with --{other}".replace("_", "-"))
    output_format = options["output_format"]
    if options["diff"] and output_format and not options["output_file"]:
        raise click.UsageError("with --diff, --output-format needs --output-file")
    if options["statistics"] and output_format not in (None, "full", "concise", "json"):
        raise click.UsageError(f"--statistics has no {output_format} format")
    return Options(options)


def _complete_rules(_context: click.Context, _option: click.Parameter, start: str) -> list[str]:
    from ptxlint.checks.registry import Registry

    done, comma, last = start.rpartition(",")
    return [done + comma + name for name in Registry().names() if name.startswith(last)]


def _complete_topics(_context: click.Context, _option: click.Parameter, start: str) -> list[str]:
    from ptxlint.cli.explain import topics

    return [name for name in topics() if name.startswith(start)]


def format_options() -> Options:
    parameters = [
        _flag("--check", "Write nothing; name the files that would change."),
        _flag("--diff", "Write nothing; print the changes as a unified diff."),
        _option(
            "--line-length",
            "Wrap statements at this many columns (default: 100).",
            type=click.IntRange(LINE_LENGTHS[0], LINE_LENGTHS[-1]),
        ),
        _switch(
            "keep-lines",
            "Keep each line break and the nesting, and wrap nothing. For PTX written by hand.",
        ),
    ]
    return _parse(click.Command("ptxfmt", None, _for_format, parameters, _FORMAT_HELP))


def _for_format(**options: Any) -> Options:
    reports = bool(options["output_format"] or options["output_file"])
    if reports and not (options["check"] or options["diff"]):
        raise click.UsageError("--output-format and --output-file need --check")
    if reports and options["diff"] and not options["output_file"]:
        raise click.UsageError("--diff and --output-format cannot share standard output")
    return Options(options, reports=reports)


def _parse(command: click.Command) -> Options:
    """With what both commands take. It exits after help, a version, completions or bad usage."""
    command.params += [
        click.Argument(["paths"], nargs=-1, type=_PATH),
        _option("--output-format", "How findings are written.", type=click.Choice(FORMATS)),
        _option("-o --output-file", "Write the findings to this file.", type=_PATH),
        _option("--config", "Use this settings file for all files.", type=_PATH),
        _flag("--isolated", "Use no settings file."),
        _list("--exclude", "PATTERN", "Replace that setting."),
        _list("--extend-exclude", "PATTERN", "Exclude this too."),
        _flag("--force-exclude", "Exclude even files that are named."),
        _switch("respect-gitignore", "In folders, skip what git ignores (the default)."),
        _option("--stdin-filename", "The name of what `-` reads.", type=_PATH),
        _option("-j --jobs", "The number of processes.", type=click.IntRange(1)),
        _flag("-q --quiet", "Print no summary and no progress."),
        _flag("-v --verbose", "Name what is left out or not checked."),
    ]
    click.version_option(__version__, "-V", "--version", message="%(prog)s %(version)s")(command)
    try:
        result = command.main(
            prog_name=command.name,
            standalone_mode=False,
            windows_expand_args=False,
            help_option_names=["-h", "--help"],
        )
    except click.ClickException as error:
        error.show()
        sys.exit(FAILED)
    except click.Abort:
        raise KeyboardInterrupt from None
    except SystemExit:  # click exits by itself after completing, and on a closed pipe.
        if f"_{command.name}_COMPLETE".upper() in os.environ:
            raise
        raise BrokenPipeError from None
    return result if isinstance(result, Options) else sys.exit(result)


def _option(names: str, text: str, **traits: Any) -> click.Parameter:
    return click.Option(names.split(), help=text, **traits)


def _flag(names: str, text: str) -> click.Parameter:
    return _option(names, text, is_flag=True)


def _switch(name: str, text: str) -> click.Parameter:
    return _option(f"--{name}/--no-{name}", text, default=None)


def _list(name: str, metavar: str, text: str) -> click.Parameter:
    return _option(name, text, multiple=True, metavar=metavar)
