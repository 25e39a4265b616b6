"""Kernels of our own, as nvcc compiles them: clean as written, and faulty without one line.

Each `.ptx` in `kernels/` is from `nvcc -ptx -arch=sm_90` on the `.cu` beside it.
"""

import shutil
import subprocess
from pathlib import Path

import pytest

from ptxlint import lint_string

KERNELS = Path(__file__).parent / "kernels"


def found(text):
    findings = lint_string(text)
    assert findings.simulated and not findings.gaps
    return [it.rule for it in findings]


def replaced(text, old, new, nth=0):
    parts = text.split(old)
    assert len(parts) > nth + 1
    return old.join(parts[: nth + 1]) + new + old.join(parts[nth + 1 :])


@pytest.mark.parametrize("name", ["block_sum", "tiled_product", "staged_copy"])
def test_a_correct_kernel_is_run_and_is_clean(name):
    assert found((KERNELS / f"{name}.ptx").read_text()) == []


@pytest.mark.parametrize("has_banner", [True, False])
@pytest.mark.parametrize(
    ("name", "old", "new", "nth", "rule"),
    [
        ("block_sum", "bar.sync", "//", 0, "shared-race"),
        ("tiled_product", "bar.sync", "//", 0, "shared-race"),
        ("tiled_product", "bar.sync", "//", 1, "shared-race"),
        ("staged_copy", "bar.sync", "//", 0, "shared-race"),
        ("staged_copy", "bar.sync", "//", 1, "shared-race"),
        ("staged_copy", "wait_group 1", "wait_group 2", 0, "unawaited-copy"),
        ("staged_copy", "stages[1024]", "stages[1020]", 0, "out-of-bounds"),
    ],
)
def test_one_edit_gives_one_finding(name, old, new, nth, rule, has_banner):
    text = replaced((KERNELS / f"{name}.ptx").read_text(), old, new, nth)
    assert found(text if has_banner else text[text.index(".version") :]) == [rule]


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("flag", ["-O3", "-G"])
@pytest.mark.parametrize(
    ("name", "old", "new", "rule"),
    [
        ("block_sum", "__syncthreads();", "", "shared-race"),
        ("staged_copy", "wait_prior(1)", "wait_prior(2)", "unawaited-copy"),
        ("split_barrier", "filled.arrive_and_wait();", "(void)filled.arrive();", "shared-race"),
        ("split_barrier", "&filled, blockDim.x", "&filled, blockDim.x + 1", "wrong-arrival-count"),
    ],
)
def test_a_fault_is_followed_through_calls_and_the_stack(tmp_path, flag, name, old, new, rule):
    def compiled(source):
        (tmp_path / "k.cu").write_text(source)
        subprocess.run(["nvcc", flag, "-ptx", "-arch=sm_90", "k.cu"], cwd=tmp_path, check=True)
        return (tmp_path / "k.ptx").read_text()

    source = (KERNELS / f"{name}.cu").read_text()
    assert found(compiled(source)) == []
    assert found(compiled(replaced(source, old, new))) == [rule]
