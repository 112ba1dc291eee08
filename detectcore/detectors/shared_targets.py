"""Which suspects voted alike on an item more often than chance allows: evidence that they act together."""

from dataclasses import dataclass

import numpy as np

from detectcore import wording
from detectcore.arrays import Bools, Floats, Ints
from detectcore.cache import stage
from detectcore.chance import surprise
from detectcore.log.model import PUSH, RatingLog

_FEWEST_VOTERS = 3


@dataclass(frozen=True)
class SharedTargets:
    """A row for each suspect who has one, about their least likely shared vote."""

    users: Ints
    """Ascending."""
    rating: Ints
    """Its position in the log."""
    seen: Ints
    expected: Floats

    def sentence(self, log: RatingLog, user: int) -> str:
        """Empty for a user who shares no target."""
        row = np.searchsorted(self.users, user)
        if row == len(self.users) or self.users[row] != user:
            return ""
        rating = self.rating[row]
        end = "top" if log.side[rating] == PUSH else "bottom"
        return (
            f"Gave {wording.rating_range([log.rating[rating]], log.scale)} to item "
            f"{log.items[log.item[rating]]}: {self.seen[row]:,} similar suspects gave it a {end} rating, where "
            f"chance would give {wording.about(self.expected[row])}."
        )


def shared_targets(log: RatingLog, suspects: Ints) -> SharedTargets:
    """A vote is a top or a bottom rating of an item. By chance, suspects would vote as everyone else does."""
    ratings = log.ratings_by(suspects)
    ratings = ratings[_is_vote(log.stars[ratings])]
    item, side = log.item[ratings], (log.side[ratings] == PUSH).astype(int)
    others = _votes(log) - np.bincount(item * 2 + side, minlength=2 * log.n_items).reshape(-1, 2)
    # Suspects favour obscure items, so no item is taken to be less likely than under a blind pick.
    chance = np.maximum(others / np.maximum(others.sum(0), 1), 1 / np.count_nonzero(log.item_count))

    # A few very active suspects would drown a ring of short profiles, so like lengths are also tried apart.
    doublings = np.log2(log.user_count[log.user[ratings]])
    bands = np.concatenate([0 * doublings, 100 + doublings, 200.5 + doublings]).astype(int)
    ratings, item, side = (np.tile(column, 3) for column in (ratings, item, side))
    electorate = bands * 2 + side
    _, vote, count = np.unique(electorate * log.n_items + item, return_inverse=True, return_counts=True)
    seen, expected = count[vote], chance[item, side] * np.bincount(electorate)[electorate]

    evidence = surprise(seen, expected)
    shared = np.flatnonzero((seen >= _FEWEST_VOTERS) & (evidence > np.log(2 * log.n_items)))
    shared = shared[np.argsort(-evidence[shared], kind="stable")]
    users, first = np.unique(log.user[ratings[shared]], return_index=True)
    best = shared[first]
    return SharedTargets(users, ratings[best], seen[best], expected[best])


def _is_vote(stars: Floats) -> Bools:
    return np.abs(stars - 3) >= 1.5


@stage
def _votes(log: RatingLog) -> Ints:
    """Each item's number of bottom and of top ratings."""
    votes = _is_vote(log.stars)
    return np.bincount(log.item[votes] * 2 + (log.side[votes] == PUSH), minlength=2 * log.n_items).reshape(
        -1, 2
    )
