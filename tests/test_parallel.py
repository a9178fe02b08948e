import threading

import pytest

from cseval_fast.base.parallel import map_in_threads


@pytest.mark.parametrize("threads", [None, 1, 2, 7])
@pytest.mark.parametrize("count", [0, 1, 100])
def test_results_keep_their_order_and_no_thread_stays(threads, count):
    before = threading.active_count()
    assert map_in_threads(str, range(count), threads) == list(map(str, range(count)))
    assert threading.active_count() == before


def test_items_are_worked_on_side_by_side():
    meeting = threading.Barrier(3, timeout=60)
    assert sorted(map_in_threads(lambda _: meeting.wait(), range(3), 3)) == [0, 1, 2]


def test_a_failure_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_in_threads(lambda number: 1 / (number - 50), range(100), 7)


def test_work_goes_on_where_the_system_allows_no_more_threads(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert map_in_threads(str, range(3), 7) == ["0", "1", "2"]


def test_zero_threads_is_a_mistake():
    with pytest.raises(ValueError, match="at least 1"):
        map_in_threads(str, range(3), 0)
