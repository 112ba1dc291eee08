"""Each method from a CSV of 100,000 to 10M ratings to a CSV of flagged users, in a new process."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from detectcore.lab.protocol import asked_labels
from detectcore.methods.registry import FOR_ANALYSTS
from tests.benchmarks.bench_graph_peers import duckdb_join
from tests.benchmarks.datasets import SHAPES, SIZES, generated, saved
from tests.benchmarks.report import print_table, timed_command


def run(data):
    with TemporaryDirectory() as folder:
        measure(generated(100_000, 20), Path(folder))  # compiles the kernels
        for shape, ratings_per_user in SHAPES.items():
            runs = {}
            for size, ratings in SIZES.items():
                planted = generated(ratings, ratings_per_user)
                runs[size] = measure(planted, Path(folder))
            rows = [
                {"method": method, "size": size} | runs[size][method]
                for method in FOR_ANALYSTS
                for size in runs
            ]
            print_table(shape, rows)
            join, ours = duckdb_join(planted.log)[0], runs["10M"]["auto"]["seconds"]
            print(f"\nAt 10M the DuckDB join takes {join:.1f} s, and auto {ours / join:.2f} times that")


def measure(planted, folder):
    """Methods that need labels get those that KC-GCN asks for."""
    log, attackers = saved(planted.log, folder / "log.csv"), set(planted.attackers)
    labels = asked_labels(planted.log, attackers.__contains__, "kc-gcn")
    pd.Series(labels, name="label").to_csv(folder / "labels.csv", index_label="user")
    return {
        method: detected(log, method, attackers, labels if FOR_ANALYSTS[method].needs_labels else {})
        for method in FOR_ANALYSTS
    }


def detected(log, method, attackers, labels=()):
    words = ["detect", log, "--method", method, "--out", "flagged.csv"]
    cost = timed_command(log.parent, *words, *(["--labels", "labels.csv"] if labels else []))
    flagged = set(pd.read_csv(log.parent / "flagged.csv", dtype=str)["user"]) - set(labels)
    attackers = attackers - set(labels)
    found = len(flagged & attackers)
    return cost | {
        "F1": 2 * found / max(len(flagged) + len(attackers), 1),
        "honest flagged": len(flagged) - found,
    }
