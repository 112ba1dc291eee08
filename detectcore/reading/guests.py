"""Ratings under a name that stands for many people, such as "Anonymous" or a shop's user 0."""

from bisect import bisect_left

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Floats, Ints
from detectcore.log.details import Detail
from detectcore.reading.ids import Coded
from detectcore.wording import counted

_PLACEHOLDERS = """anonymous, anon, anonymous user, anonymous customer, anonym, anonyme, anónimo, anonimo,
    anônimo, 匿名, 匿名用户, аноним, (anonymous), <anonymous>, guest, guest user, unknown, unknown user,
    customer, a customer, amazon customer, kindle customer, amazon kunde, cliente amazon, client d'amazon,
    verified buyer, verified customer, verified purchaser, a google user, google user, a tripadvisor member,
    deleted, [deleted], [removed], deleted user, deleted account, n/a, -, #n/a, #name?, #ref!, #value!,
    #div/0!"""
_SPELLINGS = {
    spelt
    for name in map(str.strip, _PLACEHOLDERS.split(","))
    for spelt in (name, name.title(), name.upper(), name.capitalize(), name.title().replace(" U", " u"))
}
_GUEST_IDS = ("0", "-1")


def told_apart(
    users: Coded, items: Coded, rating: Floats, time: Floats | None, mail: Detail | None
) -> tuple[Coded, list[str]]:
    """The users with each guest as one of their own, and what to tell the analyst.

    A guest is known by mailbox, or else by the rating's content: never by its place in the file.
    """
    chosen, notes = np.zeros(len(users.ids), dtype=bool), []
    chosen[[place for name in _SPELLINGS if (place := _place_of(name, users.ids)) is not None]] = True
    for name in _GUEST_IDS:  # shops file guests there, but ids also start at 0
        if (place := _place_of(name, users.ids)) is None:
            continue
        counts = np.bincount(users.codes)
        if len(set(_mailboxes(mail, np.flatnonzero(users.codes == place))) - {""}) > 1:
            chosen[place] = True
        elif len(counts) > 1 and counts[place] > 5 * np.delete(counts, place).max():
            notes.append(
                f"Account '{name}' gave {counted(counts[place], 'rating')}, far more than any other, and "
                "counts as one person. If it stands for guests, choose another user column."
            )
    if not len(rows := users.rows_with(chosen)):
        return users, notes
    content = pd.DataFrame({"item": items.ids.take(items.codes[rows]).to_pylist(), "rating": rating[rows]})
    content = content.assign(
        time=0 if time is None else time[rows], user=users.ids.take(users.codes[rows]).to_pylist()
    )
    copy = content.groupby(list(content), dropna=False).cumcount()
    boxes = pd.Series(_mailboxes(mail, rows))
    marks = np.where(boxes != "", _marks(boxes), _marks(content.assign(copy=copy)))
    names = pa.array(content["user"] + " #" + pd.Series(marks).map("{:012x}".format), pa.large_string())
    codes = users.codes.copy()
    codes[rows] = len(users.ids) + np.arange(len(rows))
    everyone = Coded(pa.concat_arrays([users.ids, names]), codes).keeping(np.arange(len(codes)))
    notes.append(
        f"{counted(len(rows), 'rating')} came under a placeholder such as '{content['user'].min()}'. "
        f"Each {'mailbox ' * bool(boxes.any())}counts as a different account."
    )
    return everyone.renamed(everyone.ids), notes


def _mailboxes(mail: Detail | None, rows: Ints) -> list[str]:
    """Empty where there is none, or only a domain."""
    if mail is None:
        return [""] * len(rows)
    written = pc.utf8_lower(mail.at(rows))
    return list(pc.if_else(pc.match_substring_regex(written, ".@"), written, "").fill_null("").to_pylist())


def _marks(content: pd.DataFrame | pd.Series[str]) -> Ints:
    return np.asarray(pd.util.hash_pandas_object(content, index=False).to_numpy() >> np.uint64(16))


def _place_of(name: str, sorted_ids: pa.Array) -> int | None:
    place = bisect_left(sorted_ids, name, key=lambda cell: cell.as_py())
    return place if place < len(sorted_ids) and sorted_ids[place].as_py() == name else None
