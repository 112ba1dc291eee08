"""A bounded search for cliques of at least k users, by Bron and Kerbosch's pivoting."""

from typing import Any

import numpy as np
from scipy import sparse

from detectcore.arrays import Bools, Ints
from detectcore.kernels import kernel
from detectcore.progress import report

SEARCH_STEPS = 100_000_000
LISTED_USERS = 300_000
_UNDECIDED, _INSIDE, _OUTSIDE = 0, 1, 2


def in_some_clique(links: sparse.csr_array[Any], k: int) -> tuple[Bools, int]:
    """Who is in a clique of k users, and how many more the search had to leave undecided.

    A user's search ends at the first clique, which settles its other members too. The least linked go first
    and leave the graph when they fail, which peels it down to its (k-1)-core on the way.
    """
    degree = np.diff(links.indptr)
    state = np.where(degree >= k - 1, _UNDECIDED, _OUTSIDE).astype(np.int8)
    for attempt in range(3):  # the few hard cases share the steps that the easy ones did not need
        users = np.flatnonzero(state == _UNDECIDED)
        if not len(users):
            break
        report("Finding cliques", attempt / 3)
        users = users[np.argsort(degree[users], kind="stable")]
        steps = SEARCH_STEPS // len(users) + 40 * degree[users].astype(np.int64)
        _search(links.indptr, links.indices, users, steps, k, state, np.empty(0, dtype=np.int32))
    return state == _INSIDE, int(np.sum(state == _UNDECIDED))


def covering_cliques(links: sparse.csr_array[Any], k: int) -> sparse.csr_array[Any] | None:
    """Cliques × users, such that each clique of k lies within a row; None if there are too many to list."""
    degree = np.diff(links.indptr)
    users = np.argsort(degree, kind="stable")
    state = np.full(len(users), _UNDECIDED, dtype=np.int8)
    listing = np.empty(LISTED_USERS, dtype=np.int32)
    size = _search(links.indptr, links.indices, users, np.full(len(users), SEARCH_STEPS), k, state, listing)
    if size < 0:
        return None
    is_user = listing[:size] >= 0
    clique, user = np.cumsum(~is_user)[is_user], listing[:size][is_user]
    return sparse.csr_array((np.ones(len(user), np.int32), (clique, user)), (size - len(user), len(users)))


@kernel
def _search(
    start: Ints, neighbour: Ints, users: Ints, steps: Ints, k: int, state: Ints, listing: Ints
) -> int:
    """Search around each user in turn, and update `state`.

    With an empty `listing`, stop at each user's first clique, or after their `steps`. Otherwise write every
    clique there, each ended by -1, and return the length used, or -1 when room or steps run out.
    """
    n = len(state)
    # The users linked to all of clique[: depth + 1] and not yet tried there are pool[: size[depth]].
    pool, clique = np.empty(n, dtype=np.int32), np.empty(n + 1, dtype=np.int32)
    size, pivot = np.empty(n + 1, dtype=np.int64), np.empty(n + 1, dtype=np.int64)
    marked = np.zeros(n, dtype=np.bool_)
    used = spent = 0
    for turn, user in enumerate(users):
        if state[user] != _UNDECIDED:
            continue
        if not len(listing):
            spent = 0
        depth, clique[0], size[0], pivot[0] = 0, user, 0, -1
        for other in neighbour[start[user] : start[user + 1]]:
            if state[other] != _OUTSIDE:
                pool[size[0]] = other
                size[0] += 1
        while depth >= 0 and spent <= steps[turn]:
            left = size[depth]
            if depth + 1 >= k and not len(listing):
                for member in clique[: depth + 1]:
                    state[member] = _INSIDE
                break
            if left == 0 and depth + 1 >= k and pivot[depth] < 0:
                if used + depth + 2 > len(listing):
                    return -1
                for member in clique[: depth + 1]:
                    listing[used] = member
                    used += 1
                listing[used] = -1
                used += 1
            if left == 0 or depth + 1 + left < k:
                depth -= 1
                continue
            if pivot[depth] < 0:
                for place in range(left - 1):  # the most linked user goes last, to be tried first
                    one, best = pool[place], pool[left - 1]
                    if start[one + 1] - start[one] > start[best + 1] - start[best]:
                        pool[place], pool[left - 1] = best, one
                pivot[depth] = pool[left - 1]
            else:
                linked, cost = _linked_first(pool[:left], start, neighbour, pivot[depth], marked)
                spent += cost
                if linked == left:  # any clique among the rest would have been found with the pivot
                    depth -= 1
                    continue
            size[depth] -= 1
            depth += 1
            clique[depth], pivot[depth] = pool[left - 1], -1
            size[depth], cost = _linked_first(pool[: left - 1], start, neighbour, pool[left - 1], marked)
            spent += cost
        if depth < 0:
            state[user] = _OUTSIDE
        elif len(listing):
            return -1
    return used


@kernel
def _linked_first(pool: Ints, start: Ints, neighbour: Ints, user: int, marked: Bools) -> tuple[int, int]:
    """Move the user's neighbours to the front of `pool`. Return how many they are, and the steps taken."""
    row = neighbour[start[user] : start[user + 1]]
    scan = len(row) < 8 * len(pool)
    if scan:
        for other in row:
            marked[other] = True
    linked = 0
    for place in range(len(pool)):
        other = pool[place]
        if marked[other] if scan else row[np.searchsorted(row[:-1], other)] == other:
            pool[place], pool[linked] = pool[linked], other
            linked += 1
    if scan:
        for other in row:
            marked[other] = False
    return linked, 10 + len(pool) + min(len(row), 8 * len(pool))
