"""A simulated log and its answers as tables, ready to be written."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from detectcore.arrays import Ints
from detectcore.attacks.plant import Planted
from detectcore.log.model import RatingLog


def file_order(log: RatingLog, random: Generator) -> Ints:
    """Positions in time order, as a site would export them, with ties and timeless ratings shuffled."""
    shuffled = random.permutation(len(log))
    return shuffled if log.time is None else shuffled[np.argsort(log.time[shuffled], kind="stable")]


def answer_table(planted: Planted) -> pd.DataFrame:
    """A label file for every user: user, label, and an attacker's planted group."""
    number = np.zeros(planted.log.n_users, dtype=np.int32)
    members = [member for group in planted.groups for member in group.members]
    sizes = [len(group.members) for group in planted.groups]
    number[planted.log.user_codes(members)] = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    return pd.DataFrame(
        {
            "user": planted.log.users,
            "label": pd.array(["genuine", "attacker"], dtype="str").take(np.sign(number)),
            "campaign": pd.arrays.IntegerArray(number, number == 0),
        }
    )
