"""JUnit XML: a suite for each file, with a failed case for each finding."""

from collections.abc import Iterator
from html import escape

from ptxlint.findings import Finding
from ptxlint.messages.wording import printable
from ptxlint.problems import CALLED_FROM
from ptxlint.report import Report


def render(report: Report) -> Iterator[str]:
    failures = dict(report.failures)
    by_path: dict[str, list[Finding]] = {path: [] for path in (*report.paths, *failures)}
    for finding in report.findings:
        by_path.setdefault(finding.path, []).append(finding)
    tests = sum(len(findings) or 1 for findings in by_path.values())
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f"<testsuites {_counts(report.tool, tests, len(report.findings), len(failures))}>\n"
    for path, findings in by_path.items():
        name = _text(report.in_repository[path])
        counts = _counts(name, len(findings) or 1, len(findings), int(path in failures))
        yield f"  <testsuite {counts}>\n"
        for finding in findings:
            yield _failed_case(finding, name)
        if not findings:
            error = f'<error message="{_text(failures[path])}"/>' if path in failures else ""
            yield f'    <testcase name="{report.tool}" classname="{name}">{error}</testcase>\n'
        yield "  </testsuite>\n"
    yield "</testsuites>\n"


def _counts(name: str, tests: int, failures: int, errors: int) -> str:
    return f'name="{name}" tests="{tests}" failures="{failures}" errors="{errors}"'


def _failed_case(finding: Finding, file: str) -> str:
    # Readers merge cases of one name, so it holds the place.
    name = f"{finding.rule} at {finding.line}:{finding.column}"
    name += "".join(f" from {it.line}" for it in finding.related if it.message == CALLED_FROM)
    message = _text(finding.message)
    lines = f"{file}:{finding.line}:{finding.column}: {message}", *map(_text, finding.details)
    body = "\n".join(lines)
    return (
        f'    <testcase name="{name}" classname="{file}" file="{file}" line="{finding.line}">'
        f'<failure type="{finding.severity}" message="{message}">{body}</failure></testcase>\n'
    )


def _text(text: str) -> str:
    """XML has no way to write most control characters."""
    return escape(printable(text)).encode("ascii", "xmlcharrefreplace").decode()
