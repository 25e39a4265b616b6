import threading

import pytest

from ptxlint.project.threads import map_ahead


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_results_keep_their_order(threads):
    assert list(map_ahead(str, range(200), threads)) == [*map(str, range(200))]


def test_two_items_are_at_work_together():
    both = threading.Barrier(2, timeout=30)
    assert sorted(map_ahead(lambda _: both.wait(), "ab", 2)) == [0, 1]


def test_the_work_starts_before_a_result_is_asked_for():
    started = threading.Event()
    results = map_ahead(lambda _: started.set(), "a", 2)
    assert started.wait(30)
    assert list(results) == [None]


def test_an_exception_comes_in_its_turn_and_ends_the_threads():
    before = threading.active_count()
    results = map_ahead(int, ["1", "x", "3"], 3)
    assert next(results) == 1
    with pytest.raises(ValueError, match="'x'"):
        next(results)
    assert threading.active_count() == before
