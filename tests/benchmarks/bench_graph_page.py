"""Warm waits: each slider of the Graph page in a real browser, and a KC-GCN retrain through the API."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from playwright.sync_api import sync_playwright

from detectcore import detect, suggest
from detectcore.attacks.honest import honest_log
from detectcore.workspace.store import Workspace
from tests.benchmarks.datasets import real_log
from tests.benchmarks.report import print_table, timed
from tests.browser.harness import Server, Tab, start_browser

# Each moves one stop the costlier way, and is then put back.
MOVES = {"Window size": 1, "One-sidedness": -1, "Synchrony": -1, "Similarity": -1, "Smallest clique": 1}


def run(data):
    logs = {name: real_log(data, name) for name in ("netflix", "movielens", "movietweetings")}
    measure(logs | {"generated, 1M": honest_log(50_000, seed=7)})


def measure(logs):
    with TemporaryDirectory() as folder, Server(folder) as server, sync_playwright() as playwright:
        tab, rows = Tab(start_browser(playwright), server), []
        for number, (name, log) in enumerate(logs.items()):
            log.to_frame().to_parquet(path := Path(folder) / f"{number}.parquet")
            with patch.dict(os.environ, DETECTCORE_HOME=str(server.home)):
                tab.open("graph", Workspace.create(path))
            waits = {slider: slider_seconds(tab, slider, step) for slider, step in MOVES.items()}
            rows.append({"log": name, **waits, "retrain": retrain_seconds(log)})
    print_table("Seconds (targets: a slider 1; a retrain 1, or 2 at 1M ratings)", rows)


def slider_seconds(tab, slider, step):
    seconds, _ = timed(tab.slide, slider, step)
    tab.slide(slider, -step)
    return seconds


def retrain_seconds(log):
    """The labels are arbitrary: what they say does not change the work."""
    users, seconds = suggest(log, "kc-gcn", n=None), []
    for shift in range(4):
        labels = {user: (place + shift) % 4 == 0 for place, user in enumerate(users)}
        seconds.append(timed(lambda given: detect(log, "kc-gcn", given).flagged_users, labels)[0])
    return float(np.median(seconds[1:]))
