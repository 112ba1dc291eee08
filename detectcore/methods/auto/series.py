"""Long runs of items that the same people rate. Each is grown once, not once an episode."""

import numpy as np

from detectcore.arrays import Bools, Ints, offsets
from detectcore.log.model import RatingLog
from detectcore.methods.auto.bursts import Bursts
from detectcore.methods.auto.candidate import Candidate
from detectcore.methods.auto.votes import Votes

_LONG = 8  # targets; a shorter ring is cheap to grow again, and may come out better from another start
_SURE = 100.0  # evidence
_SAMPLED_TARGETS = 5
_KNOWN = 0.6  # the share of its ratings past which a burst or a candidate has nothing new
_AGAINST, _NOT_WITH = 0.03, 0.3  # no campaign has more ratings that go the other way, or not its own way


class Series:
    def __init__(self, log: RatingLog) -> None:
        self.log = log
        self.known, self.any = np.zeros(len(self.log), dtype=bool), False
        self._is_member = np.zeros(log.n_users, dtype=bool)

    def is_news(self, candidate: Candidate) -> bool:
        """Takes note of a series. False if it is known, or its followers plainly rate it as they please."""
        log, (items, sides) = self.log, np.divmod(candidate.votes, 3)
        if self.any:
            some = log.ratings_of(items[:: len(items) // _SAMPLED_TARGETS + 1])
            if self.known[some[self._among(log.user[some], candidate)]].mean() >= _KNOWN:
                return False
        if len(items) < _LONG or candidate.evidence < _SURE:
            return True
        ratings = log.ratings_of(items)
        raters, rater, rated = np.unique(log.user[ratings], return_inverse=True, return_counts=True)
        member = self._among(raters, candidate)
        self.known[ratings[(member | (rated >= max(_LONG / 2, len(items) / 4)))[rater]]], self.any = (
            True,
            True,
        )
        own = (log.side[ratings] * np.repeat(sides - 1, log.item_count[items]))[member[rater]]
        return bool((own < 0).mean() <= _AGAINST and (own <= 0).mean() <= _NOT_WITH)

    def _among(self, users: Ints, candidate: Candidate) -> Bools:
        """As `np.isin`, which would sort them anew for each of many thousand candidates."""
        self._is_member[candidate.members] = True
        found: Bools = self._is_member[users]
        self._is_member[candidate.members] = False
        return found

    def unexplained(self, votes: Votes, bursts: Bursts) -> Bools:
        if not self.any:
            return np.ones(len(bursts.vote), dtype=bool)
        before = offsets(self.known[votes.vote_rating])
        return np.asarray(before[bursts.end] - before[bursts.begin] < _KNOWN * (bursts.end - bursts.begin))
