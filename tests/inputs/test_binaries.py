"""The PTX inside binaries. Real ones need nvcc; for the rest, a script stands in for cuobjdump."""

import os
import re
import shutil
import sys
import zipfile

import pytest
from commands import BODY_LINE, MUL, REPEATED, ROOT, SCRIPTS, dump, kernel

import ptxlint
from ptxlint.report import FORMATS

ELF = "\x7fELF"
# Its "binaries" are a magic number and then their dump, or a line that it is to complain of.
STAND_IN = f"""#!{sys.executable}
import sys
content = open(sys.argv[-1]).read()[4:]
sys.exit(content) if content.startswith("cuobjdump") else print(content, end="")
"""
HOST_ONLY = "cuobjdump info    : File 'x' does not contain device code"
LIMITS = "import ptxlint.inputs.binaries as it; it.{} = 1000"


@pytest.fixture
def stand_in(project, monkeypatch):
    if os.name == "nt":
        pytest.skip("the stand-in is a script")
    project.write("bin/cuobjdump", STAND_IN).chmod(0o755)
    (project.folder / "tmp").mkdir()
    monkeypatch.setenv("PATH", f"{project.folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(project.folder / "tmp"))
    yield project
    assert not os.listdir(project.folder / "tmp")


def write_wheel(project, members):
    with zipfile.ZipFile(project.folder / "a.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in members.items():
            wheel.writestr(name, content)


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_each_module_has_a_name_and_its_own_lines(stand_in, jobs):
    named = dump("sm_80", kernel(MUL), source="src/k.cu") + dump(kernel(MUL), source="../k.cu")
    stand_in.write("libk.so.1", ELF + named + dump(kernel(), kernel(MUL, target="sm_90")))
    found = [(it["path"], it["line"]) for it in stand_in.findings("libk.so.1", "-j", jobs)]
    names = "k.sm_80.ptx", "libk.so.2.sm_80.ptx", "libk.so.4.sm_90.ptx"
    assert found == [(f"libk.so.1/{name}", BODY_LINE) for name in names]
    assert len(ptxlint.lint_path(stand_in.folder / "libk.so.1").files) == 4


def test_the_targets_of_a_kernel_with_no_lines_are_shown_as_one(stand_in):
    race = ".shared .b32 cell;", "mov.u32 %r1, %tid.x;", "st.shared.u32 [cell], %r1;"
    modules = (
        "\n" * 8 + kernel(*race, target=it).replace("k()", "k() .reqntid 64")
        for it in ("sm_80", "sm_90")
    )
    stand_in.write("k.o", ELF + dump(*modules))
    assert stand_in.rules("k.o") == ["shared-race"] * 2
    [shown] = stand_in.lint("k.o", "--output-format", "concise").stdout.splitlines()
    assert shown.endswith("(and 1 like it)")


def test_modules_are_shared_out_where_there_is_no_fork(stand_in):
    stand_in.write("k.o", ELF + dump(*[kernel(MUL, *["mov.u32 %r1, 0;"] * 25_000)] * 2))
    spawning = "import multiprocessing; multiprocessing.set_start_method('spawn')"
    done = stand_in.run_after(spawning, "lint", "-j2", "--severity", "error", "k.o")
    assert (done.returncode, done.stdout.count("missing-modifier")) == (1, 2)


def test_a_walk_opens_no_binary(stand_in):
    stand_in.write("build/k.o", ELF + dump(kernel(MUL)))
    stand_in.write("build/k.ptx", kernel())
    assert stand_in.findings("build") == []
    assert "Passed over 1 built file, such as build/k.o" in stand_in.lint("build").stderr


def test_a_binary_is_never_changed(stand_in):
    stand_in.write("k.o", content := ELF + dump(kernel(REPEATED)))
    done = stand_in.lint("--fix", "k.o")
    assert done.returncode == 1 and "Nothing is fixed in a binary" in done.stderr
    done = stand_in.run("ptxfmt", "k.o")
    assert done.returncode == 2 and "cuobjdump -all -ptx" in done.stderr
    assert stand_in.read("k.o") == content


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (dump("sm_80"), "it holds no PTX; nvcc keeps it with"),
        (HOST_ONLY, "it holds no PTX"),
        ("cuobjdump fatal   : Invalid fatbin header", "cuobjdump cannot read it: Invalid fatbin"),
    ],
)
def test_a_binary_that_gives_no_ptx_fails_and_the_others_are_checked(stand_in, content, reason):
    stand_in.write("a.o", ELF + content)
    stand_in.write("b.o", ELF + dump(kernel(MUL)))
    done = stand_in.lint("a.o", "b.o")
    assert done.returncode == 2 and f"a.o: {reason}" in done.stderr and "b.o/" in done.stdout


def test_without_cuobjdump_it_says_what_to_install(project):
    project.write("k.o", ELF)
    hidden = f"import os, sys; os.environ['PATH'] = {str(SCRIPTS)!r}; sys.modules['nvidia'] = None"
    done = project.run_after(hidden, "lint", "k.o")
    assert done.returncode == 2 and "pip install nvidia-cuda-cuobjdump" in done.stderr


@pytest.mark.parametrize(
    ("others", "arch", "is_served"),
    [
        ((), "sm_80", False),
        ((kernel(target="sm_75"),), "sm_80", True),
        (("sm_80",), "sm_86", True),
        (("sm_75",), "sm_80", False),  # A cubin runs only on its own generation.
        (("sm_80", "sm_90", "sm_90"), "sm_80", False),  # That one is of the fatbin before.
    ],
)
def test_arch_asks_whether_any_code_of_the_fatbin_runs(stand_in, others, arch, is_served):
    stand_in.write("k.o", ELF + dump(*others, kernel(target="sm_90")))
    assert stand_in.rules("k.o", "--arch", arch) == ["unsupported-arch"] * (not is_served)


def test_the_toolkit_and_the_requirements_of_a_binary(stand_in):
    stand_in.write("k.o", ELF + dump(kernel()))
    assert stand_in.rules("k.o", "--cuda", "11.4") == ["unsupported-toolkit"]
    assert stand_in.lint("--requirements", "k.o").stdout.startswith(
        "k.o/k.1.sm_80.ptx:\n  .version"
    )


def test_a_baseline_outlasts_a_change_in_the_order_of_modules(stand_in):
    stand_in.write("k.so", ELF + dump(kernel(MUL)))
    stand_in.lint("k.so", "--write-baseline", "known.json")
    stand_in.write("k.so", ELF + dump(kernel(), kernel(MUL)))
    assert stand_in.findings("k.so", "--baseline", "known.json") == []


def test_a_wheel(stand_in):
    binary = ELF + dump(kernel(MUL))
    members = {"../up.so": binary, "p/host.so": ELF + HOST_ONLY, "p/k.ptx": kernel(MUL), "p/a": "?"}
    write_wheel(stand_in, members)
    assert stand_in.paths("a.whl") == ["a.whl/up.so/up.1.sm_80.ptx", "a.whl/p/k.ptx"]
    assert not list(stand_in.folder.rglob("up.so"))


def test_a_wheel_that_is_damaged_or_has_no_ptx(stand_in):
    write_wheel(stand_in, {"p/__init__.py": "pass"})
    assert "it holds no PTX" in stand_in.refusal("a.whl")
    stand_in.write("a.whl", (stand_in.folder / "a.whl").read_bytes()[:60])
    assert "it cannot be unpacked" in stand_in.refusal("a.whl")


@pytest.mark.parametrize(
    ("limit", "name"),
    [("MOST_PTX_BYTES", "k.so"), ("MOST_PTX_BYTES", "a.whl"), ("MOST_UNPACKED_BYTES", "a.whl")],
)
def test_the_limits(stand_in, limit, name):
    stand_in.write("k.so", ELF + dump(*[kernel()] * 20))
    write_wheel(stand_in, {f"{number}.so": ELF + dump(kernel()) for number in range(20)})
    done = stand_in.run_after(LIMITS.format(limit), "lint", name)
    assert done.returncode == 2 and "than the limit of" in done.stderr


def test_linking_takes_each_target_apart_and_only_relocatable_code(stand_in):
    def both(code, options="--compile-only"):
        modules = (f".version 8.0\n.target sm_{it}\n{code}\n" for it in (80, 90))
        return ELF + dump(*modules, options=options)

    stand_in.write("a.o", both(".extern .global .u32 v;"))
    stand_in.write("b.o", both(".visible .global .u32 v;"))
    stand_in.write("whole.o", both(".visible .global .u32 v;", options=""))
    assert stand_in.rules("--link", "a.o", "b.o", "whole.o") == []
    assert stand_in.rules("--link", "a.o", "whole.o") == ["undefined-reference"] * 2
    assert "Linked 2 modules, and left out 2" in stand_in.lint("--link", "b.o", "whole.o").stderr


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_what_nvcc_builds(project):
    project.write("k.cu", (ROOT / "examples/reverse.cu").read_text())
    targets = "-gencode=arch=compute_80,code=compute_80", "-gencode=arch=compute_90,code=compute_90"
    for step in (
        ("nvcc", "-lineinfo", *targets, "-Xcompiler=-fPIC", "-c", "k.cu"),
        ("nvcc", "-lineinfo", "-fatbin", "k.cu"),
        ("nvcc", "-lineinfo", "-rdc=true", "-Xcompiler=-fPIC", "-shared", "k.cu", "-o", "rdc.so"),
        ("nvcc", "-lib", "k.o", "-o", "k.a"),
    ):
        assert project.run(*step).returncode == 0
    done = project.lint("k.o")
    if "takes NVIDIA's cuobjdump" in done.stderr:
        pytest.skip("needs cuobjdump")
    for name, copies in ("k.o", 2), ("k.a", 2), ("k.fatbin", 1), ("rdc.so", 1):
        [finding] = project.findings(name)
        assert finding["origin"] == {"path": "k.cu", "line": 4, "column": 5}
        assert finding["copies"] == copies
    for output_format in FORMATS:
        shown = project.lint("k.o", "--output-format", output_format).stdout
        assert re.search(r'k\.cu(:4:|", "line": 4|", "lines": \{"begin": 4|"\}, [^}]*": 4,)', shown)
