"""A batch is a small log of whole accounts: all raters of some suspect items, and a background of others.

No account comes in part, since one that is cut off from its history looks made for the job.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from detectcore.arrays import Ints
from detectcore.cluster.folder import Folder
from detectcore.cluster.frames import account_keys, empty_frame, frame_of, lots
from detectcore.reading.pieces import Piece


class Background(NamedTuple):
    """The accounts that every batch has, to show what is usual."""

    share: float
    labelled: Ints
    """Account keys."""


def loads(frame: pd.DataFrame, items: Ints) -> pd.Series[int]:
    """For all ratings of some accounts: how many ratings the raters of each of these items have in all."""
    history = frame.groupby("user")["item"].transform("size")
    wanted = frame["item"].isin(items)
    return history[wanted].groupby(frame["item"][wanted].to_numpy()).sum()


def plan(ties: Ints, load: pd.Series[int], room: int) -> pd.DataFrame:
    """For each item of `ties`, in the index: its batch of at most `room` ratings and its share of raters.

    Tied items stay together where they fit. An item too large for that has a sample of its raters.
    """
    items, ends = np.unique(ties, return_inverse=True)
    whole = load.reindex(items, fill_value=1).to_numpy()
    size, batch = np.minimum(whole, room // 2), np.zeros(len(items), dtype=int)
    if len(items):
        one, other = ends.reshape(-1, 2).T
        graph: sparse.csr_array[Any] = sparse.csr_array((np.ones(len(ties)), (one, other)), (len(items),) * 2)
        family = connected_components(graph, directed=False)[1]
        family_size, number, filled, previous = np.bincount(family, size), 0, 0, -1
        for item in reverse_cuthill_mckee(graph):  # family by family, with neighbours near each other
            needed = size[item] if family[item] == previous else family_size[family[item]]
            if filled and filled + needed > room:
                number, filled = number + 1, 0
            batch[item], filled, previous = number, filled + size[item], family[item]
    return pd.DataFrame({"batch": batch, "share": size / whole}, index=items)


def roster(frame: pd.DataFrame, planned: pd.DataFrame) -> pd.DataFrame:
    """For all ratings of some accounts: user and batch, for each batch that an account belongs in."""
    rows = frame.loc[frame["item"].isin(planned.index), ["user", "item"]].join(planned, on="item")
    return rows.loc[lots(rows["user"].to_numpy()) < rows["share"], ["user", "batch"]].drop_duplicates()


def fetched(
    share: Sequence[Piece], folder: Folder, roles: Sequence[str], wanted: pd.DataFrame, background: Background
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """From these pieces: the ratings of the accounts on a roster, once for each batch; and the background."""
    batches, others = [empty_frame(roles).assign(batch=0)], [empty_frame(roles)]
    for log in folder.logs(share):
        keys = account_keys(log.users)
        usual = (lots(keys) <= background.share) | np.isin(keys, background.labelled)
        others.append(frame_of(log, log.ratings_by(np.flatnonzero(usual)), roles))
        here = pd.DataFrame({"user": keys, "code": np.arange(len(keys))})[~usual].merge(wanted, on="user")
        codes = here["code"].to_numpy()
        batch = np.repeat(here["batch"].to_numpy(), log.user_count[codes])
        batches.append(frame_of(log, log.ratings_by(codes), roles).assign(batch=batch))
    return pd.concat(batches, ignore_index=True), pd.concat(others, ignore_index=True)
