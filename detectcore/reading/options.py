"""What the analyst can say about a file, and the error that asks for it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any, Self

import pandas as pd

from detectcore.errors import DetectcoreError
from detectcore.log import details

ROLES = ("user", "item", "rating", "time")
ALL_ROLES = (*ROLES, *details.ROLES)
SIDE_KEYS = {"accounts": "user", "items": "item"}
"""The side tables, and the role by which each is joined."""
DATE_ORDERS = ("day-first", "month-first", "year-first")


class ReadError(DetectcoreError):
    """A file that an option would make readable."""

    def __init__(self, cause: str, option: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        """The message without the remedy, for a page that shows the control itself."""
        self.option = option
        """The field of `ReadOptions` to set."""
        self.preview = pd.DataFrame()
        """The file's first rows, under its column names."""
        self.roles: Mapping[str, str] = {}
        """The columns that were recognised."""
        self.side_table: str | None = None
        """Which side table, if the fault lies there."""
        self.zones: list[str] = []
        """The zone names that need an offset."""

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can come back from another process."""
        return ReadError, (self.cause, self.option, str(self).removeprefix(f"{self.cause} ")), vars(self)

    def about(self, subject: str) -> DetectcoreError:
        self.cause = f"{subject}: {self.cause}"
        return super().about(subject)


def how_to(option: str, typed: str = "", value: object = True) -> str:
    """
    >>> how_to("scale", "1,5", (1, 5))
    '--scale 1,5 (in Python, scale=(1, 5))'
    """
    return f"--{option.replace('_', '-')} {typed}".strip() + f" (in Python, {option}={value!r})"


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `read_log`. Whatever is left unset is recognised from the file."""

    columns: Mapping[str, str | int | None] | None = None
    """A name or position (from 1) for any of `ALL_ROLES`. None switches an optional role off."""
    scale: tuple[float, float] | None = None
    """The lowest and the highest rating. Rows outside it are skipped."""
    period: tuple[str | None, str | None] | None = None
    """The first and last day (or moment) to keep, in ISO form and UTC; None leaves that end open."""
    date_order: str | None = None
    """How to read 01/02/2024: one of `DATE_ORDERS`."""
    one_item: bool = False
    """The file has no item column, because every row rates the same thing."""
    ignore_times: bool = False
    links: Sequence[str | int] = ()
    """Other columns whose equal values tie accounts together."""
    encoding: str | None = None
    """Of a text file, by any name that Python knows."""
    zones: Mapping[str, str] | None = None
    """The offset of each zone name that has several meanings, such as {"IST": "+05:30"}."""
    legacy: bool = False
    """Version 0.1 stored these options. Its guesses stand, so that labels keep their accounts."""

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping | None):
            raise DetectcoreError(
                f"Give the columns by role, such as {{'user': 'NAME'}}, not {self.columns!r}."
            )
        for role, column in (self.columns or {}).items():
            if role not in (*ALL_ROLES, *SIDE_KEYS):
                raise DetectcoreError(f"Columns can be given for {', '.join(ALL_ROLES)}, not for {role!r}.")
            if column is None and role not in details.ROLES:
                raise DetectcoreError(f"Only {', '.join(details.ROLES)} can be switched off, not {role}.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise DetectcoreError(
                f"The date order is one of {', '.join(DATE_ORDERS)}, not {self.date_order!r}."
            )
        object.__setattr__(self, "columns", dict(self.columns) if self.columns else None)
        links = [self.links] if isinstance(self.links, str | int) else self.links or ()
        object.__setattr__(self, "links", tuple(dict.fromkeys(links)))
        object.__setattr__(self, "zones", _checked_zones(self.zones) if self.zones else None)
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.scale is not None:
            object.__setattr__(self, "scale", _checked_scale(self.scale))
        if self.period is not None:
            object.__setattr__(self, "period", _checked_period(self.period))

    def keywords(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "legacy"}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{"legacy": True, **stored})

    def __hash__(self) -> int:
        return hash(json.dumps(self.to_json(), sort_keys=True, default=str))


def period_seconds(period: Sequence[str | None]) -> tuple[float, float]:
    """The first and last moment of a period. A last day or month without a clock time counts whole."""
    first, last = period
    start = float("-inf") if first is None else pd.Timestamp(first).timestamp()
    if last is None:
        return start, float("inf")
    return start, (pd.Timestamp(last) if ":" in last else pd.Period(last).end_time.floor("us")).timestamp()


def _check_encoding(encoding: str) -> None:
    try:
        b"text".decode(encoding, "backslashreplace")
    except (LookupError, TypeError, ValueError) as error:
        raise DetectcoreError(
            f"There is no encoding {encoding!r}. Give one such as utf-8, cp1250 or shift-jis."
        ) from error


def _checked_zones(zones: object) -> dict[str, str]:
    """
    >>> _checked_zones("ist=+5:30, CST=-6")
    {'IST': '+05:30', 'CST': '-06:00'}
    """
    pairs = (
        zones.items()
        if isinstance(zones, Mapping)
        else (p.partition("=")[::2] for p in str(zones).split(","))
    )
    checked = {}
    for name, offset in pairs:
        if not (
            parts := re.fullmatch(r"(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", str(offset).strip())
        ):
            raise DetectcoreError(f"Give each zone its offset, such as IST=+05:30, not {zones!r}.")
        checked[str(name).strip().upper()] = f"{parts[1]}{parts[2]:0>2}:{parts[3] or '00'}"
    return checked


def _checked_scale(scale: Sequence[float]) -> tuple[float, float]:
    try:
        low, high = map(float, scale)
    except TypeError, ValueError:
        low = high = 0.0
    if not (isfinite(high - low) and low < high):
        raise DetectcoreError(
            f"The scale is the lowest and then the highest rating, such as 1,5, not {scale!r}."
        )
    return low, high


def _checked_period(period: Sequence[object]) -> tuple[str | None, str | None] | None:
    try:
        first, last = (str(end) if end else None for end in period)
        pd.to_datetime([end for end in (first, last) if end], format="ISO8601", utc=True)
        start, stop = period_seconds((first, last))
    except (TypeError, ValueError) as error:
        raise DetectcoreError(
            f"The period is a first and a last day, such as 2024-01-01,2024-06-30, not {period!r}."
        ) from error
    if start > stop:
        raise DetectcoreError(f"The period starts on {first}, after it ends on {last}. Swap the two.")
    return (first, last) if first or last else None
