"""Constraints and placeholders: an error is reported exactly where the compiler fails."""

import shutil
import subprocess

import pytest

OUTPUTS = ["=r", "+&r", "+=r", "&=r", "=r&", "=&&r", "= r", "=rr", "=n", "r"]
INPUTS = ["0", "rn", "r ", "", "i", "m", "b", "=r"]
TEMPLATES = [
    "%{ add.u32 %0, %00, 1; %}",
    "add.u32 %0, %0, 7 % 4;",
    "add.u32 %0, %0, 7 %% 4; // 5% more\\n",
    "add.u32 %0, %0, 1; %",
    "add.u32 %0, %0, 1; // %5\\n",
    "add.u32 %0, %n0, 1;",
    "add.u32 %0, %[x], 1;",
    "{ .reg .b32 %rd1; mov.u32 %rd1, %laneid; add.u32 %0, %0, %rd1; }",
    "L%=: add.u32 %0, %0, 1;",
]
NVCC = [
    *(f'asm("add.u32 %0, %1, 1;" : "{it}"(x) : "r"(y));' for it in OUTPUTS),
    *(f'asm("add.u32 %0, %1, 1;" : "=r"(x) : "{it}"(y));' for it in INPUTS),
    *(f'asm("{it}" : "+r"(x));' for it in TEMPLATES),
    'asm volatile("{ .reg .b32 t; mov.u32 t, %%tid.x; }" ::: "memory");',
    'asm volatile("{ .reg .b32 %r1; mov.u32 %r1, %tid.x; }" ::: "memory");',
    'asm volatile("%{ trap; %}");',
    'asm("add.u32 %0, %0, 1;" : "+r"(x) :: "cc");',
    'asm volatile("add.u32 %0, %0, 1" : "+r"(x)); asm volatile(";");',
    'asm volatile("add.u32 %0, %0, 1;" : "+r"(x)); asm volatile(";");',
]
LLVM = ["=r,r", "+r,r", "=r,rn", "=r, r", " =r,r", "=r,r,", "=r,0", "=r,1", "&=r,r", "=&r,r"]
LLVM += ["=r,z", "r,=r", "=r,&r", "=r,r,~{memory}", "=r,r,~{cc}", "=r,r, ~{memory}"]


def verdicts(linter, folder, name, text, *command):
    """Whether the linter finds an error, and whether the compiler fails."""
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    (folder / name).write_text(text)
    done = subprocess.run([*command, name, "-o", "out"], cwd=folder, capture_output=True)
    has_error = any(it.severity == "error" for it in linter.lint_string(text, name))
    return has_error, bool(done.returncode)


@pytest.mark.parametrize("statement", NVCC)
def test_against_nvcc(linter, tmp_path, statement):
    text = f"__global__ void k(int *p, int x, int y) {{ {statement} *p = x; }}\n"
    ours, theirs = verdicts(linter, tmp_path, "k.cu", text, "nvcc", "-cubin")
    assert ours == theirs


@pytest.mark.parametrize("constraints", LLVM)
def test_against_llvm(linter, tmp_path, constraints):
    text = f"""target triple = "nvptx64-nvidia-cuda"
    define i32 @f(i32 %x) {{
        %r = call i32 asm "not.b32 $0, $1;", "{constraints}"(i32 %x)
        ret i32 %r
    }}"""
    ours, theirs = verdicts(linter, tmp_path, "k.ll", text, "llc")
    assert ours == theirs
