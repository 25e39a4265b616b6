"""The trace that labels random kernels, and a seeded sample of the comparison."""

import shutil

import pytest
from click.testing import CliRunner

from tools.races.__main__ import main, races


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("a[t] = 1; v = a[t];", False),
        ("a[t] = 1; v = a[t ^ 1];", True),
        ("v = a[t ^ 1]; a[t] += 1;", True),
        ("a[t / 2] = t;", True),
        ("v = a[0];", False),
        ("a[t] = 1; __syncwarp(); v = a[t ^ 1];", False),
        ("a[t] = 1; __syncwarp(); v = a[t ^ 32];", True),
        ("a[t] = 1; __syncthreads(); v = a[t ^ 32];", False),
        ("a[2 * t + 1] = 1; v = PAIR(a, t).x;", False),
        ("a[2 * t + 1] = 1; v = PAIR(a, t ^ 1).x;", True),
    ],
)
def test_the_trace_tells_a_race(tmp_path, statements, expected):
    (tmp_path / "k.cu").write_text(
        '#include "shared.h"\nvoid kernel(int*, const int*, int) {\n'
        f"int v, t = threadIdx.x + blockDim.x * threadIdx.y; SHARED(int, a); {statements}\n}}\n"
    )
    assert races(tmp_path, (16, 4, 1), 0) is expected


@pytest.mark.skipif(not all(map(shutil.which, ["g++", "nvcc"])), reason="needs g++ and nvcc")
def test_a_sample_agrees_with_its_traces():
    result = CliRunner().invoke(main, ["--seed", "20000", "--cases", "10"])
    assert result.exit_code == 0, result.output
    assert "with the launch: 1 found, 0 others flagged" in result.output
