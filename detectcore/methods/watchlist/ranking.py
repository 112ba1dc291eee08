"""Items and sellers by how far probably fake ratings moved their mean."""

import numpy as np
import pandas as pd

from detectcore import wording
from detectcore.arrays import Floats, Ints
from detectcore.log.details import SELLER
from detectcore.log.model import NUKE, PUSH, RatingLog
from detectcore.methods.watchlist.fakes import CERTAIN, INCIDENTS, LEADS, THROWAWAYS, Fakes

_SMALL = 20  # ratings; a share of fewer says little
_CLEAR = 0.5  # stars × √ratings: about half the standard error of an honest mean
_DOUBT = 10  # average ratings that join the honest ones in ranking, so that a lone one cannot decide
_UNSEEN = 0.05  # of a lift: for fakes that no count shows, such as middling ones
_CAUSES = {
    CERTAIN: "{} from flagged accounts or confirmed cases",
    THROWAWAYS: "{} for an excess of extreme ratings by one-rating accounts",
    LEADS: "{} for its leads",
    INCIDENTS: "{} for its incidents",
}
_MISSED = "{} more above its usual pace at that time"
_NOTHING = "Nothing stands out."


def item_watchlist(log: RatingLog, fakes: Fakes, by_flagged: Ints) -> pd.DataFrame:
    return _watchlist(log, fakes, by_flagged, "item", log.item, log.items)


def seller_watchlist(log: RatingLog, fakes: Fakes, by_flagged: Ints) -> pd.DataFrame:
    """Empty for a log without sellers."""
    detail = log.details.get(SELLER)
    codes, ids = (detail.codes, detail.values.to_pandas()) if detail else (np.full(len(log), -1), [])
    return _watchlist(log, fakes, by_flagged, SELLER, codes, pd.Index(ids, dtype="str"))


def _watchlist(
    log: RatingLog, fakes: Fakes, by_flagged: Ints, name: str, subject: Ints, ids: pd.Index[str]
) -> pd.DataFrame:
    """Those clearly moved come first, by its least size times the root of their ratings, so
    that neither size nor noise wins. The others follow by their share of suspect ratings."""

    def total(ratings: Ints | slice, values: Floats | None = None) -> Floats:
        return np.bincount(subject[ratings] + 1, values, len(ids) + 1)[1:].astype(float)

    count, given, overall = total(slice(None)), total(slice(None), log.rating), log.rating.mean()
    mean = given / np.maximum(count, 1)

    def lift(ratings: Ints, chance: Floats, doubt: float = 0) -> Floats:
        removed = total(ratings, chance)
        # Where no honest rating is left, the log's mean stands in.
        weight = 0.05 * np.minimum(removed, 1) + doubt * removed / np.maximum(count, 1) + 1e-12
        without: Floats = (given - total(ratings, chance * log.rating[ratings]) + weight * overall) / (
            count - removed + weight
        )
        return mean - without

    at, (low, expected, high) = fakes.ratings, fakes.chance
    up, suspect, moved = log.side[at] == PUSH, total(at, expected), lift(at, expected)
    ends = [moved, lift(at, np.where(up, low, high)), lift(at, np.where(up, high, low))]
    # A flagged account's cover ratings are fake too, though they aim at nothing.
    ends.append(
        lift(by_flagged, np.ones(len(by_flagged))) + moved - lift(at, 1.0 * (fakes.source == CERTAIN))
    )
    sure = [low * (log.side[at] == side) for side in (PUSH, NUKE)]
    least = sum(np.abs(lift(at, chance, _DOUBT)) * (total(at, chance) >= 2) for chance in sure)
    weight = least * np.sqrt(count) * 4 / np.ptp(log.scale)
    order = np.lexsort((-suspect / (count + _SMALL), -np.where(weight >= _CLEAR, weight, 0)))
    order = order[count[order] > 0]
    parts = np.column_stack(
        [total(at, (expected - fakes.missed) * (fakes.source == source)) for source in _CAUSES]
        + [total(at, fakes.missed)]
    )
    reasons, told = np.full(len(ids), _NOTHING, dtype=object), np.flatnonzero(suspect >= 0.5)
    reasons[told] = list(map(_reason, count[told], suspect[told], parts[told].tolist(), strict=True))
    table = {
        "suspect_ratings": np.rint(suspect).astype(int),
        "mean": mean,
        "mean_without": mean - moved,
        "lift": moved,
        "low": np.min(ends, axis=0) - _UNSEEN * np.abs(moved),
        "high": np.max(ends, axis=0) + _UNSEEN * np.abs(moved),
    }
    return pd.DataFrame(
        {
            name: ids.take(order),
            **{
                column: values[order] if column == "suspect_ratings" else values[order].round(4) + 0
                for column, values in table.items()
            },
            "reason": pd.array(reasons[order], dtype="str"),
        }
    )


def _reason(count: float, suspect: float, parts: list[float]) -> str:
    """The parts are expectations, so a lead or an incident counts for a fraction of its ratings."""
    most = max(parts[:-1])
    named = zip(parts, (*_CAUSES.values(), _MISSED), strict=True)
    causes = [
        cause.format(f"{max(part, 1):,.0f}") for part, cause in named if part >= 0.5 or part == most > 0
    ]
    ratings = wording.counted(count, "rating")
    return f"About {max(suspect, 1):,.0f} of its {ratings} look fake: {'; '.join(causes)}."
