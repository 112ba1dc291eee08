"""Logs in which nobody cheats: long tails, tastes, sessions and launch bursts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator
from numpy.typing import NDArray

from detectcore.arrays import Floats, Ints, offsets
from detectcore.attacks import innocent
from detectcore.attacks.habits import START
from detectcore.errors import DetectcoreError, TooLargeError
from detectcore.log.model import DAY, RatingLog
from detectcore.progress import report

MAX_RATINGS = 200_000_000
_CHUNK = 250_000
_GENRES = 12
_OLD_STOCK = 0.6  # of the items, on sale before the log starts
_IN_FAVOURITE_GENRE = 0.5
_NEW_RELEASE, _NEW_FOR_DAYS = 0.1, 30
_NEW_SESSION = 0.35


def honest_log(
    n_users: int = 2000,
    n_items: int | None = None,
    ratings_per_user: float = 20,
    *,
    days: int = 730,
    scale: tuple[float, float] = (1, 5),
    timed: bool = True,
    twin_listings: int = 0,
    signup_list: int = 0,
    launches: int = 0,
    invitations: int = 0,
    partial_export: int = 0,
    seed: int = 0,
) -> RatingLog:
    """About `n_users * ratings_per_user` ratings; at 1.3 a user, most users rate once.

    The catalogue grows with the log unless `n_items` is given: 3,000 items for 100,000 ratings and 95,000 for
    ten million. Items that nobody rates are left out.

    The innocent patterns: `twin_listings`, `launches` and `invitations` count products, `signup_list` is the
    list's length, and `partial_export` keeps that many latest reviews of a few items.
    """
    _check(n_users, 1 if n_items is None else n_items, ratings_per_user, days, scale)
    n_items = n_items or round((n_users * ratings_per_user) ** 0.75 * 0.53) + 10
    random = np.random.default_rng(seed)
    log = _everyday_log(n_users, _Catalogue.drawn(n_items, days, random), ratings_per_user, scale, random)
    for add, count in (
        (innocent.with_signup_list, signup_list),
        (innocent.with_launches, launches),
        (innocent.with_invitations, invitations),
        (innocent.with_twin_listings, twin_listings),
    ):
        if count > 0:
            log, _ = add(log, count, random)
    if partial_export > 0:
        log = innocent.partial_export(log, partial_export)
    return log if timed else replace(log, time=None)


def _check(
    n_users: int, n_items: int, ratings_per_user: float, days: int, scale: tuple[float, float]
) -> None:
    sizes = {"users": n_users, "items": n_items, "ratings per user": ratings_per_user, "days": days}
    for name, value in sizes.items():
        if not value >= 1:
            raise DetectcoreError(f"The number of {name} must be 1 or more, not {value}.")
    if not 0 < scale[1] - scale[0] < np.inf:
        raise DetectcoreError(f"A scale runs from low to high, not from {scale[0]} to {scale[1]}.")
    if n_users * ratings_per_user > MAX_RATINGS or n_items > MAX_RATINGS // 20 or days > 36_500:
        raise TooLargeError(
            f"A generated log holds up to {MAX_RATINGS:,} ratings, {MAX_RATINGS // 20:,} items and 100 years."
        )


@dataclass(frozen=True)
class _Catalogue:
    days: int
    genre: Ints
    quality: Floats
    urn: Ints
    """Each item as often as it is popular, by genre and then release day, so that a draw is one look-up."""
    released: Ints
    """[genre, day + 1]: where the part of the urn on sale that day ends. [genre, 0]: its start."""

    @classmethod
    def drawn(cls, n_items: int, days: int, random: Generator) -> _Catalogue:
        genres = min(_GENRES, n_items // 20 + 1)
        genre = random.integers(genres, size=n_items)
        release = random.integers(days, size=n_items) * (random.random(n_items) > _OLD_STOCK)
        founders = random.choice(n_items, genres, replace=False)  # no genre starts empty
        genre[founders], release[founders] = np.arange(genres), 0
        weight = (random.permutation(n_items) + 5 + n_items / 500) ** -1.15
        copies = np.rint(2 * weight / weight.min()).astype(np.int64)
        shelf = genre * days + release
        order = np.argsort(shelf, kind="stable")
        ends = offsets(np.bincount(shelf, copies, genres * days).astype(np.int64))
        return cls(
            days=days,
            genre=genre.astype(np.int8),
            quality=random.normal(3.5, 0.5, n_items),
            urn=np.repeat(order.astype(np.int32), copies[order]),
            released=ends[np.arange(genres)[:, None] * days + np.arange(days + 1)],
        )

    def draw(self, favourite: Ints, day: Ints, random: Generator) -> Ints:
        """An item on sale on each day, more often of the favourite genre and more often a new release."""
        other = self.genre[self.urn[random.integers(len(self.urn), size=len(day))]]
        genre = np.where(random.random(len(day)) < _IN_FAVOURITE_GENRE, favourite, other)
        low, high = self.released[genre, 0], self.released[genre, day + 1]
        eager = np.flatnonzero(random.random(len(day)) < _NEW_RELEASE)
        since = np.maximum(day[eager] - random.exponential(_NEW_FOR_DAYS, len(eager)).astype(int), 0)
        recent = self.released[genre[eager], since]
        low[eager] = np.where(recent < high[eager], recent, low[eager])
        return np.asarray(self.urn[low + (random.random(len(day)) * (high - low)).astype(np.int64)])


def _everyday_log(
    n_users: int,
    catalogue: _Catalogue,
    ratings_per_user: float,
    scale: tuple[float, float],
    random: Generator,
) -> RatingLog:
    n_items = len(catalogue.genre)
    appetite = random.standard_normal(n_users, dtype=np.float32)
    np.exp(1.1 * appetite, out=appetite)
    appetite *= (ratings_per_user - 1) / appetite.mean()
    counts = np.minimum(1 + random.poisson(appetite), (n_items + 1) // 2).astype(np.int32)
    total = int(counts.sum())
    columns: list[NDArray[Any]] = [np.empty(total, kind) for kind in (np.int32, np.int32, float, float)]
    span = scale[1] - scale[0]
    levels = np.linspace(*scale, 1 + int(np.clip(span if span % 1 == 0 else 2 * span, 1, 1000)))  # or halves
    step, filled = max(1, int(_CHUNK / ratings_per_user)), 0
    for first in range(0, n_users, step):
        report("Generating ratings", first / n_users)
        user, item, stars, time = _ratings(counts[first : first + step], catalogue, random)
        rating = levels[np.clip(np.rint((stars - 1) / 4 * (len(levels) - 1)), 0, len(levels) - 1).astype(int)]
        for column, values in zip(columns, (user + first, item, rating, time), strict=True):
            column[filled : filled + len(user)] = values
        filled += len(user)
    user, item, rating, time = (column[:filled] for column in columns)
    rated = np.zeros(n_items, dtype=bool)
    rated[item] = True
    return RatingLog(
        users=_ids("u", n_users, random),
        items=_ids("i", int(rated.sum()), random),
        user=user,
        item=(np.cumsum(rated, dtype=np.int32) - 1)[item],
        rating=rating,
        time=time,
        scale=(float(scale[0]), float(scale[1])),
        row=np.arange(filled, dtype=np.int32),
    )


def _ratings(counts: Ints, catalogue: _Catalogue, random: Generator) -> tuple[Ints, Ints, Floats, Floats]:
    """User, item, stars and time for users with these numbers of ratings, sorted by user and item."""
    n_items = len(catalogue.genre)
    user = np.repeat(np.arange(len(counts)), counts)
    day, time = _times(user, counts, catalogue.days, random)
    favourite = catalogue.genre[catalogue.urn[random.integers(len(catalogue.urn), size=len(counts))]]
    pair = user * n_items + catalogue.draw(favourite[user], day, random)
    for redraws_left in (2, 1, 0):
        order = np.argsort(pair, kind="stable")
        pair, day, time = pair[order], day[order], time[order]
        repeated = np.diff(pair, prepend=-1) == 0
        if redraws_left:
            again = user[repeated]
            pair[repeated] = again * n_items + catalogue.draw(favourite[again], day[repeated], random)
    user, item = np.divmod(pair[~repeated], n_items)
    generosity = random.normal(0, 0.45, len(counts))
    liking = 0.4 * (catalogue.genre[item] == favourite[user])
    return (
        user,
        item,
        random.normal(catalogue.quality[item] + generosity[user] + liking, 0.85),
        time[~repeated],
    )


def _times(user: Ints, counts: Ints, days: int, random: Generator) -> tuple[Ints, Floats]:
    """Each rating's day and time. Users join as the site grows, stay a while, and rate in sessions."""
    joined = days * random.random(len(counts)) ** 0.8
    stay = np.minimum(random.exponential(days / 12 * np.sqrt(counts)), days)
    opens = random.random(len(user)) < _NEW_SESSION
    opens[offsets(counts)[:-1]] = True
    session, owner = np.cumsum(opens) - 1, user[opens]
    # A stay that outlasts the log wraps round, and stands for a user who joined before the log began.
    day = ((joined[owner] + stay[owner] * random.random(len(owner))) % days).astype(np.int64)
    clock = random.normal(19 * 3600, 4.5 * 3600, len(owner)) % DAY
    elapsed = np.cumsum(random.exponential(70, len(user)))
    seconds = (day * DAY + clock - elapsed[opens])[session] + elapsed
    return day[session], START + np.floor(np.minimum(seconds, days * DAY - 1))


def _ids(prefix: str, count: int, random: Generator) -> pd.Index[str]:
    """Ascending numbers of one width, with gaps in which planted accounts can hide."""
    floor = 10 ** len(str(count))
    gap = 9 * floor // count
    numbers = floor + np.arange(count) * gap + random.integers(gap, size=count)
    text = pc.binary_replace_slice(pa.array(numbers).cast(pa.large_string()), 0, 0, prefix)
    return pd.Index(pd.array(text, dtype="str"))
