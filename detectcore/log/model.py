"""The rating log as every method sees it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from scipy import sparse

from detectcore.arrays import Bools, Floats, Ints, key_bits, mean_by, offsets, ordered, sorted_by, spans
from detectcore.cache import kept
from detectcore.log.details import Detail
from detectcore.log.source import Source

DAY = 86_400.0
MONTH = 365.25 * DAY / 12
PUSH, NUKE, BOTH = 1, -1, 0
DIRECTION_NAMES = {PUSH: "push", NUKE: "nuke", BOTH: "both"}
HIGH_STARS, LOW_STARS = 4.0, 2.0
"""A rating is high in the top quarter of the scale, and low in the bottom quarter."""
TOP_STARS, BOTTOM_STARS = 4.5, 1.5
"""It is extreme in the outer eighths."""


@dataclass(frozen=True, eq=False, repr=False)
class RatingLog:
    """One entry a rating, sorted by user and then item, each pair once.

    A user's or item's *code* is its position in `users` or `items`, which are sorted text. A rating's
    *position* is its place in the arrays `user`, `item`, `rating`, `time` and `row`.
    """

    users: pd.Index[str]
    items: pd.Index[str]
    user: Ints
    item: Ints
    rating: Floats
    time: Floats | None
    """Seconds since 1970, UTC."""
    scale: tuple[float, float]
    row: Ints
    """Each rating's row in `source.table`."""
    source: Source | None = None
    details: Mapping[str, Detail] = field(default_factory=dict)
    """The optional columns that the log has, by role."""

    def __post_init__(self) -> None:
        for array in (self.user, self.item, self.rating, self.time, self.row):
            if array is not None:
                array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.user)

    def __repr__(self) -> str:
        return f"<RatingLog: {len(self):,} ratings, {self.n_users:,} users, {self.n_items:,} items>"

    @property
    def n_users(self) -> int:
        return len(self.users)

    @property
    def n_items(self) -> int:
        return len(self.items)

    @kept
    def digest(self) -> str:
        """Names the ratings and the scale, whatever the file's layout and row order."""
        state = xxhash.xxh3_128(repr(self.scale).encode())
        for ids in (self.users, self.items):
            text = _arrow_text(ids)
            state.update(pc.binary_length(text).to_numpy().data)
            state.update(text.buffers()[2] or b"")
        for array in (self.user, self.item, self.rating, self.time):
            if array is not None:
                state.update(np.ascontiguousarray(array).data)
        return state.hexdigest()

    @kept
    def cache_key(self) -> tuple[str, ...]:
        """Names all that a method can read."""
        return self.digest, *(role + detail.digest for role, detail in sorted(self.details.items()))

    @kept
    def period(self) -> tuple[float, float] | None:
        """The first and the last rating's time."""
        return None if self.time is None else (float(self.time.min()), float(self.time.max()))

    @kept
    def stars(self) -> Floats:
        """The ratings on a scale of 1 to 5."""
        low, high = self.scale
        return self.rating if self.scale == (1, 5) else 1 + 4 * (self.rating - low) / (high - low)

    @kept
    def side(self) -> Ints:
        """PUSH for a rating in the top quarter of the scale, NUKE in the bottom quarter, else 0."""
        return (self.stars >= HIGH_STARS).astype(np.int8) - (self.stars <= LOW_STARS)

    @kept
    def extreme(self) -> Bools:
        return (self.stars >= TOP_STARS) | (self.stars <= BOTTOM_STARS)

    @kept
    def vote(self) -> Ints:
        """For each rating: a code below `3 * n_items` for its item and side."""
        return self.item * 3 + (self.side + 1)

    @kept
    def has_clock_times(self) -> bool:
        """False for a log of dates alone, or one without times."""
        if self.time is None or not len(self):
            return False
        # Dates alone are all midnight somewhere, which moves by an hour with summer time.
        shifts = [0, 3600, DAY - 3600] if np.ptp(self.time) > MONTH else [0]
        parts = self.time[:1000], self.time
        return any(not np.isin((part - self.time[0]) % DAY, shifts).all() for part in parts)

    @kept
    def time_step(self) -> float:
        """How exact the times are, in seconds. Times to the MONTH stand on its first day."""
        if self.time is None or self.has_clock_times:
            return 1.0
        days = pd.unique(self.time)
        return MONTH if len(days) > 1 and timestamps(days).is_month_start.all() else DAY

    @kept
    def user_count(self) -> Ints:
        return np.bincount(self.user, minlength=self.n_users)

    @kept
    def item_count(self) -> Ints:
        return np.bincount(self.item, minlength=self.n_items)

    @kept
    def item_mean(self) -> Floats:
        """In `stars`."""
        return mean_by(self.item, self.stars, self.n_items)

    @kept
    def user_start(self) -> Ints:
        """User u's ratings are at positions `user_start[u]` up to `user_start[u + 1]`."""
        return offsets(self.user_count)

    @kept
    def item_start(self) -> Ints:
        """Item i's ratings are at positions `by_item[item_start[i] : item_start[i + 1]]`."""
        return offsets(self.item_count)

    @kept
    def by_item(self) -> Ints:
        """Positions ordered by item and then user."""
        return np.asarray(self.matrix(np.arange(len(self), dtype=np.int32)).tocsc().data)

    @kept
    def by_item_and_time(self) -> Ints:
        """As `by_item`, but by time before user."""
        if self.time is None or self.period is None:
            return self.by_item
        first, last = self.period
        ticks = (self.time - first) * (2.0 ** (key_bits(len(self)) - 1) / max(last - first, DAY))
        return sorted_by(ordered(ticks.astype(np.int64)), self.item, self.n_items)

    @kept
    def vote_start(self) -> Ints:
        """The ratings with vote v are at positions `by_vote[vote_start[v] : vote_start[v + 1]]`."""
        return offsets(np.bincount(self.vote, minlength=3 * self.n_items))

    @kept
    def by_vote(self) -> Ints:
        """Positions ordered by vote, time and user."""
        return sorted_by(self.by_item_and_time, self.vote, 3 * self.n_items)

    def matrix(self, values: Floats | Ints) -> sparse.csr_array[Any]:
        """A users × items sparse array with one of `values` for each rating."""
        starts = self.user_start.astype(np.int32)  # or SciPy widens, and so copies, the item codes
        return sparse.csr_array((values, self.item, starts), shape=(self.n_users, self.n_items))

    def ratings_by(self, users: Ints) -> Ints:
        """The positions of these users' ratings."""
        return spans(self.user_start, np.asarray(users, dtype=np.int64))

    def ratings_of(self, items: Ints) -> Ints:
        """The positions of these items' ratings."""
        return self.by_item[spans(self.item_start, np.asarray(items, dtype=np.int64))]

    def user_codes(self, ids: Iterable[str]) -> Ints:
        """-1 for an id that the log lacks."""
        return _codes(self.users, ids)

    def item_codes(self, ids: Iterable[str]) -> Ints:
        """-1 for an id that the log lacks."""
        return _codes(self.items, ids)

    def keeping(self, ratings: Bools | Ints) -> Self:
        """Only these ratings. Every code keeps its meaning, so a user or item may be left with none."""
        return replace(
            self,
            user=self.user[ratings],
            item=self.item[ratings],
            rating=self.rating[ratings],
            time=None if self.time is None else self.time[ratings],
            row=self.row[ratings],
            details={role: detail.keeping(ratings) for role, detail in self.details.items()},
        )

    def to_frame(self, positions: Ints | None = None) -> pd.DataFrame:
        """user, item, rating (as written) and time (UTC; absent if the log has none)."""
        chosen = slice(None) if positions is None else positions
        frame = pd.DataFrame(
            {
                "user": self.users.take(self.user[chosen]),
                "item": self.items.take(self.item[chosen]),
                "rating": self.rating[chosen],
            }
        )
        if self.time is not None:
            frame["time"] = timestamps(self.time[chosen])
        return frame


def timestamps(seconds: Floats | list[float]) -> pd.DatetimeIndex:
    """UTC timestamps from seconds since 1970; NaN becomes NaT."""
    return pd.DatetimeIndex(np.rint(np.multiply(seconds, 1e6)).astype("datetime64[us]"), tz="UTC")


def _arrow_text(ids: pd.Index[str]) -> pa.Array:
    # Concatenating makes one compact buffer, even of a sliced or chunked index.
    return pa.concat_arrays(pa.chunked_array(pa.array(ids, pa.large_string())).chunks)


def _codes(known: pd.Index[str], ids: Iterable[str]) -> Ints:
    wanted = pa.array(list(ids), pa.large_string())
    # Hashing the few wanted ids is far quicker than hashing millions of known ones.
    text = pa.array(known, pa.large_string())
    present = pc.indices_nonzero(pc.is_in(text, wanted))
    return np.array(present.take(pc.index_in(wanted, text.take(present))).cast(pa.int64()).fill_null(-1))
