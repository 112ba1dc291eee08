"""Which sellers to examine, and the joining of one farm's parts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from detectcore.arrays import Ints, offsets, ordered, sorted_by
from detectcore.chance import surprise
from detectcore.log.details import TEXT
from detectcore.log.model import NUKE, PUSH
from detectcore.log.traces import SIGNUP_DAY
from detectcore.methods.auto.crowd import Crowd
from detectcore.methods.auto.farms.mixture import FEWEST_ACCOUNTS, Mixture
from detectcore.methods.auto.farms.shared import shared_traces
from detectcore.methods.auto.farms.ties import TELLING, Ties
from detectcore.methods.auto.histories import Histories
from detectcore.progress import report
from detectcore.signals.sharing import subjects

_LEAST_SHARING = 0.002  # of accounts share a device with another customer, however clean the log
_TEXTS_READ = 200_000  # the phrases of so many ratings are compared, from the most uneven sellers down
_MOST_PARTS = 20  # a trace that is spread more thinly than this belongs to no farm
_SPELL = 64  # steps


def search_farms(histories: Histories, ties: Sequence[Ties]) -> Iterator[Crowd]:
    log = histories.log
    if not ties and TEXT not in log.details:
        return
    subject_of_item = subjects(log)
    subject = subject_of_item[log.item]
    rows = ordered(pair := log.user * np.int64(log.n_items) + subject)
    rows = rows[np.diff(pair[rows], prepend=-1) > 0]
    size = np.bincount(subject[rows], minlength=log.n_items)
    chosen, honest = _read_in_full(histories, subject, size), {}
    for each in ties:
        tied = each.tied_accounts(rows, subject, size)
        # Households do not come in dozens, so capping each seller's count keeps farms out of the usual rate.
        honest[each.kind] = max(
            np.minimum(tied, FEWEST_ACCOUNTS + size / 50).sum() / size.sum(), _LEAST_SHARING
        )
        chosen |= tied >= np.maximum(TELLING * honest[each.kind] * size, FEWEST_ACCOUNTS / 2)
    chosen &= (size >= FEWEST_ACCOUNTS) & (size < size.sum() / 2)  # rarity needs a rest of the log
    starts = offsets(np.bincount(subject_of_item, minlength=log.n_items))
    by_subject = sorted_by(np.arange(log.n_items, dtype=np.int32), subject_of_item, log.n_items)

    def farms(items: Ints, aims: Sequence[int]) -> list[Crowd]:
        mixture = Mixture(histories, items, ties, honest)
        found = (crowd for aim in aims for crowd in mixture.farms(aim))
        return [replace(crowd, traces=shared_traces(crowd, ties)) for crowd in found]

    parts = []
    for number, one in enumerate(np.flatnonzero(chosen)):
        report("Looking for farms", number / chosen.sum())
        parts += farms(by_subject[starts[one] : starts[one + 1]], (PUSH, NUKE))
    for joined in _sharing_traces(parts):
        if len(joined) > 1:
            items = np.unique(np.concatenate([log.item[crowd.ratings] for crowd in joined]))
            yield from farms(items, joined[0].aim[:1].tolist())
        yield from joined  # the vetting keeps these only if the whole is no campaign


def _read_in_full(histories: Histories, subject: Ints, size: Ints) -> Ints:
    """Marks the subjects whose texts are compared though their accounts share nothing else."""
    log, chosen = histories.log, np.zeros(len(size), dtype=bool)
    if TEXT in log.details:
        spell = histories.timeline.step // _SPELL
        cells = (np.ones(len(log), dtype=np.int32), (subject * 3 + log.side + 1, spell))
        table = sparse.csr_array(cells).tocoo()
        expected = table.sum(axis=1)[table.row] * np.bincount(spell)[table.col] / len(log)
        unevenness = np.bincount(table.row // 3, surprise(table.data, 1.5 * expected), len(size))
        order = np.argsort(-unevenness / np.sqrt(size + 1), kind="stable")
        order = order[size[order] >= 2 * FEWEST_ACCOUNTS]
        chosen[order[np.cumsum(size[order]) <= _TEXTS_READ]] = True
    return chosen


def _sharing_traces(parts: Sequence[Crowd]) -> list[list[Crowd]]:
    """Parts that go the same way at the same time, and have a rare trace in common, are one farm."""
    holders, links = defaultdict(list), DisjointSet(range(len(parts)))
    for number, crowd in enumerate(parts):
        for trace in crowd.traces:
            if trace.kind != SIGNUP_DAY and len(trace.ratings) >= max(3, trace.accounts_in_log / _MOST_PARTS):
                holders[crowd.aim[0], trace.kind, trace.value].append(number)
    for numbers in holders.values():
        for one, other in pairwise(sorted(numbers, key=lambda number: parts[number].first[0])):
            if parts[other].first[0] <= parts[one].last[0]:
                links.merge(one, other)
    return [[parts[number] for number in sorted(farm)] for farm in links.subsets()]
