"""Timing and table printing for the benchmarks."""

import subprocess
import sys
import time

# The process reads its own peak: the figure that a parent can ask for starts at the parent's size.
_PROGRAM = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
from detectcore.cli import main
sys.exit(main())
"""


def timed(function, *args, **kwargs):
    """The seconds that the call took, and its result."""
    start = time.perf_counter()
    result = function(*args, **kwargs)
    return time.perf_counter() - start, result


def print_table(title, rows):
    """Print dicts with the same keys as a Markdown table."""
    print(f"\n### {title}\n")
    print("| " + " | ".join(rows[0]) + " |\n|" + "---|" * len(rows[0]))
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row.values())
        print("| " + " | ".join(cells) + " |", flush=True)


def print_columns(title, columns):
    """Print a dict of steps for each column."""
    steps = dict.fromkeys(step for column in columns.values() for step in column)
    print_table(
        title, [{"step": step} | {name: columns[name].get(step, "") for name in columns} for step in steps]
    )


def timed_command(folder, *words):
    """The seconds and peak megabytes of one `detectcore` command in a new process."""
    command = [sys.executable, "-c", _PROGRAM, *map(str, words)]
    seconds, done = timed(subprocess.run, command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {"seconds": seconds, "peak MB": int(done.stdout.split()[-1]) // 1024}
