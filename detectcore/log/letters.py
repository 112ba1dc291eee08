"""Review texts as bare letters in any script: no case, accents, spaces or punctuation."""

import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from detectcore.arrays import Ints
from detectcore.kernels import kernel, map_chunks
from detectcore.log.cells import bytes_of
from detectcore.log.details import taken

WORD = 12
"""The size of one word. A letter of a script without spaces is a token of its own, with part of this size."""
PHRASE = 3 * WORD
"""Anything shorter, such as "Great app", is said by chance, and is no wording."""
LONGEST = 2000
"""Letters after these are not read."""

_BLOCK = 4096  # texts whose letters fit the processor's cache
_KNOWN = 0x20000  # beyond lie rare ideographs
_GAP, _SILENT = 0, -1
_IDEOGRAPH, _KANA, _UNSPACED = 8, 5, 3  # so a phrase is five ideographs, eight kana or twelve Thai letters
_SCRIPTS = (
    (0x0E00, 0x0FFF, _UNSPACED),  # Thai, Lao, Tibetan
    (0x1000, 0x109F, _UNSPACED),  # Burmese
    (0x1780, 0x17FF, _UNSPACED),  # Khmer
    (0x3040, 0x30FF, _KANA),
    (0x3400, 0x9FFF, _IDEOGRAPH),
)
# Cyrillic and Greek letters that get swapped in for Latin ones to slip past filters, and Arabic variants.
_SAME_SHAPE = dict(zip("аеорсухіѕјοıىةیک", "aeopcyxisjoiيهيك", strict=True))  # noqa: RUF001


class Letters(NamedTuple):
    """Text t has the letters from `start[t]` up to `start[t + 1]`."""

    start: Ints
    letter: Ints
    size: Ints
    """The size of the token that begins at this letter; 0 within a word."""
    place: Ints
    """Which character of its text the letter was."""


def letters(texts: pa.Array) -> Letters:
    return Letters(*_read(*bytes_of(texts), *_alphabet()))


def hashed(texts: pa.Array) -> pa.Array:
    """A number for each text as written. Millions of them are compared in a fifth of the texts' memory."""
    return pa.array(_hash(*bytes_of(texts)), mask=np.asarray(texts.is_null()))


def map_blocks[Value](
    function: Callable[[int, pa.Array], Value], texts: pa.ChunkedArray, step: str
) -> list[Value]:
    """Call `function(first, block)` on all cores for a few thousand texts at a time, from number `first`."""
    blocks: dict[int, pa.Array] = {}
    first = 0
    for chunk in texts.chunks:
        blocks |= {first + start: chunk.slice(start, _BLOCK) for start in range(0, len(chunk), _BLOCK)}
        first += len(chunk)
    ranges = [(start, start + len(block)) for start, block in blocks.items()]
    return map_chunks(lambda start, _: function(start, blocks[start]), ranges, step)


def texts_at(texts: pa.ChunkedArray, codes: Ints) -> pa.Array:
    """These texts, and "" for -1."""
    return taken(texts, codes).cast(pa.large_string()).fill_null("")


@cache
def _alphabet() -> tuple[Ints, Ints]:
    """For each character: its bare letter, and its size if it is a token of its own."""
    bare = np.array([_bare(chr(point)) for point in range(_KNOWN)], dtype=np.int32)
    size = np.array([unicodedata.category(chr(point)) == "So" for point in range(_KNOWN)]) * np.int8(WORD)
    for first, last, each in _SCRIPTS:
        size[first : last + 1] = each
    return bare, np.where(bare < _KNOWN, size.take(bare, mode="clip"), np.int8(_IDEOGRAPH))


def _bare(character: str) -> int:
    category = unicodedata.category(character)
    # Accents, joiners, skin tones, and the stroke that stretches Arabic words.
    if category in ("Mn", "Me", "Cf", "Sk") or character in "'’\u0640":
        return _SILENT
    if category[0] not in "LMN" and category != "So":
        return _GAP
    if "\uac00" <= character <= "\ud7a3":  # a Korean syllable would come apart
        return ord(character)
    base = unicodedata.normalize("NFKD", character)[0].casefold()[0]
    return _SILENT if base == " " else ord(_SAME_SHAPE.get(base, base))


@kernel
def _hash(data: Ints, starts: Ints) -> Ints:
    """FNV-1a, 64 bits: two of ten million texts collide once in 400,000 logs."""
    hashes = np.full(len(starts) - 1, np.uint64(0xCBF29CE484222325))
    for text in range(len(hashes)):
        state = hashes[text]
        for at in range(starts[text], starts[text + 1]):
            state = (state ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        hashes[text] = state
    return hashes.view(np.int64)


@kernel
def _read(data: Ints, starts: Ints, bare: Ints, own_size: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    room = min(starts[-1] - starts[0], LONGEST * len(starts)) + 1
    letter, size, place = np.empty(room, np.int32), np.empty(room, np.int8), np.empty(room, np.int32)
    start, count = np.zeros(len(starts), np.int64), 0
    for text in range(len(starts) - 1):
        at, stop, character, in_word, most = starts[text], starts[text + 1], 0, False, count + LONGEST
        while at < stop and count < most:
            point = int(data[at])
            at += 1
            if point >= 0x80:  # UTF-8: the first byte tells how many follow
                following = 1 + (point >= 0xE0) + (point >= 0xF0)
                point &= 0x3F >> following
                for _ in range(min(following, stop - at)):
                    point = point << 6 | data[at] & 0x3F
                    at += 1
            found, alone = (bare[point], own_size[point]) if point < _KNOWN else (point, _IDEOGRAPH)
            # Writing every character, and keeping only letters, spares a branch that cannot be predicted.
            letter[count], place[count] = found, character
            size[count] = alone if alone else WORD * (not in_word)
            count += found > 0
            if found != _SILENT:
                in_word = (found > 0) & (alone == 0)
            character += 1
        start[text + 1] = count
    return start, letter[:count], size[:count], place[:count]
