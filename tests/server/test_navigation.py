"""Definitions, references, renaming and symbols."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from sources import module_text

MODULE = module_text("""\
.global .u32 total;
.func helper(.param .u32 total);
.entry first(.param .u64 data)
{
    .reg .b32 %r<4>, sum, add;  // sum
    .pragma "sum";
    mov.u32 sum, %tid.x;
    add.s32 add, sum, %r1;
    {
        .reg .b32 sum;
        mov.u32 sum, %r2;
    }
AGAIN:
    st.global.u32 [total], sum;
    mov.u32 %r1, undeclared;
    call helper, (%r1);
    bra AGAIN;
}
.func helper(.param .u32 count)
{
    list: .branchtargets case<1>;
case0:
AGAIN: bra AGAIN;
traced: ret;
}
.section .debug_info { .b64 traced }""")


@pytest.fixture
def file(open_file):
    return open_file(MODULE)


@pytest.mark.parametrize(
    ("use", "definition"),
    [
        ("[total], ^sum", "^sum, add;"),
        ("mov.u32 sum^, %r2", ".b32 ^sum;"),
        ("sum, %r^1", "^%r<4>"),
        ("[to^tal]", "^total;"),
        ("bra ^AGAIN;\n}", "^AGAIN:\n"),
        ("AGAIN: bra ^AGAIN", "^AGAIN: bra"),
        ("call ^helper", "^helper(.param .u32 count)"),
    ],
)
def test_definition(file, use, definition):
    assert file.ask("definition", position=file.at(use)).range.start == file.at(definition)


@pytest.mark.parametrize("place", ["%t^id", "un^declared", "m^ov", "// s^um", "sm^_90", "to^tal);"])
def test_no_definition(file, place):
    assert file.ask("definition", position=file.at(place)) is None


def test_definition_in_half_typed_code(file):
    file.replace("mov.u32 %r1, undeclared;", "mad.lo.s32 add, [")
    found = file.ask("definition", position=file.at("[total], ^sum"))
    assert found.range.start == file.at("^sum, add;")


@pytest.mark.parametrize(
    ("place", "with_declaration", "expected"),
    [
        ("sum, ^%r1", False, ["%r1", "%r1", "%r1"]),
        ("sum, ^%r1", True, ["%r", "%r1", "%r1", "%r1"]),
        ("^%r<4>", False, ["%r1", "%r2", "%r1", "%r1"]),
        ("[^total]", True, ["total", "total"]),
        ("call ^helper", True, ["helper", "helper", "helper"]),
        ("^undeclared", True, []),
    ],
)
def test_references(file, place, with_declaration, expected):
    context = types.ReferenceContext(with_declaration)
    found = file.ask("references", position=file.at(place), context=context)
    assert [file.text_in(it.range) for it in found] == expected


@pytest.mark.parametrize(
    ("place", "changes"),
    [
        ("^AGAIN:\n", ["^AGAIN:\n", "bra ^AGAIN;\n}"]),
        ("^sum, add", ["^sum, add", "^sum, %tid", "^sum, %r1", "[total], ^sum"]),
        ("^sum, %r2", [".b32 ^sum;", "^sum, %r2"]),
        ("sum, ^add;", ["sum, ^add;", ".s32 ^add"]),
    ],
)
def test_rename(file, place, changes):
    name = file.text_in(file.ask("prepareRename", position=file.at(place)))
    edits = file.ask("rename", position=file.at(place), new_name="fresh").changes[file.uri]
    assert [it.range.start for it in edits] == list(map(file.at, changes))
    assert {(file.text_in(it.range), it.new_text) for it in edits} == {(name, "fresh")}


@pytest.mark.parametrize(
    ("place", "new_name", "reason"),
    [
        ("^sum, add", "data", "already in use"),
        ("^sum, add", "%r3", "already in use"),
        ("^sum, add", "%laneid", "already in use"),
        ("^sum, add", "undeclared", "already in use"),
        ("^sum, add", "mov", "is an opcode"),
        ("^sum, add", "a b", "not a name"),
        ("^sum, add", "a: b", "not a name"),
        ("^sum, add", "é", "not a name"),
        ("^sum, add", "", "not a name"),
        ("sum, ^%r1", "x", "`%r<4>` declares it"),
        ("^%tid", "x", "not declared"),
        ("^mov", "x", "no name here"),
        ("^case0", "x", "`case<N>`"),
        ("^traced:", "x", "debug section"),
    ],
)
def test_a_rename_that_would_break_the_code_is_refused(file, place, new_name, reason):
    with pytest.raises(JsonRpcException, match=reason):
        file.ask("rename", position=file.at(place), new_name=new_name)


def test_document_symbols(file):
    found = file.ask("documentSymbol")
    assert [(it.name, it.detail, [label.name for label in it.children or ()]) for it in found] == [
        ("total", ".global", []),
        ("helper", ".func", []),
        ("first", ".entry", ["AGAIN"]),
        ("helper", ".func", ["case0", "AGAIN", "traced"]),
    ]
    assert file.text_in(found[2].selection_range) == "first"
    assert file.text_in(found[2].range).endswith("bra AGAIN;\n}")
