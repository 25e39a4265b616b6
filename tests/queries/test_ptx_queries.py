"""The editor queries for PTX, against the grammar."""

import pytest
from tree_sitter import Query, QueryCursor

from ptxlint.isa.catalog import Isa
from ptxlint.resources import resource_path
from ptxlint.syntax.parser import Parser

MODULE = """\
// a remark
.version 8.0
.target sm_80
.global .align 4 .u32 table[2] = {1, 0x2};
.func (.param .b32 out) helper(.param .b32 in);
.visible .entry kernel(.param .u64 data) .maxntid 64
{
    .reg .b32 %r<3>;
    .pragma "nounroll";
    jumps: .branchtargets again;
    {
        @!%p ld.global.u32 %r1, [table+4];
    }
again:
    mov.u32 %r2, %tid.x;
    add.f32 _, 1.5, WARP_SZ;
    bra done;
}
.section .debug_str { .b8 7 }
"""


def matches(name, text):
    parser = Parser()
    with open(resource_path("queries", "ptx", f"{name}.scm"), encoding="utf-8") as file:
        query = Query(parser.language, file.read())
    root = parser.tree(text).root_node
    assert not root.has_error
    return query, sorted(QueryCursor(query).matches(root), key=lambda match: match[0])


def captured(name, text):
    """Each capture as (name, node), in the order of the patterns."""
    found = matches(name, text)[1]
    return [(key, node) for _, match in found for key, nodes in match.items() for node in nodes]


def texts(name, capture):
    nodes = [node for key, node in captured(name, MODULE) if key == capture]
    return [node.text.decode() for node in sorted(nodes, key=lambda node: node.start_byte)]


def highlights(text):
    """What wins for each word where it is last written."""
    winners = {
        node.byte_range: (node.text.decode(), key)
        for key, node in captured("highlights", text)
        if key[0] != "_"
    }
    return dict(winners[place] for place in sorted(winners))


@pytest.mark.parametrize(
    ("word", "capture"),
    [
        ("// a remark", "comment"),
        (".version", "keyword.directive"),
        (".maxntid", "keyword.directive"),
        ("sm_80", "constant.builtin"),
        ("WARP_SZ", "constant.builtin"),
        (".visible", "keyword.storage.modifier"),
        (".reg", "keyword.storage.modifier"),
        (".entry", "keyword.function"),
        ("kernel", "function"),
        ("data", "variable.parameter"),
        ("%r2", "variable"),
        ("%tid", "variable.builtin"),
        (".x", "variable.member"),
        ("ld", "function.builtin"),
        (".global", "attribute"),
        (".u32", "type.builtin"),
        (".b8", "type.builtin"),
        ("again", "label"),
        ("done", "label"),
        ("0x2", "constant.numeric.integer"),
        ("1.5", "constant.numeric.float"),
        ('"nounroll"', "string"),
        (".debug_str", "string.special"),
        ("@", "operator"),
        ("<", "punctuation.bracket"),
        (";", "punctuation.delimiter"),
    ],
)
def test_highlight(word, capture):
    assert highlights(MODULE)[word] == capture


def test_every_token_is_highlighted():
    covered = {n for _, node in captured("highlights", MODULE) for n in range(*node.byte_range)}
    assert [it for n, it in enumerate(MODULE) if n not in covered and not it.isspace()] == []


def test_highlights_know_the_special_registers_and_types_of_the_tables():
    isa = Isa()
    specials, types = list(isa.common.specials), [f".{name}" for name in isa.types]
    found = highlights(f"op{''.join(types)}.sat {', '.join(specials)}, %tidy;")
    assert {word for word in found if found[word] == "variable.builtin"} == set(specials)
    assert {word for word in found if found[word] == "type.builtin"} == set(types)


def test_locals():
    assert texts("locals", "local.definition.variable.parameter") == ["out", "in", "data"]
    assert texts("locals", "local.definition.variable") == ["table", "%r"]
    assert texts("locals", "local.definition.label") == ["jumps", "again"]
    assert {"%r1", "done"} <= set(texts("locals", "local.reference"))
    assert "mov" not in texts("locals", "local.reference")
    starts = [text.split()[0] for text in texts("locals", "local.scope")]
    assert starts == ["//", ".func", ".visible", "{", "{", "{"]


def test_folds():
    folds = [text.split()[0] for text in texts("folds", "fold") if "\n" in text]
    assert folds == [".visible", "{"]


def test_comments_are_injected():
    query, found = matches("injections", MODULE)
    assert texts("injections", "injection.content") == ["// a remark"]
    assert query.pattern_settings(found[0][0]) == {"injection.language": "comment"}


@pytest.mark.parametrize("name", ["highlights", "locals", "folds"])
def test_no_pattern_sets_a_property(name):
    """Helix drops all highlighting if it meets one that it does not know."""
    query, _ = matches(name, MODULE)
    assert not any(map(query.pattern_settings, range(query.pattern_count)))
