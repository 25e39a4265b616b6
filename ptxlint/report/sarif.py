"""SARIF 2.1.0, as GitHub code scanning reads it."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ptxlint import __version__
from ptxlint.findings import Finding, Place, Repair, Replacement
from ptxlint.messages.wording import printable
from ptxlint.problems import SEVERITIES
from ptxlint.project.git import RepositoryPaths
from ptxlint.report import Report

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LONGEST_DESCRIPTION = 1024
_MOST_RESULTS = 25_000  # GitHub refuses a run with more.

_Json = dict[str, Any]


def render(report: Report) -> Iterator[str]:
    paths = report.in_repository
    levels = {finding.rule: finding.severity for finding in report.findings}
    rules = [_rule(name, level, report.explain(name)) for name, level in levels.items()]
    indices = {name: index for index, name in enumerate(levels)}
    results = list(report.fingerprinted())
    if len(results) > _MOST_RESULTS:
        results.sort(key=lambda it: SEVERITIES.index(it[0].severity))
        report.warnings.append(
            f"the SARIF holds the gravest {_MOST_RESULTS} of {len(results)} findings, "
            "which is the most that GitHub takes"
        )
    notifications = [
        {
            "level": "error",
            "message": _message(reason),
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(paths[path])}}],
        }
        for path, reason in report.failures
    ] + [{"level": "warning", "message": _message(it)} for it in report.warnings]
    run = {
        "tool": {"driver": {"name": report.tool, "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not report.failures,
                "toolExecutionNotifications": notifications,
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, paths, indices[finding.rule], digest)
            for finding, digest in results[:_MOST_RESULTS]
        ],
    }
    yield json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _artifact(path: str) -> _Json:
    return {"uri": Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))}


def _message(*lines: str) -> _Json:
    """Brackets would start a link, and braces a placeholder."""
    text = "\n".join(map(printable, lines)).replace("\\", "\\\\")
    text = text.replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _rule(name: str, level: str, text: str) -> _Json:
    prose = [" ".join(part.split()) for part in text.partition("```")[0].split("\n\n")]
    return {
        "id": name,
        "shortDescription": {"text": prose[0][:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": " ".join(prose[:2])[:_LONGEST_DESCRIPTION]},
        "help": {"text": text, "markdown": text},
        "defaultConfiguration": {"level": level},
    }


def _result(finding: Finding, paths: RepositoryPaths, rule_index: int, digest: str) -> _Json:
    result: _Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(finding.message, *finding.details),
        "locations": [_location(finding, paths)],
        # upload-sarif adds `primaryLocationLineHash`, and warns of any value but its own.
        "partialFingerprints": {"statementHash/v1": digest},
    }
    if finding.related:
        result["relatedLocations"] = [
            {"id": index, "message": _message(place.message), **_location(place, paths)}
            for index, place in enumerate(finding.related)
        ]
    if finding.fix:
        result["fixes"] = [_fix(finding.fix, _artifact(paths[finding.path]))]
    return result


def _location(place: Finding | Place, paths: RepositoryPaths) -> _Json:
    artifact = _artifact(paths[place.path])
    return {"physicalLocation": {"artifactLocation": artifact, "region": _region(place)}}


def _region(place: Finding | Place | Replacement) -> _Json:
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }


def _fix(fix: Repair, artifact: _Json) -> _Json:
    replacements = [
        {"deletedRegion": _region(edit), "insertedContent": {"text": edit.text}}
        for edit in fix.edits
    ]
    return {
        "description": _message(fix.title),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        "properties": {"safe": fix.safe},
    }
