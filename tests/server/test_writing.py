"""Hover, completion, formatting and semantic tokens."""

import pytest
from lsprotocol import types
from sources import kernel_text

from ptxlint import format_string
from ptxlint.server.tokens import MOST_HIGHLIGHTED_BYTES

LAYOUT = types.FormattingOptions(tab_size=2, insert_spaces=True)
KERNEL = kernel_text("""\
mov.u32 %r1, %tid.x; /* é
😀 */
L: ld.global.u32 %r2, [g+4];
redux.sync.add.s32 %r3, %r2, -1;
dp2a.u32.s32 %r3, %r1, %r2, 0;
call.uni k, (arg);
bra L;""")


@pytest.mark.parametrize(
    ("place", "marked", "expected"),
    [
        ("ld.gl^obal", "ld.global.u32", ["```ptx\nld", "`.u32`, written", "4 bytes read"]),
        ("^redux", "redux.sync.add.s32", ["Needs", "sm_80"]),
        ("dp^2a", "dp2a.u32.s32", [".lo .hi"]),
        ("%r^2, [g", "%r2", [".reg .b32 %r<8>", "Declared on line 6."]),
        ("[^g+4]", "g", [".global .u32 g[8]"]),
        ("%t^id", "%tid", [".sreg .v4 .u32 %tid", "each thread has its own"]),
        ("%t^id", "%tid", ["`threadIdx`"]),
        ("^redux", "redux.sync.add.s32", ["- `membermask`: `.u32`, read. One bit for each lane"]),
        ("-^1", "-1", ["`membermask`: One bit for each lane"]),
        (".ver^sion", ".version", ["It comes first."]),
        (".r^eg", ".reg", ["`%r<8>` declares"]),
        ("^.entry", ".entry", ["A kernel"]),
        ("bra ^L", "L", ["L:", "Defined on line 9."]),
        ("^k, (", "k", [".entry k(.param .u64 _)"]),
    ],
)
def test_hover(open_file, place, marked, expected):
    file = open_file(KERNEL)
    found = file.ask("hover", position=file.at(place))
    assert file.text_in(found.range) == marked
    assert [text for text in expected if text not in found.contents.value] == []


@pytest.mark.parametrize("place", ["/* ^é", "[g+^4]", ".version 8^."])
def test_no_hover(open_file, place):
    file = open_file(KERNEL)
    assert file.ask("hover", position=file.at(place)) is None


def completed(open_file, typed, **header):
    """Each item's label, and the text that it replaces."""
    file = open_file(kernel_text(f"DONE:\n{typed}", **header))
    items = file.ask("completion", position=file.at(f"DONE:\n{typed}^"))
    return {item.label: file.text_in(item.text_edit.range) for item in items}


@pytest.mark.parametrize(
    ("typed", "offered", "withheld", "replaced"),
    [
        ("dp2a.", "lo", "sat", ""),
        ("@!%p1 dp2a.lo.", "u32", "hi", ""),
        ("ret; L: ld.gl", "global", "lo", "gl"),
        ("{ ld.shared::c", "shared::cta", "lo", "shared::c"),
        ("mo", "mov", "g", "mo"),
        ("bra D", "DONE", "mov", "D"),
        ("ld.param.u64 %rd1,\n [a", "arg", "add", "a"),
        ("mov.b64 %rd1, {", "g", "add", ""),
        ("mov.u32 %r1, %t", "%tid", "mov", "%t"),
    ],
)
def test_completion(open_file, typed, offered, withheld, replaced):
    items = completed(open_file, typed)
    assert items[offered] == replaced
    assert withheld not in items


@pytest.mark.parametrize("typed", ["// ld.", "/* ld.", "nothing.", "mov.u32 %r1, %tid.", ".re"])
def test_no_completion(open_file, typed):
    assert completed(open_file, typed) == {}


def test_completion_follows_the_target(open_file):
    assert "async" in completed(open_file, "cp.", target="sm_80")
    assert "async" not in completed(open_file, "cp.", target="sm_75")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [KERNEL, KERNEL.rstrip()], ids=["ended", "unended"])
def test_formatting(open_file, text, ending):
    text = text.replace("\n", ending)
    file = open_file(text)
    file.apply(file.ask("formatting", options=LAYOUT))
    assert file.text == format_string(text) != text
    assert list(file.ask("formatting", options=LAYOUT)) == []


def test_formatting_a_range(open_file):
    file = open_file(KERNEL)
    line = "redux.sync.add.s32 %r3, %r2, -1;\n"
    file.apply(file.ask("rangeFormatting", range=file.range_of(line), options=LAYOUT))
    assert file.text == KERNEL.replace(line, "    redux.sync.add.s32  %r3, %r2, -1;\n")


def test_formatting_takes_the_line_length_from_the_settings(open_file, tmp_path):
    (tmp_path / "ptxlint.toml").write_text("line-length = 40")
    file = open_file(KERNEL)
    file.apply(file.ask("formatting", options=LAYOUT))
    assert file.text == format_string(KERNEL, line_length=40) != format_string(KERNEL)


def test_a_syntax_error_leaves_the_layout_alone(open_file):
    assert open_file(kernel_text("mov.u32 %r1, ;")).ask("formatting", options=LAYOUT) is None


def test_other_languages_are_left_to_their_own_servers(open_file):
    file = open_file('void f() {asm("ret;");}', "a.cu", "cuda")
    assert file.ask("formatting", options=LAYOUT) is None
    assert file.ask("semanticTokens/full") is None


def decoded(file, tokens):
    """Each token as its text, its type and its modifiers."""
    legend = file.editor.capabilities.semantic_tokens_provider.legend
    line = column = 0
    for index in range(0, len(tokens.data), 5):
        down, across, width, kind, bits = tokens.data[index : index + 5]
        line, column = line + down, across + (0 if down else column)
        region = types.Range(types.Position(line, column), types.Position(line, column + width))
        modifiers = [it for bit, it in enumerate(legend.token_modifiers) if bits >> bit & 1]
        yield file.text_in(region), legend.token_types[kind], *modifiers


def test_semantic_tokens(open_file):
    file = open_file(KERNEL.replace("\n", "\r\n"))
    assert set(decoded(file, file.ask("semanticTokens/full"))) >= {
        (".version", "macro"),
        ("k", "function", "declaration"),
        ("k", "function"),
        ("arg", "parameter"),
        ("%r", "variable", "declaration"),
        ("%r1", "variable"),
        ("%tid", "variable", "defaultLibrary"),
        ("g", "variable", "static"),
        ("/* é", "comment"),
        ("😀 */", "comment"),
        ("L", "label", "declaration"),
        ("ld", "keyword"),
        (".global", "modifier"),
        (".u32", "type"),
        ("4", "number"),
    }


def test_a_large_file_gets_tokens_only_by_range(open_file):
    file = open_file(KERNEL + " " * MOST_HIGHLIGHTED_BYTES)
    assert file.ask("semanticTokens/full") is None
    tokens = file.ask("semanticTokens/range", range=file.range_of("bra L;"))
    assert list(decoded(file, tokens)) == [("bra", "keyword"), ("L", "label")]


def test_each_request_is_answered_while_a_kernel_is_typed(open_file):
    text = ".entry k(.reg .b8 a) {\nL: @a ld.u8 {a}, [k+1]; /* é */ }"
    file = open_file("")
    for character in text:
        end = file.position(len(file.text))
        file.apply([types.TextEdit(types.Range(end, end), character)])
        for method in "hover", "completion", "definition":
            file.ask(method, position=file.position(len(file.text)))
        file.ask("documentSymbol")
        words = [token[0] for token in decoded(file, file.ask("semanticTokens/full"))]
    assert words[-3:] == ["k", "1", "/* é */"]
