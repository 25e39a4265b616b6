"""What identifies a finding when the lines around it move."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from ptxlint.findings import Finding
from ptxlint.syntax.trivia import blank_comments


def code_of(finding: Finding) -> str:
    """The finding's line without white space and comments, which reformatting may change."""
    if finding.snippet is None:
        return ""
    text, start, end = finding.snippet
    # A place inside a comment, such as a suppression, is known by its own text.
    return "".join((blank_comments(text).strip() or text[start:end]).split())


def fingerprints(findings: Iterable[Finding], paths: dict[str, str]) -> Iterator[str]:
    """A different digest for each finding. `paths` gives the stable name of each path."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for finding in findings:
        key = paths[finding.path], finding.rule, code_of(finding)
        seen[key] += 1
        yield sha256(ascii((*key, seen[key])).encode()).hexdigest()[:32]
