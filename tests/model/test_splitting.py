from sources import module_text

from ptxlint.linting import splitting
from ptxlint.linting.checker import Checkers
from ptxlint.project.settings import Settings
from ptxlint.syntax.source import Source

KERNEL = ".entry k{0}()\n{{\n.reg .b32 a, b;\nmov.b32 a, b;\nmul.s32 a, a, {0};\n}}\n"
WARNED = ".entry w{0}()\n{{\n.reg .b32 a;\nmov.b32 a, 1;\ndiv.u32 a, a, 0;\n}}\n"


def test_workers_find_what_one_process_finds(monkeypatch):
    monkeypatch.setattr(splitting, "_BYTES_PER_WORKER", 100)
    functions = "".join((KERNEL, WARNED)[n % 2].format(n) for n in range(40))
    checker = Checkers().for_file("a.ptx", Settings())
    for text, count in (functions + ".func lonely();", 41), (functions + "#define A", 1):
        source = Source(module_text(text).encode())
        alone = checker.check(source, jobs=1).problems
        assert len(alone) == count
        assert checker.check(source, jobs=3).problems == alone
