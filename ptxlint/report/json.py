"""One array, with a line for each finding."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ptxlint.findings import Finding, Place, Repair, Replacement
from ptxlint.report import Report


def render(report: Report) -> Iterator[str]:
    return array(map(_entry, report.findings))


def array(entries: Iterable[object]) -> Iterator[str]:
    """An entry a line. All that is not ASCII is escaped, so any terminal or encoding will do."""
    encode = json.JSONEncoder(check_circular=False).encode
    separator = "\n"
    yield "["
    for entry in entries:
        yield separator + encode(entry)
        separator = ",\n"
    yield "]\n" if separator == "\n" else "\n]\n"


def _entry(finding: Finding) -> dict[str, Any]:
    return {
        **_place(finding),
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "help": finding.help,
        "fix": finding.fix and _fix(finding.fix),
        "related": [
            {**_place(it), "message": it.message, "frames": list(map(_place, it.frames))}
            for it in finding.related
        ],
        "origin": finding.origin and finding.origin._asdict(),
        "function": finding.function or None,
        "frames": list(map(_place, finding.frames)),
        "copies": finding.copies,
    }


def _place(place: Finding | Place) -> dict[str, Any]:
    return {"path": place.path, **_region(place)}


def _fix(fix: Repair) -> dict[str, Any]:
    edits = [{**_region(edit), "text": edit.text} for edit in fix.edits]
    return {"title": fix.title, "safe": fix.safe, "edits": edits}


def _region(place: Finding | Place | Replacement) -> dict[str, int]:
    return {key: getattr(place, key) for key in ("line", "column", "end_line", "end_column")}
