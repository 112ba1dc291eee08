"""Named measures of how each user behaves, in units that an analyst can check against the log."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from detectcore.arrays import Bools, Floats, Ints
from detectcore.cache import stage
from detectcore.log.model import DAY, RatingLog
from detectcore.signals.company import CROWD_DAYS, NEAREST, crowd, lockstep, votes


@dataclass(frozen=True)
class Behaviour:
    label: str
    description: str
    measure: Callable[[RatingLog], Floats | Ints]
    number_format: str = ",.1f"
    needs_times: bool = False

    def show(self, value: float) -> str:
        return format(value, self.number_format)


@stage
def behaviour(log: RatingLog, name: str) -> Floats:
    """One of BEHAVIOURS for each user code."""
    return BEHAVIOURS[name].measure(log).astype(np.float32)


def behaviour_names(log: RatingLog) -> list[str]:
    """The behaviours that this log can show."""
    return [name for name, kind in BEHAVIOURS.items() if log.time is not None or not kind.needs_times]


def behaviour_table(log: RatingLog) -> pd.DataFrame:
    """A row for each user code and a column for each of `behaviour_names`."""
    return pd.DataFrame({name: behaviour(log, name) for name in behaviour_names(log)}, copy=False)


@stage
def typical(log: RatingLog, name: str) -> float:
    """The median user's value."""
    return float(np.median(behaviour(log, name)[log.user_count > 0]))


def among_co_raters(log: RatingLog, values: Floats) -> Floats:
    """For each user: the mean over their items of the other raters' mean value."""
    return _user_mean(log, _among_others(log, values[log.user]))


def among_like_minded(log: RatingLog, values: Floats | Bools) -> Floats:
    """As `among_co_raters`, but of those who rated the item on the same side of the scale."""
    vote = votes(log)
    return _user_mean(log, _others_mean(vote, np.bincount(vote), values[log.user]))


def _user_mean(log: RatingLog, values: Floats | Ints | Bools) -> Floats:
    return _by_user(log, np.add, values) / np.maximum(log.user_count, 1)


def _by_user(log: RatingLog, combine: np.ufunc, values: Floats | Ints | Bools) -> Floats:
    present, combined = log.user_count > 0, np.zeros(log.n_users)
    combined[present] = combine.reduceat(values, log.user_start[:-1][present], dtype=float)
    return combined


def _among_others(log: RatingLog, values: Floats) -> Floats:
    return _others_mean(log.item, log.item_count, values)


def _others_mean(key: Ints, counts: Ints, values: Floats | Bools) -> Floats:
    """For each rating: the mean over the other ratings with its key and one more at the log's mean."""
    means: Floats = (np.bincount(key, values) + values.mean(dtype=float))[key]
    means -= values
    means /= counts[key]
    return means


def _days(log: RatingLog) -> Floats:
    assert log.time is not None
    return log.time / DAY


def _first_day(log: RatingLog) -> Floats:
    return _by_user(log, np.minimum, _days(log))


def _last_day(log: RatingLog) -> Floats:
    return _by_user(log, np.maximum, _days(log))


def _busiest_day(log: RatingLog) -> Floats:
    day = np.floor(_days(log)).astype(np.int64)
    day -= day.min()
    user_days, counts = np.unique(log.user * (day.max() + 1) + day, return_counts=True)
    most = np.zeros(log.n_users, dtype=np.int64)
    np.maximum.at(most, user_days // (day.max() + 1), counts)
    return most / np.maximum(log.user_count, 1)


def _lateness(log: RatingLog) -> Floats:
    days = _days(log) - _days(log).min()
    keys = log.item + days / (days.max() + 1)
    earlier = rankdata(keys) - 0.5 - log.item_start[log.item]
    return _user_mean(log, earlier / log.item_count[log.item])


def _item_pace(log: RatingLog) -> Floats:
    days, first, last = _days(log), np.full(log.n_items, np.inf), np.full(log.n_items, -np.inf)
    np.minimum.at(first, log.item, days)
    np.maximum.at(last, log.item, days)
    return _user_mean(log, (30 * log.item_count / np.maximum(last - first, 30))[log.item])


def _spread(log: RatingLog) -> Floats:
    return _user_mean(log, np.abs(log.rating - _user_mean(log, log.rating)[log.user]))


def _item_disagreement(log: RatingLog) -> Floats:
    variance = _among_others(log, log.rating**2) - _among_others(log, log.rating) ** 2
    return _user_mean(log, np.sqrt(np.maximum(variance, 0)))


BEHAVIOURS = {
    "ratings": Behaviour(
        "Ratings given", "How many items the user rated.", lambda log: log.user_count, ",.0f"
    ),
    "mean_rating": Behaviour(
        "Average rating", "The mean of the user's ratings.", lambda log: _user_mean(log, log.rating)
    ),
    "extreme_share": Behaviour(
        "Share of extreme ratings",
        "The share of the user's ratings in the top or bottom eighth of the scale: 1 or 5 of five stars.",
        lambda log: _user_mean(log, np.abs(log.stars - 3) >= 1.5),
        ".0%",
    ),
    "spread": Behaviour(
        "Variety of ratings", "How far the user's ratings lie from their own average, in points.", _spread
    ),
    "deviation": Behaviour(
        "Distance from other raters",
        "How far the user's ratings lie from the others' average for the same item, in points.",
        lambda log: _user_mean(log, np.abs(log.rating - _among_others(log, log.rating))),
    ),
    "item_popularity": Behaviour(
        "Ratings per item rated",
        "How many ratings the user's items have (geometric mean). Low means obscure items.",
        lambda log: np.exp(_user_mean(log, np.log(np.maximum(log.item_count, 1))[log.item])),
        ",.0f",
    ),
    "item_mean": Behaviour(
        "Others' rating of their items",
        "The average rating that other users gave to this user's items.",
        lambda log: _user_mean(log, _among_others(log, log.rating)),
    ),
    "item_disagreement": Behaviour(
        "Disagreement on their items",
        "The standard deviation of other users' ratings of this user's items. Near 0 means one voice.",
        _item_disagreement,
    ),
    "one_timers": Behaviour(
        "One-time accounts among like-minded raters",
        "Of the others who rated this user's items the same way, the share who never rated anything else.",
        lambda log: among_like_minded(log, log.user_count == 1),
        ".0%",
    ),
    "overlap": Behaviour(
        "Overlap with like-minded raters",
        "When another account rated an item the same way, the share of this user's other items that it "
        f"rated the same way too. Counts the {2 * NEAREST} nearest such ratings of each item.",
        lambda log: lockstep(log)[0] / np.maximum(log.user_count - 1, 1),
        ".1%",
    ),
    "repeat_meetings": Behaviour(
        "Repeat agreements with one account",
        "The most items, beyond the first, that the user and any one other account both rated high or "
        f"both rated low. Counts the {2 * NEAREST} nearest such ratings of each item.",
        lambda log: lockstep(log)[1],
        ",.0f",
    ),
    "active_days": Behaviour(
        "Days from first to last rating",
        "How long the account was in use.",
        lambda log: _last_day(log) - _first_day(log),
        ",.0f",
        needs_times=True,
    ),
    "account_age": Behaviour(
        "Days since first rating",
        "From the user's first rating to the end of the log.",
        lambda log: _days(log).max() - _first_day(log),
        ",.0f",
        needs_times=True,
    ),
    "busiest_day": Behaviour(
        "Share of ratings on busiest day",
        "The largest share of the user's ratings made on one day (UTC).",
        _busiest_day,
        ".0%",
        needs_times=True,
    ),
    "idle_days": Behaviour(
        "Days since last rating",
        "From the user's last rating to the end of the log.",
        lambda log: _days(log).max() - _last_day(log),
        ",.0f",
        needs_times=True,
    ),
    "lateness": Behaviour(
        "Share of raters who came earlier",
        "The share of an item's ratings made before this user's, on average. Low means among the first.",
        _lateness,
        ".0%",
        needs_times=True,
    ),
    "item_pace": Behaviour(
        "Ratings a month on their items",
        "How many ratings the user's items get in 30 days, between their first rating and their last.",
        _item_pace,
        needs_times=True,
    ),
    "crowd": Behaviour(
        "Largest crowd joined",
        f"The most other ratings of one item, on the same side of the scale, within {CROWD_DAYS} days of "
        "this user's.",
        lambda log: _by_user(log, np.maximum, crowd(log)),
        ",.0f",
        needs_times=True,
    ),
}
