"""What holds for all fixes, on mutated files. ptxas and nvcc judge where they are installed."""

import os
import re
import shutil
import subprocess
from collections import Counter

import pytest

from ptxlint import InputError, Linter, Settings
from ptxlint.isa.targets import Targets
from tools.differential.assembler import Assembler
from tools.differential.files import Mutator, Original
from tools.fuzz import rule_examples

LINTER = Linter(Settings(severity="note", handwritten=True))
PTXAS = os.environ.get("PTXAS")  # Not whichever is on PATH: other releases take other spellings.
SCALE = int(os.environ.get("PTXLINT_FIX_SCALE", "1"))  # For a longer run.


def rules(data, path):
    return Counter(it.rule for it in LINTER.lint_string(data, path))


def fixed_mutants(suffix, count):
    """Each mutant of a rule's example that fixes change, and what they make of it."""
    texts = [data.decode("latin-1") for kind, data in rule_examples() if kind == suffix]
    texts = [it for it in texts if it.count(".version") < 2]  # ptxas takes one module at a time.
    originals = [it for it in (Original("", text) for text in texts) if len(it.tokens) > 1]
    for mutant in Mutator(originals, seed=SCALE).mutants(count * SCALE):
        before = mutant.text.encode("latin-1")
        for unsafe in False, True:
            try:
                after = LINTER.fix_string(before, f"k{suffix}", unsafe=unsafe)
            except InputError:
                break
            if after != before:
                yield before, after, unsafe


@pytest.fixture(scope="module")
def fixed_ptx():
    found = list(fixed_mutants(".ptx", 1200))
    assert len(found) > 100
    return found


def check_progress(before, after, unsafe, path):
    old, new = rules(before, path), rules(after, path)
    assert old - new, f"no finding went away: {before!r}"
    assert LINTER.fix_string(after, path, unsafe=unsafe) == after, f"it goes on: {before!r}"
    assert len(after) < len(before) + 100, f"it ran away: {before!r}"


def test_fixes_of_ptx_remove_findings_and_come_to_an_end(fixed_ptx):
    for case in fixed_ptx:
        check_progress(*case, "k.ptx")


def test_fixes_of_cuda_remove_findings_and_come_to_an_end():
    found = list(fixed_mutants(".cu", 400))
    assert len(found) > 20
    for case in found:
        check_progress(*case, "k.cu")


@pytest.mark.skipif(not PTXAS, reason="set PTXAS to compare with ptxas")
def test_ptxas_accepts_what_it_accepted_before_and_what_is_now_clean(fixed_ptx):
    assembler = Assembler(PTXAS, Targets())
    judge, judged = assembler.judge_file, 0
    errors_only = Linter(Settings(severity="error", cuda=assembler.release))
    for before, after, _ in fixed_ptx:
        is_clean = b"ptxlint: ignore" not in after and not errors_only.lint_string(after)
        if is_clean or judge(before.decode("latin-1")) is None:
            assert judge(after.decode("latin-1")) is None, after
            judged += 1
    assert judged > 30


CUDA = r"""
asm(".global .u32 flag; .func settle() { bar.sync 0; ret; }");
__device__ __forceinline__ unsigned step(unsigned* p, unsigned x) {
    unsigned lane, y;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm volatile("{ .reg .b32 t; add.u32 t, %1, 1; // one\n" "mov.u32 %0, t; }" : "=r"(y) : "r"(x));
    asm("add.u32 %0, %1, 1; add.u32 %0, %0, %2;" : "=&r"(x) : "r"(y), "r"(lane));
    asm volatile("st.release.gpu.u32 [%0], %1;" :: "l"(p), "r"(x) : "memory");
    asm volatile("bar.warp.sync -1;" ::: "memory");
    asm volatile("mov.u32 %0, %%clock;" : "=r"(y));
    return x + y;
}
__global__ void k(unsigned* p) { p[1] = step(p, step(p, *p)); }
"""
# Slips that leave the C++ whole. The last two cut an asm statement in two at a `;`.
SLIPS = {
    " volatile": "",
    r' :+ "memory"': "",
    "&(?=r)": "",
    "%%": "%",
    r"\\n": "",
    r"\.sync": "",
    r"\{ (\.reg.*) \}": r"\1",
    r';(" :.*)': r"\1",
    r';(" :.*);': r'\1; asm volatile(";");',
    r"; (ret;)": r'"); asm("; \1',
}
CUDA_MUTANTS = [
    CUDA[: found.start()] + found.expand(new) + CUDA[found.end() :]
    for old, new in SLIPS.items()
    for found in re.finditer(old, CUDA)
]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_nvcc_builds_what_it_built_before(tmp_path):
    def builds(text):
        (tmp_path / "k.cu").write_text(text)
        command = ["nvcc", "-arch=sm_80", "-cubin", "k.cu"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0

    assert builds(CUDA)
    changed = 0
    for before in CUDA_MUTANTS:
        results = {LINTER.fix_string(before, "k.cu", unsafe=it) for it in (False, True)}
        for after in results - {before, CUDA}:
            assert builds(after) or not builds(before), after
        changed += results != {before}
    assert changed > 10
