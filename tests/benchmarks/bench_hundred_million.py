"""`auto` on 100M generated ratings, from Parquet to a CSV of flagged users. Needs 24 GB of memory."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.bench_scale import detected
from tests.benchmarks.datasets import generated, saved
from tests.benchmarks.report import print_table


def write_log(path):
    planted = generated(100_000_000, 20)
    saved(planted.log, path)
    return set(planted.attackers)


def run(data):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "log.parquet"
        with ProcessPoolExecutor(1) as process:  # gives all its memory back
            attackers = process.submit(write_log, path).result()
        print_table("100M ratings, 20 a user", [detected(path, "auto", attackers)])
