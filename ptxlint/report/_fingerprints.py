"""What identifies a finding when the lines around it move."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from ptxlint.findings import Finding


def fingerprints(findings: Iterable[Finding], paths: dict[str, str]) -> Iterator[str]:
    """A different digest for each finding. `paths` gives the stable name of each path."""
    seen: dict[tuple[str, str, str], int] = {}
    for finding in findings:
        key = paths[finding.path], finding.rule, finding.code
        count = seen[key] = seen.get(key, 0) + 1
        yield sha256(ascii((*key, count)).encode()).hexdigest()[:32]
