"""Twin listings: variants of one product that all show the same reviews.

Their shared reviewers look like a ring, and a ring that rates several new items alike looks like twins. But
twins mirror whatever customers write, for as long as they are sold, while a ring is one-sided and brief.
"""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from detectcore.arrays import Bools, Floats, Ints, ordered
from detectcore.cache import stage
from detectcore.kernels import balanced_chunks, kernel, map_chunks
from detectcore.log.model import DAY, NUKE, PUSH, RatingLog
from detectcore.settings import Settings

_SAMPLE = 16  # of an item's reviews are enough to show where most of them also stand
_FEWEST_MIRRORED = 4  # fewer match by chance, and are too few to pass for a ring
_FEWEST_WITHOUT_TIMES = 8  # equal values alone match by chance far more often
_NEARLY_ALL = 0.8  # of a listing's reviews; a variant may have a few of its own
_MOST = 0.5  # is enough for reviews of every kind, so that a ring planted on a twin does not hide it
_ALIKE = 10  # mirrored reviews for each that differs: sequels are rated together too, but less often alike
_SPELL = (
    14 * DAY
)  # reviews that differ count once a spell, so that a ring planted on twins does not part them
_SOME = 0.1  # of the reviews make a real minority, and not a slip
_RING_SIDE = 0.6  # of a ring's ratings at least are on its side, even if it adds neutral ones as cover
_LASTING, _LASTING_UNANIMOUS = 180 * DAY, 365 * DAY  # longer than even a slow campaign runs
_LASTING_SHARE, _LEAST_LASTING = 0.75, 90 * DAY  # in a short log, most of its period has to do
_HABIT = 10  # sure twins, and more of them than doubtful ones, show that the site mirrors reviews
_CHANCE = 0.05  # customers who are one-sided this often by chance need no other explanation

# A merged log carries its file's contents, so it lives as long as that file's log and is never shared.
_merged: WeakKeyDictionary[RatingLog, RatingLog] = WeakKeyDictionary()


def as_analysed(log: RatingLog, settings: Settings) -> RatingLog:
    """The log that every method reads: twins merged, unless the settings say not to. Codes are unchanged."""
    if not settings.merge_twins or not len(_twins(log)):
        return log
    if log not in _merged:
        _merged[log] = _merge(log)
    return _merged[log]


def main_listing(log: RatingLog) -> Ints:
    """For each item, the item that stands for it and its twins."""
    twins = _twins(log)
    main = np.arange(log.n_items, dtype=np.int32)
    main[twins["item"]] = twins["main"]
    while (main != main[main]).any():
        main = main[main]
    return main


def twin_listings(log: RatingLog) -> pd.DataFrame:
    """A row for each merged item: item, merged_into, mirrored (reviews that both show), ratings."""
    twins = _twins(log).sort_values("mirrored", ascending=False, kind="stable")
    items = twins["item"].to_numpy()
    return pd.DataFrame(
        {
            "item": log.items.take(items),
            "merged_into": log.items.take(main_listing(log)[items]),
            "mirrored": twins["mirrored"].to_numpy(),
            "ratings": log.item_count[items],
        }
    )


def _merge(log: RatingLog) -> RatingLog:
    item = main_listing(log)[log.item]
    pair = log.user.astype(np.int64) * log.n_items + item
    # Where a user rated several twins, the main listing's rating sorts first and is the one kept.
    order = ordered(pair * 2 + (item != log.item))
    return replace(log, item=item).keeping(order[np.diff(pair[order], prepend=-1) != 0])


@stage
def _twins(log: RatingLog) -> pd.DataFrame:
    """item, main and mirrored, for each item whose reviews mirror a larger item's."""
    mirrors = _mirrors(log)
    count, own = mirrors["mirrored"], log.item_count[mirrors["item"]]
    share, mutual = count / own, count >= _NEARLY_ALL * log.item_count[mirrors["main"]]
    mixed = mirrors[["high", "low"]].max(axis=1) <= 1 - _SOME
    if log.time is None:
        whole = mixed | (mirrors["varied"] & (share == 1))
        twin = mutual & whole & (count >= _FEWEST_WITHOUT_TIMES)
    else:
        # People who rate dozens of items in one sitting mirror a popular one by chance.
        deliberate = (count >= _FEWEST_MIRRORED) & (mutual | (mirrors["copies"] <= count))
        alike = (share >= _NEARLY_ALL) | (mixed & (share > _MOST) & (count >= _ALIKE * mirrors["differing"]))
        mirrors = mirrors[deliberate & alike]
        twin = pd.Series(_no_ring(log, mirrors), mirrors.index)
    return mirrors.loc[twin, ["item", "main", "mirrored"]].reset_index(drop=True)


def _no_ring(log: RatingLog, mirrors: pd.DataFrame) -> Bools:
    """Which mirrors are better explained by the site than by accounts that rate several items alike."""
    high, low = mirrors["high"].to_numpy(), mirrors["low"].to_numpy()
    lead = np.maximum(high, low)
    divided = (np.minimum(high, low) >= _SOME) | (lead < _RING_SIDE)
    first, last = log.period or (0, 0)
    whole_log = max(_LASTING_SHARE * (last - first), _LEAST_LASTING)
    lasting = np.minimum(np.where(mirrors["varied"], _LASTING, _LASTING_UNANIMOUS), whole_log)
    sure: Bools = divided | (mirrors["span"].to_numpy() >= lasting)
    if sure.sum() < max(_HABIT, int(np.sum(~sure))):
        return sure
    # Such a site has young, well-liked twins too. People do not post twice in a second, but do in a day.
    usual = np.where(high > low, np.mean(log.side == PUSH), np.mean(log.side == NUKE))
    by_chance: Bools = usual ** mirrors["mirrored"].to_numpy() >= _CHANCE
    return sure | by_chance | log.has_clock_times


def _mirrors(log: RatingLog) -> pd.DataFrame:
    """A row for each item with a likely twin, `main`, about the reviews that both show.

    `mirrored` counts them, `high` and `low` are shares of them, `span` is their period, and `varied` says
    that they have several values. `copies` is under how many items a review shows, and `differing` counts
    the spells in which an account rated the two otherwise.
    """
    time = np.zeros(len(log)) if log.time is None else log.time
    main, copies = _likeliest_twins(log, time)
    own = log.ratings_of(np.flatnonzero(main >= 0))
    pair = log.user.astype(np.int64) * log.n_items + log.item
    wanted = pair[own] - log.item[own] + main[log.item[own]]
    other = np.minimum(np.searchsorted(pair, wanted), len(log) - 1)
    both = pair[other] == wanted
    same = both & (log.rating[other] == log.rating[own]) & (time[other] == time[own])
    own, unlike = own[same], own[both & ~same]
    differing = np.unique([log.item[unlike], (time[unlike] // _SPELL).astype(np.int64)], axis=1)[0]

    reviews = pd.DataFrame({"item": log.item[own], "time": time[own], "rating": log.rating[own]})
    by_item = reviews.assign(high=log.side[own] == PUSH, low=log.side[own] == NUKE).groupby("item")
    count = by_item.size()
    item = count.index.to_numpy()
    return pd.DataFrame(
        {
            "main": main[item],
            "mirrored": count,
            "high": by_item["high"].mean(),
            "low": by_item["low"].mean(),
            "span": by_item["time"].max() - by_item["time"].min(),
            "varied": reviews.groupby(["item", "rating"]).size().groupby("item").max() <= (1 - _SOME) * count,
            "copies": copies[item],
            "differing": np.bincount(differing, minlength=log.n_items)[item],
        }
    ).reset_index()


class _Reviews(NamedTuple):
    """The log's arrays of these names, for the kernel."""

    user_start: Ints
    item_start: Ints
    by_item: Ints
    user: Ints
    item: Ints
    rating: Floats
    time: Floats


def _likeliest_twins(log: RatingLog, time: Floats) -> tuple[Ints, Floats]:
    """From a sample of each item's reviews: the larger item that most often shows the same review (user,
    value and time), or -1 if none does for half of them; and under how many items a review shows."""
    reviews = _Reviews(log.user_start, log.item_start, log.by_item, log.user, log.item, log.rating, time)
    found = map_chunks(
        lambda start, stop: _match_samples(start, stop, reviews),
        balanced_chunks(np.minimum(log.item_count, _SAMPLE)),
        "Looking for twin listings",
    )
    main, copies = map(np.concatenate, zip(*found, strict=True))
    return main, copies


@kernel
def _match_samples(start: int, stop: int, reviews: _Reviews) -> tuple[Ints, Floats]:
    user_start, item_start, by_item, user, item, rating, time = reviews
    main, copies = np.full(stop - start, -1), np.zeros(stop - start)
    matches = np.zeros(len(item_start) - 1, dtype=np.int32)
    for own in range(start, stop):
        size = item_start[own + 1] - item_start[own]
        if size < _FEWEST_MIRRORED:
            continue
        sample = by_item[item_start[own] : item_start[own + 1] : (size + _SAMPLE - 1) // _SAMPLE]
        best, matched = (np.int64(0), np.int64(0), np.int64(0)), []
        for review in sample:
            for other in range(user_start[user[review]], user_start[user[review] + 1]):
                if time[other] == time[review] and rating[other] == rating[review]:
                    twin = np.int64(item[other])
                    matches[twin] += 1
                    matched.append(twin)
                    twin_size = item_start[twin + 1] - item_start[twin]
                    rank = (np.int64(matches[twin]), twin_size, -twin)
                    if rank > best and (twin_size, -twin) > (size, -own):
                        best = rank
        for twin in matched:
            matches[twin] = 0
        if best[0] >= _MOST * len(sample):
            main[own - start], copies[own - start] = -best[2], len(matched) / len(sample)
    return main, copies
