"""Pools: a broker offers jobs, and a different part of the workforce takes each.

No two workers share most of their votes, so no ring shows. But each job is one-sided, and its voters turn up
in the other jobs far oftener than their activity explains.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from detectcore.arrays import Bools, Floats, Ints, offsets, spans
from detectcore.chance import share_surprise, surprise
from detectcore.kernels import balanced_chunks, kernel, map_chunks
from detectcore.methods.auto.bursts import Bursts
from detectcore.methods.auto.candidate import FEWEST_MEMBERS, POOL, Candidate
from detectcore.methods.auto.votes import Timeline, Votes, per_step

_BURST_SURPRISE = 6.0  # twice what a ring's seed needs, since jobs are weighed all together
_MOSTLY, _WHOLLY = 0.7, 0.9  # one-sided; a burst on an old item needs less, since its usual raters go on
_PAST = 14  # steps
_MOST_JOBS_EACH = 200  # whoever rates everything links nothing, and would cost the square of it
_WORKFORCE_SHARE = 1 / 3  # of a job's voters must have taken another of the pool's jobs
_FEWEST_JOBS = 4  # fewer are a ring, or one product on several platforms
_RING_OVERLAP = 0.7  # jobs that share more of their voters are for the ring search
_LARGEST_JOB, _MOST_JOBS = 400, 400  # past these a pool is the site's own crowd, and costs as much as the log
_BUSIEST = 3.0  # times their share of the whole log
_MOST_SUDDEN = (16, 64)
_MEETINGS_AT_ONCE = 2_000_000  # most pairs of jobs share one voter or two, and together would fill the memory
_ROUNDS, _MOST_STARTS = 10, 40  # these bound the work; the starts with the most shared voters come first


def search_pools(votes: Votes, bursts: Bursts, timeline: Timeline, unexplained: Bools) -> list[Candidate]:
    """A pool may take in any burst, but grows only from those that no ring explains."""
    voters, items = bursts.end - bursts.begin, bursts.vote // 3
    one_sided = voters / timeline.rated(items, bursts.first, bursts.last)
    sudden = (bursts.surprise >= _BURST_SURPRISE) & (one_sided >= _MOSTLY)
    # Apart from the launches, among which honest panels of reviewers would hide a broker.
    old = sudden.copy()
    old[sudden] = (
        timeline.rated(items[sudden], 0 * bursts.first[sudden], np.maximum(bursts.first[sudden] - _PAST, 0))
        > 0
    )
    strongest_first, found = np.argsort(-bursts.surprise, kind="stable"), []
    for suits in (old, sudden & (one_sided >= _WHOLLY), (bursts.surprise == 0) & (one_sided >= _WHOLLY)):
        chosen = strongest_first[
            (suits & (voters >= FEWEST_MEMBERS) & (voters <= _LARGEST_JOB))[strongest_first]
        ]
        chosen = chosen[np.unique(bursts.vote[chosen], return_index=True)[1]]
        if unexplained[chosen].any() and len(chosen) >= _FEWEST_JOBS:
            found += _Jobs(votes, bursts.at(chosen)).pools(~unexplained[chosen])
    return found


class _Jobs:
    def __init__(self, votes: Votes, jobs: Bursts) -> None:
        self.votes, self.jobs, self.size = votes, jobs, jobs.end - jobs.begin
        self.traffic = votes.cast_before[jobs.last + 1] - votes.cast_before[jobs.first]
        self.share = self.size / self.traffic
        self.reach = np.maximum(*votes.reach.T)
        job = np.repeat(np.arange(len(self.size)), self.size)
        user = votes.vote_user[(jobs.begin - offsets(self.size)[:-1])[job] + np.arange(len(job))]
        telling = (np.bincount(user) <= _MOST_JOBS_EACH)[user]
        self.voters: sparse.csr_array[Any] = sparse.csr_array(
            (np.ones(telling.sum(), dtype=np.int32), (job[telling], user[telling])),
            shape=(len(self.size), len(self.reach)),
        )
        self.taken = self.voters.T.tocsr()

    def pools(self, covered: Bools) -> list[Candidate]:
        """`covered` marks the jobs that need no pool of their own, and gains those that get one."""
        found = []
        for nucleus in islice(self._nuclei(covered), _MOST_STARTS):
            pool, workers, gain = self._grown(nucleus)
            covered[pool] = True
            staff = self.taken[workers][:, pool].T.tocsr()
            part = connected_components(staff @ staff.T, directed=False)[1]
            for number in np.flatnonzero(np.bincount(part) >= _FEWEST_JOBS):
                jobs, members = pool[part == number], workers[np.unique(staff[part == number].indices)]
                # Each shared voter counts for both jobs.
                evidence = float(gain[part == number].sum() / 2 - len(jobs) * self._naming(len(jobs)) / 2)
                steps = self.jobs.first[jobs], self.jobs.last[jobs]
                found.append(Candidate(POOL, evidence, members, self.jobs.vote[jobs], *steps))
        return [candidate for candidate in found if len(candidate.members) >= FEWEST_MEMBERS]

    def _naming(self, count: int) -> float:
        """What it costs, for each job, to name so many among them all."""
        return float(1 + np.log(len(self.size) / max(count, 1)))

    def _nuclei(self, covered: Bools) -> Iterator[Ints]:
        """Each job that is not covered yet, with those that share improbably many of its voters."""
        # Where few workers share any two jobs, the most sudden jobs together still show them.
        sudden = np.flatnonzero((self.jobs.surprise > 0) & ~covered)
        sudden = sudden[np.argsort(-self.jobs.surprise[sudden], kind="stable")]
        yield from (np.sort(sudden[:count]) for count in _MOST_SUDDEN if len(sudden) > count / 4)
        one, other, seen = self._sharing_several(np.flatnonzero(~covered))
        draws = self.voters @ (np.maximum(np.diff(self.votes.user_start) - 1, 0) * self.reach)
        expected = np.maximum(draws[one] * self.size[other], draws[other] * self.size[one])
        expected /= self.votes.cast_before[-1]
        tied = surprise(seen, expected) > self._naming(1) / 2
        ties = sparse.csr_array((seen[tied], (one[tied], other[tied])), shape=(len(covered), len(covered)))
        degree = np.diff(ties.indptr)
        weight = ties.sum(axis=1)
        hubs = np.flatnonzero((degree > 0) & (weight < _RING_OVERLAP * degree * self.size))
        for hub in hubs[np.argsort(-weight[hubs], kind="stable")]:
            if not covered[hub]:
                nucleus = np.sort(np.append(ties.indices[ties.indptr[hub] : ties.indptr[hub + 1]], hub))
                covered[nucleus] = True
                yield nucleus

    def _sharing_several(self, jobs: Ints) -> Ints:
        """Three rows: one of these jobs, any other with over two of the same voters, and their number."""

        def several(start: int, stop: int) -> Ints:
            shared = self.voters[jobs[start:stop]] @ self.taken
            at = np.flatnonzero(shared.data > 2)
            one = jobs[start + np.searchsorted(shared.indptr, at, "right") - 1]
            return np.array([one, shared.indices[at], shared.data[at]])[:, one != shared.indices[at]]

        meetings = (self.voters @ np.diff(self.taken.indptr).astype(np.int64))[jobs]
        chunks = balanced_chunks(meetings, meetings.sum() // _MEETINGS_AT_ONCE + 1)
        return np.hstack(map_chunks(several, chunks, "Looking for pools"))

    def _grown(self, pool: Ints) -> tuple[Ints, Ints, Floats]:
        """The jobs that the pool's workers take improbably often, its repeat workers and each job's gain."""
        # A few jobs show few of the workers, so at first less is asked.
        for strictness in (0.5, 1):
            for _ in range(_ROUNDS):
                jobs, seen, gain, members = self._turnout(pool)
                if not (known := np.isin(jobs, pool)).any():
                    return pool[:0], members, gain[:0]
                # Only the best, and none far less staffed than the rest, or it drifts into honest crowds.
                staffing = seen / self.size[jobs]
                needed = strictness * self._naming(len(pool))
                fit = np.flatnonzero((gain > needed) & (staffing >= np.median(staffing[known]) / 2))
                fit = np.sort(fit[np.argsort(-gain[fit], kind="stable")[: min(2 * len(pool), _MOST_JOBS)]])
                before, pool = pool, jobs[fit]
                if np.array_equal(pool, before):
                    break
        fit = fit[staffing[fit] >= _WORKFORCE_SHARE]
        return jobs[fit], members, gain[fit]

    def _turnout(self, pool: Ints) -> tuple[Ints, Ints, Floats, Ints]:
        """For each job that the pool's workers took: how many did, each counted for their other jobs only."""
        votes, jobs, n_steps = self.votes, self.jobs, len(self.votes.cast_before) - 1
        users, hits = np.unique(self.voters.indices[spans(self.voters.indptr, pool)], return_counts=True)
        share = per_step(jobs.first[pool], jobs.last[pool], self.share[pool], n_steps)
        spare, drawn = _workers(votes, users, hits, share, self.reach)
        in_pool, drawn_before = np.zeros(len(self.size), dtype=bool), np.append(0, np.cumsum(drawn))
        in_pool[pool] = True
        seen = _attendance(self.taken.indptr, self.taken.indices, users, spare, in_pool)
        seen = seen[taken := np.flatnonzero(seen)]
        rate = (drawn_before[jobs.last[taken] + 1] - drawn_before[jobs.first[taken]]) / self.traffic[taken]
        # Workers whose cover is most of the traffic of their day would otherwise explain themselves away.
        rate = np.minimum(rate, _BUSIEST * drawn_before[-1] / votes.cast_before[-1])
        gain = share_surprise(seen, self.size[taken], np.minimum(rate, 0.9))
        return taken, seen, gain, users[(hits > 1) & (spare >= 0)]


@kernel
def _workers(votes: Votes, users: Ints, hits: Ints, share: Floats, reach: Floats) -> tuple[Floats, Floats]:
    """Each user's jobs beyond those that make a worker, and the workers' draws in each step."""
    spare, drawn = np.empty(len(users)), np.zeros(len(share))
    for place, user in enumerate(users):
        steps = votes.user_step[votes.user_start[user] : votes.user_start[user + 1]]
        count, by_chance = len(steps), 0.0
        for step in steps:
            by_chance += share[step]
        by_chance *= reach[user] * (count - 1) / count
        # Half, since the workers themselves make the jobs look popular.
        spare[place] = hits[place] - max(min(by_chance, count) / 2, 1)
        if spare[place] >= 0:
            draws = max(count - 1, 1) / count * reach[user]
            for step in steps:
                drawn[step] += draws
    return spare, drawn[:-1]


@kernel
def _attendance(starts: Ints, jobs: Ints, users: Ints, spare: Floats, in_pool: Bools) -> Ints:
    """For each job: how many took it who are workers even without it."""
    seen = np.zeros(len(in_pool), dtype=np.int64)
    for place, user in enumerate(users):
        if spare[place] >= 0:
            for job in jobs[starts[user] : starts[user + 1]]:
                seen[job] += spare[place] >= in_pool[job]
    return seen
