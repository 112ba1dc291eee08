"""`auto` with no labels, on attacks planted in real logs and on those logs untouched."""

from itertools import product

import numpy as np
import pandas as pd

from detectcore import detect
from detectcore.attacks import innocent
from detectcore.attacks.attack import GROUP_MODELS, Attack
from detectcore.lab.metrics import evaluate
from tests.benchmarks.datasets import FILES, attacked, disguised, real_log
from tests.benchmarks.report import print_table

SEEDS = (8101, 8202, 8303)
LOGS = ("netflix", "movielens", "movietweetings", "magazines")
EVASIVE = {kind: Attack.named(kind) for kind in ("aged", "slow", "hijacked", "small")}
EVASIVE["nuke"] = Attack("lookalike", "nuke", fillers="typical")
HARDER = {
    "popular targets": Attack.named("popular"),
    "loose rings of five": Attack.named("small", coupling="loose"),
    "one target, 50 random fillers": Attack("average", size=10, fillers=50),
}
PATTERNS = (
    innocent.with_twin_listings,
    innocent.with_signup_list,
    innocent.with_launches,
    innocent.with_invitations,
)


def run(data):
    paper_grid(data)
    for title, attacks in (("Evasive kinds", EVASIVE), ("Harder kinds", HARDER)):
        rows = [
            {"kind": kind}
            | {name: np.mean([f1(data, name, attack, seed) for seed in SEEDS]) for name in LOGS}
            for kind, attack in attacks.items()
        ]
        print_table(f"{title}: mean F1 {pd.DataFrame(rows)[list(LOGS)].mean(axis=None):.3f}", rows)
    print_table("Floods of 40 accounts in 3 days", [floods(data, name) for name in LOGS])
    print_table("Untouched logs", [untouched(data, name) for name in FILES])


def f1(data, name, attack, seed):
    log, attackers, _ = attacked(data, name, attack, seed)
    return evaluate(detect(log), attackers).f1


def paper_grid(data):
    cells = product(GROUP_MODELS, ("tight", "loose"), (10, 15, 20), SEEDS)
    runs = pd.DataFrame(
        (model, coupling, f1(data, "netflix", Attack(model, coupling=coupling, size=size), seed + number))
        for number, (model, coupling, size, seed) in enumerate(cells)
    ).set_axis(["model", "coupling", "F1"], axis=1)
    print_table(
        f"Netflix, 10 groups of 10-20: mean F1 {runs['F1'].mean():.3f}, lowest {runs['F1'].min():.3f}",
        runs.groupby(["model", "coupling"], sort=False)["F1"]
        .agg(["mean", "min"])
        .reset_index()
        .to_dict("records"),
    )


def floods(data, name):
    leading = []
    for number, (seed, direction, _) in enumerate(product(SEEDS, ("push", "nuke"), range(5))):
        log, attackers, _ = attacked(data, name, Attack.named("flood", direction=direction), seed + number)
        target = log.items[log.item[log.ratings_by(log.user_codes(attackers))[0]]]
        leading.append(target in set(detect(log).incidents["item"][:10]))
    return {"log": name, "floods": len(leading), "among the ten strongest incidents": sum(leading)}


def untouched(data, name):
    log = real_log(data, name)
    flagged = max(detect(disguised(log, seed)[0]).flagged.sum() for seed in SEEDS)
    row = {"log": name, "users": log.n_users, "flagged": flagged, "with innocent patterns added": ""}
    if name in LOGS:
        counts = []
        for seed in SEEDS:
            patterned, random = log, np.random.default_rng(seed)
            for pattern in PATTERNS:
                patterned, _ = pattern(patterned, 10, random)
            counts.append(detect(patterned).flagged.sum())
        row["with innocent patterns added"] = max(counts)
    return row | {"strongest incidents": ", ".join(detect(log).incidents["item"][:3])}
