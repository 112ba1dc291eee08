from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

from detectcore import detect
from detectcore.attacks.honest import honest_log
from detectcore.errors import TooLargeError
from detectcore.log.model import DAY
from detectcore.methods.baselines import co_voting, gage, tp_gbf
from detectcore.methods.registry import FOR_ANALYSTS, METHODS
from tests.logs import build_log


def slow_links(log):
    shared = {}
    for item in range(log.n_items):
        left = sorted(np.flatnonzero(log.item == item), key=log.time.__getitem__)
        while left:
            inside = [rating for rating in left if log.time[rating] - log.time[left[0]] <= 30 * DAY]
            left = left[len(inside) :]
            for side in -1, 1:
                alike = sorted(log.user[rating] for rating in inside if log.side[rating] == side)
                tightness = (len(alike) - 1) / log.item_count[item] * len(alike) / len(inside)
                for pair in combinations(alike, 2):
                    shared.setdefault(pair, []).append(tightness)
    weights = np.zeros((log.n_users, log.n_users))
    for pair, values in shared.items():
        weights[pair] = sum(values) * (len(values) >= 2)
    return weights + weights.T


@given(st.integers(0, 1000), st.integers(1, 80))
def test_links_sum_the_tightness_of_shared_intervals(seed, size):
    user, item, rating, day = np.random.default_rng(seed).integers(1, (12, 6, 6, 70), (size, 4)).T
    log = build_log(user.astype(str), item.astype(str), rating, day * DAY, (1, 5))
    found = co_voting.intervals(log)
    np.testing.assert_allclose(co_voting.links(found.voters, found.tightness).toarray(), slow_links(log))


@pytest.mark.parametrize("voters", [np.ones((40_000, 2)), sparse.eye_array(100_001)])
def test_too_many_comparisons_or_accounts_are_refused(voters):
    with pytest.raises(TooLargeError, match="shorter period"):
        co_voting.links(sparse.csr_array(voters), np.ones(voters.shape[1]))


def test_walks_step_back_stay_near_and_move_on_as_p_and_q_say():
    # From 0 through 1: back to 0, on to their common partner 2, or out to 3.
    corner = sparse.coo_array(([1.0, 1, 2, 1], ([0, 0, 1, 1], [1, 2, 2, 3])), (4, 4))
    graph = sparse.block_diag([corner + corner.T] * 200, format="csr")
    path = gage.walks(graph, np.random.default_rng(0)) % 4
    following = path[2:][(path[:-2] == 0) & (path[1:-1] == 1)]
    expected = np.array([1 / 7, 0, 2, 5])
    np.testing.assert_allclose(np.bincount(following) / len(following), expected / expected.sum(), atol=0.03)


def test_a_weak_link_does_not_join_two_peaks():
    weights = linalg.block_diag(*(np.full((size, size), 0.8) * (1 - np.eye(size)) for size in (4, 6)))
    weights[3, 9] = weights[9, 3] = 0.3
    assert list(tp_gbf.basins(sparse.csr_array(weights))) == [0] * 4 + [1] * 6


@pytest.mark.parametrize("method", ["gage", "tp-gbf"])
def test_they_say_that_they_are_reconstructions_and_are_kept_from_analysts(method):
    assert "reconstruction" in METHODS[method].title
    assert "assumes that there is an attack" in detect(honest_log(200, 100, seed=1), method).notes[0]
    assert method not in FOR_ANALYSTS
