"""The queries that mark asm strings as PTX, against the host grammars."""

import pytest
from tree_sitter import Parser, Query, QueryCursor
from tree_sitter_language_pack import get_language

from ptxlint.resources import resource_path

CUDA = r"""
void f() {
    asm("exit;");
    asm volatile("mov.u32 %0, 1;\n\t" "trap;" : "=r"(x) :: "memory");
    asm(R"(ret;)");
    puts("brkpt;");
}
"""
RUST = r"""
fn f() {
    asm!("mov.u32 {0}, 1;", r"bar.sync 0;", out(reg32) x);
    core::arch::asm!("membar.gl;");
    asm!("mov eax, 1");
    println!("membar.sys;");
}
"""
PYTHON = """
tl.inline_asm_elementwise("mov.b32 $0, $1;", "=r,r", [x])
inline_asm_elementwise(constraints="=r", asm="exit;" "trap;")
print("ret;", asm="ret;")
"""
IN_CUDA = ["exit;", "mov.u32 %0, 1;", "trap;", "ret;"]


@pytest.mark.parametrize(
    ("folder", "grammar", "text", "expected"),
    [
        ("cuda", "cuda", CUDA, IN_CUDA),
        ("cuda", "cpp", CUDA, IN_CUDA),  # Helix reads CUDA with this grammar.
        ("rust", "rust", RUST, ["mov.u32 {0}, 1;", "bar.sync 0;", "membar.gl;"]),
        ("python", "python", PYTHON, ["mov.b32 $0, $1;", "exit;", "trap;"]),
    ],
    ids=["cuda", "cpp", "rust", "python"],
)
def test_only_asm_templates_are_injected(folder, grammar, text, expected):
    language = get_language(grammar)
    with open(resource_path("queries", folder, "injections.scm"), encoding="utf-8") as file:
        query = Query(language, file.read())
    matches = QueryCursor(query).matches(Parser(language).parse(text.encode()).root_node)
    nodes = [node for _, match in matches for node in match["injection.content"]]
    assert [it.text.decode() for it in sorted(nodes, key=lambda it: it.start_byte)] == expected
    assert all(query.pattern_settings(it) == {"injection.language": "ptx"} for it, _ in matches)
