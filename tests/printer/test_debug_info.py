"""Debug data, and the directives that compilers of Tile IR add."""

import pytest

from ptxlint import ParseError, format_string

RAW = """\
.nv_intermediate_source_section {
  .code_block {
    .ir_name: "tile ir"
    .sourceFileName: 1
    .source_begin
#loc = a  { " ;   /* 012\t

  .source b .source_end // ptxfmt
    .source_end
  }
}"""


@pytest.mark.parametrize("keep_lines", [False, True])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_section_of_intermediate_source_is_kept_as_it_is(keep_lines, ending):
    before = f".func  f()\n{RAW}\n.loc_intermediate  2   40 1\n{RAW}\nret ;\n"
    after = f".func f()\n{RAW}\n.loc_intermediate 2 40 1\n{RAW}\nret;\n".replace("\n", ending)
    assert format_string(before.replace("\n", ending), keep_lines=keep_lines) == after
    assert format_string(after, keep_lines=keep_lines) == after


@pytest.mark.parametrize("text", [".nv_intermediate_source_section { junk }", RAW[:-20]])
def test_a_broken_section_is_refused(text):
    with pytest.raises(ParseError):
        format_string(text)


@pytest.mark.parametrize("width", [1, 9, 11, 33, 128])
@pytest.mark.parametrize("keep_lines", [False, True])
def test_data_of_another_width_is_refused(width, keep_lines):
    text = f".section .debug_info {{\n.b8 1\n.b{width} 1\n.b32 2\n.b8 3\n}}\n"
    with pytest.raises(ParseError, match=rf"line 3, column 1: .*`\.b{width}`"):
        format_string(text, keep_lines=keep_lines)
