import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from detectcore import cache
from tests.logs import build_log


def counting(function):
    calls = []

    @cache.stage
    def counted(*args):
        calls.append(args)
        return function(*args)

    return counted, calls


def test_logs_with_the_same_ratings_share_a_result():
    size, calls = counting(len)
    size(build_log(["a", "b"], ["x", "y"], np.array([1, 5]), None))
    size(build_log(["b", "a"], ["y", "x"], np.array([5, 1]), None))
    assert len(calls) == 1
    size(build_log(["a", "b"], ["x", "y"], np.array([1, 4]), None))
    size(build_log(["a", "c"], ["x", "y"], np.array([1, 5]), None))
    assert len(calls) == 3


def test_a_result_cannot_be_changed():
    zeros, _ = counting(lambda size: (np.zeros(size),))
    with pytest.raises(ValueError, match="read-only"):
        zeros(3)[0][0] = 1


def test_the_least_recently_used_goes_when_it_is_full(monkeypatch):
    monkeypatch.setattr(cache, "_values", cache._Shelves(250_000))
    block, calls = counting(lambda name: np.zeros(10_000, dtype=np.int8))
    for name in "abacab":
        block(name)
    assert calls == [("a",), ("b",), ("c",), ("b",)]


def test_large_values_push_out_each_other_and_not_a_small_one(monkeypatch):
    monkeypatch.setattr(cache, "_values", cache._Shelves(4_000_000))
    block, calls = counting(lambda size: np.zeros(size, dtype=np.int8))
    for size in (10, 2_000_000, 9_000_000, 9_000_000, 2_000_000, 10):
        block(size)
    assert calls == [(10,), (2_000_000,), (9_000_000,), (2_000_000,)]


def test_two_threads_compute_a_stage_once():
    together = threading.Barrier(4)
    slow, calls = counting(lambda: np.sort(np.arange(500_000)[::-1]))

    def visit(_):
        together.wait()
        return slow()

    with ThreadPoolExecutor(4) as pool:
        assert len({id(result) for result in pool.map(visit, range(4))}) == 1
    assert len(calls) == 1


def test_a_stage_started_ahead_runs_once_and_its_error_goes_to_whoever_asks():
    started = threading.Event()
    inverse, calls = counting(lambda number: started.set() or 1 / number)
    cache.ahead(inverse, 4)
    assert started.wait(60)
    assert (inverse(4), len(calls)) == (0.25, 1)
    cache.ahead(inverse, 0)
    with pytest.raises(ZeroDivisionError):
        inverse(0)


def test_threads_share_one_kept_property():
    log = build_log(np.arange(50_000).astype(str), np.full(50_000, "x"), np.ones(50_000), np.arange(50_000.0))
    with ThreadPoolExecutor(8) as pool:
        orders = list(pool.map(lambda _: log.by_vote, range(8)))
    assert all(order is orders[0] for order in orders)
