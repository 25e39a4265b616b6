"""One array, with a line for each finding."""

from collections.abc import Iterator
from typing import Any

from ptxlint.findings import Finding, Place
from ptxlint.report import Report
from ptxlint.report._arrays import array


def render(report: Report) -> Iterator[str]:
    yield from array(map(_entry, report.findings))
    yield "\n"


def _entry(finding: Finding) -> dict[str, Any]:
    entry = _fields(finding)
    del entry["code"]
    if fix := finding.fix:
        entry["fix"] = fix._asdict() | {"edits": [edit._asdict() for edit in fix.edits]}
    entry["related"] = [_fields(place) for place in finding.related]
    entry["origin"] = finding.origin and finding.origin._asdict()
    return entry


def _fields(located: Finding | Place) -> dict[str, Any]:
    fields = located._asdict()
    del fields["snippet"]
    return fields
