"""A year of weekly updates and thousands of cases: the time of an update, and of each redraw in a browser."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from detectcore.cases.deciding import Choice
from detectcore.workspace.update import update
from tests.benchmarks.report import print_table, timed
from tests.browser.harness import Server, Tab, start_browser

WEEKS, BURSTS, BURST_SIZE, ORDINARY = 52, 100, 20, 3000
WEEK = 7 * 86400


def week_of_ratings(week):
    """Ordinary ratings, and a flood of one-off accounts on each of some items."""
    random, flooded = np.random.default_rng(week), BURSTS * BURST_SIZE
    ordinary = {
        "user": [f"user{n}" for n in random.integers(20_000, size=ORDINARY)],
        "item": random.integers(WEEKS * BURSTS, size=ORDINARY),
        "rating": random.integers(1, 6, ORDINARY),
        "time": random.integers(WEEK, size=ORDINARY),
    }
    floods = {
        "user": [f"once{week}-{n}" for n in range(flooded)],
        "item": np.repeat(week * BURSTS + np.arange(BURSTS), BURST_SIZE),
        "rating": 1,
        "time": np.repeat(random.integers(WEEK - 7200, size=BURSTS), BURST_SIZE)
        + random.integers(7200, size=flooded),
    }
    rows = pd.concat(map(pd.DataFrame, (ordinary, floods)))
    return rows.assign(
        item="item" + rows["item"].astype(str), time=rows["time"] + 1_700_000_000 + week * WEEK
    )


def year(folder):
    """Each week, half of the new cases are closed."""
    for week in range(WEEKS):
        week_of_ratings(week).to_csv(path := Path(folder) / f"week{week}.csv", index=False)
        seconds, done = timed(update, "year", [path])
        findings = done.workspace.recorded(partial(done.workspace.findings, done.result))
        if cases := [each.id for each in done.changes.new[::2] if len(findings.waiting(each.id))]:
            done.workspace.decide(findings, cases, Choice("protest", actions=["remove-rating"]))
    return done.workspace, seconds


def redraws(tab, workspace):
    search = tab.main.get_by_role("textbox", name="Search")
    yield "first visit, with training", partial(tab.open, "findings", workspace)
    yield "open the cases", partial(tab.section, "Cases")
    for turn in (1, 2):
        yield f"next case ({turn})", partial(tab.click, "Next case")
        yield f"choose a verdict ({turn})", partial(tab.choose, "What is true", "Fake")
        yield f"confirm it ({turn})", partial(tab.click, "Confirm")
    yield "reopen it", partial(tab.click, "Reopen")
    yield "list the decided", partial(tab.act, tab.main.get_by_text("Decided", exact=True).click)
    search.fill("item51")
    yield "search", partial(tab.act, partial(search.press, "Enter"))
    yield "move the threshold", partial(tab.slide, "Score needed", 1)
    for section in ("Flagged accounts", "Export", "Cases"):
        yield section, partial(tab.section, section)
    yield "Review", partial(tab.go, "Review")


def run(data):
    with (
        TemporaryDirectory() as folder,
        Server(folder) as server,
        patch.dict(os.environ, DETECTCORE_HOME=str(server.home)),
        sync_playwright() as playwright,
    ):
        workspace, last = year(folder)
        tab, book = Tab(start_browser(playwright), server), workspace.book()
        rows = [{"step": name, "seconds": timed(step)[0]} for name, step in redraws(tab, workspace)]
    title = f"{len(book.records):,} cases, {len(book.decisions):,} decided, after {book.run} updates"
    print_table(title, [{"step": "the last update", "seconds": last}, *rows])
