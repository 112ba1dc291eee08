"""A team's routine on a log with every optional column, through Python, the command line and a browser."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet

import detectcore
from detectcore.cases import evidence, tables
from detectcore.cases.contrasts import compare
from detectcore.cases.findings import Findings
from detectcore.errors import TooLargeError
from detectcore.export.files import write_whole
from detectcore.export.registry import EXPORTS
from detectcore.workspace.store import Workspace
from tests.benchmarks.bench_cluster import apart
from tests.benchmarks.bench_pages import dashboard, tour
from tests.benchmarks.datasets import RATINGS_A_USER, SIMULATE, SIZES
from tests.benchmarks.report import print_columns, timed, timed_command
from tests.cases.scenes import decided

COMMANDS = {
    "inspect": "inspect log.parquet --links card",
    "detect": "detect log.parquet --links card --out flagged.csv",
    "update: a new workspace": "update earlier.parquet --links card --workspace shop",
    "update: the last week": "update week.parquet --workspace shop",
    "export actions": "export actions --workspace shop --out actions.csv",
}


def open_case(findings):
    case = findings.case(1)
    timelines = [evidence.timeline(case.log, item, case.ratings) for item in case.targets]
    return timelines, evidence.grid(case, slice(25)), evidence.against_chance(case), compare(case)


def seconds(step):
    try:
        return timed(step)[0]
    except TooLargeError:
        return "refused"


def in_python(folder):
    reading, log = timed(detectcore.read_log, folder / "log.parquet", links=["card"])
    detecting, result = timed(detectcore.detect, log)
    findings, attackers = Findings(result), result.flagged_users["user"][:10]
    labels = dict.fromkeys(log.users[:10], False) | dict.fromkeys(attackers, True)
    steps = {
        "incidents": lambda: result.incidents,
        "leads": lambda: result.leads,
        "watchlist": lambda: result.watchlist,
        "sellers": lambda: result.sellers,
        "suggest": partial(detectcore.suggest, log),
        "detect again, with 20 labels": partial(detectcore.detect, log, labels=labels),
        "list the cases": partial(tables.cases, findings),
        "open a case": partial(open_case, findings),
        "decide it": lambda: tables.cases(decided(findings, 1, "promotion")),
    }
    for name, export in EXPORTS.items():
        steps[f"export {name}"] = partial(write_whole, folder / "export", partial(export.write, findings))
    return {"read_log": reading, "detect": detecting} | {name: seconds(step) for name, step in steps.items()}


def split_off_a_week(folder):
    """Gives a value of each kind to look up."""
    table = pyarrow.parquet.read_table(folder / "log.parquet")
    time = table["time"].to_numpy()
    late = time > time.max() - np.timedelta64(7, "D")
    pyarrow.parquet.write_table(table.filter(~late), folder / "earlier.parquet")
    pyarrow.parquet.write_table(table.filter(late), folder / "week.parquet")
    row = table[:10_000].drop_null().filter(pc.utf8_length(pc.field("review")) > 60)[:1].to_pylist()[0]
    typed = {role: row[role] for role in ("user", "seller", "device", "email")}
    return typed | {"phrase": row["review"][:40]}


def in_a_browser(folder, typed):
    with dashboard(folder) as tab:
        yield from tour(tab, Workspace.open("shop"))
        box = tab.sidebar.get_by_role("textbox", name="Look up")
        for kind, value in typed.items():
            box.fill(value)
            yield f"look up: {kind}", timed(tab.act, partial(box.press, "Enter"))[0]
            tab.close_dialog()
        tab.go("Findings")
        tab.section("Cases")
        for button in ("Next case", "Confirm"):
            yield button, timed(tab.click, button)[0]


def run(data):
    python, commands, browser = {}, {}, {}
    for size, ratings in SIZES.items():
        with TemporaryDirectory() as name, patch.dict(os.environ, DETECTCORE_HOME=f"{name}/home"):
            folder = Path(name)
            timed_command(folder, *SIMULATE.split(), "--users", ratings // RATINGS_A_USER)
            typed = apart(split_off_a_week, folder)
            if not python:
                apart(in_python, folder)  # compiles the kernels
            python[size] = apart(in_python, folder)
            costs = {step: timed_command(folder, *words.split()) for step, words in COMMANDS.items()}
            commands[size] = {
                step: "{seconds:.1f} ({peak MB:,})".format(**cost) for step, cost in costs.items()
            }
            browser[size] = dict(in_a_browser(folder, typed))
    print_columns("Python, in seconds", python)
    print_columns("The command line, in seconds (peak MB)", commands)
    print_columns("The dashboard, in seconds (kB sent)", browser)
