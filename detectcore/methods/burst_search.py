"""Periods in which an item got far more high, or low, ratings than its share of the site's traffic."""

from math import log as ln
from typing import NamedTuple

import numpy as np
import pandas as pd

from detectcore.arrays import Bools, Floats, Ints, offsets
from detectcore.kernels import balanced_chunks, kernel, map_chunks
from detectcore.log.model import DAY, NUKE, PUSH, RatingLog

FEWEST_RATINGS = 8  # any fewer are a few friends, and not worth an analyst's time
_SHORTEST = 3600.0
_LONGEST_BURST = 45 * DAY  # a longer one is a surge
_LONGEST_SURGE = 365 * DAY  # anything longer is the item's usual life
_LONGEST_SHARE = 0.75  # of the log's period: the rest must show what is usual
_WIDENING = 1.5  # so the best period tried is at most this many times too long
_SURROUNDINGS = 3  # times a period's length, before and after it, show what is usual there
_WEEK = 7 * DAY  # the least surroundings, since weekdays differ
_EVERYDAY_SWING = 2.0  # interest in an item doubles for no reason at all
_STEADY = 0.25  # of the site's mean traffic is added at all times, since a quiet hour is not a closed shop
_UNSEEN = 0.5  # ratings are added to an item's count, since a rate of zero would make anything infinitely odd
_STRAY = 0.25  # ratings are ordinary in any period, however short, since people come in company
_BURST = np.dtype(
    [(name, np.int64) for name in ("item", "side", "begin", "end", "ratings")]
    + [("expected", float), ("excess", float)]
)


class Timeline(NamedTuple):
    """The ratings ordered by item and then time. A rating's *place* is its index in that order.

    Time is counted in *steps* from the log's first rating: hours, or the log's own days or months.
    """

    position: Ints
    step: Ints
    side: Ints
    item_start: Ints
    traffic: Ints
    """How many ratings the log has before each step, and in all."""
    step_seconds: float


def timeline_of(log: RatingLog) -> Timeline:
    time = np.zeros(len(log)) if log.time is None else log.time
    seconds = max(log.time_step, _SHORTEST)
    # Rounded, since months differ in length and summer time moves midnight.
    step = ((time - time.min()) / seconds + 0.5).astype(np.int32)
    traffic = offsets(np.bincount(step))
    position = log.by_item_and_time
    return Timeline(position, step[position], log.side[position], log.item_start, traffic, seconds)


def find_bursts(timeline: Timeline, lasting: bool = False) -> pd.DataFrame:
    """A row a burst, or a surge if `lasting`. Those of one item and side never overlap.

    Columns: item, side, begin and end (the places of all the period's ratings), ratings (on that side),
    expected and excess. The cost is linear in the log.
    """
    widths, least = widths_tried(timeline, lasting), least_evidence(len(timeline.step))
    found = map_chunks(
        lambda start, stop: _search(start, stop, timeline, widths, least),
        balanced_chunks(np.diff(timeline.item_start)),
        "Looking for surges" if lasting else "Looking for bursts",
    )
    return pd.DataFrame(np.array([burst for chunk in found for burst in chunk], dtype=_BURST))


def widths_tried(timeline: Timeline, lasting: bool) -> Ints:
    """The lengths of the periods, in steps."""
    whole = _LONGEST_SHARE * (len(timeline.traffic) - 1)
    burst, surge = (
        int(min(most / timeline.step_seconds, whole)) for most in (_LONGEST_BURST, _LONGEST_SURGE)
    )
    shortest, longest = (burst + 1, surge) if lasting else (1, burst)
    widths = (longest / _WIDENING ** np.arange(ln(longest + 1, _WIDENING))).round().astype(np.int64)
    return np.unique(widths[widths >= shortest])


def least_evidence(n_ratings: int) -> float:
    """Any rating may begin a burst, so the bar rises with the log and chance findings do not."""
    return ln(n_ratings)


@kernel
def excess(seen: int, expected: float) -> float:
    """The log likelihood ratio of a Poisson count against the most that everyday swings would bring."""
    ordinary = _EVERYDAY_SWING * expected + _STRAY
    return seen * ln(seen / ordinary) - seen + ordinary if seen > ordinary else 0.0


class _History(NamedTuple):
    """One item's ratings, for one side."""

    step: Ints
    votes: Ints
    """How many of them are on that side before each, and in all."""
    traffic: Ints
    week: int


@kernel
def _search(
    start: int, stop: int, timeline: Timeline, widths: Ints, least: float
) -> list[tuple[int, int, int, int, int, float, float]]:
    found, week = [], max(1, int(_WEEK / timeline.step_seconds))
    for item in range(start, stop):
        offset, limit = timeline.item_start[item], timeline.item_start[item + 1]
        if limit - offset < FEWEST_RATINGS:
            continue
        for side in (PUSH, NUKE):
            votes = np.zeros(limit - offset + 1, dtype=np.int64)
            votes[1:] = np.cumsum(timeline.side[offset:limit] == side)
            if votes[-1] < FEWEST_RATINGS:
                continue
            history = _History(timeline.step[offset:limit], votes, timeline.traffic, week)
            fits, rates, ends = _best_periods(history, widths, least)
            taken = np.zeros(limit - offset, dtype=np.bool_)
            while fits.max() > -np.inf:
                best = int(fits.argmax())
                begin, end = _stretched(history, best, ends[best], rates[best], least, taken)
                seen, usual = votes[end] - votes[begin], rates[best] * _exposure_of(history, begin, end)
                found.append((item, side, offset + begin, offset + end, seen, usual, excess(seen, usual)))
                taken[begin:end] = True
                fits[:end][ends[:end] > begin] = -np.inf
    return found


@kernel
def _best_periods(history: _History, widths: Ints, least: float) -> tuple[Floats, Floats, Ints]:
    """For each rating, the best burst that it begins: how well that fits (-inf if there is none), the usual
    rate of votes, and its end."""
    step, votes, traffic, week = history
    size, n_steps = len(step), len(traffic) - 1
    fits, rates, ends = np.full(size, -np.inf), np.zeros(size), np.zeros(size, dtype=np.int64)
    born = max(step[0] - week, 0)
    life = _exposure(history, born, n_steps, size)
    for width in widths[::-1]:
        end, margin = 0, max(_SURROUNDINGS * width, week)
        beginnings, most = _possible_beginnings(history, width, life, least)
        if most < FEWEST_RATINGS:  # so no narrower period holds enough
            break
        for begin in beginnings:
            first = int(step[begin])
            end = _end_of(step, max(end, begin), first + width)
            seen = votes[end] - votes[begin]
            if seen < FEWEST_RATINGS or (begin and step[begin - 1] == first):
                continue
            after = step[end - 1] + 1
            exposure = _exposure(history, first, after, end - begin)
            rest, rest_exposure = votes[-1] - seen + _UNSEEN, max(life - exposure, 1.0)
            rate = rest / rest_exposure
            if excess(seen, rate * exposure) <= least:
                continue
            # The log likelihood of one rate inside and another outside, which peaks at a burst's true ends.
            fit = seen * ln(seen / exposure) + rest * ln(rate)
            if fit < fits[begin]:
                continue
            # A hit builds up and fades slowly; a campaign starts and stops.
            for edge in (first - margin, after):
                low, high = max(edge, born), min(edge + margin, n_steps)
                a, b = int(np.searchsorted(step, low)), int(np.searchsorted(step, high))
                rate = max(rate, (votes[b] - votes[a]) / max(_exposure(history, low, high, b - a), exposure))
            if excess(seen, rate * exposure) > least:
                fits[begin], rates[begin], ends[begin] = fit, rate, end
    return fits, rates, ends


@kernel
def _possible_beginnings(history: _History, width: int, life: float, least: float) -> tuple[Ints, int]:
    """Rules out several ratings at a time: even the most votes that a period begun by one of them could hold
    would be too few for the least exposure that it could have. Also gives the most votes of all."""
    step, votes, size = history.step, history.votes, len(history.step)
    possible, count, begin, most = np.empty(size, dtype=np.int64), 0, 0, 0
    end = _end_of(step, 0, step[0] + width)
    while begin < size:
        stop = min(begin + max((end - begin) // 3, FEWEST_RATINGS // 2), size)
        far = _end_of(step, max(end, stop), step[min(stop, size - 1)] + width)
        seen = votes[far] - votes[begin]
        if seen >= FEWEST_RATINGS:
            exposure = _exposure_of(history, stop - 1, end) - (stop - begin) if stop <= end else 0.0
            if excess(seen, (votes[-1] - seen) / max(life, 1.0) * max(exposure, 0.0)) > least:
                for rating in range(begin, stop):
                    possible[count], count = rating, count + 1
        begin, end, most = stop, far, max(most, seen)
    return possible[:count], most


@kernel
def _end_of(step: Ints, start: int, limit: int) -> int:
    while start < len(step) and step[start] < limit:
        start += 1
    return start


@kernel
def _stretched(
    history: _History, begin: int, end: int, rate: float, least: float, taken: Bools
) -> tuple[int, int]:
    """Only a few widths were tried, so move each end outward while the votes come at nearer the
    burst's pace than the usual rate, by ratio."""
    step, votes, size = history.step, history.votes, len(taken)
    pace = (votes[end] - votes[begin]) / _exposure_of(history, begin, end)
    divide = np.sqrt(pace * rate)
    best = votes[end] - votes[begin] - divide * _exposure_of(history, begin, end)
    for later in (True, False):
        low, high = begin, end
        while (high < size and not taken[high]) if later else (low > 0 and not taken[low - 1]):
            low, high = (low, high + 1) if later else (low - 1, high)
            if (low and step[low - 1] == step[low]) or (high < size and step[high - 1] == step[high]):
                continue
            seen, exposure = votes[high] - votes[low], _exposure_of(history, low, high)
            ahead = seen - divide * exposure
            if ahead > best and excess(seen, rate * exposure) > least:
                best, begin, end = ahead, low, high
            elif ahead < best - FEWEST_RATINGS:  # whatever lies beyond such a lull is a burst of its own
                break
    return begin, end


@kernel
def _exposure_of(history: _History, begin: int, end: int) -> float:
    return _exposure(history, history.step[begin], history.step[end - 1] + 1, end - begin)


@kernel
def _exposure(history: _History, first: int, after: int, own: int) -> float:
    """The other items' ratings in these steps, and a steady flow. That holds the item's own ratings, so the
    clock stands in for traffic where the item is most of the log."""
    traffic = history.traffic
    steady = (len(history.step) + _STEADY * traffic[-1]) * (after - first) / (len(traffic) - 1)
    return float(traffic[after] - traffic[first] - own + steady)
