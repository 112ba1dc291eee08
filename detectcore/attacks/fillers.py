"""The ratings that disguise an attacker, for each attack model."""

import numpy as np
from numpy.random import Generator

from detectcore.arrays import Floats, Ints, offsets
from detectcore.attacks.attack import SINGLE_MODELS, Attack
from detectcore.attacks.goat import goat_fillers
from detectcore.attacks.habits import Habits
from detectcore.log.model import DAY, PUSH

_BANDWAGON_ITEMS = 5


def fillers(
    habits: Habits, attack: Attack, side: int, targets: Ints, counts: Ints, times: Floats, random: Generator
) -> tuple[Ints, Floats]:
    """An item and a rating for each of `times`, which belong to one group's accounts in runs of `counts`."""
    log, model = habits.log, attack.model
    if model == "lookalike":
        real = habits.rated_before(times, random)
        return log.item[real], habits.written(log.stars[real], random)

    pool = habits.items_by_age[~np.isin(habits.items_by_age, targets)]
    if model in ("aop", "single-aop") and (popular := habits.popularity[pool] >= 0.5).any():
        pool = pool[popular]
    if not len(pool):
        pool = targets  # the caller drops them
    needed = counts.max() if model in SINGLE_MODELS else counts.sum()
    pool = habits.on_sale(pool, float(times.min()), int(needed))
    if model == "goat":
        items, stars = goat_fillers(log, pool, counts, random)
        return items, habits.written(stars, random)
    if model in SINGLE_MODELS:
        items = np.concatenate([_distinct(pool, count, random) for count in counts])
    else:
        items = _distinct(pool, int(counts.sum()), random)

    if model == "love-hate":
        return items, np.full(len(items), habits.extreme(-side))
    knows_items = model not in ("ran", "random", "bandwagon")
    mean, spread = (log.item_mean[items], habits.item_spread[items]) if knows_items else habits.overall
    if model in SINGLE_MODELS:  # groups rate at the mean itself, as in the KC-GCN paper
        mean = random.normal(mean, attack.spread * spread, len(items))
    return items, habits.written(np.broadcast_to(mean, len(items)), random)


def realistic_cover(
    habits: Habits, donors: Ints, counts: Ints, active_at: Floats | None, random: Generator
) -> tuple[Ints, Floats, Floats]:
    """Items, ratings and times for accounts that each take after a real user, without copying them.

    The items are those of people who share an item with the donor. The times are the donor's, moved by
    whole days so that the account is in use at `active_at`.
    """
    log, donor = habits.log, np.repeat(donors, counts)
    times = habits.timelines(donors, counts, random)
    if active_at is not None:
        anchor = times[np.minimum(offsets(counts)[:-1], len(times) - 1)]
        shift = ((active_at - anchor) // DAY + random.integers(-20, 21, len(counts))) * DAY
        moved = times + np.repeat(shift, counts)
        times = np.where((moved < habits.period[0]) | (moved > habits.period[1]), times, moved)
    shared = log.item[habits.any_rating_by(donor, random)]
    real = habits.any_rating_by(log.user[habits.any_rating_of(shared, random)], random)
    unfit = (habits.item_first[log.item[real]] > times) | (log.item[real] == shared)
    real[unfit] = habits.rated_before(times[unfit], random)
    generosity = np.repeat(random.normal(0, 0.25, len(counts)), counts)
    return log.item[real], habits.written(log.stars[real] + generosity, random), times


def bandwagon_items(habits: Habits, side: int) -> Ints:
    """The items that most users love or, for a nuke (the reverse bandwagon), that most dislike."""
    log = habits.log
    approval = (log.item_mean - habits.overall[0]) * log.item_count
    rated = habits.items_by_age
    fame = log.item_count * (approval >= 0) if side == PUSH else -approval
    return rated[np.argsort(-fame[rated], kind="stable")[:_BANDWAGON_ITEMS]]


def _distinct(pool: Ints, count: int, random: Generator) -> Ints:
    """Items in random order; none comes twice until the pool is used up."""
    return np.resize(random.choice(pool, min(count, len(pool)), replace=False), count)
