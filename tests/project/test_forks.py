import os
import time

import pytest

from ptxlint.project.forks import shared_map
from ptxlint.project.workers import can_fork, deal

pytestmark = pytest.mark.skipif(not can_fork(), reason="needs fork")


def open_files():
    return sorted(os.listdir("/proc/self/fd"))


@pytest.mark.parametrize("count", [0, 1, 7, 255, 256, 257, 1000])
def test_results_keep_their_order(count):
    weights = [index % 5 for index in range(count)]
    assert list(shared_map(str, range(count), 3, weights)) == [*map(str, range(count))]


def test_a_fork_takes_part(tmp_path):
    def meet(index):
        (tmp_path / str(index)).touch()
        deadline = time.monotonic() + 30
        while not (tmp_path / str(1 - index)).exists() and time.monotonic() < deadline:
            time.sleep(0.001)
        return os.getpid()

    assert len({os.getpid(), *shared_map(meet, [0, 1], 2)}) == 2


def test_the_share_of_a_dead_fork_is_done_by_the_caller(tmp_path):
    caller, died = os.getpid(), tmp_path / "died"

    def work(number):
        if os.getpid() != caller:
            died.touch()
            os.kill(os.getpid(), 9)
        deadline = time.monotonic() + 30
        while not died.exists() and time.monotonic() < deadline:
            time.sleep(0.001)
        return -number

    assert list(shared_map(work, range(9), 2)) == [*range(0, -9, -1)]
    assert died.exists()


def test_all_is_done_by_the_caller_if_it_cannot_fork(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert list(shared_map(abs, [-1, -2, -3], 3)) == [1, 2, 3]


@pytest.mark.parametrize("items", [["x", "1", "2", "3"], ["1", "2", "3", "x"]])
def test_an_exception_reaches_the_caller_and_leaves_nothing_behind(items):
    before = open_files()
    with pytest.raises(ValueError, match="'x'"):
        list(shared_map(int, items, 2))
    assert open_files() == before


def test_neighbours_are_dealt_together_and_the_heaviest_first():
    assert deal([10, 30, 20, 10, 10, 40], 2) == [[1, 2, 0], [5, 3, 4]]
    assert deal([0, 0], 2) == [[0, 1], []]
