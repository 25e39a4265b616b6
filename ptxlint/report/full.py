"""Each finding with its source lines, carets and advice."""

from collections.abc import Callable, Iterator
from unicodedata import combining, east_asian_width

from ptxlint.findings import Finding, Place
from ptxlint.messages.wording import printable
from ptxlint.report import Report

Style = Callable[[str, str], str]  # Colours a text by its role.


def render(report: Report) -> Iterator[str]:
    for finding in report.findings:
        yield "\n".join(_lines(finding, report.style)) + "\n\n"


def _lines(finding: Finding, style: Style) -> Iterator[str]:
    label = style(finding.severity, f"{finding.severity}[{finding.rule}]")
    yield label + style("strong", f": {printable(finding.message)}")
    main = finding.as_place("")
    by_path = {main.path: [main]}
    for place in finding.related:
        if place.snippet:
            by_path.setdefault(place.path, []).append(place)
    margin = " " * len(str(max(it.line for places in by_path.values() for it in places)))
    for path, places in by_path.items():
        arrow = style("frame", "-->" if path == main.path else ":::")
        yield f"{margin}{arrow} {printable(path)}:{places[0].line}:{places[0].column}"
        marks = [(it, finding.severity if it is main else "frame") for it in places]
        yield from _source_lines(sorted(marks, key=lambda it: it[0].line), margin, style)
    for title, text in _footnotes(finding):
        yield f"{margin} {style('frame', '=')} {style('strong', title)}: {printable(text)}"


def _source_lines(marks: list[tuple[Place, str]], margin: str, style: Style) -> Iterator[str]:
    """Each mark is a place, and the role that gives its colour."""
    bar = style("frame", f"{margin} |")
    shown: tuple[int, str] | None = None
    for place, role in marks:
        if not place.snippet:
            continue
        line, (text, start, end) = place.line, place.snippet
        if not shown:
            yield bar
        elif line > shown[0] + 1:
            yield style("frame", "...")
        if shown != (line, text):
            yield f"{style('frame', f'{line:>{len(margin)}} |')} {_visible(text)}".rstrip()
        shown = line, text
        underline = ("-" if role == "frame" else "^") * max(1, _width(text[start:end]))
        note = f"{underline} {printable(place.message)}".rstrip()
        yield f"{bar} {' ' * _width(text[:start])}{style(role, note)}"


def _footnotes(finding: Finding) -> Iterator[tuple[str, str]]:
    if finding.origin:
        yield "from", str(finding.origin)
    elif finding.function:
        yield "in", f"`{finding.function}`"
    for place in finding.related:
        if not place.snippet:
            yield "ptx", f"{place.message} ({place.path}:{place.line})"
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
