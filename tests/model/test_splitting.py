"""One file on several cores has the findings that it has on one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sources import kernel_text, module_text

from ptxlint.inputs.modules import ModuleText
from ptxlint.linting.checker import Checkers
from ptxlint.model import shapes
from ptxlint.project import workers
from ptxlint.project.settings import Settings
from ptxlint.syntax import runs, stretches
from ptxlint.syntax.source import Source

KERNEL = ".entry k{0}()\n{{\n.reg .b32 a, b;\nmov.b32 a, b;\nmul.s32 a, a, {0};\n}}\n"
WARNED = ".entry w{0}()\n{{\n.reg .b32 a;\nmov.b32 a, 1;\ndiv.u32 a, a, 0;\n}}\n"
LINES = [
    *["mov.b32 %r1, %tid.x;", "add.s32 %r2, %r1, 1;", "ld.global.u32 %r3, [g+4];"] * 3,
    *["mul.s32 %r1, %r1, 2;", "mov.b32 %r1, %r9;", "bar.sync 16;", "bar.sync 1;", "bra L;"],
    *["L:", "M: // a; b:", ".loc 1 2 3", '.pragma "nounroll";', ".reg .b64 %r<3>;", "// ret;"],
    *["/*", "*/", "{", "}", "mov.b32 %r1,", ".global .u32 t[] = {1,", "} .entry other() {"],
    *["ret; // ptxlint: ignore[syntax-error]", '"', ".b8 1", ".b8 2,3", ", 300"],
    "} .section .debug_info {",
]
CHECKER = Checkers().for_file("a.ptx", Settings(severity="note"))


def checked_on_three_cores(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "BYTES_PER_WORKER", 30)
        patch.setattr(stretches, "STRETCH_BYTES", 30)
        patch.setattr(runs, "_PORTION", 10)
        patch.setattr(shapes, "_PORTIONS_PER_PROCESS", 1)
        data = text.encode()
        return CHECKER.check(
            Source(data), stretches.StretchedOutline(data, 3), workers=workers.Workers(3)
        )


def on_three_cores(text):
    return checked_on_three_cores(text).problems


def on_one_core(text):
    return CHECKER.check(Source(text.encode())).problems


@pytest.mark.parametrize(("tail", "count"), [(".func lonely();", 41), ("#define A", 1)])
def test_many_functions(tail, count):
    text = module_text("".join((KERNEL, WARNED)[n % 2].format(n) for n in range(40)) + tail)
    alone = on_one_core(text)
    assert sum(CHECKER.engine.rules[it.rule].severity != "note" for it in alone) == count
    assert on_three_cores(text) == alone


@pytest.mark.parametrize(("last", "rules"), [(WARNED, ["unused-suppression"]), (KERNEL, [])])
def test_a_broken_body_anywhere_excuses_an_unused_suppression(monkeypatch, last, rules):
    monkeypatch.setattr(workers, "BYTES_PER_WORKER", 100)
    chosen = Settings(select=("unused-suppression", "divergent-barrier"))
    functions = "".join(map(WARNED.format, range(20))) + last.format(20)
    text = module_text(f"// ptxlint: ignore-file[divergent-barrier]\n{functions}")
    checked = (
        Checkers()
        .for_file("a.ptx", chosen)
        .check(Source(text.encode()), workers=workers.Workers(3))
    )
    assert [problem.rule for problem in checked.problems] == rules


def test_one_long_run():
    pair = "mov.b32 %r1, %tid.x;\nL{0}:\nadd.s64 %rd1, %r1, {0};\n"
    text = kernel_text("".join(pair.format(n) for n in range(200)))
    alone = on_one_core(text)
    assert len(alone) == 200
    assert on_three_cores(text) == alone


def test_a_cut_in_code_outside_functions():
    text = module_text("mov.b32 %r1, %tid.x;\n.loc 1 2 3\n" * 9 + "ret;\n")
    assert on_three_cores(text) == on_one_core(text)


def test_a_cut_inside_a_comment():
    text = kernel_text("/*\n" + "mul.s32 %r1, %r1, 2;\n" * 50 + "*/\nmul.u32 %r1, %r1, 2;")
    [problem] = on_three_cores(text)
    assert text[problem.span.start :].startswith("mul.u32")


@pytest.mark.parametrize("fault", ["", ".b32 {\n", ".b8 300\n"])
def test_cuts_in_debug_data(fault):
    data = ".b8 1\n" * 30
    text = module_text(
        f".section .debug_info {{\n{fault}{data}}}\n.section .debug_loc {{\n{data}}}"
    )
    alone = on_one_core(text)
    assert bool(alone) == bool(fault)
    assert on_three_cores(text) == alone


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(LINES), min_size=5, max_size=40), st.sampled_from(["\n", "\r\n"]))
def test_any_lines(lines, ending):
    text = kernel_text("\n".join(lines)).replace("\n", ending)
    shared, alone = checked_on_three_cores(text), CHECKER.check(Source(text.encode()))
    assert shared.problems == alone.problems
    text = ModuleText.named("a.ptx")
    assert shared.findings(text) == alone.findings(text)  # With the code that baselines keep.
