"""The `ptxfmt` command."""

from typing import TYPE_CHECKING, Any, NoReturn

import click

from ptxlint.cli.batch import Batch
from ptxlint.cli.process import CLEAN, FAILED, FINDINGS, run
from ptxlint.cli.shared_options import shared_parameters
from ptxlint.cli.terminal import complain, say, write_code, write_report
from ptxlint.formatting import ParseError, format_bytes, is_formatted
from ptxlint.inputs.discovery import PTX_SUFFIXES, File
from ptxlint.inputs.modules import ModuleText
from ptxlint.messages.wording import counted, printable
from ptxlint.problems import Problem, Severity, Span
from ptxlint.project.settings import LINE_LENGTHS
from ptxlint.report import Report
from ptxlint.syntax.source import Source

if TYPE_CHECKING:
    from ptxlint.findings import Finding

_EXPLANATIONS = {
    "unformatted": "The file is not laid out as ptxfmt would.\n\nRun `ptxfmt` on it.",
    "syntax-error": "The file has a syntax error, so it cannot be formatted.",
}


class _Outcome:
    def __init__(self) -> None:
        self.changed = False
        self.output = b""  # A diff, or what standard input becomes.
        self.syntax_error: tuple[str, str] | None = None  # The place and the message.
        self.finding: Finding | None = None


class _Job:
    """What is done with each file, perhaps in another process."""

    def __init__(
        self, *, writes: bool, prints: bool, reports: bool, diff_folder: str | None
    ) -> None:
        self._writes, self._prints, self._reports = writes, prints, reports
        self._diff_folder = diff_folder

    def __call__(self, file: File, data: bytes) -> _Outcome:
        outcome = _Outcome()
        line_length, keep_lines = file.settings.line_length, file.settings.keep_lines
        try:
            if not (self._writes or self._prints or self._reports or self._diff_folder):
                outcome.changed = not is_formatted(
                    data, line_length=line_length, keep_lines=keep_lines
                )
                return outcome
            formatted = format_bytes(data, line_length=line_length, keep_lines=keep_lines)
        except ParseError as error:
            return self._refused(file.path, data, error)
        outcome.changed = formatted != data
        if self._prints:
            outcome.output = formatted
        if outcome.changed and self._writes:
            from ptxlint.project.writing import write_safely

            write_safely(file.path, formatted, was=data)
        if outcome.changed and self._diff_folder:
            from ptxlint.project.diffs import unified_diff

            outcome.output = unified_diff(file.path, data, formatted, self._diff_folder)
        if outcome.changed and self._reports:
            outcome.finding = _finding(file.path, data, _first_change(data, formatted), "warning")
        return outcome

    def _refused(self, path: str, data: bytes, error: ParseError) -> _Outcome:
        outcome = _Outcome()
        outcome.syntax_error = f"{path}:{error.line}:{error.column}", error.problem.message
        if self._reports:
            problem = error.problem._replace(rule="syntax-error")
            outcome.finding = _finding(path, data, problem, "error")
        return outcome


def _first_change(data: bytes, formatted: bytes) -> Problem:
    start = 0
    for old, new in zip(data.split(b"\n"), formatted.split(b"\n"), strict=False):
        if old != new:
            break
        start += len(old) + 1
    span = Span(min(start, len(data)), min(start + len(old.rstrip(b"\r")), len(data)))
    message = "the file would be reformatted, starting here"
    return Problem(span, message, "run `ptxfmt` on it", rule="unformatted")


def _finding(path: str, data: bytes, problem: Problem, severity: Severity) -> "Finding":
    from ptxlint.linting.locating import Locator

    return Locator(Source(data), ModuleText.named(path).lines).finding(problem, severity)


@click.command(
    "ptxfmt", params=shared_parameters(), context_settings={"help_option_names": ["-h", "--help"]}
)
@click.option("--check", is_flag=True, help="Write nothing; name the files that would change.")
@click.option("--diff", is_flag=True, help="Write nothing; print the changes as a unified diff.")
@click.option(
    "--line-length",
    type=click.IntRange(LINE_LENGTHS[0], LINE_LENGTHS[-1]),
    help="Wrap statements at this many columns (default: 100).",
)
@click.option(
    "--keep-lines/--no-keep-lines",
    default=None,
    help="Keep each line break and the nesting, and wrap nothing. For PTX written by hand.",
)
def command(check: bool, diff: bool, **options: Any) -> int:
    """Format PTX files in place. Only white space changes.

    PATHS are files and folders (default: the current folder), or `-` to format standard input to
    standard output.

    \b
    Exit status:
      0  all files are formatted
      1  with --check or --diff, some would change
      2  a file could not be read, parsed or written
    """
    is_dry = check or diff
    reports = bool(options["output_format"] or options["output_file"])
    if reports and not is_dry:
        raise click.UsageError("--output-format and --output-file need --check")
    if reports and diff and not options["output_file"]:
        raise click.UsageError("--diff and --output-format cannot share standard output")
    flags = {key: options[key] for key in ("line_length", "keep_lines")}
    inputs = Batch(options, flags, PTX_SUFFIXES)
    _drop_host_files(inputs, options["quiet"])
    prints = inputs.stdin is not None and not is_dry
    folder = inputs.diff_folder() if diff else None
    job = _Job(writes=not (is_dry or prints), prints=prints, reports=reports, diff_folder=folder)
    results = inputs.map(job)
    done = [(file, outcome) for file, outcome in results if not outcome.syntax_error]
    changed = [file.path for file, outcome in done if outcome.changed]

    if inputs.stdin is not None and prints and not done:
        write_code(inputs.stdin)  # An editor replaces its buffer with whatever we print.
    write_code(b"".join(outcome.output for _, outcome in done))
    if reports:
        _report(results, inputs, options)
    elif not diff and check:
        for path in changed:
            print(printable(f"would reformat {path}"))
    failed = _show_failures(results, inputs)
    if not (options["quiet"] or prints) and (done or failed > 1):
        say(_summary(len(changed), len(done) - len(changed), failed, is_dry))
    return FAILED if failed else FINDINGS if is_dry and changed else CLEAN


def _drop_host_files(inputs: Batch, quiet: bool) -> None:
    ptx = []
    for file in inputs.files:
        if not file.host_suffix:
            ptx.append(file)
        elif not quiet:
            say(f"skipped {file.path}: ptxfmt formats PTX files, not the asm in other languages")
    inputs.files = ptx


def _report(results: list[tuple[File, _Outcome]], inputs: Batch, options: dict[str, Any]) -> None:
    findings = [outcome.finding for _, outcome in results if outcome.finding]
    paths = [file.path for file, _ in results]
    report = Report(findings, paths, inputs.failures, _EXPLANATIONS, tool="ptxfmt")
    write_report(report, options["output_format"] or "full", options["output_file"])


def _show_failures(results: list[tuple[File, _Outcome]], inputs: Batch) -> int:
    """Returns how many there are."""
    syntax_errors = [outcome.syntax_error for _, outcome in results if outcome.syntax_error]
    for place, message in syntax_errors:
        complain(message, place)
    inputs.show_failures()
    return len(syntax_errors) + len(inputs.failures)


def _summary(changed: int, unchanged: int, failed: int, is_dry: bool) -> str:
    counts = (
        (changed, "would be reformatted" if is_dry else "reformatted"),
        (unchanged, "already formatted" if is_dry else "left unchanged"),
        (failed, "could not be formatted"),
    )
    return ", ".join(f"{counted(count, 'file')} {what}" for count, what in counts if count)


def main() -> NoReturn:
    run(command)
