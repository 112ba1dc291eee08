"""The optional columns of a log: what a company knows about a rating beyond who, what, how and when."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from detectcore.arrays import Bools, Ints, offsets

TEXT, SELLER, DEVICE, IP, EMAIL, SIGNUP, VERIFIED = ROLES = (
    "text",
    "seller",
    "device",
    "ip",
    "email",
    "signup",
    "verified",
)
LINK = "link:"
"""Any other column whose equal values tie accounts together is kept under this prefix and its name."""
GAP = " … "
"""Stands for the middle of a long review."""
_CELLS_A_CALL = 10  # so many are fetched one by one in the time of one call to Arrow


@dataclass(frozen=True, eq=False)
class Detail:
    """One optional column. Each rating's value is `values[codes[position]]`."""

    codes: Ints
    """-1 where the cell is empty or unreadable, which links no one."""
    values: pa.ChunkedArray
    """Distinct and sorted text; seconds since 1970 for SIGNUP, booleans for VERIFIED. TEXT is too large to
    sort, so its values may repeat, in any order."""

    def keeping(self, ratings: Bools | Ints) -> Self:
        return replace(self, codes=self.codes[ratings])

    def at(self, ratings: Ints) -> pa.ChunkedArray:
        """These ratings' values, with nulls for none."""
        return pa.chunked_array([taken(self.values, self.codes[ratings])])

    @cached_property
    def digest(self) -> str:
        state = xxhash.xxh3_128(np.ascontiguousarray(self.codes).data)
        for chunk in self.values.chunks:
            text = pa.concat_arrays([chunk.cast(pa.large_string())])
            state.update(pc.binary_length(text).fill_null(-1).to_numpy().data)
            state.update(text.buffers()[2] or b"")
        return state.hexdigest()


def taken(values: pa.ChunkedArray, codes: Ints) -> pa.Array:
    """These values, and null for -1. Arrow's own `take` would first copy them all."""
    if len(codes) < _CELLS_A_CALL * values.num_chunks:
        return pa.array([values[code].as_py() if code >= 0 else None for code in codes.tolist()], values.type)
    wanted, place = np.unique(codes, return_inverse=True)
    starts = offsets(np.array([len(chunk) for chunk in values.chunks], dtype=np.int64))
    cuts = np.searchsorted(wanted, starts)
    parts = [pa.nulls(int(cuts[0]), values.type)] + [
        values.chunk(each).take(wanted[cuts[each] : cuts[each + 1]] - starts[each])
        for each in np.flatnonzero(np.diff(cuts)).tolist()
    ]
    return pa.concat_arrays(parts).take(place)
