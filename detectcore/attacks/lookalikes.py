"""The honest patterns that look like attacks, by name."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from detectcore.errors import DetectcoreError

if TYPE_CHECKING:
    from detectcore.log.model import RatingLog


class Lookalike(NamedTuple):
    description: str
    function: str
    """Named and not imported, so that the command line can list the table without loading NumPy."""


LOOKALIKES = {
    "weekly-show": Lookalike("Regulars follow a new weekly show", "fans:with_weekly_show"),
    "trilogy": Lookalike("Regulars rate a new trilogy in one sitting", "fans:with_trilogy"),
    "box-set": Lookalike("A box set is rated in one sitting", "fans:with_box_set"),
    "collectors": Lookalike("Collectors rate most of a toy line", "fans:with_collectors"),
    "book-club": Lookalike("A club rates one little-known item a month", "fans:with_book_club"),
    "completists": Lookalike("People rate the whole catalogue", "fans:with_completists"),
    "warnings": Lookalike("Traders warn against a scammer", "fans:with_warnings"),
    "twins": Lookalike("A product's variants show the same reviews", "innocent:with_twins"),
    "small-twins": Lookalike("Variants share a few reviews", "innocent:with_small_twins"),
    "platforms": Lookalike("Players repost a review for each platform", "innocent:with_platforms"),
    "signup-list": Lookalike("Newcomers are shown the same five items", "innocent:with_welcome"),
    "launch": Lookalike("A new item meets a rush of customers", "innocent:with_launch"),
    "invitation": Lookalike("A seller asks past buyers for reviews", "innocent:with_invitation"),
    "giveaway": Lookalike("Regulars review free samples of new items", "innocent:with_giveaway"),
    "protest": Lookalike("A crowd sinks a well-known item in three days", "innocent:with_protest"),
    "import": Lookalike("Reviews from another site arrive at one moment", "innocent:with_import"),
}
SHARING = {
    "families": Lookalike("Relatives praise the same purchase from one device", "sharing:with_families"),
    "office": Lookalike("Colleagues rate their supplier from work", "sharing:with_office"),
    "review-tablet": Lookalike("Customers review on the shop's own tablet", "sharing:with_tablet"),
    "local-shop": Lookalike("A shop's customers share the town's provider", "sharing:with_local_shop"),
    "meme": Lookalike("Fans of one item paste the same joke", "sharing:with_meme"),
    "bad-batch": Lookalike("Buyers report one defect in much the same words", "sharing:with_bad_batch"),
}
"""These live in the optional columns, and give a log those that it lacks."""
LOOKALIKES |= SHARING


def with_lookalikes(log: RatingLog, names: Iterable[str] | None = None, seed: int = 0) -> RatingLog:
    """A copy of the log with these patterns in it. Repeat a name for several.

    By default all of them, but those in SHARING only if the log has optional columns.
    """
    import numpy as np

    from detectcore.attacks.columns import with_columns

    random = np.random.default_rng(seed)
    names = [name for name in LOOKALIKES if log.details or name not in SHARING] if names is None else [*names]
    if SHARING.keys() & names:
        log = with_columns(log, seed)
    for name in names:
        if name not in LOOKALIKES:
            raise DetectcoreError(f"There is no lookalike {name!r}: choose from {', '.join(LOOKALIKES)}.")
        log, _ = resolve_name(f"detectcore.attacks.{LOOKALIKES[name].function}")(log, random=random)
    return log
