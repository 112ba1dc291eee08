"""What a sample of one column looks like."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.log.cells import as_text, matches
from detectcore.reading.options import ReadError
from detectcore.reading.ratings import read_ratings
from detectcore.reading.times import read_times

_YEAR_1995, _YEAR_2040 = 788_918_400, 2_208_988_800


class Content:
    def __init__(self, cells: pa.ChunkedArray) -> None:
        self.cells = pc.utf8_trim_whitespace(as_text(cells))
        self.text = self.cells.filter(pc.not_equal(self.cells, ""))
        self.filled = len(self.text) / max(1, len(self.cells))

    def share(self, pattern: str) -> float:
        """Of the cells that are not empty."""
        return float(pc.mean(matches(self.text, pattern)).as_py() or 0)

    @cached_property
    def variety(self) -> int:
        return len(pc.unique(self.text))

    @property
    def repeats(self) -> bool:
        return self.variety < len(self.text)

    def decides(self, other: Content) -> bool:
        """Whether each value here goes with one value there, as a book does with its author."""
        pairs = set(zip(self.cells.to_pylist(), other.cells.to_pylist(), strict=True))
        return len(pairs) == len(pc.unique(self.cells))

    @cached_property
    def is_id(self) -> bool:
        return self.repeats and self.share(r"[\w-]*[A-Za-z][\w-]*\d[\w-]*|\d{4,}[\w-]*") > 0.7

    @cached_property
    def is_prose(self) -> bool:
        return (
            self.share(r"(?s).*(?:\pL\S* +){3}.*|.*[\p{Han}\p{Hiragana}\p{Thai}]{8}.*") > 0.5
            and not self.is_time
        )

    @cached_property
    def is_stars(self) -> bool:
        """Counts and flags also fit a scale, but have zeros or only two values."""
        return self.is_rating and self.share(r"-.*|0(\.0)?") == 0 and self.share(r"\pL+") < 0.5

    @cached_property
    def is_rating(self) -> bool:
        if not self.filled or self.share(r"0\d+") > 0.1:
            return False
        values, codes, scale = read_ratings(self.text)
        return bool(np.isfinite(values[codes]).mean() > 0.6 and scale)

    @property
    def is_date(self) -> bool:
        """Where the name says so, a spreadsheet's count of days is one too."""
        return self.is_time or self.share(r"[34]\d{4}([.,]\d+)?") > 0.6

    @cached_property
    def is_time(self) -> bool:
        if not self.filled or self.share(r"\d{1,7}(\.\d*)?") > 0.5:
            return False
        try:
            seconds = read_times(self.text[:: max(1, len(self.text) // 50)], None).seconds
        except ReadError:  # dates, in an order or a zone yet to be chosen
            return True
        return bool(np.mean((seconds > _YEAR_1995) & (seconds < _YEAR_2040)) > 0.6)


def fullest_first(names: list[str], contents: Mapping[str, Content]) -> list[str]:
    """The same order, without the columns that are far emptier than another."""
    fullest = max((contents[name].filled for name in names), default=0)
    return [name for name in names if contents[name].filled > 0.5 * fullest]
