"""What ties some ratings' accounts together, for showing. It needs no method, and flags no one."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from detectcore.arrays import Ints
from detectcore.cache import stage
from detectcore.cases.case import Case
from detectcore.cases.sharing import PHRASE, ratings_sharing
from detectcore.log import addresses, phrases, traces
from detectcore.log.details import TEXT
from detectcore.log.model import RatingLog
from detectcore.methods.groups import SharedTrace

# A value is rare if these ratings hold this many times their share of it. A carrier's network is not.
_RARE = 10
_PERSONAL = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b(?:[0-9a-fA-F]{0,4}:){3,7}\w{1,4}"
)


def shared_among(log: RatingLog, ratings: Ints, piles: Ints | None = None) -> dict[str, Ints]:
    """For each kind of trace: those of the ratings with a rare one that another account in their pile has."""
    piles = np.zeros(len(ratings), dtype=int) if piles is None else piles
    shared = {}
    for kind in traces.kinds(log):
        codes = traces.codes(log, kind)[ratings]
        users = pd.Series(log.user[ratings])
        carriers = users.groupby([piles, codes])
        here, in_log = carriers.transform("size"), _uses(log, kind)[codes]
        rare = (here / users.groupby(piles).transform("size") >= _RARE * in_log / len(log)) | (
            2 * here > in_log
        )
        shared[kind] = ratings[(codes >= 0) & (carriers.transform("nunique") > 1) & rare]
    return shared


def carriers(case: Case, trace: SharedTrace) -> Ints:
    """The case's accounts that have this trace."""
    return np.intersect1d(case.log.user[trace.ratings], case.members)


def unmasked(log: RatingLog, trace: SharedTrace) -> tuple[str, str]:
    """The kind and the value under which to look a trace up."""
    if trace.kind not in traces.kinds(log):  # only the log that it was decided on had the column
        return trace.kind, trace.value
    if trace.kind == traces.WORDING:  # a whole review, or a passage of a template
        return trace.kind if len(ratings_sharing(log, trace.kind, trace.value)) else PHRASE, trace.value
    codes = traces.codes(log, trace.kind)[trace.ratings]
    commonest = pd.Series(codes[codes >= 0]).value_counts().index
    readings = zip(*(traces.shown(log, trace.kind, commonest, mask) for mask in (True, False)), strict=True)
    return trace.kind, next((whole for shown, whole in readings if shown == trace.value), trace.value)


def marked_reviews(
    log: RatingLog, shared: Sequence[SharedTrace], most: int
) -> list[tuple[int, list[tuple[str, bool]]]]:
    """The reviews that show the wordings best: a position, and the text in plain and shared pieces."""
    wordings = [trace for trace in shared if trace.kind == traces.WORDING]
    if not wordings or TEXT not in log.details:
        return []
    values = [trace.value for trace in wordings]
    # One example of each wording, the strongest first, before a second of any.
    turns = sorted(
        (turn, rank, int(at))
        for rank, each in enumerate(wordings)
        for turn, at in enumerate(each.ratings[:most])
    )
    positions = pd.unique(np.array([at for _, _, at in turns], dtype=int))[:most]
    reviews = map(masked, log.details[TEXT].at(positions).fill_null("").to_pylist())
    return [
        (position, _pieces(review, phrases.spans(review, values)))
        for position, review in zip(positions.tolist(), reviews, strict=True)
    ]


def masked(text: str) -> str:
    """Hide most of any address or mailbox in a text.

    >>> masked("from 203.0.113.77 at 10:30:15, by ann.lee@example.com")
    'from 203.0.113.x at 10:30:15, by an…@example.com'
    """
    return _PERSONAL.sub(lambda found: _masked_value(found[0]), text)


def _masked_value(value: str) -> str:
    if "@" in value:
        return addresses.shown_mailbox(value, True)
    number = addresses.addresses(pa.chunked_array([[value]]))[0].as_py()
    return value if number is None else addresses.shown_address(number, True)


def _pieces(review: str, spans: list[tuple[int, int]]) -> list[tuple[str, bool]]:
    cuts = [0, *(end for span in spans for end in span), len(review)]
    return [(review[a:b], place % 2 == 1) for place, (a, b) in enumerate(pairwise(cuts)) if a < b]


@stage
def _uses(log: RatingLog, kind: str) -> Ints:
    return traces.count_uses(traces.codes(log, kind))
