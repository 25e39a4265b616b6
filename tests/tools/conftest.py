import sys

import pytest

from ptxlint.isa.catalog import Isa

# It answers as ptxas does. What it says of a line depends on the opcode there.
FAKE_PTXAS = """
import os, sys, time
if sys.argv[1] == "--help":
    print("Allowed values: 'compute_80','sm_80','sm_90','sm_90a'.")
    sys.exit()
if sys.argv[1] == "--version":
    print("Cuda compilation tools, release 12.4, V12.4.1")
    sys.exit()
with open(sys.argv[0] + ".runs", "a") as log:
    print(sys.argv[1], file=log)
text = open(sys.argv[3]).read()
failed = False
for number, line in enumerate(text.splitlines(), 1):
    if " wrong;" in line:
        print(f"ptxas x.ptx, line {number}; error   : First", file=sys.stderr)
        print(f"ptxas x.ptx, line {number}; error   : Second", file=sys.stderr)
        failed = True
    if " doubtful;" in line:
        print(f"ptxas x.ptx, line {number}; warning : Doubtful", file=sys.stderr)
    if " garbled;" in line:
        sys.exit(f"ptxas x.ptx, line {number}; fatal   : Parsing error")
if failed:
    sys.exit("ptxas fatal   : Ptx assembly aborted due to errors")
if " late;" in text:
    sys.exit("ptxas error   : Back end")
if " crash;" in text:
    os._exit(139)
if " endless;" in text:
    time.sleep(60)
"""


@pytest.fixture(scope="session")
def isa():
    return Isa()


@pytest.fixture
def fake_ptxas(tmp_path):
    path = tmp_path / "ptxas"
    path.write_text(f"#!{sys.executable} -IS\n{FAKE_PTXAS}")
    path.chmod(0o755)
    return path
