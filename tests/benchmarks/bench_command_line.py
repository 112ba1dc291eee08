"""Each command from start to exit, in a new process: seconds and peak memory."""

import tempfile

from tests.benchmarks.datasets import FILES
from tests.benchmarks.report import print_table, timed_command

GENERATED = {
    "1M, dense": "--users 50000",
    "1M, mostly single": "--users 770000 --ratings-per-user 1.3",
    "10M, dense": "--users 500000",
}
COMMANDS = ("inspect", "detect --out flagged.csv", "suggest", "export report --out report.html")


def measured(log, command, folder, *more):
    return {"log": log, "command": command.split(" --")[0]} | timed_command(folder, *command.split(), *more)


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        rows = [min((measured("", "--help", folder) for _ in range(5)), key=lambda row: row["seconds"])]
        movielens = data / FILES["movielens"]
        measured("", "detect", folder, movielens)  # compiles the kernels
        rows += [measured("MovieLens 100K", command, folder, movielens) for command in COMMANDS]
        for name, shape in GENERATED.items():
            rows.append(measured(name, f"simulate {shape} --fillers typical --out log.csv", folder))
            for command in (*COMMANDS, "evaluate --answers log-answers.csv"):
                rows.append(measured(name, command, folder, "log.csv"))
    print_table("The command line", rows)
