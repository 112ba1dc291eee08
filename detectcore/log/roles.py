"""Which column is the user, the item, the rating and the time."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.log.cells import as_text, matches
from detectcore.log.names import holds_names, is_known_name, is_personal_list, name_rank, words_of
from detectcore.log.options import ROLES, ReadError, ReadOptions, how_to
from detectcore.log.ratings import read_ratings, usual_scale
from detectcore.log.sheet import Sheet
from detectcore.log.times import read_times
from detectcore.wording import listed

_YEAR_1995, _YEAR_2040 = 788_918_400, 2_208_988_800
_NOT_A_RATING = {
    "count",
    "helpful",
    "votes",
    "likes",
    "useful",
    "funny",
    "price",
    "id",
    "num",
    "average",
    "avg",
}
_NOT_AN_ID = {"review", "comment", "content", "text", "body", "order", "row", "index", "unnamed", "version"}
_NOT_A_TIME = {"birth", "birthday", "joined", "signup", "registered", "release", "reply", "replied", "id"}


@dataclass
class Roles:
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    order_assumed: bool = False
    """Whether only their order told the user column from the item column."""


class _Content:
    """What a sample of one column looks like."""

    def __init__(self, cells: pa.ChunkedArray) -> None:
        text = pc.utf8_trim_whitespace(as_text(cells))
        self.text = text.filter(pc.not_equal(text, ""))
        self.filled = len(self.text) / max(1, len(text))

    @cached_property
    def is_rating(self) -> bool:
        values, codes = read_ratings(self.text)
        padded = pc.any(matches(self.text, r"0\d+")).as_py()
        readable = self.filled and np.isfinite(values[codes]).mean() > 0.6
        return bool(readable and not padded and usual_scale(values, codes))

    @cached_property
    def variety(self) -> int:
        return len(pc.unique(self.text))

    @cached_property
    def is_time(self) -> bool:
        try:
            seconds = read_times(self.text[:: max(1, len(self.text) // 100)], None)
        except ReadError:  # dates, in an order yet to be chosen
            return True
        short = np.asarray(matches(self.text, r"\d{1,7}")).mean() if self.filled else 1
        return bool(short < 0.5 and np.mean((seconds > _YEAR_1995) & (seconds < _YEAR_2040)) > 0.6)


def recognise(sheet: Sheet, options: ReadOptions) -> Roles:
    """The analyst's choices first, then known names, then content."""
    unwanted = {"item": options.one_item, "time": options.ignore_times}
    wanted = [role for role in ROLES if not unwanted.get(role)]
    roles = Roles(
        {role: _chosen(sheet, given) for role, given in (options.columns or {}).items() if role in wanted}
    )
    if len(set(roles.columns.values())) < len(roles.columns):
        raise ReadError(
            "One column was chosen for two roles.", "columns", "Give each its own with --columns."
        )
    content = {name: _Content(sheet.sample[name]) for name in sheet.columns}
    for role in ("rating", "time", "user", "item"):
        if role not in roles.columns:
            _by_name(role, content, roles)
    _by_content(sheet, content, roles, options.one_item)
    roles.columns = {role: roles.columns[role] for role in wanted if role in roles.columns}
    if missing := [role for role in wanted if role not in roles.columns and role != "time"]:
        error = _not_found(missing, sheet.columns)
        error.roles = roles.columns
        raise error
    if holds_names(user := roles.columns["user"]):
        roles.notes.append(
            f"Users are known only by name ('{user}'), so people who share a name count as one."
        )
    return roles


def _chosen(sheet: Sheet, given: str | int) -> str:
    names = sheet.columns
    alike = [name for name in names if name.casefold() == str(given).strip().casefold()]
    if isinstance(given, str) and alike:
        return given if given in names else alike[0]
    if str(given).isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    cause = f"There is no column {given!r}. The columns are: {listed(names, 30)}."
    raise ReadError(cause, "columns", "Give --columns a name, or a position from 1.")


def _by_name(role: str, content: dict[str, _Content], roles: Roles) -> None:
    ranks = {name: name_rank(name, role) for name in content if name not in roles.columns.values()}
    named = sorted((name for name in ranks if ranks[name] is not None), key=lambda name: ranks[name] or 0)
    if role == "user" and is_personal_list(list(content)):
        named = [name for name in named if not holds_names(name) or "user" in words_of(name)]
    if role == "item" and (roles.columns.get("user") is None or _is_review_title(content, named)):
        named = [
            name
            for name in named
            if words_of(name)[-1:] != ("title",) or len(named) == 1 == len(words_of(name)) - 1
        ]
    filled = [name for name in named if content[name].filled]
    if role == "time" and named and not filled:
        roles.notes.append(f"The time column '{named[0]}' is empty, so the log has no times.")
    fits = {
        "rating": lambda name: content[name].is_rating,
        "time": lambda name: content[name].is_time,
    }.get(role, lambda name: content[name].filled > 0.5 * max(content[other].filled for other in filled))
    if filled:
        roles.columns[role] = next(filter(fits, filled), filled[0])


def _is_review_title(content: dict[str, _Content], named: list[str]) -> bool:
    """Beside a review's text, or where it never repeats, a title is the review's and not the item's."""
    titles = [name for name in named if words_of(name)[-1:] == ("title",)]
    has_text = any(
        words_of(name)[-1:] in {("body",), ("text",), ("content",), ("review",)} for name in content
    )
    return any(
        has_text or "review" in words_of(name) or content[name].variety == len(content[name].text)
        for name in titles
    )


def _by_content(sheet: Sheet, content: dict[str, _Content], roles: Roles, one_item: bool) -> None:
    def free(unless: set[str]) -> list[str]:
        names = (
            name for name in content if name not in roles.columns.values() and content[name].filled > 0.5
        )
        return [name for name in names if not unless & set(words_of(name))]

    named = sheet.has_header and sum(map(is_known_name, content)) > 0
    before = dict(roles.columns)
    ids_needed = [role for role in ("user", "item")[: 2 - one_item] if role not in roles.columns]
    if (
        not named
        and len(spare := free(set())) > len(ids_needed) + 1
        and _is_row_number(content[spare[0]], sheet)
    ):
        content = {name: cells for name, cells in content.items() if name != spare[0]}
    if "time" not in roles.columns:
        times = [name for name in free(_NOT_A_TIME) if content[name].is_time]
        # Ids can look like epoch times, so numbers count only where the ids leave room for them.
        leading = free(set())[: len(ids_needed)]
        spare_columns = len(free(set())) - len(ids_needed) - ("rating" not in roles.columns)
        if times and spare_columns > 0:
            roles.columns["time"] = min(times, key=lambda name: name in leading)
    if "rating" not in roles.columns:
        ratings = [name for name in free(_NOT_A_RATING) if content[name].is_rating]
        later = [name for name in ratings if name not in free(set())[: len(ids_needed)]]
        if ratings and (not named or len(ratings) == 1):
            roles.columns["rating"] = (
                later[0] if later else min(ratings, key=lambda name: content[name].variety)
            )
    # Under a header that we partly understand, an unknown column is not taken for an id.
    ids = [name for name in free(_NOT_AN_ID) if not named or "id" in words_of(name)[1:]]
    if len(ids) == len(ids_needed) or (not named and len(ids) > len(ids_needed)):
        roles.columns.update(zip(ids_needed, ids, strict=False))
        roles.order_assumed = len(ids_needed) == 2
    if guessed := [
        f"'{name}' as the {role}" for role, name in roles.columns.items() if role not in before and named
    ]:
        roles.notes.append(f"Going by their content, the reader took {listed(guessed, 4)}.")


def _is_row_number(first: _Content, sheet: Sheet) -> bool:
    """Whether a column counts the rows, as the index that pandas writes does."""
    if not sheet.has_header or not pc.all(matches(first.text, r"\d{1,9}")).as_py():
        return False
    return sheet.columns[0] == "column 1" and first.variety == len(first.text)


def _not_found(missing: list[str], columns: list[str]) -> ReadError:
    role = missing[0]
    cause = f"No {' or '.join(missing)} column was found. The columns are: {listed(columns, 30)}."
    remedy = f"Name it with {how_to('columns', f'{role}=NAME', {role: 'NAME'})}"
    if role == "user" and "rating" not in missing:
        cause += " One person's list of books or films has no user column, and shows nobody acting together."
    if role == "item":
        remedy += f", or say that the whole file is about one item with {how_to('one_item')}"
    return ReadError(cause, "columns", remedy + ".")
