"""Which items deserve a closer look. The screen is generous and accuses no one: `auto` judges what it passes.

Whatever a campaign's kind, its accounts share votes. Counting every pair of votes would cost the square of
each account's history, so pairs are counted in a sample of each burst's voters: those with the lowest lots.
"""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from detectcore.arrays import Floats, Ints, offsets
from detectcore.cluster.frames import keys_of, log_of, lots
from detectcore.log.model import NUKE, PUSH
from detectcore.methods.auto.bursts import FEWEST_VOTERS, find_bursts
from detectcore.methods.auto.cover_search import picks_evenly
from detectcore.methods.auto.votes import Timeline
from detectcore.methods.incidents import incident_table

MOST_INCIDENTS = 200
_SAMPLE = 32  # voters of each burst, and of each vote's whole life
_LEAST_SURPRISE = 5.0  # a fainter burst is left to the sample of the whole life
_MOST_VOTES = 24  # of one account are paired, the most sudden first

MARKED = pd.DataFrame(
    {
        name: pd.Series(dtype=kind)
        for name, kind in (
            ("user", "int64"),
            ("item", "int32"),
            ("side", "int8"),
            ("voters", "int32"),  # who cast the same vote
            ("sampled", "float32"),  # how many of those are in a sample
            ("surprise", "float32"),  # of the strongest burst whose sample has the rating; -1 if none has
        )
    }
)
PAIRS = pd.DataFrame({"pair": pd.Series(dtype="int64"), "weight": pd.Series(dtype="float32")})


def marked(frame: pd.DataFrame, scale: tuple[float, float]) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """For all ratings of some items: the ratings as MARKED, the strongest incidents and the ratings' number.

    The items are a random share of the log's, so their traffic stands for the whole log's.
    """
    incidents = pd.DataFrame({"item": MARKED["item"], "strength": PAIRS["weight"]})
    if frame.empty:
        return MARKED, incidents, 0
    log = log_of(frame, scale)
    accounts, timeline = keys_of(log.users)[log.user], Timeline(log)
    surprise, one_sided = np.full(len(log), -1, dtype=np.float32), log.side != 0
    for counted in (one_sided, one_sided & (log.extreme | (log.side == NUKE))):
        bursts = find_bursts(votes := timeline.votes(counted))
        lifelong = (bursts.surprise == 0) & ((counted is one_sided) | (log.time is None))
        chosen = np.flatnonzero(lifelong | (bursts.surprise >= _LEAST_SURPRISE))
        size = (bursts.end - bursts.begin)[chosen]
        places = np.repeat(bursts.begin[chosen] - offsets(size)[:-1], size) + np.arange(size.sum())
        ratings = votes.vote_rating[places]
        drawn = lots(accounts[ratings]) * np.repeat(size, size) < _SAMPLE
        strength = np.repeat(bursts.surprise[chosen].astype(np.float32), size)
        np.maximum.at(surprise, ratings[drawn], strength[drawn])
    voters, sampled = (np.bincount(log.vote, weight)[log.vote] for weight in (None, surprise >= 0))
    columns = (accounts, keys_of(log.items)[log.item], log.side, voters, sampled, surprise)
    found = incident_table(log).drop_duplicates("item").nlargest(MOST_INCIDENTS, "strength")
    return (
        pd.DataFrame(dict(zip(MARKED, columns, strict=True))).astype(MARKED.dtypes.to_dict()),
        found[incidents.columns].astype(incidents.dtypes.to_dict()),
        len(log),
    )


def pairs(frame: pd.DataFrame, whole_ratings: int) -> pd.DataFrame:
    """For all ratings of some accounts: a row for each two sampled votes of one account.

    The weight is minus the log of how many such accounts chance would give. An account that picks its cover
    evenly also pairs each of its votes with itself, which gives a ring with one target away.
    """
    if frame.empty:
        return PAIRS
    log = log_of(frame[["user", "item"]].assign(rating=frame["side"], time=np.nan), (NUKE, PUSH))
    item, side, voters, sampled, surprise = (frame[name].to_numpy()[log.row] for name in MARKED.columns[1:])
    vote = item * np.int64(2) + (side == PUSH)

    even = picks_evenly(Timeline(log))[log.user] & (side != 0)
    expected = np.maximum(voters[even], whole_ratings / log.n_items) * even.mean()
    found = [_rows(vote[even], vote[even], expected)]

    drawn = np.flatnonzero(surprise >= 0)
    drawn = drawn[np.lexsort((vote[drawn], voters[drawn], -surprise[drawn], log.user[drawn]))]
    drawn = drawn[np.arange(len(drawn)) - np.searchsorted(log.user[drawn], log.user[drawn]) < _MOST_VOTES]
    for apart in range(1, _MOST_VOTES):
        same = log.user[drawn[:-apart]] == log.user[drawn[apart:]]
        one, other = drawn[:-apart][same], drawn[apart:][same]
        meetings = np.minimum(sampled[one] * voters[other], sampled[other] * voters[one])
        draws = log.user_count[log.user[one]] / whole_ratings
        found.append(_rows(vote[one], vote[other], meetings * draws))
    return pd.concat(found, ignore_index=True)


def ties(frame: pd.DataFrame, whole_ratings: int) -> Ints:
    """For all rows of some pairs: the two items of each pair that improbably many accounts share."""
    pair, which, accounts = np.unique(frame["pair"].to_numpy(), return_inverse=True, return_counts=True)
    votes = np.column_stack((pair >> 32, pair & 0xFFFFFFFF))
    evidence = np.bincount(which, frame["weight"].to_numpy(), len(pair))
    # A Poisson count earns this much more. Two votes go without it, or any two launches would tie.
    evidence = evidence + gammaln(accounts + 1) * (votes[:, 0] == votes[:, 1])
    tied: Ints = votes[(accounts >= FEWEST_VOTERS) & (evidence > np.log(whole_ratings))] // 2
    return tied


def _rows(one: Ints, other: Ints, expected: Floats) -> pd.DataFrame:
    pair = np.minimum(one, other) << 32 | np.maximum(one, other)
    return pd.DataFrame({"pair": pair, "weight": -np.log(expected).astype(np.float32)})
