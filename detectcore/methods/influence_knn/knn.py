"""The KNN detector of Mobasher et al. (2007): the baseline of the influence paper."""

from collections import Counter
from dataclasses import replace

import numpy as np

from detectcore import wording
from detectcore.arrays import Bools, Floats, Ints, mean_by
from detectcore.cache import stage
from detectcore.log.model import RatingLog
from detectcore.methods.contract import UNLABELLED, Assessment, Task
from detectcore.methods.influence_knn.profile_classifier import Verdicts, classify, training_attributes
from detectcore.methods.influence_knn.simulated import FEWEST_RATINGS, simulated_attackers

_UNVOTED = 0.01  # users with no attacker among their neighbours are ranked below this, by resemblance
_FOLDS, _FOLD_SAMPLE = 3, 30_000
_ASKED_FOR = 20, 100  # the fewest and the most users to label when no number is given


def assess(task: Task, admitted: Bools | None = None) -> Assessment:
    """`admitted` limits the users and then the simulated attackers that take part; by default all do.

    A label sways which of its user's neighbours count as genuine, and through them that user's own score.
    So each labelled user is judged in a run that goes without a fold of the labels, theirs among them.
    """
    admitted = _everyone(task) if admitted is None else admitted
    fold = np.zeros(task.log.n_users, dtype=np.int8)
    by_kind = task.labelled[np.argsort(task.labels[task.labelled], kind="stable")]
    fold[by_kind] = 1 + np.arange(len(by_kind)) % _FOLDS
    runs = [_assessed(task, admitted)]
    company = _company(task, admitted, runs[0])
    for number in range(1, fold.max() + 1):
        runs.append(
            _assessed(replace(task, labels=np.where(fold == number, UNLABELLED, task.labels)), company)
        )

    def explain(users: Ints) -> list[str]:
        reasons = [iter(run.explain(users[fold[users] == number])) for number, run in enumerate(runs)]
        return [next(reasons[number]) for number in fold[users]]

    score, assessed = (
        np.choose(fold, [run.score for run in runs]),
        np.choose(fold, [run.assessed for run in runs]),
    )
    return Assessment(score, assessed, explain, notes=runs[0].notes)


def _company(task: Task, admitted: Bools, whole: Assessment) -> Bools:
    """A fold's run is for the labelled users alone. Of a large log it needs only suspects and a sample."""
    others = np.flatnonzero(whole.assessed & (whole.score <= _UNVOTED / 2) & (task.labels == UNLABELLED))
    company = admitted.copy()
    company[np.random.default_rng(task.seed).permutation(others)[_FOLD_SAMPLE:]] = False
    return company


def _assessed(task: Task, admitted: Bools) -> Assessment:
    log, verdicts = task.log, _verdicts(task, admitted)
    row = np.full(log.n_users, -1)
    row[verdicts.users] = np.arange(len(verdicts.users))

    def explain(users: Ints) -> list[str]:
        models = simulated_attackers(log, task.seed).models
        return [_reason(task, verdicts, models, user, row[user]) for user in users.tolist()]

    notes = (*training_attributes(log, task.seed).notes, *verdicts.notes)
    score = np.maximum(verdicts.score, _UNVOTED * verdicts.resemblance)
    return Assessment(np.append(score, 0.0)[row], row >= 0, explain, notes=notes)


def suggest(task: Task, n: int | None, admitted: Bools | None = None) -> Ints:
    """Users on whom the neighbours are split, then the other suspects, then the nearest to an attack."""
    verdicts = _verdicts(task, _everyone(task) if admitted is None else admitted)
    unlabelled = task.labels[verdicts.users] == UNLABELLED
    score, resemblance = verdicts.score[unlabelled], verdicts.resemblance[unlabelled]
    order = np.lexsort((-resemblance, score == 0, np.abs(score - 0.5)))
    wanted = int(np.clip(np.count_nonzero(score), *_ASKED_FOR)) if n is None else n
    return np.asarray(verdicts.users[unlabelled][order[:wanted]])


def _everyone(task: Task) -> Bools:
    return np.ones(task.log.n_users + len(simulated_attackers(task.log, task.seed).models), dtype=bool)


def _verdicts(task: Task, admitted: Bools) -> Verdicts:
    return classify(task.log, task.labels, admitted, task.settings.neighbours, task.seed)


def _reason(task: Task, verdicts: Verdicts, models: tuple[str, ...], user: int, row: int) -> str:
    log, k = task.log, task.settings.neighbours
    length = log.user_count[user]
    if length < FEWEST_RATINGS:
        return f"Not assessed: has {wording.counted(length, 'rating')}, and {FEWEST_RATINGS} are needed."
    if row < 0:
        return (
            f"Not assessed: too few other accounts can be compared to find {wording.counted(k, 'neighbour')}."
        )
    seats = verdicts.seats[row]
    kinds = Counter(
        "labelled" if example < log.n_users else f"simulated {models[example - log.n_users]}"
        for example in verdicts.attackers[row, :seats].tolist()
    )
    which = f" ({', '.join(f'{count} {kind}' for kind, count in kinds.most_common())})" if seats else ""
    (raters, gap), usual = _habits(log)
    return (
        f"Attacks make up {seats} of the {wording.counted(k, 'most similar profile')}{which}. "
        f"Rated {length:,} items (typical: {usual[0]:,.0f}), which average {raters[user]:,.0f} ratings "
        f"each (typical: {usual[1]:,.0f}), and is on average {gap[user]:.2f} from their means (typical: "
        f"{usual[2]:.2f}). {verdicts.targets.sentence(log, user)}"
    ).strip()


@stage
def _habits(log: RatingLog) -> tuple[Floats, Floats]:
    """What the main attributes are made of, in terms that can be checked in the log.

    For each user, their items' mean number of ratings and their mean gap from the items' means as written.
    Then the median assessable user's number of ratings, and those two.
    """
    gap = np.abs(log.stars - log.item_mean[log.item]) * (log.scale[1] - log.scale[0]) / 4
    habits = np.stack([mean_by(log.user, values, log.n_users) for values in (log.item_count[log.item], gap)])
    assessable = log.user_count >= FEWEST_RATINGS
    return habits, np.median([log.user_count[assessable], *habits[:, assessable]], axis=1)
