"""From ratings to their traces, and from any device, address, mailbox or phrase to those who share it."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Ints, mean_by
from detectcore.cache import stage
from detectcore.cases.original import column_of
from detectcore.log import details, traces
from detectcore.log.letters import map_blocks
from detectcore.log.model import RatingLog
from detectcore.methods.result import Result

PHRASE, SELLER = "phrase", details.SELLER
_OF_A_KIND = 3
_LONGEST_PHRASE = 1000  # characters that are searched for
_COLUMNS = ["kind", "value", "here", "accounts"]


def kind_name(kind: str) -> str:
    return kind if kind in (PHRASE, SELLER) else traces.name(kind)


def kinds_to_search(log: RatingLog) -> list[str]:
    """What a typed value may be. Typed words are a phrase, where a wording is a whole review."""
    kinds = [PHRASE if kind == traces.WORDING else kind for kind in traces.kinds(log)]
    return [SELLER] * (SELLER in log.details) + kinds


def columns_to_click(log: RatingLog) -> dict[str, str]:
    """The kind under which to look up a cell, for each column of `original.rating_rows` that has one."""
    kinds = {
        SELLER: SELLER,
        details.DEVICE: traces.DEVICE,
        details.IP: traces.ADDRESS,
        details.EMAIL: traces.MAILBOX,
    }
    kinds |= {role: role for role in log.details if role.startswith(details.LINK)}
    return {column_of(log, role): kind for role, kind in kinds.items() if role in log.details}


def seller_names(log: RatingLog) -> dict[str, pd.Index[str]]:
    """By their kind; empty for a log without sellers."""
    sellers = log.details.get(SELLER)
    return {} if sellers is None else {SELLER: pd.Index(sellers.values.to_pandas(), dtype="str")}


def has_kind(log: RatingLog, kind: str) -> bool:
    return kind in (*kinds_to_search(log), *traces.kinds(log))


@stage
def ratings_sharing(log: RatingLog, kind: str, value: str) -> Ints:
    """Positions, ascending. A wording is given by the text of one of its reviews."""
    if kind == SELLER:
        return _with_values(log, SELLER, pc.equal(log.details[SELLER].values, value))
    if kind not in (PHRASE, traces.WORDING):
        return traces.ratings_with(log, kind, value)
    texts = log.details[details.TEXT].values
    if kind == PHRASE:  # whatever the case, and the spaces and stops between the words
        words = re.findall(r"[^\s,.!?;:-]+", value[:_LONGEST_PHRASE]) or [value.strip()]
        pattern = r"[^\pL\pN]+".join(map(re.escape, words))
        found = map_blocks(
            lambda _, block: pc.match_substring_regex(block, pattern, ignore_case=True),
            texts,
            "Searching the texts",
        )
        return _with_values(log, details.TEXT, pa.chunked_array(found, pa.bool_()))
    codes = traces.codes(log, kind)
    same = codes[_with_values(log, details.TEXT, pc.equal(texts, value))]
    return np.flatnonzero(np.isin(codes, np.unique(same[same >= 0])))


def masked_value(log: RatingLog, kind: str, value: str, positions: Ints) -> str:
    """The value that these ratings share, as a case's reason may give it."""
    if kind in (SELLER, PHRASE, traces.WORDING):
        return value[:_LONGEST_PHRASE]
    return traces.shown(log, kind, traces.codes(log, kind)[positions[:1]])[0]


def traces_among(log: RatingLog, positions: Ints) -> pd.DataFrame:
    """The commonest few traces of each kind on these ratings, the rarest shared one first.

    Columns: kind, value, and how many accounts carry it on these ratings (here) and in the log (accounts).
    """
    rows = []
    for kind in traces.kinds(log):
        codes = traces.codes(log, kind)
        carried = pd.DataFrame({"code": codes[positions], "user": log.user[positions]}).drop_duplicates()
        here = carried.loc[carried["code"] >= 0, "code"].value_counts()
        in_log = pd.Series(traces.accounts_with(log, kind)[here.index], here.index)
        chosen = here.index[np.lexsort((in_log, in_log == 1, -here))[:_OF_A_KIND]]
        if kind == traces.WORDING:  # a review that nobody copied is no trace
            chosen = chosen[in_log[chosen] > 1]
        values = traces.shown(log, kind, chosen, masked=False)
        rows += [(kind, value, here[code], in_log[code]) for code, value in zip(chosen, values, strict=True)]
    rows.sort(key=lambda row: (row[3] == 1, -row[2], row[3]))
    return pd.DataFrame(rows, columns=_COLUMNS)


def accounts_behind(log: RatingLog, positions: Ints, result: Result | None) -> pd.DataFrame:
    """A row for each account of these ratings, the most suspect first."""
    users, _, tally = _tally(log, positions, log.user, log.user_count)
    verdicts = {} if result is None else {"flagged": result.flagged[users], "score": result.score[users]}
    rows = pd.DataFrame({"user": log.users.take(users), **verdicts, **tally})
    return rows.sort_values([*verdicts, "here"], ascending=False, kind="stable")


def items_behind(log: RatingLog, positions: Ints, result: Result | None) -> pd.DataFrame:
    """A row for each item of these ratings, those that flagged accounts rated most first."""
    items, row, tally = _tally(log, positions, log.item, log.item_count)
    suspect = {}
    if result is not None:
        suspect["by_flagged"] = np.bincount(row[result.flagged[log.user[positions]]], minlength=len(items))
    rows = pd.DataFrame({"item": log.items.take(items), **suspect, **tally})
    return rows.sort_values([*suspect, "here"], ascending=False, kind="stable")


def _tally(log: RatingLog, positions: Ints, owner: Ints, totals: Ints) -> tuple[Ints, Ints, dict[str, Any]]:
    """The accounts or items that own these ratings, each rating's row among them, and their columns."""
    codes, row, here = np.unique(owner[positions], return_inverse=True, return_counts=True)
    mean = mean_by(row, log.rating[positions], len(codes))
    return codes, row, {"here": here, "mean": mean, "ratings": totals[codes]}


def _with_values(log: RatingLog, role: str, matching: pa.ChunkedArray) -> Ints:
    return np.flatnonzero(np.append(np.asarray(matching, dtype=bool), False)[log.details[role].codes])
