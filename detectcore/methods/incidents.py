"""Incidents: bursts and lasting surges of one-sided ratings on one item.

The search says that too many ratings came. Here we ask whether an everyday event would have brought them:
such an event brings more people, but ordinary ones, who think of the item much what others do.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from detectcore import wording
from detectcore.arrays import Bools, Floats, Ints, mean_by, offsets
from detectcore.cache import stage
from detectcore.chance import NOTABLE, share_surprise
from detectcore.log.model import DAY, DIRECTION_NAMES, PUSH, RatingLog, timestamps
from detectcore.methods.burst_search import (
    FEWEST_RATINGS,
    Timeline,
    excess,
    find_bursts,
    least_evidence,
    timeline_of,
)

_KINDER = 0.5  # stars by which an honest crowd, such as invited buyers, may differ from the other raters
_MOSTLY_NEW = 0.8  # up to this share of an honest crowd may have made an account for the occasion
_SITE_STARS, _SITE_ACCOUNTS = 3, 20  # the site's average counts as so many of an item's ratings and raters
_NEW_ITEM = 30 * DAY  # a rush may come this long after an item's first rating and still be its launch
_PREVIEWS = 0.1  # of a launch's ratings may come before its first day; with more, the item has a past
_FEWEST_IMPORTED = 5  # items with a burst at one and the same moment; a ring seldom has as many
_ROUTINE = 0.1  # where more of the items than this have an explained burst, one more is no news
_READABLE = 10, 200  # so few explained bursts are always worth a look, and nobody reads so many
_HALF_STRENGTH = 50.0  # the oddness at which an explained burst's strength is 0.5

_EXPLANATIONS = {
    "import": "Most bear one time, as do the bursts on several other items, so this may be an import.",
    "launch": "The item had {earlier} before, so this may be its launch.",
    "attention": "They are in line with the item's other ratings, as after an invitation or publicity.",
    "protest": "Ratings of the opposite kind poured in too, so this may be a public dispute.",
}


@stage
def incident_table(log: RatingLog) -> pd.DataFrame:
    """A row an incident, strongest first: an item's ratings on one side, from start to end inclusive.

    `newcomers` counts the accounts among them that rated nothing else. `explanation` is "import", "launch",
    "attention", "protest" or empty. Without one, `strength` adds up the log likelihood ratios of how many
    came, what they gave and who they were. With one, only the last two count, on a scale that stays below 1.
    """
    timeline = timeline_of(log)
    bursts, surges = (find_bursts(timeline, lasting).assign(lasting=lasting) for lasting in (False, True))
    found = _described(log, timeline, pd.concat([bursts, surges], ignore_index=True))
    found["explanation"] = _explanations(found)
    found = _each_once(found[_worth_listing(log, found)], least_evidence(len(log)))
    oddness = found["oddness"]
    found["strength"] = np.where(
        found["explanation"] == "", found["excess"] + oddness, oddness / (oddness + _HALF_STRENGTH)
    )
    found = found.sort_values(["strength", "excess"], ascending=False, kind="stable", ignore_index=True)
    return pd.DataFrame(
        {
            "item": log.items.take(found["item"].to_numpy()),
            "direction": found["side"].map(DIRECTION_NAMES).astype("str"),
            "start": timestamps(found["start"].to_numpy()),
            "end": timestamps(found["stop"].to_numpy()),
            **{name: found[name] for name in ("ratings", "expected", "newcomers", "strength")},
            "reason": pd.array([_reason(log, burst) for burst in found.itertuples()], dtype="str"),
            "explanation": found["explanation"].astype("str"),
        }
    )


def _described(log: RatingLog, timeline: Timeline, found: pd.DataFrame) -> pd.DataFrame:
    """With the facts of each period: when it was, who came and what they gave."""
    item, begin, end = (found[name].to_numpy() for name in ("item", "begin", "end"))
    burst = np.repeat(np.arange(len(found)), end - begin)
    ratings = timeline.position[np.arange(len(burst)) + (begin - offsets(end - begin)[:-1])[burst]]
    on_side = log.side[ratings] == found["side"].to_numpy()[burst]
    time = np.zeros(len(log)) if log.time is None else log.time
    one_off: Bools = (log.user_count == 1)[log.user]

    votes = pd.DataFrame({"time": time[ratings], "rating": log.rating[ratings], "new": one_off[ratings]})
    votes, voted_in = votes[on_side], burst[on_side]
    found = found.join(
        votes.groupby(voted_in).agg(
            start=("time", "min"),
            stop=("time", "max"),
            moment=("time", "median"),
            lowest=("rating", "min"),
            highest=("rating", "max"),
            newcomers=("new", "sum"),
        )
    )
    at_once = votes["time"].to_numpy() == found["moment"].to_numpy()[voted_in]
    new_elsewhere = np.bincount(log.item[one_off], minlength=log.n_items)[item] - found["newcomers"]
    found = found.assign(
        at_once=(mean_by(voted_in, at_once, len(found)) > 0.5) & (log.time_step <= DAY),
        earlier=begin - log.item_start[item],
        age=(timeline.step[begin] - timeline.step[log.item_start[item]]) * timeline.step_seconds,
        log_age=timeline.step[begin] * timeline.step_seconds,
        # One account of either kind more keeps the share from 0 and 1.
        usually_new=(new_elsewhere + _SITE_ACCOUNTS * one_off.mean() + 1)
        / (log.item_count[item] - found["ratings"] + _SITE_ACCOUNTS + 2),
        **_opinions(log, item, found["side"].to_numpy(), burst, log.stars[ratings]),
    )
    new_accounts = share_surprise(found["newcomers"], found["ratings"], found["usually_new"])
    return found.assign(new_accounts=new_accounts, oddness=found["disagreement"] + new_accounts)


def _opinions(log: RatingLog, item: Ints, side: Ints, burst: Ints, stars: Floats) -> dict[str, Floats]:
    """The mean stars in each period and outside it, and the evidence that they differ by more than honest
    crowds do. Every rating of the period counts, since an honest crowd brings its dissenters along."""
    inside, mean = np.bincount(burst, minlength=len(item)), mean_by(burst, stars, len(item))
    outside = log.item_count[item] - inside
    total_outside = log.item_mean[item] * log.item_count[item] - mean * inside
    usual = (total_outside + _SITE_STARS * log.stars.mean()) / (outside + _SITE_STARS)
    # Near the end of the scale there is little room, and only a unanimous crowd takes all of it.
    allowed = np.minimum(_KINDER, np.where(side == PUSH, 5 - usual, usual - 1) / 2)
    variance = mean_by(burst, (stars - mean[burst]) ** 2, len(item)) / inside
    variance += log.stars.var() / (outside + _SITE_STARS)
    beyond = np.maximum(side * (mean - usual) - allowed, 0)
    return {
        "mean": mean,
        "mean_outside": total_outside / np.maximum(outside, 1),
        "outside": outside.astype(float),
        "disagreement": np.divide(beyond**2, 2 * variance, out=np.zeros(len(item)), where=variance > 0),
    }


def _explanations(found: pd.DataFrame) -> NDArray[np.str_]:
    in_line = found["disagreement"] < NOTABLE
    # The item's everyday raters would dilute a flood, so they are taken out.
    extra = found["ratings"] - found["expected"]
    extra_new = np.clip(found["newcomers"] - found["usually_new"] * found["expected"], 0, extra)
    honestly_new = np.maximum(found["usually_new"], _MOSTLY_NEW)
    ordinary_people = share_surprise(extra_new, extra, honestly_new) < NOTABLE
    items_at_once = found["item"].where(found["at_once"]).groupby(found["moment"]).transform("nunique")
    # In a short log every item is young, but a new one was absent for most of it.
    young = found["age"] <= np.minimum(_NEW_ITEM, found["log_age"] / 2)
    no_past = (found["age"] <= DAY) | (found["earlier"] <= _PREVIEWS * found["ratings"])
    bursts = found[~found["lasting"]]
    pairs = _overlapping(bursts, bursts.assign(side=-bursts["side"]))
    fits: dict[str, Any] = {
        "import": found["at_once"] & (items_at_once >= _FEWEST_IMPORTED) & in_line,
        "launch": young & no_past & ordinary_people,
        "attention": in_line & ordinary_people,
        "protest": found.index.isin(pairs["index"]) & ordinary_people,
    }
    return np.select(list(fits.values()), np.array(list(fits)), "")


def _worth_listing(log: RatingLog, found: pd.DataFrame) -> pd.Series[bool]:
    """Items rise and fall over months all the time, and on some sites each opens with a rush."""
    explained = found["explanation"] != ""
    brief = explained & ~found["lasting"]
    routine = np.clip(_ROUTINE * np.sum(log.item_count >= FEWEST_RATINGS), *_READABLE)
    if found["item"][brief].nunique() > routine:
        brief &= found["oddness"] > least_evidence(len(log))
    return ~explained | brief


def _each_once(found: pd.DataFrame, least: float) -> pd.DataFrame:
    """A surge takes in the bursts that it overlaps, unless it is nothing without them."""
    pairs = _overlapping(found[found["lasting"]], found[~found["lasting"]])
    rest = pairs["ratings"] - pairs.groupby("index")["other_ratings"].transform("sum")
    stands = np.array([excess(*counts) > least for counts in zip(rest, pairs["expected"], strict=True)])
    return found.drop(np.where(stands, pairs["other_index"], pairs["index"]))


def _overlapping(some: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """A row for each two periods of one item and side that overlap. The second's columns begin `other_`."""
    columns = ["index", "item", "side", "begin", "end", "ratings", "expected"]
    left, right = some.reset_index()[columns], others.reset_index()[columns].add_prefix("other_")
    pairs = left.merge(right, left_on=["item", "side"], right_on=["other_item", "other_side"])
    return pairs[(pairs["begin"] < pairs["other_end"]) & (pairs["other_begin"] < pairs["end"])]


def _reason(log: RatingLog, burst: Any) -> str:
    sentences = [
        f"{burst.ratings:,} ratings of {wording.rating_range((burst.lowest, burst.highest), log.scale)} "
        f"arrived {wording.period(burst.start, burst.stop, log.time_step > DAY)}, "
        f"where {wording.about(burst.expected)} would be usual."
    ]
    if burst.disagreement >= NOTABLE and burst.outside:
        low, high = log.scale
        then, otherwise = low + (np.array([burst.mean, burst.mean_outside]) - 1) * (high - low) / 4
        sentences.append(
            f"The item averaged {then:.1f} then, against {otherwise:.1f} in its "
            f"{wording.counted(burst.outside, 'other rating')}."
        )
    if burst.new_accounts >= NOTABLE:
        sentences.append(
            f"{burst.newcomers:,} came from accounts with no other rating, "
            f"where {burst.usually_new:.0%} would be usual."
        )
    if burst.explanation:
        earlier = wording.counted(burst.earlier, "rating")
        sentences.append(_EXPLANATIONS[burst.explanation].format(earlier=earlier))
    return " ".join(sentences)
