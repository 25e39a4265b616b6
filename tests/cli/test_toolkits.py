"""Characters that ptxas rejects, and what follows from `--cuda` and `--arch`."""

import codecs

import pytest
from commands import MUL, kernel

BIG_TILE = ".shared .b8 tile[65536];", "st.shared.u8 [tile], 0;"


def test_a_byte_order_mark_is_one_error_with_a_safe_fix(project):
    project.write("a.ptx", codecs.BOM_UTF8 + kernel(MUL).encode())
    mark, other = project.findings()
    assert (mark["rule"], other["rule"]) == ("byte-order-mark", "missing-modifier")
    assert "byte order mark" in mark["message"]
    assert project.rules("--fix") == ["missing-modifier"]
    assert project.read("a.ptx") == kernel(MUL)


@pytest.mark.parametrize("space", ["\v", "\ufeff"])
def test_false_white_space_is_named_and_replaced(project, space):
    project.write("a.ptx", kernel(f"{space}mov.u32 %r1, 1; // {space}"))
    assert project.rules() == ["illegal-character"]
    assert project.rules("--fix") == []
    assert project.read("a.ptx") == kernel(f" mov.u32 %r1, 1; // {space}")


@pytest.mark.parametrize(
    ("cuda", "expected"),
    [
        ((), ["illegal-character"]),
        (("--cuda", "12.6"), []),
        (("--cuda", "12.8"), ["unsupported-toolkit", "illegal-character"]),
        (("--cuda", "13.0.2"), ["unsupported-toolkit", "illegal-character"]),
        (("--cuda", "13.1"), ["illegal-character"]),
    ],
)
def test_text_past_ascii_in_a_comment_and_in_a_string(project, cuda, expected):
    project.write("a.ptx", kernel("// café") + '.file 1 "josé.cu"\n')
    assert project.rules(*cuda) == expected


@pytest.mark.parametrize(
    ("cuda", "arch", "is_dropped"),
    [
        ("13.0", "sm_70", True),
        ("12.9", "sm_70", False),
        ("13.0", "sm_75", False),
        ("12.0", "sm_37", True),
        ("11.8", "sm_37", False),
    ],
)
def test_a_toolkit_drops_old_gpus_but_reads_their_files(project, cuda, arch, is_dropped):
    project.write("a.ptx", kernel(target="sm_35").replace("8.0", "7.0"))
    messages = [it["message"] for it in project.findings("--cuda", cuda, "--arch", arch)]
    assert messages == [f"CUDA {cuda} does not build for `{arch}`"] * is_dropped


@pytest.mark.parametrize(
    ("target", "arches", "expected"),
    [
        ("sm_90", [], ["memory-limit"]),
        ("sm_90", ["sm_90a"], []),
        ("sm_80", ["sm_90a", "sm_120a"], []),
        ("sm_80", ["sm_90a", "sm_100f"], ["memory-limit"]),
    ],
)
def test_the_shared_memory_limit_follows_the_arch(project, target, arches, expected):
    project.write("a.ptx", kernel(*BIG_TILE, target=target))
    options = [f"--arch={arch}" for arch in arches]
    assert project.rules("--severity", "error", *options) == expected
