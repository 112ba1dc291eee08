"""Add up the answers.

Fans of a series, and newcomers shown one list, also share votes far beyond chance. What they seldom show is
two of these at once: one voice, other raters who contradict them, a sudden interest in old items, accounts
with no life of their own. The sum is Fellegi and Sunter's (1969): a yes adds the log of how much oftener
campaigns than honest crowds give it, and a no likewise, so no single answer can decide.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from detectcore.arrays import Floats
from detectcore.methods.auto.candidate import FARM
from detectcore.methods.auto.crowd import Crowd
from detectcore.methods.auto.vetting import circumstances, values
from detectcore.methods.auto.vetting.answer import CLEAR, RESOUNDING, Answer

_CAMPAIGN_SHARE = 0.08  # of the crowds that are no coincidence, until a log shows fewer
# The further a crowd falls short of this size, the likelier it is friends; or, where it shares only devices,
# networks or words, colleagues or a chance part of a larger crowd.
_CIRCLE, _OFFICE = 15, 60
_PAIR = 0.1  # two items rated alike are mostly one thing: a bundle, or a game on two platforms
_PLAINLY = 2.5  # log odds; about one clear no
_SECOND_SIGN = 0.7  # odds of two to one
_PRIOR_CROWDS = 20  # the shares in QUESTIONS weigh as much as this many of the log's own crowds
_CLEARLY_HONEST = -3.0  # log odds; doubtful crowds must not set the standard for each other
# People's tastes are alike in ways that no shuffle keeps. That can give a crowd this much evidence, and one
# that lasts for half the log this much more: outright, for each target and for each rating.
_LUCK, _LASTING_LUCK = 3.0, (6.0, 1.5, 0.15)
_EVIDENCE_FOR_ODDS = 3.0  # it takes this much evidence past luck to earn one unit of log odds


class Question(NamedTuple):
    words: str
    ask: Callable[[Crowd], Answer]
    campaigns: float
    """The share of campaigns for which the answer is yes."""
    honest: float
    """The same for honest crowds, until the log's own crowds show otherwise."""
    about_values: bool = False
    resounding: float = 0
    """What a resounding yes adds or, if negative, a resounding no: the other side gives it only faintly."""


_VOICE = Question(
    "Do they speak with one voice?", values.one_voice, 0.93, 0.07, about_values=True, resounding=1
)
_SUDDEN = Question("Was it sudden, on items with a past?", circumstances.sudden, 0.5, 0.02)
HISTORY = Question("Do the accounts lack an ordinary history?", circumstances.made_for_it, 0.6, 0.04)
QUESTIONS = (
    _VOICE,
    Question("Do other raters contradict them?", values.contradicted, 0.8, 0.05, about_values=True),
    _SUDDEN,
    HISTORY,
    Question(
        "Do they share several devices, networks, mailboxes or wordings?", circumstances.many_ties, 0.8, 0.2
    ),
    Question(
        "Is there no series or shared taste to explain it?", circumstances.unrelated, 0.95, 0.3, resounding=-2
    ),
)


def ask(crowd: Crowd) -> list[Answer]:
    return [question.ask(crowd) for question in QUESTIONS]


def weigh(crowds: Sequence[Crowd], answers: Sequence[Sequence[Answer]]) -> Floats:
    """Each crowd's log odds of being a campaign.

    The log's own crowds show how often honest ones say yes here, and how rare campaigns are among them. So
    the more honest crowds a log has, the more it takes to accuse one: false accusations do not grow with it.
    """
    ratios = np.array([[answer.ratio for answer in row] for row in answers]).reshape(-1, len(QUESTIONS))
    campaigns, usual = np.array([(question.campaigns, question.honest) for question in QUESTIONS]).T
    about_values = np.array([question.about_values for question in QUESTIONS])
    earned = np.array([_past_luck(crowd) for crowd in crowds]) / _EVIDENCE_FOR_ODDS
    shape = np.log([_plausibility(crowd) for crowd in crowds])
    tied = np.array([crowd.kind == FARM for crowd in crowds], dtype=bool)
    voice, gradual = ratios[:, QUESTIONS.index(_VOICE)], ratios[:, QUESTIONS.index(_SUDDEN)] < -0.5
    resounding = np.array([question.resounding for question in QUESTIONS])
    beyond = resounding * np.interp(ratios * np.sign(resounding), (CLEAR, RESOUNDING), (0, 1))
    honest, share = usual, _CAMPAIGN_SHARE
    for _ in range(8 if len(crowds) > 1 else 1):
        weights = _chance_of(ratios, campaigns) - _chance_of(ratios, honest) + beyond
        # A search picks accounts for their values. If it may have found mere luck, those prove nothing.
        said = weights[:, about_values].sum(axis=1)
        of_values = np.minimum(said, earned)
        odds: Floats = logit(share) + shape + of_values + weights[:, ~about_values].sum(axis=1)
        # Sharing a device or a network is at most a lead, unless they speak with one voice too.
        odds = np.where(tied & (voice < 0), np.minimum(odds, voice), odds)
        # Nor can circumstances outweigh ratings that are plainly like everyone else's.
        odds = np.minimum(odds, np.where(said < -_PLAINLY, said + _PLAINLY, np.inf))
        # Fans of something new can be unanimous, so there it takes a second sign.
        second = np.sort(weights[:, :-1], axis=1)[:, -2] - _SECOND_SIGN
        odds = np.where(gradual, np.minimum(odds, second), odds)
        witness = expit(_CLEARLY_HONEST - odds) * expit(earned - 1)
        yes = witness @ expit(ratios + logit(honest))
        honest = (yes + _PRIOR_CROWDS * usual) / (witness.sum() + _PRIOR_CROWDS)
        share = (float(expit(odds).sum()) + _PRIOR_CROWDS * _CAMPAIGN_SHARE) / (len(odds) + _PRIOR_CROWDS)
        share = min(share, _CAMPAIGN_SHARE)  # one campaign is no reason to accuse the next crowd
    return odds


def _plausibility(crowd: Crowd) -> float:
    pair = len(crowd.first) == 2 and crowd.aim[0] == crowd.aim[-1]
    return min(len(crowd.members) / (_OFFICE if crowd.kind == FARM else _CIRCLE), 1) * (_PAIR if pair else 1)


def _past_luck(crowd: Crowd) -> float:
    lasting = min(2 * crowd.timeline.traffic(crowd.first, crowd.last).mean() / len(crowd.log), 1)
    return float(
        crowd.evidence - _LUCK - lasting * np.dot(_LASTING_LUCK, (1, len(crowd.first), len(crowd.accused)))
    )


def _chance_of(ratios: Floats, yes: Floats) -> Floats:
    """The log-likelihood of what was seen, where this share of crowds would answer yes."""
    return np.asarray(np.logaddexp(np.log(yes) + ratios, np.log1p(-yes)))
