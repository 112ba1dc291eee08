"""Clusters of near-equal texts, by locality-sensitive hashing of their runs of letters.

Every member resembles its cluster's centre, so two texts are never joined through a third that has half of
each. Neither the texts' order nor their number of copies changes the clusters.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from detectcore.arrays import Bools, Ints
from detectcore.kernels import kernel, map_each
from detectcore.log.letters import PHRASE, letters, map_blocks

SIMILARITY = 0.6
"""The least share of their runs of letters that two texts have in common: about one word in eight changed."""

_BINS = 128  # minima a text; they estimate a similarity to within about 0.05
_BANDS, _BAND = 12, 4  # texts that are 0.7 alike meet in some band 96 times in 100
_AGREEING = int(_BINS * (SIMILARITY + (1 - SIMILARITY) / 4))  # two bits of a minimum agree by chance too
_ALPHABETS_END = 0x2000  # a run is five letters of an alphabet, or three ideographs, syllables or emoji
_ODD, _ODD_TOO = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_NIBBLES, _BYTES = np.uint64(0x1111111111111111), np.uint64(0x0101010101010101)
_AHEAD = 256
_WORTH_THREADS = 20_000  # texts
_EMPTY = np.uint32(0xFFFFFFFF)
_Hashes = NDArray[np.unsignedinteger[Any]]


def centres(texts: pa.ChunkedArray) -> Ints:
    """For each text, the one at the centre of its cluster, which may be itself; -1 if it has no phrase.

    >>> centres(pa.chunked_array([["Best kettle ever!", "Great", "Broke in a week", "best kettle ever"]]))
    array([ 0, -1,  2,  0], dtype=int32)
    """
    count = len(texts)
    bands, sketch = np.empty((_BANDS, count), np.int32), np.zeros((count, _BINS // 32), np.uint64)
    worded = np.zeros(count, dtype=bool)

    def describe(first: int, block: pa.Array) -> None:
        read = letters(block)
        _describe(read.start, read.letter, read.size, first, bands, sketch, worded)

    map_blocks(describe, texts, "Comparing texts")
    # Copies would sway the order of the rest, and a table of texts may or may not repeat them.
    original, distinct = _originals(sketch, worded)
    company, ascending = np.zeros(count, np.int16), np.sort(distinct)

    def fill_buckets(band: Ints) -> Ints:
        keys = band[ascending].astype(np.int64)
        keys <<= 32
        keys |= ascending
        keys.sort()
        return _number_buckets(keys, band)

    for crowd in _each_band(fill_buckets, bands, "Grouping similar wordings"):
        company += crowd
    # The wording that most others resemble goes first, so that a template is the centre of its variants.
    turns = distinct[np.argsort(-company[distinct], kind="stable")[: np.count_nonzero(company)]]
    _each_band(lambda band: _link_to_earlier(band, turns), bands, "Linking similar wordings")
    return np.append(_gather(bands, sketch, turns), np.int32(-1))[original]


def _each_band[Value](function: Callable[[Ints], Value], bands: Ints, step: str) -> list[Value]:
    return map_each(function, bands, step) if bands.shape[1] > _WORTH_THREADS else list(map(function, bands))


def _originals(sketch: _Hashes, worded: Bools) -> tuple[Ints, Ints]:
    """Each text's first copy, or -1; and those first copies, in an order that only their letters decide."""
    order = np.flatnonzero(worded).astype(np.int32)
    fingerprint = (sketch[:, 0] ^ sketch[:, 1] ^ sketch[:, 2] ^ sketch[:, 3])[order]
    rank = np.argsort(fingerprint)
    order, fingerprint = order[rank], fingerprint[rank]
    is_first = np.diff(fingerprint, prepend=~fingerprint[:1]) != 0
    distinct = np.minimum.reduceat(order, np.flatnonzero(is_first))
    original = np.full(len(worded), -1, np.int32)
    original[order] = distinct[np.cumsum(is_first, dtype=np.int32) - 1]
    return original, distinct


@kernel
def _describe(
    start: Ints, letter: Ints, size: Ints, first: int, bands: Ints, sketch: _Hashes, worded: Bools
) -> None:
    """Fill in each text's band keys, and two bits of each of its minima."""
    runs, minima = np.empty(len(letter), np.uint64), np.empty(_BINS, np.uint32)
    for text in range(len(start) - 1):
        length, total, run = start[text + 1] - start[text], 0, np.uint64(0)
        for step in range(length):
            at = start[text] + step
            total += size[at]
            run <<= np.uint64(13 if letter[at] < _ALPHABETS_END else 22)  # older letters fall off the top
            run += np.uint64(letter[at])
            runs[step] = run
        if total < PHRASE:
            continue
        worded[first + text] = True
        _find_minima(runs[:length], minima)
        for band in range(_BANDS):
            key = np.uint64(0)
            for place in range(band * _BAND, (band + 1) * _BAND):
                key = (key + minima[place]) * _ODD
            bands[band, first + text] = key >> np.uint64(33)
        for word in range(_BINS // 32):
            bits = np.uint64(0)
            for place in range(32):
                bits = bits << np.uint64(2) | np.uint64(minima[32 * word + place] & 3)
            sketch[first + text, word] = bits


@kernel
def _find_minima(runs: _Hashes, minima: _Hashes) -> None:
    """Deal the runs into bins, afresh until none is empty (Dahlgaard, Knudsen and Thorup's fast sketch)."""
    minima[:] = _EMPTY
    for deal in range(1 << 11):
        for at in range(len(runs)):
            mixed = (runs[at] ^ runs[at] >> np.uint64(31)) * _ODD + _ODD_TOO
            runs[at] = (mixed ^ mixed >> np.uint64(32)) * _ODD_TOO
        for at in range(len(runs)):  # apart, so that the loop above works on several runs at once
            mixed = runs[at]
            chosen = mixed >> np.uint64(57)
            value = np.uint32(np.uint64(deal << 20) | mixed >> np.uint64(32) & np.uint64(0xFFFFF))
            minima[chosen] = min(minima[chosen], value)
        empty = 0
        for place in range(_BINS):
            empty += minima[place] == _EMPTY
        if not empty:
            return


@kernel
def _number_buckets(keys: Ints, bucket: Ints) -> Ints:
    """From sorted (key, text) pairs: fill in each text's bucket, -1 if alone; return how crowded it is."""
    first, crowd = 0, np.zeros(len(bucket), np.int8)
    bucket[:] = -1
    for stop in range(1, len(keys) + 1):
        if stop == len(keys) or keys[stop] >> 32 != keys[first] >> 32:
            if stop - first > 1:
                size = int(4 * np.log2(stop - first))
                for at in range(first, stop):
                    bucket[keys[at] & 0xFFFFFFFF] = first
                    crowd[keys[at] & 0xFFFFFFFF] = size
            first = stop
    return crowd


@kernel
def _link_to_earlier(bucket: Ints, turns: Ints) -> None:
    """Replace each text's bucket by the text whose turn came last in it."""
    latest = np.full(len(bucket), -1, np.int32)
    for text in turns:
        own = bucket[text]
        if own >= 0:
            bucket[text] = latest[own]
            latest[own] = text


@kernel
def _gather(earlier: Ints, sketch: _Hashes, turns: Ints) -> Ints:
    """Each text in turn joins the most similar of its neighbours' centres, or becomes a centre."""
    centre, met = np.arange(len(sketch)).astype(np.int32), np.empty((_AHEAD, _BANDS), np.int32)
    for first in range(0, len(turns), _AHEAD):
        batch = turns[first : first + _AHEAD]
        for at in range(len(batch)):  # fetched together, these wait for memory once
            for band in range(_BANDS):
                met[at, band] = earlier[band, batch[at]]
        for at, text in enumerate(batch):
            best, chosen = _AGREEING - 1, text
            for neighbour in met[at]:
                other = centre[max(neighbour, 0)]
                agreeing = _agreeing(sketch, text, other) * (neighbour >= 0)
                chosen, best = other if agreeing > best else chosen, max(agreeing, best)
            centre[text] = chosen
    return centre


@kernel
def _agreeing(sketch: _Hashes, one: int, other: int) -> int:
    """Counts the unlike pairs of bits by adding neighbours, without a branch."""
    fours = np.uint64(0)
    for word in range(_BINS // 32):
        unlike = sketch[one, word] ^ sketch[other, word]
        unlike |= unlike >> np.uint64(1)
        fours += (unlike & _NIBBLES) + (unlike >> np.uint64(2) & _NIBBLES)
    eights = (fours & _BYTES * np.uint64(15)) + (fours >> np.uint64(4) & _BYTES * np.uint64(15))
    return _BINS - int(np.int64(eights * _BYTES >> np.uint64(56)))
