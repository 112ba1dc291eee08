"""The options that say how to read a log."""

import re
from argparse import ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from typing import TYPE_CHECKING

from detectcore import wording

if TYPE_CHECKING:
    from detectcore.log.model import RatingLog
    from detectcore.reading.options import ReadOptions

_NUMBER = r"\s*([+-]?(?:\d+(?:\.\d+)?|\.\d+))\s*"


def add_reading_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the log (what is left out is recognised from the file)")
    group.add_argument(
        "--columns",
        type=_columns,
        metavar="ROLE=NAME,...",
        help="columns by name or by position from 1: user=2,item=asin. The roles are user, item, rating and "
        "time, and the optional text, seller, device, ip, email, signup and verified; ip= switches one off",
    )
    group.add_argument(
        "--links",
        type=_links,
        action="extend",
        metavar="NAME,...",
        help="other columns whose equal values tie accounts together: card_hash,phone",
    )
    for kind in ("accounts", "items"):
        add = partial(
            group.add_argument, dest=f"{kind}_table", metavar="FILE", help=f"a table of {kind}, joined by id"
        )
        try:
            add(f"--{kind}")
        except ArgumentError:  # simulate has these names for its attack
            add(f"--{kind}-table")
    group.add_argument("--scale", type=scale, metavar="LOW,HIGH", help="the lowest and highest rating: 1,5")
    group.add_argument(
        "--period",
        type=_period,
        metavar="FIRST,LAST",
        help="keep only these days; either may be empty: 2024-01-01,2024-06-30",
    )
    group.add_argument("--date-order", metavar="ORDER", help="day-first, month-first or year-first")
    group.add_argument("--zones", metavar="NAME=OFFSET,...", help="what a zone's name means: IST=+05:30")
    group.add_argument("--encoding", metavar="NAME", help="of a text file that is not UTF-8: cp1250")
    group.add_argument("--one-item", action="store_true", help="every row rates the same thing")
    group.add_argument("--ignore-times", action="store_true", help="read the log as if it had no times")


def read_options(arguments: Namespace) -> ReadOptions:
    from detectcore.reading.options import ReadOptions

    return ReadOptions(**{name: getattr(arguments, name) for name in ReadOptions().keywords()})


def given_tables(arguments: Namespace) -> dict[str, str]:
    """The side tables, by kind."""
    return {kind: path for kind in ("accounts", "items") if (path := getattr(arguments, f"{kind}_table"))}


def read_given_log(arguments: Namespace) -> RatingLog:
    from detectcore.reading.reader import read_log

    return read_log(
        arguments.log,
        accounts=arguments.accounts_table,
        items=arguments.items_table,
        **read_options(arguments).keywords(),
    )


def reading_notes(log: RatingLog) -> list[str]:
    """What the reader assumed or left out."""
    if log.source is None:
        return []
    skipped = len(log.source.skipped)
    lost = [f"Skipped {wording.counted(skipped, 'row')}; detectcore inspect says why."] if skipped else []
    lost += [
        f"{wording.counted(count, 'value')} of {role} could not be read, and will link no one."
        for role, count in log.source.unreadable.items()
    ]
    lost += [
        f"The log lacks {table.unmatched:,} of the ids in {table.name}, "
        f"which lacks {table.missing:,} of its {kind}."
        for kind, table in log.source.side_tables.items()
        if table.unmatched or table.missing
    ]
    return [*log.source.notes, *lost]


def scale(text: str) -> tuple[float, float]:
    """
    >>> scale("1,5"), scale("0.5-5"), scale("-10..10")
    ((1.0, 5.0), (0.5, 5.0), (-10.0, 10.0))
    """
    if not (ends := re.fullmatch(rf"{_NUMBER}(?:,|:|-|\.\.| ){_NUMBER}", text)):
        raise ArgumentTypeError(f"give the lowest and highest rating, such as 1,5, not {text!r}")
    return float(ends[1]), float(ends[2])


def _columns(text: str) -> dict[str, str | int | None]:
    columns: dict[str, str | int | None] = {}
    for pair in re.split(r",(?=\s*\w+\s*=)", text):  # a column's name may hold a comma
        role, _, name = (part.strip() for part in pair.partition("="))
        if "=" not in pair or role.lower() in columns:
            raise ArgumentTypeError(f"give each role once, such as user=reviewer,item=2, not {text!r}")
        columns[role.lower()] = int(name) if name.isdecimal() else name or None
    return columns


def _links(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _period(text: str) -> tuple[str | None, str | None]:
    ends = [end.strip() or None for end in re.split(r",|\.\.", text)]
    if len(ends) != 2:
        raise ArgumentTypeError(f"give a first and a last day, such as 2024-01-01,2024-06-30, not {text!r}")
    return ends[0], ends[1]
