"""Host files through the installed command: coverage, fixes that must build, and long chains."""

import shutil

import pytest
from commands import Project

KERNEL = "__global__ void k(int *p) {\n    int x = *p;\n    %s\n    *p = x;\n}\n"
ADD = 'asm volatile("add.s32 %0, %0, 1;" : "+r"(x));'
MUL = 'asm volatile("mul.s32 %0, %0, 3;" : "+r"(x));'


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_walk_takes_each_language(project):
    project.write("a.impl", KERNEL % MUL)
    project.write("b.cl", f"int f(int x) {{ {MUL} return x; }}")
    project.write(
        "c.jl", r'f(x) = @asmcall("mul.s32 \$0, \$1, 3;", "=r,r", Int32, Tuple{Int32}, x)'
    )
    project.write("d.ll", '%r = call i32 asm "mul.s32 $0, $1, 3;", "=r,r"(i32 %x)')
    project.write("e.py", 'llvm.inline_asm(t, [x], "mul.s32 $0, $1, 3;", "=r,r")')
    assert project.paths(".") == ["a.impl", "b.cl", "c.jl", "d.ll", "e.py"]


def test_a_skipped_statement_is_counted_and_is_a_finding_only_on_request(project):
    project.write("k.cu", KERNEL % f'{ADD}\nasm(OPERATION ".s32 %0, %0, 3;" : "+r"(x));')
    done = project.lint(".")
    assert done.returncode == 0 and "Checked 1 asm statement; skipped 1" in done.stderr
    [finding] = project.findings("--extend-select", "skipped-asm", ".")
    assert (finding["rule"], finding["line"]) == ("skipped-asm", 4)
    assert "`OPERATION`" in finding["message"]


@pytest.mark.parametrize(
    "template", ["barr.sync 0;", "\u00a0 add.s32 %0, %0, 3;", "\fmul .s32\v%0, %0, 3;", "synk;"]
)
def test_asm_that_is_misspelt_or_oddly_spaced_is_an_error(project, template):
    project.write("k.cu", KERNEL % f'asm volatile("{template}" : "+r"(x));')
    assert "error" in {it["severity"] for it in project.findings(".")}


def test_misspelt_asm_with_no_sign_of_a_gpu_is_counted_as_skipped(project):
    project.write("k.h", 'LIB_API void wait() { asm volatile("barr.sync 0;" ::: "memory"); }')
    assert project.rules("--extend-select", "skipped-asm", ".") == ["skipped-asm"]


@pytest.mark.parametrize(
    "text",
    [
        'asm(".func g() { bar.sync 0; ret; }");\n__global__ void k() {}\n',
        'namespace n { asm(".func g() { bar.sync 0; ret; }"); }\n',
        KERNEL % 'asm volatile("add.u32 %0, %0, 1" : "+r"(x)); asm volatile(";");',
        "#define S(x) #x\n"
        + KERNEL
        % """asm volatile(".reg .b32 t; mov.u32 t, %0;" :: "r"(x));
        asm volatile("mov.u32 %0, " S(t) ";" : "=r"(x));""",
        KERNEL % 'asm volatile(R"(not.b32 %0, %0; // flip)" R"(neg.s32 %0, %0;)" : "+r"(x));',
    ],
)
def test_fixes_leave_code_that_builds_as_it_is(project, text):
    project.write("k.cu", text)
    project.lint("--fix", "--unsafe-fixes", "k.cu")
    assert project.read("k.cu") == text
    if shutil.which("nvcc"):
        assert project.run("nvcc", "-cubin", "k.cu").returncode == 0


def test_a_fix_for_each_branch_of_a_template_builds(project):
    statement = """asm volatile(
#ifdef STREAMING
    "st.cs.u32 [%0], 0;"
#else
    "st.u32 [%0], 0;"
#endif
    :: "l"(p)@);"""
    project.write("k.cu", KERNEL % statement.replace("@", ""))
    assert project.lint("--fix", "k.cu").returncode == 0
    assert project.read("k.cu") == KERNEL % statement.replace("@", ' : "memory"')
    if shutil.which("nvcc"):
        assert project.run("nvcc", "-cubin", "k.cu").returncode == 0


@pytest.mark.parametrize(("prefix", "added"), [("r", ""), ("", r"\n")])
def test_a_raw_string_gains_no_escape(project, prefix, added):
    call = 'inline_asm_elementwise({0}"not.b32 $0, $1; // c{1}" {0}"not.b32 $0, $0;", "=r,r")'
    project.write("k.py", call.format(prefix, ""))
    project.lint("--fix", "--unsafe-fixes", "k.py")
    assert project.read("k.py") == call.format(prefix, added)


@pytest.mark.parametrize(
    ("first", "link", "last"),
    [
        ("if (x < 0) {}\n", "else if (x == {}) {{ {} }}\n", ""),
        ("\n#if __CUDA_ARCH__ == 1\n", "#elif N == {}\n{}\n", "#endif\n"),
    ],
)
def test_a_long_chain_is_checked_to_its_end_with_the_types_of_its_function(
    project, first, link, last
):
    links = [link.format(number, ADD) for number in range(2000)]
    wrong = link.format(-1, 'asm("add.s64 %0, %0, 1;" : "+l"(x));')
    project.write("k.cu", KERNEL % "".join([first, *links, wrong, last]))
    assert project.rules("k.cu") == ["constraint-mismatch"]
