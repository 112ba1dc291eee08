"""List the users most worth labelling next, one a line."""

import csv
import sys
from argparse import ArgumentParser, Namespace

from detectcore import wording
from detectcore.cli.analysis import Analysis, add_analysis_options, input_paths
from detectcore.cli.terminal import check_output, write_output


def add_arguments(parser: ArgumentParser) -> None:
    how_many = parser.add_mutually_exclusive_group()
    how_many.add_argument("-n", type=int, default=10, help="how many (default: 10)")
    how_many.add_argument("--all", action="store_true", help="all that the method asks for")
    parser.add_argument(
        "--out", metavar="FILE", help="write a label file to fill in: the labels so far, then these"
    )
    add_analysis_options(parser)


def run(arguments: Namespace) -> None:
    check_output(arguments.out, input_paths(arguments))
    given = Analysis.described_by(arguments)

    import pyarrow as pa

    from detectcore.detectors.run import suggest
    from detectcore.export.csv import write_csv
    from detectcore.log.cells import guard

    n = None if arguments.all else arguments.n
    users = suggest(given.log, given.method, given.labels, n, given.settings, given.seed)
    if arguments.out:
        known = ["attacker" if label else "genuine" for label in given.labels.values()]
        table = pa.table({"user": [*given.labels, *users], "label": known + [None] * len(users)})
        write_output(arguments.out, lambda stream: write_csv(table, stream))
    else:
        csv.writer(sys.stdout, lineterminator="\n").writerows(
            zip(guard(pa.array(users, pa.string())).to_pylist())
        )
    given.print_notes(f"{given.method} asks about {wording.counted(len(users), 'user')}.")
