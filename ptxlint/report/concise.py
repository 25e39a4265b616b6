"""A line for each finding, as compilers print them."""

from collections.abc import Iterator

from ptxlint.messages.wording import printable
from ptxlint.report import Report


def render(report: Report) -> Iterator[str]:
    for finding in report.findings:
        # In a GitHub log, a line that starts with `::` is a command.
        path = f"./{finding.path}" if finding.path.lstrip().startswith("::") else finding.path
        place = report.style("strong", printable(f"{path}:{finding.line}:{finding.column}:"))
        label = report.style(finding.severity, f"{finding.severity}[{finding.rule}]:")
        yield f"{place} {label} {printable(finding.headline)}\n"
