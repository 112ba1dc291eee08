"""How much it means that some ratings share a value, such as a device: its rarity in the log decides."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from detectcore.arrays import Bools, Floats, Ints
from detectcore.chance import NOTABLE, surprise
from detectcore.log import traces
from detectcore.log.details import SIGNUP
from detectcore.log.model import DAY, RatingLog
from detectcore.signals.sharing import shared_codes

TELLING = 3.0  # times the accounts that chance would put on one value
_NEIGHBOURS = np.array([-9, -7, -5, -3, 3, 5, 7, 9])  # a batch of sign-ups must stand out from these days


class Sharing(NamedTuple):
    """One kind of trace among some ratings."""

    kind: str
    value: Ints
    """For each rating, a position in the arrays below."""
    code: Ints
    """As in `traces.codes`; -1 for none."""
    accounts: Floats
    usual: Floats
    """The share of the log's other ratings that have each value."""

    def telling(self, size: float) -> Bools:
        """The values that improbably many of `size` accounts have."""
        return improbable(self.accounts, self.usual * size) & (self.code >= 0)


def improbable(seen: Floats | Ints, expected: Floats) -> Bools:
    """Someone must have a value first, so only the others count."""
    return (surprise(seen - 1, expected) > NOTABLE) & (seen - 1 >= TELLING * expected)


class Ties:
    """One kind of trace in a whole log."""

    def __init__(self, log: RatingLog, kind: str) -> None:
        self.log, self.kind, self.codes = log, kind, shared_codes(log, kind)

    @cached_property
    def uses(self) -> Ints:
        return traces.count_uses(self.codes)

    @cached_property
    def accounts(self) -> Ints:
        return traces.count_accounts(self.log, self.codes)

    def among(self, ratings: Ints, weight: Floats) -> Sharing:
        """`weight` is each rating's share of its account."""
        code, value, count = np.unique(self.codes[ratings], return_inverse=True, return_counts=True)
        accounts = np.bincount(value, weight).astype(float)
        usual = (self.uses[code] - count + 0.5) / (len(self.log) - len(ratings) + 1)
        if self.kind == traces.SIGNUP_DAY:
            known = code >= 0
            day = self.log.details[SIGNUP].values.take(code[known]).to_numpy() // DAY
            by_day = pd.Series(accounts[known], day)
            near = by_day.reindex((day[:, None] + _NEIGHBOURS).ravel(), fill_value=0).to_numpy()
            near = np.median(near.reshape(-1, len(_NEIGHBOURS)), axis=1)
            usual[known] = np.maximum(usual[known], near / weight.sum())
        return Sharing(self.kind, value, code, accounts, usual)

    def tied_accounts(self, rows: Ints, subject: Ints, size: Ints) -> Ints:
        """How many of each subject's accounts share a telling value. `rows` has one rating for each."""
        rows = rows[(self.codes[rows] >= 0) & (self.uses[self.codes[rows]] > 1)]
        pairs = (np.ones(len(rows), dtype=np.int32), (self.codes[rows], subject[rows]))
        table = sparse.csr_array(pairs, shape=(len(self.uses), len(size))).tocoo()
        code, of, seen = (column[table.data > 1] for column in (table.row, table.col, table.data))
        told = improbable(seen, (self.uses[code] - seen + 0.5) / len(self.log) * size[of])
        return np.bincount(of[told], seen[told], len(size)).astype(int)


def all_ties(log: RatingLog) -> list[Ties]:
    """Wordings are measured apart, and the hour of a sign-up adds little to its day."""
    return [Ties(log, kind) for kind in traces.kinds(log) if kind not in (traces.WORDING, traces.SIGNUP_HOUR)]
