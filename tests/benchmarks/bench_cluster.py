"""`auto` on two workers of 3 GB against one machine, from 10M, 30M and 100M ratings in a file a fortnight.

Making the largest log, and its run on one machine, need 24 GB of memory.
"""

import multiprocessing
import os
import resource
import signal
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import detectcore
from detectcore.cluster.connection import local_cluster
from detectcore.cluster.run import Job
from detectcore.cluster.sizes import Sizes
from detectcore.log.model import DAY
from tests.benchmarks.datasets import ALL_FILES, SIMULATE, generated, saved
from tests.benchmarks.report import print_table, timed_command

SIZES = (10_000_000, 30_000_000, 100_000_000)
WORKERS, WORKER_BYTES = 2, 3 * 10**9


def run(data):
    print_table("Real logs and farms, in parts of a fifth of the log", apart(other_logs, data))
    rows = []
    for size in SIZES:
        with TemporaryDirectory() as folder:
            attackers = apart(write_folder, folder, size)
            alone, one_cost = apart(on_one_machine, folder)
            for kill in (False, True)[: 1 + (size == SIZES[-1])]:
                flagged, cost = apart(on_cluster, folder, kill)
                facts = {"ratings": size, "a worker killed": kill, **agreement(flagged, alone, attackers)}
                rows.append(facts | one_cost | cost)
    print_table("Two workers against one machine (targets: 98% in common, 4 times the time)", rows)


def apart(function, *arguments):
    """In a new process, which has its own peak and gives all its memory back."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def write_folder(folder, size):
    planted = generated(size, 20)
    fortnight = (planted.log.time // (14 * DAY)).astype(np.int16)
    for number in np.unique(fortnight):
        saved(planted.log.keeping(np.flatnonzero(fortnight == number)), Path(folder) / f"{number}.parquet")
    return set(planted.attackers)


def other_logs(data):
    with (
        TemporaryDirectory() as folder,
        local_cluster(WORKERS, WORKER_BYTES) as cluster,
        cluster.get_client() as client,
    ):
        timed_command(folder, *SIMULATE.split(), "--users", 330_000)
        paths = {name: data / ALL_FILES[name] for name in ("amazon-toys", "metacritic", "anime", "movielens")}
        rows = []
        for name, path in (paths | {"farms, every column": Path(folder) / "log.parquet"}).items():
            log = detectcore.read_log(path)
            alone = detectcore.detect(log)
            parts = Job(path, client, sizes=Sizes(ratings=len(log) // 5)).run().result()
            one, other = (set(result.flagged_users["user"]) for result in (alone, parts))
            counts = {
                "both": len(one & other),
                "one machine only": len(one - other),
                "cluster only": len(other - one),
            }
            rows.append({"log": name, "ratings": len(log)} | counts)
        return rows


def agreement(flagged, alone, attackers):
    return {
        "in common": len(flagged & alone) / len(flagged | alone),
        "planted found": len(flagged & attackers) / len(attackers),
        "honest flagged": len(flagged - attackers),
    }


def on_one_machine(folder):
    start = time.perf_counter()
    flagged = set(detectcore.detect(detectcore.read_log(folder)).flagged_users["user"])
    cost = {"s": time.perf_counter() - start, "CPU s": time.process_time(), "MB": peak_megabytes()}
    return flagged, {f"one machine {name}": figure for name, figure in cost.items()}


def on_cluster(folder, kill, progress=lambda step, done: None):
    start = time.perf_counter()
    with local_cluster(WORKERS, WORKER_BYTES) as cluster, cluster.get_client() as client:
        doomed = list(client.run(os.getpid).values())[:kill]

        def listen(step, done):
            progress(step, done)
            if doomed and step == "Looking for shared votes":
                os.kill(doomed.pop(), signal.SIGKILL)

        result = detectcore.detect_on_cluster(folder, client, progress=listen)
        flagged, processes = set(result.flagged_users["user"]), psutil.Process().children()
        metrics = cluster.scheduler.cumulative_worker_metrics
        return flagged, {
            "cluster s": time.perf_counter() - start,
            "cluster CPU s": sum(psutil.Process().cpu_times()[:4])
            + sum(sum(each.cpu_times()[:2]) for each in processes),
            "worker MB": max(client.run(lambda: resource.getrusage(0).ru_maxrss).values()) // 1024,
            "client MB": peak_megabytes(),
            "shuffled MB": megabytes(metrics, "p2p", "disk-write"),
            "spilled MB": megabytes(metrics, "memory-monitor", "disk-write")
            + megabytes(metrics, "execute", "disk-write"),
            "extract": len(result.log),
        }


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def megabytes(metrics, context, activity):
    return int(
        sum(n for key, n in metrics.items() if (key[0], *key[-2:]) == (context, activity, "bytes")) / 1e6
    )
