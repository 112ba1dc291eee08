"""The questions about the values that a crowd gave."""

import numpy as np

from detectcore.arrays import Floats
from detectcore.cache import stage
from detectcore.log.model import NUKE, PUSH, RatingLog
from detectcore.methods.auto.crowd import AGAINST, EXTREME, MILD, NEUTRAL, STANCES, Crowd, shares, stances
from detectcore.methods.auto.vetting.answer import FANS, HONEST, ORDERED, Answer, fit
from detectcore.wording import about, counted

_SLIP = 0.005  # the share of a campaign's ratings that stray from its orders
# For each stance, the shares of it that campaigns order, and how many do. The rest give it as fans would.
_ORDERS = {
    AGAINST: {_SLIP: 0.99},
    NEUTRAL: {_SLIP: 0.8, 0.2: 0.15},  # some muddy their trail
    MILD: {_SLIP: 0.45, 0.15: 0.2, 1 - _SLIP: 0.05},
}
_PRIOR_RATINGS = 6  # the log's habits weigh as much as this many of the targets' other ratings
_MOST_A_TARGET = 5.0  # and less where few have other raters: one disputed part does not damn a whole box set
# The stars by which a crowd outdoes an item's other raters, and the variance of that among crowds.
_FANS_GAP, _FANS_VARIANCE = 0.4, 0.1
_LEAST_CAMPAIGN_GAP, _CAMPAIGN_VARIANCE = 1.0, 0.25


def one_voice(crowd: Crowd) -> Answer:
    """Do they dissent less, and vary less, than fans of these items would?"""
    rater, stance = crowd.rater[crowd.inside], crowd.stance[crowd.inside]
    weight = np.bincount(rater)[rater] ** -0.5  # one account's values are far from independent
    seen = np.bincount(stance, weight, len(STANCES)).astype(float)
    sides = np.bincount(crowd.aim[crowd.inside] == PUSH, minlength=2)
    usual = np.average(_habits(crowd.log)[0], axis=0, weights=sides)
    others = np.bincount(crowd.stance[crowd.outside], minlength=len(STANCES)) + _PRIOR_RATINGS * usual
    others /= others.sum()
    bystanders = np.average(1 - crowd.took_part[rater], weights=weight) * others
    concentration = HONEST * np.sqrt(max(len(crowd.first) / 3, 1))  # the items' quirks cancel out over many
    # Fans may follow these items' other raters, or may just rate as people do in this log.
    ratio = min(_ordered(seen, raters, bystanders, concentration) for raters in (others, usual))
    return Answer(
        ratio,
        f"Counting everyone who came with them, {(stance < MILD).sum():,} of "
        f"{counted(len(stance), 'rating')} are middling or the other way, where other raters would give "
        f"{about(len(stance) * others[:MILD].sum())} such. {(stance == EXTREME).sum():,} are at the very end "
        "of the scale.",
    )


def _ordered(seen: Floats, raters: Floats, bystanders: Floats, concentration: float) -> float:
    """The log-likelihood ratio of these counts of each stance: given to order, or by such raters' fans."""
    fans, ratio = raters * np.exp(FANS * np.arange(len(STANCES))), 0.0
    for stance, orders in _ORDERS.items():
        ordered, how_many = np.array(list(orders.items())).T
        among = float(seen[stance:].sum())
        as_fans = fit(seen[stance], among, fans[stance] / fans[stance:].sum(), concentration)
        as_ordered = fit(seen[stance], among, ordered + bystanders[stance], ORDERED)
        ratio += np.log(how_many @ np.exp(np.minimum(as_ordered - as_fans, 100)) + 1 - how_many.sum())
    return float(ratio)


def contradicted(crowd: Crowd) -> Answer:
    """Do the others rate these items as ordinary ones, or nearly as the crowd does?"""
    log, size = crowd.log, len(crowd.first)
    ours, theirs = (np.bincount(crowd.target, part, size) for part in (crowd.inside, crowd.outside))
    if not (ours * theirs).any():
        return Answer(0, "No independent account has rated these items.")
    # Each target counts by the lesser of its two sides, so that a much-rated one cannot speak for the rest.
    both = np.maximum(ours + theirs, 1)
    own, other = crowd.inside * (theirs / both)[crowd.target], crowd.outside * (ours / both)[crowd.target]
    _, mean, variance = _habits(log)
    toward = (log.stars[crowd.ratings] - mean) * crowd.aim
    given = np.average(toward, weights=own)
    gap, noise = (
        given - np.average(toward, weights=other),
        float(variance * np.square(other).sum() / other.sum() ** 2),
    )
    ratio = _normal(min(gap - max(given, _LEAST_CAMPAIGN_GAP), 0), _CAMPAIGN_VARIANCE + noise)
    ratio -= _normal(max(gap - _FANS_GAP, 0), _FANS_VARIANCE + noise)
    witnessed = (ours * theirs) > 0
    ratio = min(ratio, _MOST_A_TARGET * witnessed.sum() * ours[witnessed].sum() / ours.sum())
    rating, said = log.rating[crowd.ratings], []
    for aim, deed in ((PUSH, "pushed up"), (NUKE, "pulled down")):
        mine, rest = (rating[(weight > 0) & (crowd.aim == aim)] for weight in (own, other))
        if len(rest):
            said.append(
                f"What they {deed} averages {rest.mean():.1f} in {counted(len(rest), 'independent rating')}, "
                f"against their {mine.mean():.1f}."
            )
    return Answer(ratio, " ".join(said))


@stage
def _habits(log: RatingLog) -> tuple[Floats, float, float]:
    """The log's share of each stance, for NUKE and for PUSH; and the mean and variance of its stars."""
    usual = np.array([shares(stances(log, slice(None), aim), len(STANCES)) for aim in (NUKE, PUSH)])
    return usual, float(log.stars.mean()), float(log.stars.var()) + _FANS_VARIANCE


def _normal(distance: float, variance: float) -> float:
    return float(-(distance**2 / variance + np.log(variance)) / 2)
