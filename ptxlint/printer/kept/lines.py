"""The author's lines, with the canonical spaces between their tokens."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ptxlint.printer.comments import SPACE, STRING, SWITCH, TRIVIA, margin_of, tidy
from ptxlint.printer.elements import INDENT, PADDING
from ptxlint.printer.entries import CLOSE, COMMENTS, HASH, LABEL, OPEN, STATEMENT, Entry
from ptxlint.printer.memo import Memo
from ptxlint.printer.splicing import end_of_same_code

CONTINUED = "+"  # The kind of each further part of a statement, after a line end or a comment.
COMMENT = "/"  # Here all comments are of one kind.
_PART = re.compile(rf'(\s*+)(?:({TRIVIA})|((?:{STRING}|[^\n/#"]++|(?!/[/*]|#).)+))', re.ASCII)
# The space before the first name of a declaration or a parameter.
_NAME_COLUMN = re.compile(r"\A(?:\.(?!entry|func)\S+(?: \d\w*)? ){2,}(?=[\w$%])")


class Bracket(NamedTuple):
    """An open bracket, or the statement itself."""

    line: "KeptLine"
    first_item: int | None  # Its offset in the line's code, if it is on that line.


class KeptLine:
    """One line that is not blank. The passes of `kept_lines` fill it in."""

    def __init__(self, space: str) -> None:
        self.is_apart = space.count("\n") > 1  # It has a blank line above it.
        self.paragraph = 0  # A number that grows at each blank line, brace and list of rows.
        self.margin = margin_of(space)
        self.column = 0  # Where the author starts it.
        self.indent = 0  # Where we do.
        self.kinds = ""  # Of the entries in `code`, without comments.
        self.prefix = ""  # A label or a guard that hangs to the left of `indent`.
        self.code = ""  # `PADDING` stands before the operands of its first statement.
        self.comment = ""  # After the code. Or all that is on the line: comments or a `#` line.
        self.operands: int | None = None  # Their offset in `code`, once they are aligned.
        self.bracket: Bracket | None = None  # Of the list that it is a row of.
        self.is_inside = False  # It starts inside a statement.
        self.continues_comment = False
        self.is_switched_off = False

    def add(self, kind: str, text: str) -> None:
        if kind in (COMMENT, HASH):
            self.comment = f"{self.comment} {text}" if self.comment else text
            return
        if self.comment:  # Code follows it, so it is no trailing comment.
            gap = "" if self.code[-1:] in ("", "(", "[") else " "
            self.code += gap + tidy(self.comment, None).removeprefix(PADDING)
            self.comment = ""
        if kind != CONTINUED or not self.kinds:
            self.kinds += kind
        if PADDING in self.code or self.kinds.removeprefix(LABEL) not in (STATEMENT, CONTINUED):
            text = text.replace(PADDING, " ")  # Only a line's first operands have a column.
        if self.code and not (kind == CONTINUED and text[0] in ",;)]}"):
            self.code += "  " if self.code[-1] == ";" and kind != CLOSE else " "
        self.code += text

    def text(self) -> str:
        start = "\n\n" if self.is_apart else "\n"
        if self.code:
            comment = self.comment and tidy(self.comment, None)
            gap = " " * comment.startswith(HASH)
            return start + self.prefix.ljust(self.indent) + self.code + gap + comment
        if self.comment.startswith(HASH):
            return start + tidy(self.margin + self.comment, 0)
        indent = None if self.continues_comment else self.indent
        return start + tidy(self.comment, indent, self.margin)


def read_lines(entries: list[Entry], statement: Callable[[Entry, None], str]) -> list[KeptLine]:
    parts = Memo[Entry, list[Entry]](lambda entry: list(_parts(entry, statement)))
    lines: list[KeptLine] = []
    is_off = False
    for entry in entries:
        for part in parts[entry]:
            if "\n" in part.space or not lines:
                lines.append(KeptLine(part.space))
                lines[-1].is_switched_off = is_off
                lines[-1].is_inside = part is not parts[entry][0]
            lines[-1].add(part.kind, part.text)
            if part.kind == COMMENT and (switch := re.match(SWITCH, part.text)):
                is_off = switch[1] == "off"
    # Where tabs and spaces are mixed, a tab is most likely meant as one step.
    margins = (line.margin for line in lines if line.kinds.startswith(STATEMENT))
    tab = next((len(it) for it in margins if len(it) > 1 and "\t" not in it), INDENT)
    paragraph = 0
    for line in lines:
        paragraph += line.is_apart or OPEN in line.kinds or CLOSE in line.kinds
        line.paragraph = paragraph
        paragraph += line.code.endswith(("{", "("))
        line.column = len(line.margin.expandtabs(tab))
    return lines


def _parts(entry: Entry, statement: Callable[[Entry, None], str]) -> Iterator[Entry]:
    """An entry, cut at each line end and comment in it."""
    if entry.kind in COMMENTS + HASH:
        yield Entry(entry.space, entry.text, HASH if entry.kind == HASH else COMMENT)
        return
    found = _PART.findall(entry.text)
    bare = " ".join([code.rstrip(SPACE) for _, _, code in found])
    # The printer gives the spaces within each part; it would break a header's lines its own way.
    flat = statement(Entry("", bare, entry.kind), None).replace("\n)", ")").replace("\n", " ")
    kind = entry.kind if entry.kind in (LABEL, OPEN, CLOSE) else STATEMENT
    end = 0
    for space, trivia, code in found:
        if trivia:
            yield Entry(space, trivia, HASH if trivia[0] == HASH else COMMENT)
            continue
        start, end = end, end_of_same_code(flat, end, code)
        text = flat[start:end].lstrip(" " + PADDING)
        text = _NAME_COLUMN.sub(lambda found: found[0].rstrip() + PADDING, text)
        yield Entry(space if start else entry.space, text, CONTINUED if start else kind)
