"""Every page in a browser at 1M and 10M ratings: the wait, and how much the server sends."""

import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil
from playwright.sync_api import sync_playwright

from detectcore.lab.protocol import asked_labels
from detectcore.workspace.store import Workspace
from tests.benchmarks.datasets import generated, saved
from tests.benchmarks.report import print_columns, timed
from tests.browser.harness import Server, Tab, start_browser

LOGS = {"1M, dense": (1_000_000, 20), "10M, dense": (10_000_000, 20), "10M, mostly single": (10_000_000, 1.3)}
PAGES = ("Findings", "Graph", "Signals", "Review", "Lab")
METHODS = ("auto", "kc-gcn", "influence-knn")


@contextmanager
def dashboard(folder):
    """A tab on a new server, whose workspaces are this process's too."""
    with (
        Server(folder, warm_up=True) as server,
        patch.dict(os.environ, DETECTCORE_HOME=str(server.home)),
        sync_playwright() as playwright,
    ):
        tab = Tab(start_browser(playwright), server)
        tab.open()
        until_idle(server)
        yield tab


def run(data):
    columns = {}
    for name, shape in LOGS.items():
        planted, column = generated(*shape), columns.setdefault(name, {})
        labels = asked_labels(planted.log, set(planted.attackers).__contains__, "kc-gcn")
        with TemporaryDirectory() as folder:
            with dashboard(folder) as tab:
                workspace = Workspace.create(saved(planted.log, Path(folder) / "log.csv"))
                tab.open("", workspace)
                column["Signals, at once after Data"] = cost(tab, tab.go, "Signals")
            with dashboard(folder) as tab:
                column |= dict(tour(tab, workspace)) | dict(training(tab, workspace, labels))
                megabytes = psutil.Process(tab.server.process.pid).memory_info().rss >> 20
                column["the server's memory at the end"] = f"{megabytes:,} MB"
    print_columns("Seconds (kB sent), the first time each is asked for", columns)


def cost(tab, action, *arguments):
    before = tab.bytes_received
    seconds, _ = timed(action, *arguments)
    return f"{seconds:.1f} ({(tab.bytes_received - before) // 1000:,})"


def until_idle(server):
    process = psutil.Process(server.process.pid)
    while process.cpu_percent(0.5) > 5:
        pass


def tour(tab, workspace):
    for page in ("Data", *PAGES):
        yield page, cost(tab, tab.open, "", workspace) if page == "Data" else cost(tab, tab.go, page)
        if page == "Data":
            yield "Review, at once after Data", cost(tab, tab.go, "Review")
            tab.go("Data")
        if page == "Graph" and tab.main.get_by_role("slider", name="Similarity").count():
            yield "Graph: θ raised", cost(tab, tab.slide, "Similarity", 1)
            tab.slide("Similarity", -1)
        elif page not in ("Graph", "Lab"):
            for section in tab.main.get_by_role("tablist").first.get_by_role("tab").all()[1:]:
                yield f"{page}: {section.inner_text().split(' (')[0]}", cost(tab, tab.act, section.click)


def training(tab, workspace, labels):
    tab.open("review", workspace)
    tab.section("One at a time")
    tab.take_in()
    yield "label key", cost(tab, tab.act, lambda: tab.page.keyboard.press("g"))
    workspace.set_labels(labels, "benchmark")
    for method, user in zip(METHODS, labels, strict=False):
        workspace.set_method(method)
        yield f"{method}: Findings, first run", cost(tab, tab.open, "findings", workspace)
        workspace.set_labels({user: None}, "benchmark")
        tab.open("review", workspace)
        yield f"{method}: retrain", cost(tab, tab.click, "Retrain")
