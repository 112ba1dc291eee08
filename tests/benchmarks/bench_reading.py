"""Reading a clean CSV, against pandas.read_csv plus factorize. Ours also sorts and removes repeats."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import detectcore
from tests.benchmarks.datasets import FILES, write_csv
from tests.benchmarks.report import print_table, timed

ROWS = int(os.environ.get("ROWS", 10_000_000))
IDS_AS_TEXT = {"user": str, "item": str}  # as read_log keeps them, so that 007 is not 7


def generated(rows, ratings_per_user, text_ids):
    """Ratings in no order, with a long tail of items."""
    random = np.random.default_rng(0)
    n_users, n_items = int(rows / ratings_per_user), rows // 100
    user = random.permutation(np.append(np.arange(n_users), random.integers(n_users, size=rows - n_users)))
    item = (n_items * random.random(rows) ** 3).astype(np.int64)
    if text_ids:
        user = pc.binary_join_element_wise("A", pa.array(user * 2654435761 % 10**13).cast(pa.string()), "")
        item = pc.binary_join_element_wise("B00", pa.array(item * 7919 % 10**7).cast(pa.string()), "")
    rating, time = random.integers(1, 6, rows), random.integers(1_500_000_000, 1_700_000_000, rows)
    return pa.table({"user": user, "item": item, "rating": rating, "time": time})


def with_pandas(path, dtype=None):
    frame = pd.read_csv(path, dtype=dtype)
    return pd.factorize(frame["user"]), pd.factorize(frame["item"])


def best_of_three(function, *arguments):
    return min(timed(function, *arguments)[0] for _ in range(3))


def run(data):
    print_table(
        "Public logs",
        [
            {"log": name, "seconds": best_of_three(detectcore.read_log, data / file)}
            for name, file in FILES.items()
        ],
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ratings.csv"
        for ratings_per_user in (20, 1.3):
            for text_ids in (False, True):
                write_csv(generated(ROWS, ratings_per_user, text_ids), path)
                ours, theirs = best_of_three(detectcore.read_log, path), best_of_three(with_pandas, path)
                rows.append(
                    {
                        "ratings a user": str(ratings_per_user),
                        "ids": "text" if text_ids else "numbers",
                        "read_log (s)": ours,
                        "pandas (s)": theirs,
                        "times faster": theirs / ours,
                        "pandas, ids as text (s)": best_of_three(with_pandas, path, IDS_AS_TEXT),
                    }
                )
    print_table(f"A CSV of {ROWS:,} ratings", rows)
