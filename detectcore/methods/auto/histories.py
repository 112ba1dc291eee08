"""What the rest of an account's ratings say about it, beside the accounts of the log that are as active."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from detectcore.arrays import Bools, Floats, Ints
from detectcore.log.model import PUSH
from detectcore.methods.auto.cover_search import picks_evenly
from detectcore.methods.auto.votes import Timeline

_DEDICATED = 0.6  # of an account's ratings; fans give under a third of theirs to what they are fans of
_MOSTLY_COVER = 0.2  # with more of them, it may be the obscure targets that look picked at random
_ACTIVITY_BANDS = np.array([2, 3, 5, 9, 17])  # accounts are compared within these numbers of ratings


class Sign(NamedTuple):
    """A mark of an account that was made for the job."""

    words: str
    """Completes "12 of the accounts ..."."""
    has: Bools
    usual: Floats
    """For each account, the share of comparable accounts outside the crowd that have it."""


class Histories:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.log = timeline, timeline.log
        self.band = np.searchsorted(_ACTIVITY_BANDS, self.log.user_count, "right").astype(np.int8)
        self.discredited = np.zeros(len(self.log), dtype=bool)
        """The ratings that are no evidence of what an item is worth."""
        self.in_band = np.bincount(self.band[self.log.user_count > 0], minlength=len(_ACTIVITY_BANDS) + 1)

    def only_praise_elsewhere(self, ratings: Ints) -> Bools:
        """Whether each rating's account has several other ratings, and all of those are high."""
        user = self.log.user[ratings]
        praises: Bools = self._not_high[user] == (self.log.side[ratings] != PUSH)
        return praises & (self.log.user_count[user] > 2)

    @cached_property
    def picks_evenly(self) -> Bools:
        return picks_evenly(self.timeline)

    def signs(self, users: Ints, hits: Ints, span: int) -> list[Sign]:
        """For accounts that each gave `hits` ratings to a crowd's targets, within `span` steps."""
        count, band = self.log.user_count[users], self.band[users]
        most = np.minimum(hits / _DEDICATED, len(self._at_least) - 2).astype(int)
        at_random = self.picks_evenly[users] & (hits <= _MOSTLY_COVER * count)
        signs = [
            Sign(
                "rated little or nothing else",
                count <= most,
                1 - (self._at_least[most + 1] + 0.5) / (self._at_least[hits] + 1),
            ),
            self._sign("never gave a middling or low rating", band, self._praises[users], self._praising),
            self._sign("picked their other items as if at random", band, at_random, self._even),
        ]
        if self.timeline.n_steps > 1:
            longest = min(2 * span, self.timeline.n_steps - 1)
            brief = self._life[users] <= longest
            signs.append(self._sign("were in use only about then", band, brief, self._lived[:, longest]))
        return signs

    def _sign(self, words: str, band: Ints, has: Bools, have_in_band: Ints) -> Sign:
        size = len(self.in_band)
        others = self.in_band - np.bincount(band, minlength=size)
        having = have_in_band - np.bincount(band[has], minlength=size)
        return Sign(words, has, ((np.minimum(having, others) + 0.5) / (others + 1))[band])

    @cached_property
    def _at_least(self) -> Ints:
        """How many accounts have at least each number of ratings."""
        return np.append(np.cumsum(np.bincount(self.log.user_count)[::-1])[::-1], 0)

    @cached_property
    def _not_high(self) -> Ints:
        return np.bincount(self.log.user[self.log.side != PUSH], minlength=self.log.n_users)

    @cached_property
    def _praises(self) -> Bools:
        return (self._not_high < 1) & (self.log.user_count > 0)

    @cached_property
    def _praising(self) -> Ints:
        return np.bincount(self.band[self._praises], minlength=len(self.in_band))

    @cached_property
    def _even(self) -> Ints:
        return np.bincount(self.band[self.picks_evenly], minlength=len(self.in_band))

    @cached_property
    def _life(self) -> Ints:
        """The steps from each account's first rating to its last."""
        start, step = self.log.user_start, self.timeline.user_step
        return np.asarray(step[start[1:] - 1] - step.take(start[:-1], mode="clip"))

    @cached_property
    def _lived(self) -> Ints:
        """Bands × steps: how many accounts lived no longer."""
        active, n_steps = self.log.user_count > 0, self.timeline.n_steps
        cell = self.band[active].astype(np.int64) * n_steps + self._life[active]
        return np.bincount(cell, minlength=len(self.in_band) * n_steps).reshape(-1, n_steps).cumsum(axis=1)
