import os
import random
import shutil
import subprocess

import pytest

from ptxlint.project.diffs import unified_diff

ODD_NAMES = ['q"\\\n\t.ptx'] if os.name == "posix" else []


@pytest.fixture(params=[["git", "apply"], ["patch", "-p1", "--binary"]], ids=lambda it: it[0])
def apply(request, tmp_path, monkeypatch):
    if not shutil.which(request.param[0]):
        pytest.skip(f"needs {request.param[0]}")
    monkeypatch.chdir(tmp_path)
    return lambda diff: subprocess.run(request.param, input=diff, check=True, timeout=60)


def test_one_changed_line_is_one_hunk():
    before = b"".join(b"%d\n" % n for n in range(20))
    assert unified_diff("k.ptx", before, before.replace(b"\n9\n", b"\nnine\n")) == (
        b"--- a/k.ptx\n+++ b/k.ptx\n@@ -7,7 +7,7 @@\n 6\n 7\n 8\n-9\n+nine\n 10\n 11\n 12\n"
    )


def test_no_change_is_no_diff():
    assert unified_diff("k.ptx", b"a\n", b"a\n") == b""


def test_any_change_applies(apply, tmp_path):
    rng = random.Random(0)
    lines = [b"a\n", b"b\n", b"\n", b"c\r\n", b"\xe9\x0c\n", b"d\re\n", b"-- x\n", b"no end"]
    diff, wanted = b"", {}
    for number in range(100):
        old = rng.choices(lines, k=rng.randrange(1, 40))
        new = [rng.choice([line] * 9 + [b"", line + rng.choice(lines)]) for line in old]
        file = tmp_path / f"{number}.ptx"
        file.write_bytes(b"".join(old))
        wanted[file] = b"".join(new)
        diff += unified_diff(file.name, b"".join(old), wanted[file])
    apply(diff)
    assert {file: file.read_bytes() for file in wanted} == wanted


@pytest.mark.parametrize("name", ["k.ptx", "two words.ptx", "é.ptx", *ODD_NAMES])
def test_any_name_applies(apply, tmp_path, name):
    file = tmp_path / "folder" / name
    file.parent.mkdir()
    file.write_bytes(b"a")
    apply(unified_diff(str(file), b"a", b"b\n"))
    assert file.read_bytes() == b"b\n"


@pytest.mark.skipif(os.name != "posix", reason="needs symlinks")
def test_a_symlinks_target_is_patched(apply, tmp_path):
    (tmp_path / "k.ptx").write_bytes(b"a\n")
    (tmp_path / "link.ptx").symlink_to("k.ptx")
    apply(unified_diff("link.ptx", b"a\n", b"b\n"))
    assert (tmp_path / "k.ptx").read_bytes() == b"b\n"
