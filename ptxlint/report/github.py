"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterator

from ptxlint.messages.wording import printable
from ptxlint.report import Report

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render(report: Report) -> Iterator[str]:
    for finding in report.findings:
        path = report.in_repository[finding.path]
        properties = f"file={_property(path)},line={finding.line},endLine={finding.end_line}"
        if finding.line == finding.end_line:  # GitHub refuses columns otherwise.
            properties += f",col={finding.column},endColumn={finding.end_column}"
        properties += f",title={report.tool} ({finding.rule})"
        # The log shows only the message, so it names the place too.
        lines = f"{path}:{finding.line}:{finding.column}: {finding.message}", *finding.details
        message = _data("\n".join(map(printable, lines)))
        yield f"::{_COMMANDS[finding.severity]} {properties}::{message}\n"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
