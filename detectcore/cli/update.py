"""Add ratings to a workspace, run its method, and print which cases are new, grew or went."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from detectcore import wording
from detectcore.cli.cluster import add_cluster_option, updated_on_cluster
from detectcore.cli.reading import add_reading_options, given_tables, read_options, reading_notes
from detectcore.cli.terminal import note, print_rows, tidy_when_terminated
from detectcore.errors import DetectcoreError
from detectcore.methods.registry import DEFAULT, FOR_ANALYSTS

if TYPE_CHECKING:
    import pyarrow as pa

    from detectcore.workspace.update import Update

_ADDRESS = "DETECTCORE_DATABASE"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="files or folders of ratings")
    parser.add_argument("--workspace", required=True, metavar="NAME", help="its name or id; made if new")
    parser.add_argument(
        "--database",
        metavar="URL",
        help=f"such as postgresql://USER@HOST/NAME; never stored. Default: ${_ADDRESS}, which, unlike a "
        "command line, other accounts cannot read",
    )
    parser.add_argument("--query", metavar="SQL", help="a SELECT that gives a row for each rating")
    parser.add_argument(
        "--replace", action="store_true", help="these are the whole log: delete the ratings stored so far"
    )
    parser.add_argument(
        "--method",
        choices=FOR_ANALYSTS,
        help=f"from now on (default: the workspace's, at first {DEFAULT.name})",
    )
    add_cluster_option(parser)
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    if arguments.cluster is not None:
        print_update(updated_on_cluster(arguments))
        return
    if any(
        "://" in word for word in (arguments.workspace, *arguments.files, *given_tables(arguments).values())
    ):
        raise DetectcoreError(
            "An address is neither a file nor a workspace. Give a database with --database."
        )
    options, rows = read_options(arguments), _queried(arguments)

    from detectcore.workspace.update import update

    with tidy_when_terminated():
        done = update(
            arguments.workspace,
            arguments.files,
            rows=rows,
            options=options,
            tables=given_tables(arguments),
            method=arguments.method,
            extend=not arguments.replace,
        )
    print_update(done)


def print_update(done: Update) -> None:
    print_rows([[line] for line in (*_log_lines(done), *done.changes.lines())])
    # A year of files would bury this week's notes under the earlier ones'.
    earlier = tuple(f"{file.name}: " for file in done.workspace.files if file not in done.added)
    fresh = tuple(f"{file.name}: " for file in done.added)
    notes = reading_notes(done.result.log) if done.added else []
    note(
        *(each for each in notes if each.startswith(fresh) or not each.startswith(earlier)),
        *done.result.notes,
    )


def _queried(arguments: Namespace) -> pa.Table | None:
    if arguments.query is None and arguments.database is None:
        return None
    address = arguments.database or os.environ.get(_ADDRESS)
    if not address or not arguments.query or arguments.files:
        raise DetectcoreError(f"Give either files, or --query SQL with --database URL (or {_ADDRESS}).")

    from detectcore.reading.query import query_table

    return query_table(address, arguments.query)


def _log_lines(done: Update) -> Iterator[str]:
    log, workspace = done.result.log, done.workspace
    if done.is_new:
        yield f"Made the workspace {workspace.name} ({workspace.id})."
    for verb, files in (("Removed", done.removed), ("Added", done.added)):
        if files:
            yield f"{verb} {wording.listed((file.name for file in files), 5)}."
    when = f" {wording.period(*log.period)}" if log.period else ""
    nothing = "" if done.added or done.removed else "Nothing to add. "
    yield f"{nothing}The log has {wording.counted(len(log), 'rating')}{when}."
    if log.source and log.source.outside_period:
        left_out = wording.counted(log.source.outside_period, "rating")
        yield f"The workspace's period leaves out {left_out}. Change it with --period or on Data."
