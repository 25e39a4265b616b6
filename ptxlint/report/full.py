"""Each finding with its source lines, carets and advice."""

from collections.abc import Iterator
from unicodedata import combining, east_asian_width

from ptxlint.findings import Finding, Snippet
from ptxlint.messages.wording import printable
from ptxlint.report import Report
from ptxlint.report._style import Style

_Mark = tuple[int, Snippet, str, str]  # A line's number and text, the role, and a label.


def render(report: Report) -> Iterator[str]:
    style = Style(report.color)
    for finding in report.findings:
        yield "\n".join(_lines(finding, style)) + "\n\n"


def _lines(finding: Finding, style: Style) -> Iterator[str]:
    marks: list[_Mark] = [(it.line, it.snippet, "frame", it.message) for it in finding.related]
    if finding.snippet:
        marks.insert(0, (finding.line, finding.snippet, finding.severity, ""))
    marks.sort(key=lambda mark: mark[0])
    margin = " " * len(str(marks[-1][0] if marks else finding.line))
    label = style(finding.severity, f"{finding.severity}[{finding.rule}]")
    yield label + style("strong", f": {printable(finding.message)}")
    place = f"{printable(finding.path)}:{finding.line}:{finding.column}"
    yield f"{margin}{style('frame', '-->')} {place}"
    yield from _source_lines(marks, margin, style)
    for title, text in _footnotes(finding):
        yield f"{margin} {style('frame', '=')} {style('strong', title)}: {printable(text)}"


def _source_lines(marks: list[_Mark], margin: str, style: Style) -> Iterator[str]:
    bar = style("frame", f"{margin} |")
    if marks:
        yield bar
    shown: tuple[int, str] | None = None
    for line, (text, start, end), role, label in marks:
        if shown and line > shown[0] + 1:
            yield style("frame", "...")
        if shown != (line, text):
            yield f"{style('frame', f'{line:>{len(margin)}} |')} {_visible(text)}".rstrip()
        shown = line, text
        underline = ("-" if role == "frame" else "^") * max(1, _width(text[start:end]))
        note = f"{underline} {printable(label)}".rstrip()
        yield f"{bar} {' ' * _width(text[:start])}{style(role, note)}"


def _footnotes(finding: Finding) -> Iterator[tuple[str, str]]:
    if finding.origin:
        yield "from", str(finding.origin)
    for line in (finding.help or "").splitlines():
        yield "help", line
    if finding.fix:
        yield "fix" if finding.fix.safe else "unsafe fix", finding.fix.title


def _visible(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    """The cells that part of a line takes on a terminal."""
    shown = _visible(text)
    if shown.isascii():
        return len(shown)
    return sum(0 if combining(it) else 1 + (east_asian_width(it) in "WF") for it in shown)
