"""The traces that a crowd's members share, whichever search found them."""

from collections.abc import Sequence

import numpy as np

from detectcore.arrays import offsets
from detectcore.log import traces
from detectcore.log.details import TEXT
from detectcore.log.model import NUKE, PUSH
from detectcore.methods.auto.crowd import Crowd
from detectcore.methods.auto.farms.ties import Ties
from detectcore.methods.auto.farms.wordings import Wordings
from detectcore.methods.groups import SharedTrace


def shared_traces(crowd: Crowd, ties: Sequence[Ties]) -> tuple[SharedTrace, ...]:
    """The strongest first."""
    if not crowd.log.details:
        return ()
    log, ratings, size = crowd.log, crowd.accused, len(crowd.members)
    _, member, rated = np.unique(log.user[ratings], return_inverse=True, return_counts=True)
    weight, found = 1 / rated[member], []
    for each in ties:
        sharing = each.among(ratings, weight)
        values = np.flatnonzero(sharing.telling(size))
        by_value, starts = (
            ratings[np.argsort(sharing.value, kind="stable")],
            offsets(np.bincount(sharing.value)),
        )
        for value, shown in zip(values, traces.shown(log, each.kind, sharing.code[values]), strict=True):
            lift = sharing.accounts[value] / size / sharing.usual[value]
            accounts = int(each.accounts[sharing.code[value]])
            found.append(
                SharedTrace(
                    each.kind,
                    shown,
                    by_value[starts[value] : starts[value + 1]],
                    accounts,
                    float(np.log(lift)),
                )
            )
    if TEXT in log.details:
        # Read beside the targets' other reviews, which have the items' own vocabulary too.
        theirs = np.isin(crowd.ratings, ratings)
        wordings = Wordings(log, crowd.ratings, 1 / np.bincount(crowd.rater)[crowd.rater])
        for text, has, uses, usual in wordings.passages(
            theirs, PUSH if crowd.aim[theirs].mean() >= 0 else NUKE
        ):
            if (writers := len(np.unique(crowd.rater[has]))) > 1:
                lift = np.log(writers / size / usual)
                found.append(
                    SharedTrace(traces.WORDING, text, np.sort(crowd.ratings[has]), uses, float(lift))
                )
    return tuple(sorted(found, key=lambda trace: -trace.weight * len(trace.ratings)))
