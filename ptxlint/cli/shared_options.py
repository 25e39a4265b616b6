"""The argument and the options that both commands take."""

import click

from ptxlint import __version__
from ptxlint.report import FORMATS


def shared_parameters() -> list[click.Parameter]:
    """For `click.command(params=...)`. The callback gets them in its `**options`."""
    option, file = click.Option, click.Path(readable=False)
    return [
        click.Argument(["paths"], nargs=-1, type=file),
        option(["--output-format"], type=click.Choice(FORMATS), help="How findings are written."),
        option(["-o", "--output-file"], type=file, help="Write the findings to this file."),
        option(["--config"], type=file, help="Use this settings file for all files."),
        option(["--isolated"], is_flag=True, help="Use no settings file."),
        option(["--exclude"], multiple=True, metavar="PATTERN", help="Replace that setting."),
        option(["--extend-exclude"], multiple=True, metavar="PATTERN", help="Exclude this too."),
        option(["--force-exclude"], is_flag=True, help="Exclude even files that are named."),
        option(
            ["--respect-gitignore/--no-respect-gitignore"],
            default=None,
            help="In folders, skip what git ignores (the default).",
        ),
        option(["--stdin-filename"], type=file, help="The name of what `-` reads."),
        option(["-j", "--jobs"], type=click.IntRange(1), help="The number of processes."),
        option(["-q", "--quiet"], is_flag=True, help="Print no summary and no progress."),
        option(["-v", "--verbose"], is_flag=True, help="Name what is left out or not checked."),
        option(
            ["-V", "--version"],
            is_flag=True,
            is_eager=True,
            expose_value=False,
            callback=_show_version,
            help="Show the version and exit.",
        ),
    ]


def _show_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        print(f"{context.command.name} {__version__}")
        context.exit()
