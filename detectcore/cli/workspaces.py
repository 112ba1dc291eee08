"""List the saved workspaces, the latest changed first."""

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from detectcore.cli.terminal import note, print_json, print_rows


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    from detectcore.workspace.store import Workspace, workspaces_folder

    rows = [
        {
            "id": workspace.id,
            "name": workspace.name,
            "method": workspace.method,
            "labels": len(workspace.labels()),
            "changed": datetime.fromtimestamp(workspace.modified, UTC).isoformat(timespec="seconds"),
        }
        for workspace in Workspace.saved()
    ]
    if arguments.json:
        print_json(rows)
    elif rows:
        print_rows([list(rows[0]), *(list(row.values()) for row in rows)])
    else:
        note(f"There are no workspaces in {workspaces_folder()}. detectcore app LOG makes one.")
