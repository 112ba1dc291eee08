"""How much each user sways a recommender (Rashid's leave-one-out influence)."""

from dataclasses import dataclass

import numpy as np

from detectcore.arrays import Floats, Ints, mean_by
from detectcore.cache import stage
from detectcore.kernels import balanced_chunks, map_chunks
from detectcore.log.model import RatingLog
from detectcore.methods.influence_knn.recommender import deviations, rows, weighted_shifts

NEIGHBOURS = 20
EXACT_STEPS = 500_000_000
"""Above this much work, counted in ratings visited, predictions are made for a sample of the users."""
SMALLEST_SAMPLE = 200
_RANKING_STEPS = 30  # placing one user among the neighbours costs about as much as visiting 30 ratings


@dataclass(frozen=True)
class Influence:
    users: Floats
    """For each user code."""
    newcomers: Floats
    """For each newcomer: the influence that they would have if they alone joined the log."""
    notes: tuple[str, ...]
    """Says so if the values are estimates."""


@stage
def influence(
    log: RatingLog,
    seed: int = 0,
    newcomers: RatingLog | None = None,
    neighbours: int = NEIGHBOURS,
    most_steps: float = EXACT_STEPS,
) -> Influence:
    """Eq. 1-2 of Morid et al.: over all items, the share of users who rated the item, times the share of
    the other users whose prediction for it shifts when this user is removed.

    Keeping one neighbour in reserve gives every leave-one-out prediction with no refit. The cost is at most
    one pass over the log for each user predicted for; past `most_steps`, a seeded sample of them gives an
    unbiased estimate for every user. `newcomers` are further profiles over the same items.
    """
    matrix = deviations(log, newcomers)
    by_user, by_item = rows(matrix), rows(matrix.tocsc())
    raters = np.stack([log.item_count / log.n_users, (log.item_count + 1) / (log.n_users + 1)])
    item_weight = raters / np.maximum(log.n_users - log.item_count, 1)

    served = everyone = correlating_users(log)
    steps = _steps(log)
    size = max(
        SMALLEST_SAMPLE, int(len(everyone) * min(1, most_steps / max(float(steps[everyone].sum()), 1)))
    )
    notes: tuple[str, ...] = ()
    if size < len(everyone):
        served = np.sort(np.random.default_rng(seed).choice(everyone, size, replace=False))
        item_weight *= len(everyone) / size
        notes = (
            f"Influence is estimated from the recommendations for a random sample of {size:,} of the "
            f"{len(everyone):,} accounts that can be given any.",
        )

    total = np.zeros(matrix.shape[0])
    for shifts in map_chunks(
        lambda start, stop: weighted_shifts(
            served[start:stop], by_user, by_item, log.n_users, item_weight, neighbours
        ),
        balanced_chunks(steps[served], pieces=8),
        "Measuring influence",
    ):
        total += shifts
    return Influence(total[: log.n_users], total[log.n_users :], notes)


def correlating_users(log: RatingLog) -> Ints:
    """The users whose ratings vary. No one else has a Pearson correlation with anyone."""
    first = log.stars[log.user_start[log.user]]
    return np.flatnonzero(mean_by(log.user, log.stars != first, log.n_users))


def _steps(log: RatingLog) -> Floats:
    """For each user, a bound on the work: finding and ranking co-raters, then their ratings."""
    reach = np.bincount(log.item, log.user_count[log.user], log.n_items)
    co_ratings = np.bincount(log.user, log.item_count[log.item], log.n_users)
    ranking = _RANKING_STEPS * np.minimum(co_ratings, log.n_users) / 2
    their_ratings = np.minimum(np.bincount(log.user, reach[log.item], log.n_users), len(log))
    return np.asarray(co_ratings + ranking + their_ratings)
