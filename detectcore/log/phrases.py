"""The phrases in reviews: every run of three words, or as much of a script without spaces.

Texts written from a template share phrases, even where no two of them are near-equal.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from detectcore.arrays import Ints
from detectcore.cache import stage
from detectcore.kernels import kernel
from detectcore.log.details import TEXT
from detectcore.log.letters import LONGEST, PHRASE, letters, map_blocks, texts_at
from detectcore.log.model import RatingLog

_MOST_COUNTERS = 1 << 26
_SEEN = 1 << LONGEST.bit_length() + 1  # room for one text's phrases
_ODD = np.uint64(0x9E3779B97F4A7C15)


class _Found(NamedTuple):
    """Text t has the phrases from `start[t]` up to `start[t + 1]`, each once, where it first stands."""

    start: Ints
    key: Ints
    first: Ints
    last: Ints


@dataclass(frozen=True, eq=False)
class Phrases:
    matrix: sparse.csr_array[Any]
    """Ratings × phrases: 1 where the rating's text has the phrase."""
    in_log: Ints
    """How many ratings of the whole log have each phrase. Phrases share counters, so it is never too low but
    can be too high: by about five where there are ten million reviews."""
    keys: Ints
    """Each phrase's hash, which is the same in every log; ascending."""
    _texts: pa.Array
    _example: Ints
    """A row for each phrase: one of `_texts`, and the phrase's first and last character in it."""

    def text(self, phrase: int) -> str:
        """As one of the reviews spells it."""
        row, first, last = self._example[phrase].tolist()
        return str(self._texts[row].as_py()[first : last + 1])

    def passage(self, phrases: Ints) -> str:
        """The longest stretch that these phrases cover in the review that has most of them."""
        review = str(self._texts[int(self.matrix[:, phrases].sum(axis=1).argmax())].as_py())
        return max((review[a:b] for a, b in _covered(review, self.keys[phrases])), key=len, default="")


def phrases(log: RatingLog, ratings: Ints, least: int = 2) -> Phrases:
    """The phrases that at least `least` of the ratings at these positions have. The log needs texts."""
    detail = log.details[TEXT]
    texts = texts_at(detail.values, detail.codes[ratings])
    found = _found(texts)
    keys, counts = np.unique(found.key, return_counts=True)
    keys, counts = keys[counts >= least], counts[counts >= least]
    column = pc.index_in(found.key, pa.array(keys)).fill_null(-1).to_numpy()
    kept = np.flatnonzero(column >= 0)
    starts = np.searchsorted(kept, found.start)
    matrix = sparse.csr_array((np.ones(len(kept), np.int32), column[kept], starts), (len(texts), len(keys)))
    some = np.empty(len(keys), np.int64)
    some[column[kept]] = kept
    example = np.column_stack(
        [np.searchsorted(found.start, some, "right") - 1, found.first[some], found.last[some]]
    )
    counters = _counters(log)
    return Phrases(matrix, counters[keys & len(counters) - 1], keys, texts, example)


def having(log: RatingLog, wording: str) -> Ints:
    """The positions of the ratings whose text has every phrase of this wording."""
    detail, wanted = log.details[TEXT], _found(pa.array([wording], pa.large_string())).key
    has = np.zeros(len(detail.values) + 1, dtype=bool)

    def search(first: int, texts: pa.Array) -> None:
        found = _found(texts)
        matches = np.diff(np.searchsorted(np.flatnonzero(np.isin(found.key, wanted)), found.start))
        has[first : first + len(texts)] = matches == len(wanted)

    if len(wanted):
        map_blocks(search, detail.values, "Searching the texts")
    return np.flatnonzero(has[detail.codes])


def spans(review: str, wordings: Iterable[str]) -> list[tuple[int, int]]:
    """The slices of a review to highlight: where it has a phrase of these wordings.

    >>> spans("Wow. TOP-NOTCH quality, fast shipping", ["really top notch quality"])
    [(5, 22)]
    """
    return _covered(review, _found(pa.array(list(wordings), pa.large_string())).key)


def _covered(review: str, keys: Ints) -> list[tuple[int, int]]:
    found = _found(pa.array([review], pa.large_string()))
    shared = np.isin(found.key, keys)
    slices: list[tuple[int, int]] = []
    for first, last in zip(found.first[shared].tolist(), found.last[shared].tolist(), strict=True):
        if slices and first <= slices[-1][1]:
            first = slices.pop()[0]
        slices.append((first, last + 1))
    return slices


@stage
def _counters(log: RatingLog) -> Ints:
    """How many ratings have a phrase, by the low bits of its key."""
    detail = log.details[TEXT]
    uses = np.bincount(detail.codes + 1, minlength=len(detail.values) + 1)[1:]
    counters = np.zeros(min(1 << (1024 * len(log)).bit_length(), _MOST_COUNTERS), np.int32)
    turn = Lock()

    def count(first: int, texts: pa.Array) -> None:
        found = _found(texts)
        weights = np.repeat(uses[first : first + len(texts)], np.diff(found.start))
        with turn:
            _count(found.key, weights, counters)

    map_blocks(count, detail.values, "Counting phrases")
    return counters


def _found(texts: pa.Array) -> _Found:
    return _Found(*_find(*letters(texts)))


@kernel
def _count(keys: Ints, uses: Ints, counters: Ints) -> None:
    for at in range(len(keys)):
        counters[keys[at] & len(counters) - 1] += uses[at]


@kernel
def _find(start: Ints, letter: Ints, size: Ints, place: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    room = np.count_nonzero(size)
    key, first, last = np.empty(room, np.int64), np.empty(room, np.int32), np.empty(room, np.int32)
    token, begins = np.empty(LONGEST + 1, np.uint64), np.empty(LONGEST + 2, np.int64)
    bounds, seen, count = np.zeros(len(start), np.int64), np.full(_SEEN, -1), 0
    for text in range(len(start) - 1):
        tokens, spelling = 0, np.uint64(0)
        for at in range(start[text], start[text + 1]):
            opens = size[at] > 0
            begins[tokens] = at
            tokens += opens
            spelling = (spelling * np.uint64(not opens) + np.uint64(letter[at])) * _ODD
            token[tokens - 1] = spelling
        begins[tokens] = start[text + 1]
        for opening in range(tokens):
            mixed, total, stop = np.uint64(0), 0, opening
            while total < PHRASE and stop < tokens:
                mixed = (mixed ^ token[stop]) * _ODD
                mixed ^= mixed >> np.uint64(32)
                total += size[begins[stop]]
                stop += 1
            if total < PHRASE:
                break
            key[count] = mixed
            slot = key[count] & _SEEN - 1
            while seen[slot] >= bounds[text] and key[seen[slot]] != key[count]:
                slot = slot + 1 & _SEEN - 1
            if seen[slot] < bounds[text]:
                seen[slot], first[count], last[count] = count, place[begins[opening]], place[begins[stop] - 1]
                count += 1
        bounds[text + 1] = count
    return bounds, key[:count], first[:count], last[:count]
