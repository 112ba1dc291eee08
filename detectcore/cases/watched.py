"""The watchlists of items and of sellers, with each row's cases and its timeline."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd

from detectcore.arrays import Floats, Ints
from detectcore.cases.findings import Findings
from detectcore.cases.record import case_name
from detectcore.log.details import SELLER
from detectcore.log.model import RatingLog
from detectcore.methods.result import Result

ITEM = "item"
_BARS = 24
_FAIR_CHANCE = 0.2


def ranking(findings: Findings, subject: str) -> pd.DataFrame:
    """`subject` is ITEM or SELLER, and names the first column."""
    return findings.result.sellers if subject == SELLER else findings.result.watchlist


def notable(findings: Findings, subject: str) -> pd.DataFrame:
    """Those of `ranking` that have a suspect rating."""
    rows = ranking(findings, subject)
    return rows[rows["suspect_ratings"] > 0]


def answer(result: Result, subject: str, name: str) -> str:
    """One item's or seller's row in words, with no text from the log."""
    rows = result.sellers if subject == SELLER else result.watchlist
    for place, row in rows[rows[subject] == name].to_dict("index").items():
        if row["suspect_ratings"]:
            return (
                f"**Number {cast(int, place) + 1:,} of {len(rows):,} on the watchlist**, with a lift of "
                f"**{row['lift']:+.2f}** (range {row['low']:+.2f} to {row['high']:+.2f}), from a mean of "
                f"{row['mean_without']:.2f} to {row['mean']:.2f}. {row['reason']}"
            )
    return "Nothing on the watchlist suggests that its mean was moved."


def suspect_among(result: Result, ratings: Ints) -> Ints:
    """Those that the watchlist gives a fair chance of being fake, in the order given."""
    fakes = result.fakes
    return ratings[np.isin(ratings, fakes.ratings[fakes.chance.expected >= _FAIR_CHANCE])]


def with_cases(findings: Findings, rows: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Any rows of `ranking`, with the names of the cases on each; campaigns first."""
    log = findings.found.task.log
    targets = log.item_codes({item for each in findings.records.values() for item in each.snapshot.targets})
    ratings = log.ratings_of(targets[targets >= 0])
    items = pd.Series(log.item[ratings]).groupby(_names(log, subject, ratings)).unique()
    named = {
        name: list(map(case_name, findings.cases_on(items[name])))
        for name in rows[subject][rows[subject].isin(items.index)]
    }
    return rows.assign(
        cases=pd.Series([named.get(name, []) for name in rows[subject]], rows.index, dtype=object)
    )


def timelines(findings: Findings, names: Sequence[str], subject: str) -> list[Floats]:
    """For each: its probably fake ratings in equal parts of the log's period. The log needs times."""
    log, fakes = findings.found.task.log, findings.result.fakes
    assert log.time is not None and log.period is not None
    if subject == SELLER:
        detail = log.details[SELLER]
        ratings = np.flatnonzero(np.append(pd.Index(detail.values).isin(names), False)[detail.codes])
    else:
        ratings = log.ratings_of(log.item_codes(names))
    row = pd.Index(names).get_indexer(_names(log, subject, ratings))
    chance = np.zeros(len(ratings))
    _, here, there = np.intersect1d(ratings, fakes.ratings, assume_unique=True, return_indices=True)
    chance[here] = fakes.chance.expected[there]
    bounds = (0, len(names)), (log.period[0], log.period[1] + 1)
    return list(np.histogram2d(row, log.time[ratings], (len(names), _BARS), bounds, weights=chance)[0])


def _names(log: RatingLog, subject: str, ratings: Ints) -> pd.Index[str]:
    if subject == ITEM:
        return log.items.take(log.item[ratings])
    return pd.Index(
        log.details[SELLER].at(ratings).to_pandas() if SELLER in log.details else [None] * len(ratings),
        dtype="str",
    )
