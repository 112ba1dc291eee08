"""Named measures of how each user behaves, in units that an analyst can check against the log."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from detectcore.arrays import Floats, Ints, mean_by
from detectcore.cache import stage
from detectcore.kernels import kernel
from detectcore.log import details, traces
from detectcore.log.model import DAY, RatingLog
from detectcore.signals.averages import among_like_minded, others_ratings, user_mean, user_most
from detectcore.signals.company import CROWD_DAYS, NEAREST, crowd, earlier, lockstep
from detectcore.signals.sharing import account_age, numbers, sharers

_TIME = "time"
_SAMPLE = 200_000
_RATINGS_FOR_A_GAP = 25  # single ratings scatter about five times as widely as true gaps


@dataclass(frozen=True)
class Behaviour:
    label: str
    description: str
    measure: Callable[[RatingLog], Floats | Ints]
    number_format: str = ",.1f"
    needs: tuple[str, ...] = ()
    """The optional columns that it reads."""

    def show(self, value: float) -> str:
        return format(value, self.number_format)


@stage
def behaviour(log: RatingLog, name: str) -> Floats:
    """One of BEHAVIOURS for each user code."""
    return BEHAVIOURS[name].measure(log).astype(np.float32, copy=False)


def behaviour_names(log: RatingLog) -> list[str]:
    """The behaviours that this log can show."""
    columns = {details.LINK if role.startswith(details.LINK) else role for role in log.details}
    columns |= set() if log.time is None else {_TIME}
    return [name for name, kind in BEHAVIOURS.items() if columns.issuperset(kind.needs)]


@stage
def typical(log: RatingLog, name: str) -> float:
    """The median user's value; in a large log, of an even sample of them."""
    return float(np.median(behaviour(log, name)[_sample(log)]))


@stage
def _sample(log: RatingLog) -> Ints:
    present = np.flatnonzero(log.user_count)
    return present[:: len(present) // _SAMPLE + 1].copy()


@stage
def _days_ago(log: RatingLog) -> Floats:
    """For each user: from their first rating to the end of the log, and from their last."""
    assert log.time is not None
    days = (log.time.max() - log.time) / DAY
    return np.array([user_most(log, days), -user_most(log, -days)], dtype=np.float32)


def _busiest_day(log: RatingLog) -> Floats:
    assert log.time is not None and log.period is not None
    days = (log.time / DAY - log.period[0] // DAY).astype(np.int32)
    return _most_in_a_day(log.user, days, log.n_users) / np.maximum(log.user_count, 1)


@kernel
def _most_in_a_day(user: Ints, day: Ints, n_users: int) -> Ints:
    most, count = np.zeros(n_users, dtype=np.int32), np.zeros(day.max() + 1, dtype=np.int32)
    latest = np.full(len(count), -1, dtype=np.int32)
    for at in range(len(user)):
        count[day[at]] = count[day[at]] * (latest[day[at]] == user[at]) + 1
        latest[day[at]], most[user[at]] = user[at], max(most[user[at]], count[day[at]])
    return most


def _item_pace(log: RatingLog) -> Floats:
    assert log.time is not None
    first, last = np.full(log.n_items, np.inf), np.full(log.n_items, -np.inf)
    np.minimum.at(first, log.item, log.time)
    np.maximum.at(last, log.item, log.time)
    return user_mean(log, (30 * log.item_count / np.maximum((last - first) / DAY, 30))[log.item])


def _spread(log: RatingLog) -> Floats:
    return user_mean(log, np.abs(log.rating - user_mean(log, log.rating)[log.user]))


def one_timer_gaps(log: RatingLog) -> Floats:
    """For each item: how many points higher one-time accounts rate it than others do, beyond the usual."""
    key = 2 * log.item + (log.user_count == 1)[log.user]
    count = np.bincount(key, minlength=2 * log.n_items).reshape(-1, 2)
    gap = np.diff(mean_by(key, log.rating, 2 * log.n_items).reshape(-1, 2))[:, 0]
    ratings = count.prod(axis=1) / np.maximum(count.sum(axis=1), 1)  # a gap is as sure as a mean of so many
    usual = gap @ ratings / max(ratings.sum(), 1e-9)
    return np.asarray((gap - usual) * ratings / (ratings + _RATINGS_FOR_A_GAP))


def _known_mean(log: RatingLog, values: Floats) -> Floats:
    """Each user's mean without the NaNs. An empty cell is no sign, so a user with only those is typical."""
    known = np.flatnonzero(~np.isnan(values))
    means = mean_by(log.user[known], values[known], log.n_users)
    has_one = np.bincount(log.user[known], minlength=log.n_users) > 0
    return np.where(has_one, means, np.median(means[has_one]) if len(known) else 0)


def _sharing(what: str, role: str, kind: str | None = None) -> Behaviour:
    """Without a kind of trace, the most over the log's link columns."""

    def measure(log: RatingLog) -> Ints:
        kinds = [kind] if kind else [each for each in log.details if each.startswith(details.LINK)]
        return np.asarray(np.max([sharers(log, each) for each in kinds], axis=0))

    return Behaviour(
        f"Like-minded accounts with the same {what}",
        f"The most other accounts that share a {what} with this one and rated the same seller (or item, "
        "without sellers) high, or low, as it did. Sharing that chance would explain counts as 0.",
        measure,
        ",.0f",
        (role,),
    )


SHARING = {
    "same_device": _sharing("device", details.DEVICE, traces.DEVICE),
    "same_network": _sharing("network", details.IP, traces.NETWORK),
    "same_mailbox": _sharing("mailbox", details.EMAIL, traces.MAILBOX),
    "same_domain": _sharing("mail domain", details.EMAIL, traces.DOMAIN),
    "same_signup_day": _sharing("sign-up day", details.SIGNUP, traces.SIGNUP_DAY),
    "same_wording": _sharing("wording", details.TEXT, traces.WORDING),
    "same_link": _sharing("linked value", details.LINK),
}
BEHAVIOURS = {
    "ratings": Behaviour(
        "Ratings given", "How many items the account rated.", lambda log: log.user_count, ",.0f"
    ),
    "mean_rating": Behaviour(
        "Average rating", "The mean of the account's ratings.", lambda log: user_mean(log, log.rating)
    ),
    "extreme_share": Behaviour(
        "Share of extreme ratings",
        "The share of the account's ratings in the top or bottom eighth of the scale: 1 or 5 of five stars.",
        lambda log: user_mean(log, log.extreme),
        ".0%",
    ),
    "spread": Behaviour(
        "Variety of ratings", "How far the account's ratings lie from their own average, in points.", _spread
    ),
    "deviation": Behaviour(
        "Distance from other raters",
        "How far the account's ratings lie from the others' average for the same item, in points.",
        lambda log: others_ratings(log)[1],
    ),
    "item_popularity": Behaviour(
        "Ratings per item rated",
        "How many ratings the account's items have (geometric mean). Low means obscure items.",
        lambda log: np.exp(user_mean(log, np.log(np.maximum(log.item_count, 1))[log.item])),
        ",.0f",
    ),
    "item_mean": Behaviour(
        "Others' rating of their items",
        "The average rating that other accounts gave to this account's items.",
        lambda log: others_ratings(log)[0],
    ),
    "item_disagreement": Behaviour(
        "Disagreement on their items",
        "The standard deviation of other accounts' ratings of this account's items. Near 0 means one voice.",
        lambda log: others_ratings(log)[2],
    ),
    "one_timers": Behaviour(
        "One-time accounts among like-minded raters",
        "Of the others who rated this account's items the same way, the share who never rated anything else.",
        lambda log: among_like_minded(log, log.user_count == 1),
        ".0%",
    ),
    "one_timer_gap": Behaviour(
        "Pull of one-time accounts on their items",
        "How many points further one-time accounts rate this account's items in its direction than other "
        "raters do, beyond the log's usual gap. Counts its extreme ratings. "
        "Scaled down where there are few of either.",
        lambda log: user_mean(log, np.maximum(one_timer_gaps(log)[log.item] * log.side, 0) * log.extreme),
    ),
    "overlap": Behaviour(
        "Overlap with like-minded raters",
        "When another account rated an item the same way, the share of this account's other items that it "
        f"rated the same way too. Counts the {2 * NEAREST} nearest such ratings of each item.",
        lambda log: lockstep(log)[0] / np.maximum(log.user_count - 1, 1),
        ".1%",
    ),
    "repeat_meetings": Behaviour(
        "Repeat agreements with one account",
        "The most items, beyond the first, that the account and any one other account both rated high or "
        f"both rated low. Counts the {2 * NEAREST} nearest such ratings of each item.",
        lambda log: lockstep(log)[1],
        ",.0f",
    ),
    "active_days": Behaviour(
        "Days from first to last rating",
        "How long the account was in use.",
        lambda log: _days_ago(log)[0] - _days_ago(log)[1],
        ",.0f",
        needs=(_TIME,),
    ),
    "account_age": Behaviour(
        "Days since first rating",
        "From the account's first rating to the end of the log.",
        lambda log: _days_ago(log)[0],
        ",.0f",
        needs=(_TIME,),
    ),
    "busiest_day": Behaviour(
        "Share of ratings on busiest day",
        "The largest share of the account's ratings made on one day (UTC).",
        _busiest_day,
        ".0%",
        needs=(_TIME,),
    ),
    "idle_days": Behaviour(
        "Days since last rating",
        "From the account's last rating to the end of the log.",
        lambda log: _days_ago(log)[1],
        ",.0f",
        needs=(_TIME,),
    ),
    "lateness": Behaviour(
        "Share of raters who came earlier",
        "The share of an item's ratings made before this account's, on average. Low means among the first.",
        lambda log: user_mean(log, earlier(log) / log.item_count[log.item]),
        ".0%",
        needs=(_TIME,),
    ),
    "item_pace": Behaviour(
        "Ratings a month on their items",
        "How many ratings the account's items get in 30 days, between their first rating and their last.",
        _item_pace,
        needs=(_TIME,),
    ),
    "crowd": Behaviour(
        "Largest crowd joined",
        f"The most other ratings of one item, on the same side of the scale, within {CROWD_DAYS} days of "
        "this account's.",
        lambda log: user_most(log, crowd(log)),
        ",.0f",
        needs=(_TIME,),
    ),
    "age_at_rating": Behaviour(
        "Days from sign-up to rating",
        "How old the account was when it rated, on average.",
        lambda log: _known_mean(log, np.maximum(account_age(log), 0) / DAY),
        ",.0f",
        needs=(_TIME, details.SIGNUP),
    ),
    "verified_share": Behaviour(
        "Share of verified purchases",
        "The share of the account's ratings that are marked as verified.",
        lambda log: _known_mean(log, numbers(log, details.VERIFIED)),
        ".0%",
        needs=(details.VERIFIED,),
    ),
    **SHARING,
}
