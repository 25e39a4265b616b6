"""A GitLab Code Quality report."""

from collections.abc import Iterator

from ptxlint.messages.wording import printable
from ptxlint.report import Report
from ptxlint.report.json import array

_SEVERITIES = {"error": "critical", "warning": "major", "note": "info"}


def render(report: Report) -> Iterator[str]:
    yield from array(
        {
            "description": printable(finding.message if finding.origin else finding.headline),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": report.in_repository[finding.path].encode(errors="replace").decode(),
                "lines": {"begin": finding.line, "end": finding.end_line},
            },
        }
        for finding, fingerprint in report.fingerprinted()
    )
