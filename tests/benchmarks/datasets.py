"""The public logs that the benchmarks read from DATA, and their answers where they have any."""

from functools import cache

import numpy as np
import pandas as pd

import detectcore
from detectcore.log.build import build_log

FILES = {
    "netflix": "netflix-sample/data_sample_medium.txt",
    "movielens": "movielens-100k/u.data",
    "movietweetings": "movietweetings/ratings.dat",
    "magazines": "amazon-magazines/Magazine_Subscriptions.csv",
    "amazon-cn": "amazon-cn/profiles.txt",
    "yelpchi": "yelpchi/metadata.gz",
    "bitcoin": "bitcoin-otc/otc_network.csv",
}


@cache
def real_log(data, name):
    columns = {"item": 1, "user": 2} if name == "magazines" else None
    return detectcore.read_log(data / FILES[name], columns=columns)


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
