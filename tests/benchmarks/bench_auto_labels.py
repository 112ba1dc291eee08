"""`auto` on the logs with real answers, and what labels add to it. Scored on the users it was not told."""

from itertools import product

import numpy as np
import pandas as pd

from detectcore import detect, suggest
from detectcore.attacks.attack import GROUP_MODELS, Attack
from detectcore.lab.metrics import evaluate
from detectcore.lab.protocol import asked_labels
from tests.benchmarks.datasets import attacked, disguised, real_answers, real_log
from tests.benchmarks.report import print_table

SEEDS = (7101, 7102, 7103)
DRAWS = range(7101, 7113)  # random labels vary far more from draw to draw
# The log, how many labels, how they are chosen, the figure and its target.
REAL = (
    ("amazon-cn", 0, "none", "auc", 0.88),
    ("amazon-cn", 20, "suggested", "f1", ""),
    ("amazon-cn", 50, "suggested", "f1", 0.91),
    ("amazon-cn", 100, "suggested", "f1", 0.93),
    ("amazon-cn", 250, "suggested", "f1", 0.955),
    ("amazon-cn", 50, "suggested at once", "f1", ""),
    ("amazon-cn", 250, "suggested at once", "f1", ""),
    ("amazon-cn", 50, "random", "f1", ""),
    ("yelpchi", 0, "none", "auc", 0.64),
    ("yelpchi", 20, "random", "auc", ""),
    ("yelpchi", 381, "random", "auc", 0.68),
    ("bitcoin", 0, "none", "auc", ""),
    ("bitcoin", 50, "random", "auc", 0.94),
)


def run(data):
    real_answers_table(data)
    planted_table(data)
    false_accusations_table(data)


def real_answers_table(data):
    rows = []
    for name, count, how, figure, target in REAL:
        figures = []
        for seed in DRAWS if how == "random" else SEEDS:
            log, new_id = disguised(real_log(data, name), seed)
            answers = {new_id[user]: label for user, label in real_answers(data, name).items()}
            result = detect(log, labels=chosen_labels(log, answers, count, how, seed), seed=seed)
            figures.append(getattr(evaluate(result, answers), figure))
        rows.append(
            {
                "log": name,
                "labels": count,
                "chosen": how,
                "figure": figure.upper(),
                "3 seeds": np.mean(figures[:3]),
            }
            | {"12 seeds": np.mean(figures) if how == "random" else ""}
            | {"lowest": min(figures), "highest": max(figures), "target": str(target)}
        )
    print_table("Real answers", rows)


def chosen_labels(log, answers, count, how, seed):
    if how == "suggested":
        return asked_labels(log, answers.get, "auto", count, seed=seed)
    if how == "suggested at once":
        return {user: answers[user] for user in suggest(log, n=count, seed=seed)}
    return {user: answers[user] for user in drawn(sorted(answers), count, seed)}


def planted_table(data):
    runs = []
    cells = product(GROUP_MODELS, ("tight", "loose"), (10, 15, 20), SEEDS)
    for number, (model, coupling, size, seed) in enumerate(cells):
        log, attackers, _ = attacked(
            data, "netflix", Attack(model, coupling=coupling, size=size), seed + 10 * number
        )
        labels = asked_labels(log, attackers.__contains__, "auto", 20, seed=seed)
        before, after = (
            evaluate(detect(log, labels=given, seed=seed), attackers).f1 for given in ({}, labels)
        )
        runs.append({"model": model, "coupling": coupling, "no labels": before, "20 suggested": after})
    runs = pd.DataFrame(runs)
    means = runs.groupby(["model", "coupling"], sort=False).mean().reset_index()
    print_table("Netflix sample, 10 groups of 10, 15 or 20: F1", means.to_dict("records"))
    print(
        f"\nMean F1 {runs['no labels'].mean():.3f} with no labels, {runs['20 suggested'].mean():.3f} with 20 "
        f"(target 0.985), lowest {runs['20 suggested'].min():.3f}"
    )


def false_accusations_table(data):
    """Labels as an analyst gives them: whole cases, and a few genuine users who need not be typical."""
    rows = []
    for name, kind, changes in (
        ("netflix", "ave", {"groups": 2}),
        ("movielens", "hijacked", {"groups": 2, "size": 10}),
        ("movietweetings", "aged", {"groups": 16}),
        ("movietweetings", "flood", {}),
        ("magazines", "flood", {"groups": 6}),
    ):
        counts = []
        for seed in SEEDS:
            log, attackers, groups = attacked(data, name, Attack.named(kind, **changes), seed)
            busiest_first = [user for user in log.users[np.argsort(-log.user_count)] if user not in attackers]
            habits = {
                "a group and 1 genuine": [*groups[0], *drawn(busiest_first, 1, seed)],
                "10 and 10 at random": [*drawn(sorted(attackers), 10, seed), *drawn(busiest_first, 10, seed)],
                "half the groups, 10 busy genuine": [*np.concatenate(groups[::2]), *busiest_first[:10]],
                "20 suggested": asked_labels(log, attackers.__contains__, "auto", 20, seed=seed),
            }
            honest = ~log.users.isin(attackers)
            unflagged = honest & ~detect(log).flagged
            counts.append(
                {
                    habit: (detect(log, labels={u: u in attackers for u in users}).flagged & unflagged).sum()
                    for habit, users in habits.items()
                }
            )
        rows.append({"log": name, "attack": kind} | pd.DataFrame(counts).max().to_dict())
    print_table("Honest users flagged because of labels, worst of 3 seeds", rows)


def drawn(users, count, seed):
    return np.random.default_rng(seed).choice(users, count, replace=False).tolist()
