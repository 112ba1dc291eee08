"""The questions about when a crowd came, who is in it and what it went for."""

import numpy as np
from scipy.special import expit, logit

from detectcore.arrays import offsets
from detectcore.chance import NOTABLE, surprise
from detectcore.log import traces
from detectcore.methods.auto.candidate import LONGEST_RUSH, POOL
from detectcore.methods.auto.crowd import MILD, Crowd
from detectcore.methods.auto.vetting.answer import FANS, HONEST, RESOUNDING, VARIED, Answer, fit
from detectcore.wording import about, counted, listed

_RUSHED_IF_SUDDEN, _RUSHED_OTHERWISE, _TELLING_TARGETS = 0.65, 0.1, 5
_MARKED_IF_MADE = 0.85  # of the accounts that were made for a job bear any one mark of it
# In log odds, how much oftener than chance people rate two items: any two, and two parts of a series.
_ANY_TWO, _SERIES, _LEAST_IN_SERIES = 0.7, 2.7, 0.3
_STRANGERS, _TASTE = 2.0, 1.5  # the ratio where nothing else is shared, and what shared taste takes off it
_SAME_PEOPLE = 0.7  # an office's address and its mail domain are one trace
_SEVERAL, _ONE_PLACE = 4, 2  # a trace counts in full from four accounts on, and one place can leave two
_SAMPLE = 100


def sudden(crowd: Crowd) -> Answer:
    """Did they come all at once to items that had been quiet? A new item draws a rush anyway."""
    log, timeline, first, last = crowd.log, crowd.timeline, crowd.first, crowd.last
    if timeline.n_steps == 1:
        return Answer(0, "The log has no times.")
    born = np.full(len(first), timeline.n_steps, timeline.step.dtype)
    # Whoever rated several of them as the crowd did is an ally or a fan, and shows no quiet past.
    alike = crowd.stance >= MILD
    quiet = ~crowd.inside & ~(alike & (np.bincount(crowd.rater, alike) > 1)[crowd.rater])
    np.minimum.at(born, crowd.target[quiet], timeline.step[crowd.ratings[quiet]])
    old = first - born >= np.minimum(last - first + 1, timeline.n_steps / 8)
    old |= timeline.rated_before[born] < len(log) / 20  # what is rated as the log begins was there before
    theirs = timeline.step[log.ratings_by(crowd.participants)]
    rated_before = timeline.rated_before - offsets(np.bincount(theirs, minlength=timeline.n_steps))
    traffic = rated_before[last + 1] - rated_before[first]
    rest = rated_before[-1] - rated_before[np.minimum(born, first)] - traffic
    seen, all_then, away = (
        np.bincount(crowd.target, part, len(first)) for part in (crowd.inside, crowd.during, ~crowd.during)
    )
    usual, brief = (away + 0.5) / (rest + 1) * traffic, last - first < LONGEST_RUSH
    rushed = old & brief & (surprise(all_then, np.maximum(usual, all_then - seen) + 0.1) > NOTABLE)
    # A short log may have too little else to compare with.
    told = rushed | ~brief | (traffic < np.where(old, rest, len(log) / 2))
    yes, no = _RUSHED_IF_SUDDEN / _RUSHED_OTHERWISE, (1 - _RUSHED_IF_SUDDEN) / (1 - _RUSHED_OTHERWISE)
    ratio = float(np.log(np.where(rushed, yes, no))[told].sum() * min(1, _TELLING_TARGETS / len(first)))
    if not (old & brief).any():
        return Answer(
            ratio, "The items were new then." if brief.any() else "It went on for over half a year."
        )
    return Answer(
        ratio,
        f"They gave {counted(seen[old].sum(), 'rating')} to items with a past, which would usually get "
        f"{about(usual[old].sum())} in that time.",
    )


def made_for_it(crowd: Crowd) -> Answer:
    """Do the accounts lack the history that accounts usually have here?"""
    hits = np.bincount(crowd.rater[crowd.inside])
    users = np.flatnonzero(hits)
    signs = crowd.histories.signs(crowd.raters[users], hits[users], crowd.span)
    seen, usual = np.array([(sign.has.sum(), sign.usual.mean()) for sign in signs]).T
    ratios = fit(seen, len(users), np.maximum(usual, _MARKED_IF_MADE), HONEST)
    ratios -= fit(seen, len(users), expit(logit(usual) + FANS), HONEST)
    best = int(ratios.argmax())
    return Answer(
        float(np.logaddexp.reduce(ratios) - np.log(len(signs))),
        f"Counting everyone who came with them, {seen[best]:,.0f} of {len(users):,} "
        f"{signs[best].words}, as do {usual[best]:.0%} of similar accounts.",
    )


def many_ties(crowd: Crowd) -> Answer:
    """Do they share more than one office, shop or joke would explain? Sharing nothing clears no one."""
    log, separate = crowd.log, list[set[int]]()
    for trace in crowd.traces[:_SAMPLE]:
        carriers, nested = set(log.user[trace.ratings].tolist()), trace.kind in traces.WITHIN
        if all(
            len(carriers & other) < _SAME_PEOPLE * len(carriers if nested else carriers | other)
            for other in separate
        ):
            separate.append(carriers)
    tied = len({user for trace in crowd.traces for user in log.user[trace.ratings].tolist()})
    if 2 * tied < len(crowd.members):
        return Answer(
            0, f"{tied:,} of them share a rare trace." if log.details else "The log has no such columns."
        )
    count = sum(min(len(carriers) / _SEVERAL, 1) ** 2 for carriers in separate)
    kinds = listed(dict.fromkeys(traces.name(trace.kind) for trace in crowd.traces), 8)
    return Answer(
        float(NOTABLE * np.log(count / _ONE_PLACE)),
        f"{tied:,} of the {len(crowd.members):,} share a rare trace ({kinds}). By who has them, those "
        f"come to {counted(len(separate), 'separate tie')}.",
    )


def unrelated(crowd: Crowd) -> Answer:
    """Is there neither a series nor a taste to bring these accounts to these items?"""
    series = _no_series(crowd)
    return series if series.ratio < -RESOUNDING else min(series, _no_shared_taste(crowd))


def _no_series(crowd: Crowd) -> Answer:
    log, timeline = crowd.log, crowd.timeline
    # Those who voted as the crowd did, when it did, may be its allies.
    apart = crowd.outside & ~(crowd.during & (crowd.stance >= MILD) & (timeline.n_steps > 1))
    # Whoever took several of a pool's jobs is counted in it, so its outsiders show nothing.
    if len(crowd.first) < 2 or crowd.kind == POOL or not apart.any():
        return Answer(0, "No other raters show whether the items belong together.")
    rater, target = crowd.rater[apart], crowd.target[apart]
    share, user = np.bincount(target) / len(log), crowd.raters[rater]
    expected = -np.expm1(-(log.user_count[user] - 1) * timeline.reach[user] * (share.sum() - share[target]))
    seen, by_chance = (np.bincount(rater)[rater] > 1).sum(), logit(expected.mean().clip(0.003, 0.99))
    # Whoever rated two is counted at both, and one such account may be anyone.
    counts = max(seen / 2 - 1, min(seen / 2, expected.sum() / 2)), len(rater) / 2
    ratio = fit(*counts, expit(by_chance + _ANY_TWO), HONEST)
    ratio -= fit(*counts, max(expit(by_chance + _SERIES), _LEAST_IN_SERIES), VARIED)
    return Answer(
        float(ratio),
        f"Of {counted(len(rater), 'other rating')}, {seen:,} came from accounts that rated more than one of "
        f"these items, where chance would give {about(expected.sum())}.",
    )


def _no_shared_taste(crowd: Crowd) -> Answer:
    log, timeline = crowd.log, crowd.timeline
    users = crowd.participants[:: len(crowd.participants) // _SAMPLE + 1]
    elsewhere = log.ratings_by(users)
    elsewhere = elsewhere[~np.isin(log.item[elsewhere], log.item[crowd.ratings[crowd.inside]])]
    if not len(elsewhere):
        return Answer(_STRANGERS, "They have rated nothing else.")
    items, item, seen = np.unique(log.item[elsewhere], return_inverse=True, return_counts=True)
    # An item that they agree on may be one more target.
    disputed = (np.abs(np.bincount(item, log.side[elsewhere])) < seen) & (seen > 1)
    items, seen = items[disputed], seen[disputed]
    first, last = np.percentile(timeline.step[elsewhere], [[5], [95]]).astype(int)
    share = np.maximum(
        (timeline.rated(items, first, last) - seen) / timeline.traffic(first, last),
        # Cover ratings are often drawn evenly, and then coincide on obscure items.
        np.maximum((log.item_count[items] - seen + 1) / len(log), 1 / log.n_items),
    )
    expected = -len(users) * np.expm1(-share * timeline.reach[log.user[elsewhere]].sum() / len(users))
    excess = np.maximum(surprise(seen - 1, expected) - NOTABLE, 0)
    return Answer(
        float(_STRANGERS - _TASTE * excess.sum() / len(users)),
        f"They share {counted((excess > 0).sum(), 'other item')} beyond chance without agreeing on a rating."
        if excess.any()
        else "They have no other items in common beyond chance.",
    )
