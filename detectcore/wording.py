"""Numbers, dates and ratings as the reasons say them."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import SupportsFloat

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def counted(count: SupportsFloat, noun: str) -> str:
    """
    >>> counted(1, "item"), counted(1200, "item")
    ('1 item', '1,200 items')
    """
    return f"{count:,.0f} {noun}{'' if round(float(count)) == 1 else 's'}"


def about(expected: float) -> str:
    """
    >>> about(0.004), about(0.42), about(1234.5)
    ('under 0.1', 'about 0.4', 'about 1,234')
    """
    if expected < 0.1:
        return "under 0.1"
    return f"about {expected:,.{0 if expected >= 3 else 1}f}"


def day(seconds: SupportsFloat) -> str:
    moment = _EPOCH + timedelta(seconds=float(seconds))
    return f"{moment.day} {moment:%b %Y}"


def period(start: SupportsFloat, end: SupportsFloat, months: bool = False) -> str:
    """
    >>> period(0, 3600), period(0, 86400)
    ('on 1 Jan 1970', 'between 1 Jan 1970 and 2 Jan 1970')
    >>> period(0, 0, months=True)
    'in Jan 1970'
    """
    if months:
        first, last = (day(moment).partition(" ")[2] for moment in (start, end))
        return f"in {first}" if first == last else f"from {first} to {last}"
    return f"on {day(start)}" if day(start) == day(end) else f"between {day(start)} and {day(end)}"


def rating_range(ratings: Iterable[float], scale: tuple[float, float]) -> str:
    """
    >>> rating_range([5, 5], (1, 5)), rating_range([9, 10], (0, 10))
    ('5 out of 5', '9 to 10 out of 10')
    """
    values = set(ratings)
    given = f"{min(values):g}" if len(values) == 1 else f"{min(values):g} to {max(values):g}"
    return (
        f"{given} out of {scale[1]:g}" if scale[0] >= 0 else f"{given} (scale {scale[0]:g} to {scale[1]:g})"
    )


def listed(names: Iterable[str], most: int = 3) -> str:
    """
    >>> listed(["a", "b"]), listed("abcde")
    ('a, b', 'a, b, c and 2 more')
    """
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def to_some_of(ratings: int, accounts: int, items: int) -> str:
    """The words before "the same items", which must not suggest that everyone rated them all.

    >>> to_some_of(6, 2, 3), to_some_of(2, 1, 3), to_some_of(5, 2, 3)
    ('to', 'to 2 of', 'to, on average, 2.5 of')
    """
    if ratings == accounts * items:
        return "to"
    each = math.floor(10 * ratings / accounts) / 10
    return f"to {ratings} of" if accounts == 1 else f"to, on average, {each:g} of"
