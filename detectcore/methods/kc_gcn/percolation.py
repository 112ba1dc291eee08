"""Communities of triangles and of 4-cliques, found without listing either.

Around each user, the cliques that hold them fall into *patches*: sets that percolate without leaving that
user. For k = 3 a patch is a component of the user's neighbourhood. For k = 4 it is a chain of components of
common neighbourhoods. Two linked users see the same component, which joins their patches into a community.
Each neighbourhood is held as rows of bits, so a step handles 64 users at once.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from detectcore.arrays import Bools, Ints, offsets
from detectcore.kernels import balanced_chunks, kernel, map_chunks

Bits = NDArray[np.int64]

MAX_STEPS = 200_000_000
MORE_STEPS_A_USER = 3000
_COARSE_SHARE = 0.25  # of the budget, once it is known not to suffice: small groups cost little
_MAX_DEGREE = 16_000  # the bits of a larger neighbourhood would take too much memory


def percolate(links: sparse.csr_array[Any], k: int) -> tuple[Ints, Ints, bool]:
    """For k = 3 or 4: (community, user) pairs, which may repeat, and whether they are exact.

    Every user must be in some k-clique. Past the budget, the costliest users are not looked into: each such
    hub counts as one patch, which merges the communities that meet there and leaves the others exact.
    """
    degree = np.diff(links.indptr)
    work = np.add.reduceat(degree[links.indices], links.indptr[:-1], dtype=degree.dtype)
    order, is_hub = np.argsort(work, kind="stable"), degree > _MAX_DEGREE
    if work.sum() > (budget := MAX_STEPS + MORE_STEPS_A_USER * len(degree)):
        is_hub[order[np.cumsum(work[order]) > budget * _COARSE_SHARE]] = True
    parts = map_chunks(
        lambda first, last: _patches(first, last, links.indptr, links.indices, is_hub, k),
        balanced_chunks(work * ~is_hub, 8),
        "Joining cliques that overlap",
    )
    owners, patches, joints = zip(*parts, strict=True)
    hubs = np.flatnonzero(is_hub)
    before = len(hubs) + offsets(np.array([len(owner) for owner in owners]))
    patch = np.concatenate([part + base for part, base in zip(patches, before[:-1], strict=True)])
    joint = np.concatenate(joints)
    at_hub = joint < 0
    crowd = connected_components(links[hubs][:, hubs], connection="strong")[1]  # linked hubs merge
    ends = np.hstack(
        [
            patch[~at_hub][np.argsort(joint[~at_hub])].reshape(-1, 2).T,  # each of these is seen twice
            [patch[at_hub], (np.cumsum(is_hub) - 1)[~joint[at_hub]]],
            [np.arange(len(hubs)), np.unique(crowd, return_index=True)[1][crowd]],
        ]
    )
    joined = sparse.coo_array((np.ones(len(ends[0]), dtype=bool), tuple(ends)), (before[-1], before[-1]))
    return connected_components(joined, directed=False)[1], np.concatenate([hubs, *owners]), not len(hubs)


@kernel
def _patches(
    first: int, last: int, start: Ints, neighbour: Ints, is_hub: Bools, k: int
) -> tuple[Ints, Ints, Ints]:
    """Each patch's user; then for each joint, its patch and a number that both its ends agree on, or ~hub."""
    n = len(start) - 1
    owners, patches, joints = [0][:0], [0][:0], [0][:0]
    word_of, bit_of = np.zeros(n, dtype=np.uint32), np.zeros(n, dtype=np.int64)
    for user in range(first, last):
        if is_hub[user]:
            continue
        around = neighbour[start[user] : start[user + 1]]
        rows = _neighbourhood(around, start, neighbour, word_of, bit_of)
        for opens, place, lowest in _triangle_patches(rows) if k == 3 else _tetrahedron_patches(rows):
            if opens:
                owners.append(user)
            low, high = min(user, around[place]), max(user, around[place])
            link = start[low] + np.searchsorted(neighbour[start[low] : start[low + 1]], high)
            patches.append(len(owners) - 1)
            joint = link * n + (0 if k == 3 else around[lowest])
            joints.append(~around[place] if is_hub[around[place]] else joint)
    return np.array(owners), np.array(patches), np.array(joints)


@kernel
def _neighbourhood(around: Ints, start: Ints, neighbour: Ints, word_of: Any, bit_of: Bits) -> Bits:
    """The links among the users `around`, a row of bits for each."""
    rows = np.zeros((len(around), (len(around) + 63) // 64), dtype=np.int64)
    for place, user in enumerate(around):
        word_of[user], bit_of[user] = place >> 6, 1 << (place & 63)
    for place, user in enumerate(around):
        for link in range(np.uint32(start[user]), np.uint32(start[user + 1])):
            other = np.uint32(neighbour[link])
            rows[place, word_of[other]] |= bit_of[other]
    for user in around:
        word_of[user] = bit_of[user] = 0
    return rows


@kernel
def _triangle_patches(rows: Bits) -> list[tuple[int, int, int]]:
    """For each neighbour in a triangle: whether it opens a patch, its place, and an unused 0."""
    found = [(0, 0, 0)][:0]
    left = np.zeros((1, rows.shape[1]), dtype=np.int64)
    part, edge = np.empty_like(left[0]), np.empty_like(left[0])
    for place in range(len(rows)):
        left[0, place >> 6] |= 1 << (place & 63)
    for seed in range(len(rows)):
        if left[0, seed >> 6] >> (seed & 63) & 1 and _take_component(rows, left, 0, seed, part, edge) >= 0:
            for word in range(len(part)):
                bits = part[word]
                while bits:
                    place = word * 64 + trailing_zeros(bits)
                    bits &= bits - 1
                    found.append((int(place == seed), place, 0))
    return found


@kernel
def _tetrahedron_patches(rows: Bits) -> list[tuple[int, int, int]]:
    """For each component of a neighbour's row: whether it opens a patch, the row, and its lowest member."""
    found = [(0, 0, 0)][:0]
    size, words = rows.shape
    left = rows.copy()  # what no component has taken yet
    taken = np.zeros_like(rows)  # the components that the patch has still to spread from
    unfinished = np.full(words, -1, dtype=np.int64)
    part, edge = np.empty(words, dtype=np.int64), np.empty(words, dtype=np.int64)
    waiting = [0][:0]
    for origin in range(size):
        for origin_word in range(words):
            while left[origin, origin_word]:
                seed = origin_word * 64 + trailing_zeros(left[origin, origin_word])
                if _take_component(rows, left, origin, seed, part, edge) < 0:
                    continue
                found.append((1, origin, seed))
                for word in range(words):
                    taken[origin, word] = part[word]
                waiting.append(origin)
                while waiting:
                    source = waiting.pop()
                    for word in range(words):
                        bits, taken[source, word] = taken[source, word] & unfinished[word], 0
                        while bits:
                            place = word * 64 + trailing_zeros(bits)
                            bits &= bits - 1
                            if not left[place, source >> 6] >> (source & 63) & 1:
                                continue
                            found.append((0, place, _take_component(rows, left, place, source, part, edge)))
                            waiting.append(place)
                            rest = 0
                            for other in range(words):
                                taken[place, other] |= part[other]
                                rest |= left[place, other]
                            if not rest:
                                unfinished[word] &= ~(1 << (place & 63))
    return found


@kernel
def _take_component(rows: Bits, left: Bits, row: int, seed: int, part: Bits, edge: Bits) -> int:
    """Move the seed's component from `left[row]` to `part`. Return its lowest member, or -1 if alone."""
    words = len(part)
    for word in range(words):
        part[word] = edge[word] = 0
    part[seed >> 6] = edge[seed >> 6] = 1 << (seed & 63)
    left[row, seed >> 6] &= ~part[seed >> 6]
    grown, at = False, 0
    while at < words:
        if not edge[at]:
            at += 1
            continue
        place = at * 64 + trailing_zeros(edge[at])
        edge[at] &= edge[at] - 1
        gained = rest = 0
        for word in range(words):
            new = rows[place, word] & left[row, word]
            part[word] |= new
            edge[word] |= new
            left[row, word] ^= new
            gained |= new
            rest |= left[row, word]
        if gained:
            grown, at = True, 0
        if not rest:
            break
    if not grown:
        return -1
    at = 0
    while not part[at]:
        at += 1
    return int(at * 64 + trailing_zeros(part[at]))
