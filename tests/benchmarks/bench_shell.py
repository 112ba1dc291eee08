"""In a browser: the first page, and a label key, a retrain and a threshold move at 100k ratings."""

import os
import statistics
import tempfile
from pathlib import Path
from unittest.mock import patch

import psutil
from playwright.sync_api import sync_playwright

from detectcore.workspace.store import Workspace
from tests.benchmarks.datasets import FILES, generated, saved
from tests.benchmarks.report import print_table, timed
from tests.browser.harness import Server, Tab, start_browser

REPEATS = 10
SLIDER_MOVES = 200


def run(data):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(folder, warm_up=True)
        browser = start_browser(playwright)
        try:
            starting, _ = timed(server.start)
            tab = Tab(browser, server)
            print_table(
                "From starting the server to the first page", [{"seconds": starting + timed(tab.open)[0]}]
            )
            with patch.dict(os.environ, DETECTCORE_HOME=str(server.home)):
                names = ("movielens", "netflix", "movietweetings")
                workspaces = {name: Workspace.create(data / FILES[name]) for name in names}
                million = Workspace.create(saved(generated(1_000_000, 20).log, Path(folder) / "log.csv"))
            rows = [{"log": name, **_review(tab, workspace)} for name, workspace in workspaces.items()]
            print_table(f"Seconds until the page is redrawn, with auto (median of {REPEATS})", rows)
            print_table("The server's memory over slider moves, at 1M ratings", _memory(tab, million))
        finally:
            server.kill()


def _review(tab, workspace):
    tab.open("review", workspace)
    tab.section("One at a time")
    keys, retrains = [], []
    for repeat in range(REPEATS):
        keys.append(timed(tab.press, "ag"[repeat % 2])[0])
        retrains.append(timed(tab.click, "Retrain")[0])
    tab.open_settings()
    moves = [timed(tab.slide, "Score needed", 1, tab.sidebar)[0] for _ in range(REPEATS)]
    times = {"label key": keys, "retrain": retrains, "threshold move": moves}
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def _memory(tab, workspace):
    """Every move reaches new settings, so that nothing is reused. Later rounds show whether it levels off."""
    workspace.set_method("kc-gcn")
    rows = []
    for number, sigma in enumerate((1, 1.001, 1.002), 1):
        workspace.set_settings(window=0.25, delta=0.2, sigma=sigma)
        tab.open("review", workspace)
        tab.open_settings()
        for move in range(1, SLIDER_MOVES + 1):
            sweep, place = divmod(move, 15)
            tab.slide(*(("One-sidedness", (-1) ** sweep) if place else ("Window size", 1)), tab.sidebar)
        megabytes = psutil.Process(tab.server.process.pid).memory_info().rss >> 20
        rows.append({"moves": number * SLIDER_MOVES, "MB": megabytes})
    return rows
