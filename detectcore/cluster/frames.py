"""Ratings travel between workers as frames, and become a RatingLog wherever there is work to do on them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from detectcore.arrays import Floats, Ints
from detectcore.log.build import coded_log
from detectcore.log.details import SIGNUP, TEXT, VERIFIED, Detail
from detectcore.log.letters import hashed
from detectcore.log.model import RatingLog

_MAIN = {"user": "str", "item": "str", "rating": "float64", "time": "float64"}
_NOT_TEXT = {SIGNUP: "float64", VERIFIED: "boolean"}
_ITEM_BITS = 30  # so that two votes fit in one number


def account_keys(ids: pd.Index[str] | pd.Series[str]) -> Ints:
    """A number from 0 up for each id, the same in every process and spread evenly."""
    text = pa.chunked_array(pa.array(ids, pa.large_string())).combine_chunks()
    return np.asarray(pd.util.hash_array(np.asarray(hashed(text))) >> np.uint64(1), dtype=np.int64)


def item_keys(ids: pd.Index[str] | pd.Series[str]) -> Ints:
    """Two items with one key are screened as one and fetched together. They are judged under their ids."""
    return (account_keys(ids) % (1 << _ITEM_BITS)).astype(np.int32)


def lots(accounts: Ints) -> Floats:
    """0 to 1 for each account key. Every sample takes the lowest lots, so samples of like sets are alike."""
    return accounts / 2.0**63


def empty_frame(roles: Iterable[str]) -> pd.DataFrame:
    """The columns of `frame_of`, for a log with these optional roles."""
    kinds = _MAIN | {role: _NOT_TEXT.get(role, "str") for role in roles}
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in kinds.items()})


def frame_of(log: RatingLog, ratings: Ints, roles: Iterable[str]) -> pd.DataFrame:
    """These ratings under their ids, with times in seconds. What the log lacks is left empty."""
    empty = empty_frame(roles)
    columns = {
        "user": log.users.take(log.user[ratings]).array,
        "item": log.items.take(log.item[ratings]).array,
        "rating": log.rating[ratings],
        "time": np.nan if log.time is None else log.time[ratings],
        **{role: detail.at(ratings).to_pandas() for role, detail in log.details.items()},
    }
    return pd.DataFrame(columns).reindex(columns=empty.columns).astype(empty.dtypes.to_dict())


def keyed_frame(log: RatingLog) -> pd.DataFrame:
    """The four main columns with keys for ids, in 28 bytes a rating."""
    return pd.DataFrame(
        {
            "user": account_keys(log.users)[log.user],
            "item": item_keys(log.items)[log.item],
            "rating": log.rating,
            "time": np.full(len(log), np.nan) if log.time is None else log.time,
        }
    )


def log_of(frame: pd.DataFrame, scale: tuple[float, float]) -> RatingLog:
    """Of a pair that several files repeat, one rating counts, as on one machine. Keys become their digits."""
    (user, users), (item, items) = (frame[role].factorize(sort=True) for role in ("user", "item"))
    time = None if frame["time"].isna().any() else frame["time"].to_numpy()
    details = {role: _detail(frame[role]) for role in frame.columns.difference(list(_MAIN), sort=False)}
    details = {role: detail for role, detail in details.items() if (detail.codes >= 0).any()}
    rating = frame["rating"].to_numpy()
    return coded_log(_as_text(users), _as_text(items), user, item, rating, time, scale, details)


def keys_of(ids: pd.Index[str]) -> Ints:
    """The keys behind the ids of a log that was made from a keyed frame."""
    return np.asarray(pa.array(ids).cast(pa.int64()))


def _as_text(ids: object) -> pd.Index[str]:
    return pd.Index(pd.array(pa.array(ids).cast(pa.large_string()), dtype="str"))


def _detail(cells: pd.Series) -> Detail:
    if cells.name == TEXT:
        codes, values = np.where(cells.isna(), -1, np.arange(len(cells))), pd.Index(cells.fillna(""))
    else:
        codes, values = cells.factorize(sort=True)
    return Detail(codes.astype(np.int32), pa.chunked_array(pa.array(values)))
