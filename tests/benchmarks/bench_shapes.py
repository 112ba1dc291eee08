"""`detectcore detect` on honest logs of awkward shapes. Ten times the log should cost at most 15 times."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from detectcore.attacks.honest import honest_log
from detectcore.log.model import DAY
from tests.benchmarks.bench_scale import detected
from tests.benchmarks.datasets import SIZES, write_csv
from tests.benchmarks.report import print_table

START, DAYS = 1_600_000_000, 900


def popular(random, choices, size):
    return (choices * random.random(size) ** 3).astype(int)


def ordinary(random, size):
    log = honest_log(size // 15, ratings_per_user=15, days=DAYS, seed=31)
    return {"user": log.user, "item": log.item, "rating": log.rating, "time": log.time}


def scattered(random, user, item, liking=0):
    taste = random.normal(0, 0.5, user.max() + 1)[user] + random.normal(0, 0.5, item.max() + 1)[item]
    rating = np.rint(3.6 + liking + taste + random.normal(0, 0.7, len(user))).clip(1, 5)
    return {
        "user": user,
        "item": item,
        "rating": rating,
        "time": START + DAYS * DAY * random.random(len(user)),
    }


def weekly_shows(random, size):
    viewings, episodes = size // 24, 24
    viewing, episode = np.divmod(np.arange(viewings * episodes), episodes)
    show, viewer = popular(random, size // 2000, viewings), random.integers(viewings // 3, size=viewings)
    liking = random.normal(0.3, 0.6, viewings)[viewing]
    premiere = random.integers(DAYS - 7 * episodes, size=size // 2000)[show][viewing]
    time = START + DAY * (premiere + 7 * episode + random.exponential(1.5, len(viewing)))
    return scattered(random, viewer[viewing], show[viewing] * episodes + episode, liking) | {"time": time}


def genres(random, size):
    user, count = random.integers(size // 25, size=size), size // 8000
    own = random.random(size) < 0.85
    genre = np.where(own, user % count, random.integers(count, size=size))
    return scattered(random, user, 80 * genre + popular(random, 80, size), 2 * own - 1.2)


def a_few_apps(random, size):
    return scattered(random, random.integers(10 * size, size=size), popular(random, 30, size))


def everyone_rates_everything(random, size):
    return scattered(random, *np.divmod(np.arange(size), 125))


def nearly_all_fives(random, size):
    log = ordinary(random, size)
    return log | {"rating": np.where(random.random(len(log["user"])) < 0.85, 5, log["rating"])}


def mostly_imported_at_once(random, size):
    log = ordinary(random, size)
    return log | {"time": np.maximum(log["time"], np.quantile(log["time"], 0.7))}


def variants(random, size):
    """A tenth of the products show their reviews under eleven listings."""
    log = ordinary(random, size // 2)
    row = np.repeat(np.arange(len(log["item"])), np.where(log["item"] % 10, 1, 11))
    listing = 11 * log["item"][row] + np.arange(len(row)) % 11 * (log["item"][row] % 10 == 0)
    return {name: column[row] for name, column in log.items()} | {"item": listing}


SHAPES = (
    ordinary,
    weekly_shows,
    genres,
    a_few_apps,
    everyone_rates_everything,
    nearly_all_fives,
    mostly_imported_at_once,
    variants,
)


def measured(shape, size, path):
    random = np.random.default_rng(5)
    table = pa.table({name: column.astype(np.int64) for name, column in shape(random, size).items()})
    write_csv(table.take(random.permutation(len(table))), path)
    return detected(path, "auto", set())


def run(data):
    rows = []
    with TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        measured(genres, SIZES["100k"], path)  # compiles the kernels
        for shape in SHAPES:
            runs = {name: measured(shape, size, path) for name, size in SIZES.items()}
            rows.append(
                {"shape": shape.__name__.replace("_", " ")}
                | {name: run["seconds"] for name, run in runs.items()}
                | {"10M / 1M": runs["10M"]["seconds"] / runs["1M"]["seconds"]}
                | {"peak MB": runs["10M"]["peak MB"]}
                | {"flagged": [run["honest flagged"] for run in runs.values()]}
            )
    print_table("Seconds from the file to the flagged accounts", rows)
