import os
import signal
import time

import pytest

from ptxlint.project import workers
from ptxlint.project.forks import batched
from ptxlint.project.workers import Workers, can_fork

needs_fork = pytest.mark.skipif(not can_fork(), reason="needs fork")


@pytest.fixture(params=[pytest.param(True, marks=needs_fork), False], ids=["fork", "spawn"])
def start_method(request, monkeypatch):
    monkeypatch.setattr(workers, "can_fork", lambda: request.param)


def wait_for(path):
    deadline = time.monotonic() + 30
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.001)


def meeting_in(folder):
    """Work for the items 0 and 1 that ends only once both are under way."""

    def meet(index):
        (folder / str(index)).touch()
        wait_for(folder / str(1 - index))
        return os.getpid()

    return meet


@pytest.mark.parametrize("count", [0, 1, 7, 255, 256, 257, 1000])
def test_results_keep_their_order(count):
    weights = [index % 5 for index in range(count)]
    assert list(Workers(3).map(str, range(count), 3, weights)) == [*map(str, range(count))]


def test_each_file_is_counted_as_it_is_done(start_method):
    done = []
    results = Workers(2).map(str, range(50), 2, if_killed=str, on_done=done.append)
    assert list(results) == [*map(str, range(50))]
    assert sorted(done) == list(range(50))


def test_a_file_that_kills_its_worker_loses_no_other(start_method):
    signals = [signal.SIGKILL, signal.SIGKILL, signal.SIGCONT]
    results = Workers(2).map(signal.raise_signal, signals, 2, if_killed=lambda: "killed")
    assert list(results) == ["killed", "killed", None]


def test_quick_work_starts_no_process(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_PER_WORKER", 1000)
    assert set(Workers(4).map(lambda _: os.getpid(), range(9), 1)) == {os.getpid()}


@needs_fork
def test_work_that_turns_out_slow_gets_more_processes(tmp_path):
    meet = meeting_in(tmp_path)
    steps = [lambda: time.sleep(2 * workers.SECONDS_PER_WORKER), lambda: meet(0), lambda: meet(1)]
    _, *pids = Workers(2).map(lambda step: step(), steps, 1)
    assert len(set(pids)) == 2


@needs_fork
def test_a_core_with_no_file_left_helps_with_the_parts_of_another():
    team = Workers(2)

    def part(_):
        time.sleep(0.005)
        return os.getpid()

    def check(parts):
        return set(team.map(part, range(parts), 1))

    small, large = team.map(check, [1, 200], 2, if_killed=set)
    assert (len(small), len(large)) == (1, 2)


@needs_fork
def test_nested_maps_stay_within_the_count(tmp_path):
    team = Workers(3)

    def part(_):
        mark = tmp_path / str(os.getpid())
        mark.touch()
        time.sleep(0.005)
        at_work = len(os.listdir(tmp_path))
        mark.unlink()
        return at_work

    results = team.map(lambda n: max(team.map(part, range(n), 3)), [40] * 4, 3, if_killed=int)
    assert 1 < max(results) <= 3


@needs_fork
def test_the_share_of_a_dead_fork_is_done_by_the_caller(tmp_path):
    caller, died = os.getpid(), tmp_path / "died"

    def work(number):
        if os.getpid() != caller:
            died.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        wait_for(died)
        return -number

    assert list(Workers(2).map(work, range(9), 2)) == [*range(0, -9, -1)]
    assert died.exists()


@needs_fork
def test_all_is_done_by_the_caller_if_it_cannot_fork(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert list(Workers(3).map(abs, [-1, -2, -3], 3)) == [1, 2, 3]


@needs_fork
@pytest.mark.parametrize("items", [["x", "1", "2", "3"], ["1", "2", "3", "x"]])
def test_an_exception_reaches_the_caller_and_leaves_nothing_behind(items):
    before = sorted(os.listdir("/proc/self/fd"))
    with pytest.raises(ValueError, match="'x'"):
        list(Workers(2).map(int, items, 2))
    assert sorted(os.listdir("/proc/self/fd")) == before


@needs_fork
def test_neighbours_are_dealt_together_and_the_heaviest_first():
    from ptxlint.project.forks import deal

    assert deal([10, 30, 20, 10, 10, 40], 2) == [[1, 2, 0], [5, 3, 4]]
    assert deal([0, 0], 2) == [[0, 1], []]


def test_heavy_neighbours_among_many_light_items_are_in_different_batches():
    weights = dict(enumerate([0] * 500 + [10**6] * 4 + [10] * 500))
    batches = batched(weights)
    assert [key for batch in batches for key in batch] == list(weights)
    assert max(sum(weights[key] == 10**6 for key in batch) for batch in batches) == 1
    assert len(batched(dict.fromkeys(range(1000), 0))) == 256


@needs_fork
def test_a_fork_goes_on_while_the_caller_is_busy(tmp_path):
    caller = os.getpid()

    def work(index):
        if os.getpid() == caller:
            wait_for(tmp_path / "done")
        elif len(list(tmp_path.iterdir())) == 30:  # More results than a plain pipe holds.
            (tmp_path / "done").touch()
        (tmp_path / str(index)).touch()
        return (tmp_path / "done").exists() or os.getpid() != caller, bytes(4096)

    assert all(went_on for went_on, _ in Workers(2).map(work, range(40), 2))
