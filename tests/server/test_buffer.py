"""Lines and positions under edits."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol.types import Position

from ptxlint.problems import Span
from ptxlint.server.buffer import Buffer

texts = st.text("a\n\r\f", max_size=8)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(texts, st.lists(st.tuples(st.integers(0, 20), st.integers(0, 4), texts), max_size=8))
def test_lines_follow_edits(text, edits):
    buffer = Buffer(text, "utf-16")
    for start, length, inserted in edits:
        start, end = min(start, len(text)), min(start + length, len(text))
        buffer.replace(Span(start, end), inserted)
        text = text[:start] + inserted + text[end:]
        lines = [buffer.text_of(buffer.line_span(line)) for line in range(buffer.line_at(99) + 1)]
        assert lines == re.split(r"\r\n|\r|\n", text)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
def test_columns_are_in_the_units_of_the_encoding(encoding, column):
    buffer = Buffer("first\r\né😀\ud800x", encoding)
    offset = buffer.data.index(b"x")
    assert buffer.position(offset) == Position(1, column)
    assert buffer.offset(Position(1, column)) == offset


def test_a_position_outside_the_text_is_its_nearest_end():
    buffer = Buffer("ab\r\n😀", "utf-16")
    assert buffer.offset(Position(0, 99)) == 2
    assert buffer.offset(Position(1, 1)) == 4
    assert buffer.offset(Position(9, 9)) == 8
