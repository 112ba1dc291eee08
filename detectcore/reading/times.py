"""A column of times becomes seconds since 1970, UTC. A time without a zone is taken as UTC."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from detectcore.arrays import Floats
from detectcore.log.cells import Cells, as_text
from detectcore.log.model import DAY
from detectcore.reading.ids import distinct, plain
from detectcore.reading.options import ReadError, how_to
from detectcore.reading.ratings import numbers
from detectcore.wording import listed

YEAR_1975, _YEAR_1980, _YEAR_2100 = 157_766_400, 315_532_800, 4_102_444_800
_SPREADSHEET_1970 = 25_569
_CLOCK = (
    r"(?i)^(?P<before>.*?)(?:T|\b)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\b\.?)?(?P<after>.*)$"
)
_IN_DIGITS = re.compile(r"(?<![\d./-])(\d\d?)(?:[./-] ?| )(\d\d?)(?:[./-] ?|,? )(\d{4}|\d\d)(?![\d:])")
MONTH = re.compile(
    r"(?P<month>[^\W\d]{3,9}\.?|\d\d?)[ ,./-]+(?P<year>\d{4})|(\d{4})[ ./年-]+(\d\d?|[^\W\d]{3,9})月?"
)
# Only names with one usual meaning. CST, IST, AST and the like have several, so the reader asks.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "HST": -10}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "SGT": 8}
_ZONE_HOURS |= {
    "HKT": 8,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "BRT": -3,
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
}
_ZONE_NAME = re.compile(r"\b(?!OCT|SEPT|SAT|AT)[A-Z]{1,3}T\b(?! ?[+-]\d)")


class Times(NamedTuple):
    seconds: Floats
    """NaN where a cell is no time, or a stand-in for none such as 0 or 9999-12-31."""
    date_order: str | None = None
    """None where the dates need none."""


def read_times(cells: Cells, date_order: str | None, zones: Mapping[str, str] | None = None) -> Times:
    times = _times(cells, date_order, zones or {})
    seconds = times.seconds
    if len(seconds) and DAY < seconds.min() <= seconds.max() < _YEAR_2100:
        return times
    seconds[(seconds > _YEAR_2100) | (seconds < -_YEAR_2100 / 2)] = np.nan
    early = seconds <= DAY
    if early.any() and np.count_nonzero(seconds > _YEAR_1980) > np.count_nonzero(seconds <= _YEAR_1980):
        seconds[early] = np.nan
    return times


def from_parts(*columns: Cells) -> Cells:
    """Dates from columns of the year, the month and perhaps the day."""
    parts = [pc.utf8_trim_whitespace(as_text(cells)).cast(pa.string()) for cells in columns]
    return pc.binary_join_element_wise(
        *(pc.replace_substring_regex(part, r"\.0$", "") for part in parts), "-"
    )


def _times(cells: Cells, date_order: str | None, zones: Mapping[str, str]) -> Times:
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return Times(_from_timestamps(cells))
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return Times(_from_numbers(np.asarray(cells).astype(np.float64)))
    cells = as_text(cells)
    empty = pc.equal(cells, "")
    filled = pc.if_else(empty, None, cells) if pc.any(empty).as_py() else cells
    for kind in (pa.int64(), pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):  # a clean column needs one cast, and its start shows which
            filled[:100].cast(kind)
            return _times(filled.cast(kind), date_order, zones)
    text, codes = distinct(cells)
    text = plain(text, from_spreadsheet=True)
    values = numbers(text)
    worded = np.isnan(values)
    seconds = _from_numbers(values)
    if np.count_nonzero(worded[codes]) > len(codes) / 2:
        seconds[seconds < _YEAR_1980] = np.nan  # among dates, a small number is damage
    seconds[worded], order = _from_words(text.filter(worded), date_order, zones)
    return Times(seconds[codes], order)


def _from_timestamps(cells: Cells) -> Floats:
    if not pa.types.is_timestamp(cells.type):
        cells = cells.cast(pa.timestamp("ms"))
    ticks = np.asarray(cells.cast(pa.int64()))
    return np.asarray(ticks / {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit])


def _from_numbers(values: Floats) -> Floats:
    """Epoch seconds, milliseconds and finer, 20240131, or a spreadsheet's count of days. Reuses `values`."""
    sample = values[:: max(1, len(values) // 10_000)]
    usual = np.median(sample[sample > 0]) if np.any(sample > 0) else 0
    if 30_000 < usual < 55_000 and np.mean(sample[sample > 0] > 25_000) > 0.9:
        return np.round((values - _SPREADSHEET_1970) * DAY)
    for form, shift in (("%Y%m", 0.01), ("%Y%m%d", 1), ("%Y%m%d%H%M%S", 1e6)):
        if 1990_00_00 < usual / shift < 2100_00_00:
            moments = pc.strptime(as_text(pa.array(values)), form, "s", error_is_null=True)
            if moments.null_count < len(values) / 2:
                return _from_timestamps(moments)
    for _ in ("ms", "us", "ns"):
        finer = values > 1e11
        if not finer.any():
            break
        np.divide(values, 1000, out=values, where=finer)
    return values


def _from_words(text: pa.Array, date_order: str | None, zones: Mapping[str, str]) -> Times:
    """Clock times are split off in bulk, so that the date parser sees each day only once."""
    text = pc.replace_substring_regex(text, r"[\s\x{a0}\x{202f}]+", " ")
    parts = pc.extract_regex(text, _CLOCK)
    before, hour, minute, second, half, after = parts.flatten()
    midnight = pc.binary_join_element_wise(before, after, pa.scalar(" 00:00 ", text.type))
    days, codes = distinct(pc.coalesce(midnight, text))
    written = [_without_asides(day[:80]) for day in days.to_pylist()]
    months = [MONTH.fullmatch(day) for day in written]
    if sum(map(bool, months)) > len(written) / 2:  # among full dates, a month alone is damage
        written = [f"{m[2] or m[3]}-{(m[1] or m[4]).rstrip('.')}-1" if m else "" for m in months]
    order, offsets = date_order or _date_order(written), _offsets(written, zones)
    hours, minutes, seconds = (np.nan_to_num(_clock_numbers(part)) for part in (hour, minute, second))
    half = pc.utf8_lower(as_text(half))
    hours = np.where(pc.equal(half, ""), hours, hours % 12 + 12 * np.asarray(pc.equal(half, "p")))
    clock = np.where(
        (hours <= 24) & (minutes < 60) & (seconds < 61), hours * 3600 + minutes * 60 + seconds, np.nan
    )
    starts = np.array([_day_start(day, order, offsets) for day in written], dtype=np.float64)
    return Times(starts[codes] + clock, order if any(map(_IN_DIGITS.search, written)) else None)


def _without_asides(text: str) -> str:
    """
    >>> _without_asides("00:00 +0200 CEST"), _without_asides("00:00 GMT+2 (Paris)")
    ('00:00 +0200', '00:00 +2')
    """
    text = re.sub(r"(?<=[+-]\d{4}) (?:[A-Z]{3,5}|[+-]\d+)\b(?: m=\S+)?", "", text)
    # dateutil reads GMT+2 as POSIX does, two hours behind; people and browsers mean ahead.
    return re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|\(.*\)|\[.*\]", "", text).strip()


def _offsets(days: list[str], zones: Mapping[str, str]) -> dict[str, float]:
    """The hours ahead of UTC that each zone's name stands for."""
    names = {name for day in days if "00:00" in day for name in _ZONE_NAME.findall(day)}
    hours: dict[str, float] = {**_ZONE_HOURS, **({"CST": -6} if "CDT" in names else {})}
    hours |= {name: int(f"{at[0]}1") * (int(at[1:3]) + int(at[4:]) / 60) for name, at in zones.items()}
    if unknown := sorted(names - set(hours)):
        cause = f"The times are in {listed(unknown)}, which can mean several zones."
        example = how_to("zones", f"{unknown[0]}=+05:30", {unknown[0]: "+05:30"})
        error = ReadError(cause, "zones", f"Give its offset from UTC, as in {example}.")
        error.zones = unknown
        raise error
    return hours


def _clock_numbers(part: pa.Array) -> Floats:
    text, codes = distinct(part)
    return numbers(text)[codes]


def _date_order(days: list[str]) -> str:
    """The one order in which the dates written in digits make sense."""
    found = {match[0]: tuple(map(int, match.groups())) for match in map(_IN_DIGITS.search, days) if match}
    day_first = [date for date, (a, b, _) in found.items() if 12 < a <= 31 and 0 < b <= 12]
    month_first = [date for date, (a, b, _) in found.items() if 12 < b <= 31 and 0 < a <= 12]
    either = [date for date, (a, b, _) in found.items() if a != b and 0 < a <= 12 and 0 < b <= 12]
    firsts, lasts = ({date[place] for date in found.values()} for place in (0, 2))
    if day_first and month_first:
        cause = f"Some dates have the day first ({min(day_first)}) and some the month ({min(month_first)})."
    elif either and not day_first and not month_first:
        cause = f"Day and month cannot be told apart in dates such as {min(either)}."
    elif day_first and max(lasts) <= 31 and len(firsts) < len(lasts):
        cause = f"Day and year cannot be told apart in dates such as {min(day_first)}."
    else:
        return "day-first" if day_first else "month-first"
    remedy = f"Choose with {how_to('date_order', 'day-first', 'day-first')}, month-first or year-first."
    raise ReadError(cause, "date_order", remedy)


def _day_start(text: str, order: str, hours: Mapping[str, float]) -> float:
    if match := _IN_DIGITS.search(text):  # spelt out, because dateutil swaps a day and month that do not fit
        a, b, c = map(int, match.groups())
        year, month, day = {"day-first": (c, b, a), "month-first": (c, a, b), "year-first": (a, b, c)}[order]
        year += 0 if year > 99 else 2000 if year < 70 else 1900
        text = text.replace(match[0], f"{year}-{month:02}-{day:02}")
    if (iso := re.search(r"\d{4}[./-](\d\d?)[./-]", text)) and int(iso[1]) > 12:
        return np.nan
    text = re.sub("[年月]", "-", text).replace("日", " ")

    def zone(name: str | None, offset: int | None) -> int:
        return offset if offset is not None else round(3600 * hours[name or "UTC"])

    try:
        # Two different defaults show up a date that lacks its day, month or year.
        one, other = (
            parser.parse(text, default=datetime(year, month, month, tzinfo=UTC), tzinfos=zone)
            for year, month in ((2000, 1), (2004, 3))
        )
        return one.timestamp() if one == other else np.nan
    except ValueError, ArithmeticError, KeyError:
        return np.nan
