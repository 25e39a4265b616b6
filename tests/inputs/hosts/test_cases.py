"""Host code whose lines end in a comment `want RULE...` for the findings that start on them.

Each case starts with `=== title`. C++ that holds no function of its own is the body of one.
"""

import re
from pathlib import Path

import pytest

FUNCTION = "__device__ void f(int a, int b, int c, float x, float y, float *p) {\n%s}\n"
SUFFIXES = {"triton": ".py", "python": ".py", "julia": ".jl", "llvm": ".ll"}
REDUX = 'asm volatile("redux.sync.add.s32 %0, %0, -1;" : "+r"(a));'


def host_file(language, text):
    if language in SUFFIXES:
        return f"case{SUFFIXES[language]}", text
    if language == "rust":
        return "case.rs", f"unsafe fn f() {{\n{text}}}\n"
    text = re.sub(r"\bREDUX\b", REDUX, text)
    name = "case.cpp" if "SYCL" in text or "LIB_DEVICE" in text else "case.cu"
    return name, text if re.search(r"\bvoid \w+\(", text) else FUNCTION % text


def cases():
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        for case in re.split(r"^=== ", file.read_text(), flags=re.MULTILINE)[1:]:
            title, _, text = case.partition("\n")
            yield pytest.param(*host_file(file.stem, text), id=f"{file.stem}: {title}")


def wanted(text):
    lines = enumerate(text.split("\n"), 1)
    marks = [(number, re.search(r"want ([a-z -]+)", line)) for number, line in lines]
    return sorted((number, rule) for number, mark in marks if mark for rule in mark[1].split())


def found(linter, text, path):
    return sorted((finding.line, finding.rule) for finding in linter.lint_string(text, path))


@pytest.mark.parametrize(("path", "text"), list(cases()))
def test_a_case_gets_the_findings_that_it_marks(path, text, linter):
    assert found(linter, text, path) == wanted(text)


@pytest.mark.parametrize(("path", "text"), list(cases()))
def test_line_endings_and_encodings_change_nothing(path, text, linter):
    comment = {"py": b" #", "jl": b" #", "ll": b" ;"}.get(path[-2:], b" //") + b" caf\xe9"
    data = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + comment
    assert found(linter, data, path) == wanted(text)
