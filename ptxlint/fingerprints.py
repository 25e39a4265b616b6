"""What identifies a finding when the lines around it move."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from ptxlint.findings import Finding


def fingerprints(findings: Iterable[Finding], paths: dict[str, str]) -> Iterator[str]:
    """A different digest for each finding. `paths` gives the stable name of each path."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for finding in findings:
        key = paths[finding.path], finding.rule, finding.code
        seen[key] += 1
        yield sha256(ascii((*key, seen[key])).encode()).hexdigest()[:32]
