"""A candidate's crowd: who took part, settled in the same way whichever search found it.

Who took part is first decided blind to the values that they gave. Otherwise any crowd would seem to speak
with one voice, since the searches pick accounts for agreeing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from detectcore.arrays import Bools, Floats, Ints
from detectcore.log.model import RatingLog
from detectcore.methods.auto.candidate import COVER, FEWEST_MEMBERS, POOL, Candidate
from detectcore.methods.auto.histories import Histories
from detectcore.methods.auto.ring_search import MOST_VOTES, TASTE
from detectcore.methods.auto.votes import Timeline, per_step
from detectcore.methods.groups import SharedTrace

AGAINST, NEUTRAL, MILD, EXTREME = STANCES = range(4)


@dataclass(frozen=True, eq=False)
class Crowd:
    """Arrays run over every rating of the targets, or over those ratings' raters."""

    histories: Histories
    kind: str
    evidence: float
    ratings: Ints
    target: Ints
    """Each rating's target, counted from 0."""
    aim: Ints
    """PUSH or NUKE for each rating: what the crowd did to its target."""
    first: Ints
    last: Ints
    """For each target, the steps in which the crowd rated it."""
    during: Bools
    raters: Ints
    rater: Ints
    took_part: Floats
    """For each rater, the chance that they did, blind to values."""
    odds: Floats
    """For each rater, the log odds that they did, all things considered."""
    traces: tuple[SharedTrace, ...] = ()

    @property
    def log(self) -> RatingLog:
        return self.histories.log

    @property
    def timeline(self) -> Timeline:
        return self.histories.timeline

    @cached_property
    def participants(self) -> Ints:
        return self.raters[self.took_part > 0.5]

    @cached_property
    def stance(self) -> Ints:
        return stances(self.log, self.ratings, self.aim)

    @cached_property
    def inside(self) -> Bools:
        """The ratings that the vetting reads as the crowd's."""
        return self.during & (self.took_part > 0.5)[self.rater]

    @cached_property
    def outside(self) -> Bools:
        """The ratings of witnesses. An account that praises everything is none to praise."""
        outsider: Bools = ((self.took_part <= 0.5) & (self.odds <= 0))[self.rater]
        outsider &= ~self.histories.discredited[self.ratings]
        return outsider & ~((self.aim > 0) & self.histories.only_praise_elsewhere(self.ratings))

    @cached_property
    def members(self) -> Ints:
        return self.raters[self.odds > 0]

    @cached_property
    def accused(self) -> Ints:
        """The positions of the members' ratings that make the case, ascending."""
        return np.sort(self.ratings[self.during & (self.odds > 0)[self.rater] & (self.stance > AGAINST)])

    @property
    def span(self) -> int:
        return int(self.last.max() - self.first.min() + 1)


def stances(log: RatingLog, ratings: Ints | slice, aim: Ints | int) -> Ints:
    """How far each rating goes in the direction `aim`, from AGAINST to EXTREME."""
    toward = log.side[ratings] * aim
    return np.asarray(toward + 1 + ((toward > 0) & log.extreme[ratings]))


def gather(histories: Histories, candidate: Candidate) -> Crowd | None:
    """None if too few accounts are left."""
    gathering = _Gathering(histories, candidate)
    member = np.isin(gathering.raters, candidate.members)
    for _ in range(2):  # the second time with the first one's members, who are cleaner than the search's
        gathering.fit_windows(member)
        blind = gathering.by_cover() if candidate.kind == COVER else gathering.by_turnout(member)
        odds = blind + gathering.likeness(member, blind)
        before, member = member, odds > 0
        if member.sum() < FEWEST_MEMBERS or not (member & (blind > 0)).any():
            return None
        if np.array_equal(member, before):
            break
    places = (gathering.ratings, gathering.target, gathering.aim, gathering.first, gathering.last)
    people = (gathering.during, gathering.raters, gathering.rater, expit(blind), odds)
    return Crowd(histories, candidate.kind, candidate.evidence, *places, *people)


def alike(value: Ints, owner: Ints, member: Bools, usual: Floats) -> Floats:
    """For each owner: the log-likelihood ratio of their values among the other members' against `usual`.

    `member` marks owners. One owner's values are far from independent, so n of them count as the root of n.
    """
    n_owners, n_values = len(member), len(usual)
    counts = np.bincount(owner * n_values + value, minlength=n_owners * n_values).reshape(-1, n_values)
    own = counts / np.sqrt(np.maximum(counts.sum(axis=1, keepdims=True), 1))
    others = own[member].sum(axis=0) - own * member[:, None] + usual
    return np.asarray((own * np.log(others / others.sum(axis=1, keepdims=True) / usual)).sum(axis=1))


def shares(value: Ints, size: int) -> Floats:
    """Of each value below `size`, with none at zero."""
    return (np.bincount(value, minlength=size) + 1) / (len(value) + size)


class _Gathering:
    def __init__(self, histories: Histories, candidate: Candidate) -> None:
        self.histories, self.timeline, self.log = histories, histories.timeline, histories.log
        self.candidate, self.first, self.last = candidate, candidate.first, candidate.last
        items, sides = np.divmod(candidate.votes, 3)
        self.ratings = self.log.ratings_of(items)
        self.target = np.repeat(np.arange(len(items)), self.log.item_count[items])
        self.aim, self.step = (sides - 1)[self.target], self.timeline.step[self.ratings]
        self.stance = stances(self.log, self.ratings, self.aim)
        self.raters, self.rater = np.unique(self.log.user[self.ratings], return_inverse=True)
        self.during = (self.step >= self.first[self.target]) & (self.step <= self.last[self.target])

    def fit_windows(self, member: Bools) -> None:
        """The steps that the members' votes span, without strays. A pool's jobs each have their own."""
        votes = member[self.rater] & (self.stance >= MILD)
        own_window = self.candidate.kind == POOL
        window = self.target * own_window
        window_of_vote, step = window[votes], self.step[votes]
        step = step[np.lexsort((step, window_of_vote))]
        count = np.bincount(window_of_vote, minlength=window.max() + 1)
        ends = np.cumsum(count)
        early, late = (
            step.take(at, mode="clip") for at in (ends - count + count // 4, ends - 1 - count // 4)
        )
        near = np.abs(self.step - (early + late)[window] / 2) <= (2 * (late - early) + 2)[window]
        # Of the steps' own type, or `at` is several times slower.
        first = np.full(len(count), self.timeline.n_steps - 1, step.dtype)
        last, kept = np.zeros_like(first), votes & near
        np.minimum.at(first, window[kept], self.step[kept])
        np.maximum.at(last, window[kept], self.step[kept])
        # The first and the last vote seen lie about one gap inside the true ends.
        gap = np.maximum(last - first, 0) // np.maximum(count, 1)
        of_target = np.arange(len(self.first)) * own_window
        self.first = np.maximum(np.minimum(first, last) - gap, 0)[of_target]
        self.last = np.minimum(last + gap, self.timeline.n_steps - 1)[of_target]
        self.during = (self.step >= self.first[self.target]) & (self.step <= self.last[self.target])

    def by_cover(self) -> Floats:
        """Of the raters who pick evenly, as many as chance explains are bystanders."""
        suspect = self.histories.picks_evenly[self.raters] & (self._hits() > 0)
        return np.where(suspect, self.candidate.evidence / max(int(suspect.sum()), 1), -np.inf)

    def by_turnout(self, member: Bools) -> Floats:
        """Each rater's log odds: they came as often as members do, or as their activity explains."""
        timeline, hits, size = self.timeline, self._hits(), member.sum()
        n_targets, attended = len(self.first), self.during & member[self.rater]
        turnout = (np.bincount(self.target[attended], minlength=n_targets) + 0.5) / (size + 1)
        once = self._one_timers(hits, member)
        stray = np.bincount(self.target[self.during & ~attended], minlength=n_targets)
        away = np.bincount(self.target[~self.during], minlength=n_targets)
        traffic = timeline.traffic(self.first, self.last)
        share = (away + 0.5) / (len(self.log) - traffic + 1) * (traffic < len(self.log) / 2)
        share = np.maximum(share, (np.maximum(stray - once * turnout / turnout.sum(), 0) + 0.5) / traffic)

        counted = self.during & (hits >= (1 if once else 2))[self.rater]
        target, rater = self.target[counted], self.rater[counted]
        reach = timeline.reach[self.raters[rater]]
        activity = timeline.activity(self.raters[rater], self.first[target], self.last[target])
        by_chance = -np.expm1(-activity * reach * share[target])
        gain = np.log(turnout / (1 - turnout))[target] - np.log(by_chance / (1 - by_chance + 1e-9)) - TASTE
        gain += np.log(np.minimum(size / timeline.present(self.first, self.last), 1))[target] / hits[rater]
        odds: Floats = np.log1p(-turnout).sum() + np.bincount(rater, gain, len(hits))
        odds[rater[activity > MOST_VOTES]] = -np.inf
        # Missing a target speaks against an account only as far as chance would have missed it too.
        users = self.raters[hits > 1]
        drawn = timeline.total(users, per_step(self.first, self.last, share, timeline.n_steps))
        odds[hits > 1] += np.minimum(drawn * timeline.reach[users], n_targets)
        odds[hits < 2] = -np.inf
        if once:
            alone = hits[rater] == 1
            odds[rater[alone]] = (
                np.log(once * turnout / turnout.sum() / (share * traffic))[target[alone]] - TASTE
            )
        return odds

    def likeness(self, member: Bools, blind: Floats) -> Floats:
        """For each rater: how like the members' their values and their history are."""
        stranger = (~member & (blind <= 0))[self.rater]
        usual = shares(self.stance[stranger], len(STANCES))
        odds = alike(self.stance[self.during], self.rater[self.during], member, usual)
        possible = np.flatnonzero(np.isfinite(blind))
        span = int(self.last.max() - self.first.min() + 1)
        for _, has, usually in self.histories.signs(self.raters[possible], self._hits()[possible], span):
            among = (has[member[possible]].sum() - has * member[possible] + 0.5) / member.sum()
            # Only the lack of what members have counts, since the signs are not independent.
            odds[possible] += ~has * np.minimum(np.log((1 - among.clip(max=0.999)) / (1 - usually)), 0)
        votes = np.bincount(self.rater, self.during & (self.stance >= MILD), len(member))
        return np.where(votes > 0, odds, -np.inf)

    def _hits(self) -> Ints:
        return np.bincount(self.rater[self.during], minlength=len(self.raters))

    def _one_timers(self, hits: Ints, member: Bools) -> float:
        """How many of a pool's workers took one job, from those who took two and three (Chao's estimate)."""
        two, three = (np.count_nonzero(member & (hits == jobs)) for jobs in (2, 3))
        expected = 2 * two * (two - 1) / (3 * (three + 1))
        return float(min(expected, np.count_nonzero(hits == 1))) if self.candidate.kind == POOL else 0
