"""What accounts can share besides a vote: a device, a network, a mailbox, a sign-up day, a wording.

A trace is a kind and a code. Nothing here judges how much sharing one means.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from detectcore.arrays import Ints
from detectcore.cache import stage
from detectcore.log import addresses, details
from detectcore.log.cells import Cells
from detectcore.log.letters import hashed, map_blocks, texts_at
from detectcore.log.model import DAY, RatingLog
from detectcore.log.near_equal import centres
from detectcore.log.phrases import having

DEVICE, ADDRESS, NETWORK, MAILBOX, DOMAIN = "device", "address", "network", "mailbox", "domain"
SIGNUP_DAY, SIGNUP_HOUR, WORDING = "signup-day", "signup-hour", "wording"
_HOUR = 3600
_Keys = Callable[[Cells], Any]


class _Kind(NamedTuple):
    name: str
    role: str
    keys: _Keys | None = None
    """From the column's values to what they have in common. Unset, each value is a trace."""
    shown: Callable[[Any, bool], str] = lambda key, _: str(key)


def _periods(seconds: float) -> _Keys:
    return lambda values: pa.array(values.to_numpy() // seconds * seconds)


def _dated(layout: str) -> Callable[[float, bool], str]:
    return lambda seconds, _: pd.Timestamp(seconds, unit="s").strftime(layout)


_KINDS = {
    DEVICE: _Kind("device", details.DEVICE),
    ADDRESS: _Kind("address", details.IP, addresses.addresses, addresses.shown_address),
    NETWORK: _Kind("network", details.IP, addresses.networks, lambda key, _: addresses.shown_network(key)),
    MAILBOX: _Kind("mailbox", details.EMAIL, addresses.mailboxes, addresses.shown_mailbox),
    DOMAIN: _Kind("mail domain", details.EMAIL, addresses.domains),
    SIGNUP_DAY: _Kind("sign-up day", details.SIGNUP, _periods(DAY), _dated("%Y-%m-%d")),
    SIGNUP_HOUR: _Kind("sign-up hour", details.SIGNUP, _periods(_HOUR), _dated("%Y-%m-%d %H:00")),
    WORDING: _Kind("wording", details.TEXT),
}
WITHIN = {ADDRESS: NETWORK, MAILBOX: DOMAIN, SIGNUP_HOUR: SIGNUP_DAY}
"""Whoever shares the first kind shares the second too, so the two are not separate evidence."""


def kinds(log: RatingLog) -> list[str]:
    """The kinds of trace that the log's columns give. A link column's kind is its role, `link:<column>`."""
    found = [kind for kind, each in _KINDS.items() if each.role in log.details]
    if SIGNUP_HOUR in found:
        clock = log.details[details.SIGNUP].values.to_numpy() % DAY
        if (clock == clock[:1]).all():
            found.remove(SIGNUP_HOUR)
    return found + sorted(role for role in log.details if role.startswith(details.LINK))


def name(kind: str) -> str:
    """As in "shares a mail domain"."""
    return _kind(kind).name


def codes(log: RatingLog, kind: str) -> Ints:
    """For each rating: its trace of this kind, or -1. Codes have gaps, and mean nothing in another log."""
    if kind != WORDING and _kind(kind).keys is None:
        return log.details[_kind(kind).role].codes
    return _codes(log, kind)


def count_uses(codes: Ints) -> Ints:
    """How many ratings have each code. The last entry is for -1."""
    return np.roll(np.bincount(codes + 1), -1).astype(np.int32)


def count_accounts(log: RatingLog, codes: Ints) -> Ints:
    """As `count_uses`, but each account counts once."""
    table = sparse.csr_array((np.ones(len(log), dtype=bool), codes + 1, log.user_start.astype(np.int32)))
    table.sum_duplicates()
    return count_uses(table.indices - 1)


@stage
def accounts_with(log: RatingLog, kind: str) -> Ints:
    """For each of `codes`."""
    return count_accounts(log, codes(log, kind))


def shown(log: RatingLog, kind: str, traces: Iterable[int], masked: bool = True) -> list[str]:
    """These codes as text. Masking hides the end of an address, and most of a mailbox or a link's value."""
    each, wanted = _kind(kind), np.fromiter(traces, np.int64)
    values = log.details[each.role].values
    if each.keys is None:
        texts: list[str] = texts_at(values, wanted).to_pylist()
        return [_ending(text) for text in texts] if masked and kind.startswith(details.LINK) else texts
    return [each.shown(key, masked) for key in each.keys(values.take(wanted)).to_pylist()]


def ratings_with(log: RatingLog, kind: str, typed: str) -> Ints:
    """The positions of the ratings that share this trace with a value as someone would type it.

    An address finds its whole network, and a mailbox its other spellings. A wording finds the reviews that
    have all its phrases.
    """
    each, typed = _kind(kind), typed.strip()
    if kind == WORDING:
        return having(log, typed)
    detail = log.details[each.role]
    if each.keys is None:
        matching = pc.equal(detail.values, typed)
    else:
        value = _seconds(typed) if each.role == details.SIGNUP else typed
        key = _keys(pa.chunked_array([[value]]), each.keys)[0]
        if not key.is_valid:
            return np.empty(0, dtype=np.int64)
        matching = pc.equal(_keys_in(log, kind), key).fill_null(False)
    return np.flatnonzero(np.append(np.asarray(matching, dtype=bool), False)[detail.codes])


@stage
def _codes(log: RatingLog, kind: str) -> Ints:
    """A trace's code is that of one of the column's values that have it."""
    each = _kind(kind)
    detail = log.details[each.role]
    chosen = centres(detail.values) if each.keys is None else _first_alike(_keys_in(log, kind))
    return np.append(chosen, np.int32(-1))[detail.codes]


@stage
def _keys_in(log: RatingLog, kind: str) -> pa.ChunkedArray:
    each = _kind(kind)
    assert each.keys is not None
    return _keys(log.details[each.role].values, each.keys)


def _keys(values: pa.ChunkedArray, keys: _Keys) -> pa.ChunkedArray:
    """As numbers."""

    def numbers(_: int, block: pa.Array) -> pa.Array:
        found = keys(block)
        return hashed(found) if found.type in (pa.string(), pa.large_string()) else found

    return pa.chunked_array(
        map_blocks(numbers, values, "Reading traces") or [numbers(0, values.combine_chunks())]
    )


def _first_alike(keys: pa.ChunkedArray) -> Ints:
    """For each value, the position of the first one with the same key; -1 if it has none."""
    code, distinct = pd.arrays.ArrowExtensionArray(keys).factorize()
    first = np.full(len(distinct) + 1, len(code), np.int32)
    np.minimum.at(first, code, np.arange(len(code), dtype=np.int32))
    first[-1] = -1
    return np.asarray(first[code])


def _kind(kind: str) -> _Kind:
    return _Kind(kind.removeprefix(details.LINK), kind) if kind.startswith(details.LINK) else _KINDS[kind]


def _ending(text: str) -> str:
    """A link column may hold a card, a phone number or a home address."""
    return "…" + text[len(text) - min(4, len(text) // 2) :]


def _seconds(typed: str) -> float:
    moment = pd.to_datetime(typed, format="ISO8601", utc=True, errors="coerce")
    return np.nan if pd.isna(moment) else moment.timestamp()
