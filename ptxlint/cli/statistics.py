"""`--statistics`: how often each rule fires, in place of the findings."""

from collections import Counter
from collections.abc import Iterator

from ptxlint.report import Report
from ptxlint.report._arrays import array


class Statistics(Report):
    def render(self, output_format: str) -> Iterator[str]:
        counts = Counter((it.rule, it.severity) for it in self.findings)
        fixable = Counter(it.rule for it in self.findings if it.fix and it.fix.safe)
        rows = [
            {"rule": rule, "severity": severity, "count": count, "fixable": fixable[rule]}
            for (rule, severity), count in sorted(counts.items(), key=lambda it: (-it[1], it[0]))
        ]
        if output_format == "json":
            yield from array(rows)
            return
        for row in rows:
            note = f"  ({row['fixable']} fixable)" if row["fixable"] else ""
            yield f"{row['count']:>6}  {row['severity']:7}  {row['rule']}{note}\n"
