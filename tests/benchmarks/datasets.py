"""The public logs in DATA, with their answers where they have any, and generated logs."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import detectcore
from detectcore.attacks.attack import Attack
from detectcore.attacks.honest import honest_log
from detectcore.attacks.plant import plant
from tests.logs import build_log

FILES = {
    "netflix": "netflix-sample/data_sample_medium.txt",
    "movielens": "movielens-100k/u.data",
    "movietweetings": "movietweetings/ratings.dat",
    "magazines": "amazon-magazines/Magazine_Subscriptions.csv",
    "amazon-cn": "amazon-cn/profiles.txt",
    "yelpchi": "yelpchi/metadata.gz",
    "bitcoin": "bitcoin-otc/otc_network.csv",
}
UNLABELLED = (
    "jester",
    "anime",
    "amazon-apps",
    "amazon-toys",
    "metacritic",
    "steam",
    "google-play",
    "review-bomb",
)
ALL_FILES = FILES | {name: f"{name}/ratings.csv.gz" for name in UNLABELLED}
SIZES = {"100k": 100_000, "1M": 1_000_000, "10M": 10_000_000}
RATINGS_A_USER = 3
# The command that writes a log with every optional column.
SIMULATE = f"simulate --ratings-per-user {RATINGS_A_USER} --seed 41 --out log.parquet"
SIMULATE += " --attack farm --attack farm-device --attack seller-broker --attack aged"
SHAPES = {"dense": 20, "mostly single": 1.3, "long profiles": 150}  # ratings a user


@cache
def real_log(data, name):
    return detectcore.read_log(data / ALL_FILES[name])


def real_answers(data, name):
    """User id to True (attacker) or False, for the users that the data set's makers labelled."""
    if name == "yelpchi":
        reviews = pd.read_csv(data / FILES[name], sep=" ", header=None, dtype={0: str})
        return (reviews[3] == -1).groupby(reviews[0]).any().to_dict()
    file, separator, attacker = {
        "amazon-cn": ("amazon-cn/labels.txt", "\t", 1),
        "bitcoin": ("bitcoin-otc/otc_gt.csv", ",", -1),
    }[name]
    table = pd.read_csv(data / file, sep=separator, header=None, dtype={0: str})
    table = table[table[0].isin(real_log(data, name).users)]
    return dict(zip(table[0], (table[1] == attacker).tolist(), strict=True))


def disguised(log, seed):
    """The same ratings under shuffled ids and rows, and each old user id's new one."""
    random = np.random.default_rng(seed)
    users = pd.Index(random.permutation(log.n_users).astype(str))
    items = pd.Index(random.permutation(log.n_items).astype(str))
    order = random.permutation(len(log))
    time = None if log.time is None else log.time[order]
    copy = build_log(users[log.user[order]], items[log.item[order]], log.rating[order], time, log.scale)
    return copy, dict(zip(log.users, users, strict=True))


def attacked(data, name, attack, seed):
    planted = plant(real_log(data, name), attack, seed)
    log, new_id = disguised(planted.log, seed)
    groups = [[new_id[user] for user in group.members] for group in planted.groups]
    return log, {new_id[user] for user in planted.attackers}, groups


def generated(ratings, ratings_per_user, seed=11):
    """An honest log with 50 campaigns planted in it, of the papers' kinds and the evasive ones."""
    log = honest_log(int(ratings / ratings_per_user), ratings_per_user=ratings_per_user, seed=seed)
    attacks = [
        Attack("ave", fillers="typical"),
        Attack("aop", "nuke", coupling="loose", fillers="typical"),
        *map(Attack.named, ("aged", "slow", "hijacked")),
    ]
    return plant(log, attacks, seed)


def saved(log, path):
    """As a plain CSV or Parquet file with times in seconds and rows in no order."""
    order = np.random.default_rng(0).permutation(len(log))
    columns = {
        "user": pa.array(log.users).take(log.user[order]),
        "item": pa.array(log.items).take(log.item[order]),
        "rating": log.rating[order].astype(np.int8),
        "time": log.time[order].astype(np.int64),
    }
    (pyarrow.parquet.write_table if path.suffix == ".parquet" else write_csv)(pa.table(columns), path)
    return path


def write_csv(table, path):
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none"))
