import numpy as np
import pandas as pd
import pytest

from detectcore import Settings, read_log, user_graph
from detectcore.log.twins import as_analysed, twin_listings

SPREAD = pd.date_range("2020-01-01", periods=30, freq="20D")
BURST = pd.date_range("2020-06-01", periods=30, freq="6h")
VARIED = [5, 4, 1, 5, 3, 5] * 5


def reviews(item, ratings, times, prefix="u"):
    users = [f"{prefix}{number}" for number in range(len(ratings))]
    return pd.DataFrame({"user": users, "item": item, "rating": ratings, "time": times[: len(ratings)]})


def log_of(*parts):
    return read_log(pd.concat(parts), scale=(1, 5))


def test_a_mirrored_review_counts_once_and_the_merge_can_be_undone():
    log = log_of(*(reviews(item, VARIED, SPREAD) for item in "abc"), reviews("b", [2], SPREAD, "solo"))
    assert twin_listings(log).to_numpy().tolist() == [["a", "b", 30, 30], ["c", "b", 30, 30]]
    merged = as_analysed(log, Settings()).to_frame()
    assert (len(merged), set(merged["item"])) == (31, {"b"})
    assert user_graph(log, Settings(window=90)).weights.nnz == 0
    assert user_graph(log, Settings(window=90, merge_twins=False)).weights.nnz > 0


@pytest.mark.parametrize("ratings", [[5] * 30, [5, 5, 4] * 10], ids=["unanimous", "mixed"])
def test_a_ring_on_new_items_is_not_taken_for_twins(ratings):
    assert twin_listings(log_of(*(reviews(item, ratings, BURST) for item in "abc"))).empty


def test_a_ring_on_both_twins_does_not_part_them():
    ring = [
        reviews(item, [5] * 12, BURST + pd.Timedelta(hours=hours), "x")
        for item, hours in (("a", 0), ("b", 1))
    ]
    assert len(twin_listings(log_of(reviews("a", VARIED, SPREAD), reviews("b", VARIED, SPREAD), *ring))) == 1


def test_sequels_rated_together_but_not_alike_stay_apart():
    sequel = np.where(np.arange(30) % 3 == 0, 2, VARIED)
    assert twin_listings(log_of(reviews("a", VARIED, SPREAD), reviews("b", sequel, SPREAD))).empty


def test_twins_are_found_without_times():
    log = log_of(*(reviews(item, VARIED, SPREAD).drop(columns="time") for item in "ab"))
    assert list(twin_listings(log)["mirrored"]) == [30]
