"""A GitLab Code Quality report."""

from collections.abc import Iterator

from ptxlint.messages.wording import printable
from ptxlint.project.git import RepositoryPaths
from ptxlint.report import Report
from ptxlint.report._arrays import array
from ptxlint.report._fingerprints import fingerprints

_SEVERITIES = {"error": "critical", "warning": "major", "note": "info"}


def render(report: Report) -> Iterator[str]:
    paths = RepositoryPaths()
    yield from array(
        {
            "description": printable(finding.message if finding.origin else finding.headline),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": paths[finding.path].encode(errors="replace").decode(),
                "lines": {"begin": finding.line, "end": finding.end_line},
            },
        }
        for finding, fingerprint in zip(
            report.findings, fingerprints(report.findings, paths), strict=True
        )
    )
