"""The `ptxfmt` command."""

import sys
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from ptxlint.cli.batch import Batch, Done
from ptxlint.cli.options import format_options
from ptxlint.cli.process import finish
from ptxlint.cli.terminal import write_report
from ptxlint.formatting import ParseError, format_bytes, is_formatted
from ptxlint.inputs.discovery import PTX_SUFFIXES, File
from ptxlint.inputs.modules import ModuleText
from ptxlint.messages.wording import counted, printable
from ptxlint.problems import Problem, Severity, Span
from ptxlint.report import Report
from ptxlint.syntax.source import Source

if TYPE_CHECKING:
    from ptxlint.findings import Finding

_EXPLANATIONS = {
    "unformatted": "The file is not laid out as ptxfmt would.\n\nRun `ptxfmt` on it.",
    "syntax-error": "The file has a syntax error, so it cannot be formatted.",
}

# Whether a file changes, and its syntax error or, for a report, its first change.
_Verdict = tuple[bool, "Finding | None"]


def main() -> NoReturn:
    finish(_run)


def _run() -> int:
    options = format_options()
    batch = Batch(options, PTX_SUFFIXES)
    for path in (file.path for file in batch.files if file.host_suffix):
        batch.remark(f"skipped {path}: ptxfmt formats PTX files, not the asm in other languages")
    batch.files = [file for file in batch.files if not file.host_suffix]
    is_dry = options["check"] or options["diff"]
    prints = batch.stdin is not None and not is_dry
    verdicts = {file.path: it for file, [it] in batch.map(partial(_format, batch), prints).items()}
    changed = [path for path, (changes, _) in verdicts.items() if changes]
    findings = [it for _, it in verdicts.values() if it]
    if options["reports"]:
        report = Report(
            findings, list(verdicts), batch.failures, _EXPLANATIONS.__getitem__, "ptxfmt"
        )
        write_report(report, options, sys.stdout)
    elif options["check"] and not options["diff"]:
        for path in changed:
            print(printable(f"would reformat {path}"))
    errors = [it for it in findings if it.severity == "error"]
    batch.failures[:0] = [(f"{it.path}:{it.line}:{it.column}", it.message) for it in errors]
    batch.show_failures()
    parsed, failed = len(verdicts) - len(errors), len(batch.failures)
    if not prints and (parsed or failed > 1):
        counts = (
            (len(changed), "would be reformatted" if is_dry else "reformatted"),
            (parsed - len(changed), "already formatted" if is_dry else "left unchanged"),
            (failed, "could not be formatted"),
        )
        batch.remark(", ".join(f"{counted(it, 'file')} {what}" for it, what in counts if it))
    return batch.status(is_dry and bool(changed))


def _format(batch: Batch, file: File) -> Done[_Verdict]:
    options, data = batch.options, file.read()
    width, keeps = file.settings.line_length, file.settings.keep_lines
    try:
        if options["check"] and not (options["diff"] or options["reports"]):
            return Done([(not is_formatted(data, line_length=width, keep_lines=keeps), None)])
        new, finding = format_bytes(data, line_length=width, keep_lines=keeps), None
    except ParseError as error:
        problem = error.problem._replace(rule="syntax-error")
        new, finding = data, _finding(file, data, problem, "error")
    if new != data and options["reports"]:
        finding = _finding(file, data, _first_change(data, new), "warning")
    only_checks = options["check"] and not options["diff"]
    return Done([(new != data, finding)], b"" if only_checks else batch.save(file, data, new))


def _first_change(data: bytes, formatted: bytes) -> Problem:
    start = 0
    for old, new in zip(data.split(b"\n"), formatted.split(b"\n"), strict=False):
        if old != new:
            break
        start += len(old) + 1
    span = Span(min(start, len(data)), min(start + len(old.rstrip(b"\r")), len(data)))
    message = "the file would be reformatted, starting here"
    return Problem(span, message, "run `ptxfmt` on it", rule="unformatted")


def _finding(file: File, data: bytes, problem: Problem, severity: Severity) -> "Finding":
    from ptxlint.linting.locating import Locator

    return Locator(Source(data), ModuleText.named(file.path)).finding(problem, severity)
