"""The default detector: campaigns with no labels, and a learner over behaviour once there are some."""

import numpy as np
from scipy.special import expit

from detectcore.arrays import Ints
from detectcore.cache import ahead
from detectcore.methods.auto.campaigns import Finding, could_be_tied, findings
from detectcore.methods.auto.learner import learn
from detectcore.methods.auto.opinion import Opinion, opinion_of, without_bystanders
from detectcore.methods.auto.questions import finding_questions, learner_questions
from detectcore.methods.auto.reasons import Evidence
from detectcore.methods.auto.support import accusations, support_notes
from detectcore.methods.auto.suspicion import suspicion
from detectcore.methods.auto.workforce import workforce
from detectcore.methods.contract import UNLABELLED, Assessment, Task

_BATCH = 20
_MOST_ABOUT_FINDINGS = 15
_MOST_LEADS = 25
_STEEPNESS = 4
# The wrong verdicts that a question about a finding should mend. A learner that flags has more at stake:
# its nth label mends about _LEARNERS_GAIN / n.
_WORTH_ASKING, _LEARNERS_GAIN = 0.2, 250


def assess(task: Task) -> Assessment:
    """A user reaches 0.5 as a campaign's member, or when the learner has support. The rest are ranked."""
    evidence = _evidence(task)
    opinion, estimate, accused = evidence.opinion, evidence.learned.estimate, evidence.accused
    chance = expit(_STEEPNESS * (estimate + opinion.score * ~opinion.in_campaign))
    score = np.maximum(np.where(accused, chance, chance / (1 + chance)), opinion.score * opinion.in_campaign)
    assessed = task.log.user_count > 0
    in_finding = opinion.finding_of >= 0
    return Assessment(
        score=score * assessed,
        assessed=assessed,
        explain=evidence.explain,
        groups=[
            finding for finding, sure in zip(opinion.findings, opinion.confidence, strict=True) if sure >= 0.5
        ],
        leads=_leads(opinion),
        notes=support_notes(task.labels, accused, opinion.in_campaign),
        flaggable=int((could_be_tied(task.log) | in_finding).sum()),
    )


def suggest(task: Task, n: int | None) -> Ints:
    """Members of doubtful findings, for up to half of the batch; then those who teach the learner most."""
    evidence, n = _evidence(task), _BATCH if n is None else n
    flags = bool(evidence.accused.any())
    worth = max(_WORTH_ASKING, flags * _LEARNERS_GAIN / (len(task.labelled) + 1))
    most = min((n + 1) // 2, _MOST_ABOUT_FINDINGS)
    about_findings = finding_questions(evidence.opinion, task.labels, worth)[:most]
    is_open = (task.labels == UNLABELLED) & (task.log.user_count > 0)
    is_open[about_findings] = False
    if flags:  # the learner has its own verdicts to test, and cannot change those of a campaign's members
        is_open &= ~evidence.opinion.in_campaign
    room = n - len(about_findings)
    return np.append(
        about_findings, learner_questions(task, evidence.learned, np.flatnonzero(is_open), room, flags)
    )


def _leads(opinion: Opinion) -> list[Finding]:
    """The likeliest, leaving out those whose accounts are mostly flagged already."""
    doubtful = np.flatnonzero(opinion.confidence < 0.5)
    found = (
        opinion.findings[number]
        for number in doubtful[np.argsort(-opinion.confidence[doubtful], kind="stable")]
    )
    return [each for each in found if opinion.in_campaign[each.members].mean() < 0.5][:_MOST_LEADS]


def _evidence(task: Task) -> Evidence:
    log = task.log
    ahead(suspicion, log)  # much of the search for campaigns uses one core
    opinion = opinion_of(findings(log, task.settings.direction), task.labels)
    workers = workforce(log, opinion)
    learned = learn(log, task.labels, task.seed, workers.estimate if workers else None)
    accused = accusations(task, learned, opinion.in_campaign)
    if workers:
        accused |= (learned.estimate > 0) & workers.possible
    if accused.any():
        opinion = without_bystanders(opinion, task.labels, learned.estimate >= 0)
    return Evidence(log, task.labels, opinion, learned, workers, accused)
