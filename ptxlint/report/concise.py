"""A line for each finding, as compilers print them."""

from collections.abc import Iterator

from ptxlint.report import Report
from ptxlint.report._style import Style
from ptxlint.text import printable


def render(report: Report) -> Iterator[str]:
    style = Style(report.color)
    for finding in report.findings:
        place = style("strong", printable(f"{finding.path}:{finding.line}:{finding.column}:"))
        label = style(finding.severity, f"{finding.severity}[{finding.rule}]:")
        origin = f" (from {finding.origin})" if finding.origin else ""
        yield f"{place} {label} {printable(finding.message + origin)}\n"
