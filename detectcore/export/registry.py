"""Every export, by name. The dashboard and the command line both offer exactly these.

Importing this loads no numerical library, so the command line can list them in its help.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from io import BytesIO
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from detectcore.cases.findings import Findings

_MIME = {"csv": "text/csv", "html": "text/html", "graphml": "application/graphml+xml"}


@dataclass(frozen=True)
class Export:
    name: str
    file_name: str
    title: str
    description: str
    shelf: str

    @property
    def mime(self) -> str:
        return _MIME[self.file_name.rpartition(".")[2]]

    def write(self, findings: Findings, stream: IO[bytes]) -> None:
        import_module("detectcore.export.writers").WRITERS[self.name](findings, stream)


def as_bytes(write: Callable[[IO[bytes]], object]) -> bytes:
    stream = BytesIO()
    write(stream)
    return stream.getvalue()


_FIRST, _FINDINGS, _ROWS, _OTHER = SHELVES = (
    "To hand on",
    "The findings",
    "Rows of your file",
    "For other tools",
)
_SHELVED = {
    _FIRST: (
        (
            "actions",
            "actions.csv",
            "Actions",
            "What enforcement must do or reverse, in order. Only what you decided.",
        ),
        ("report", "report.html", "Case report", "The cases and their evidence, as one page to send on."),
    ),
    _FINDINGS: (
        ("cases", "cases.csv", "Cases", "Every stored case, with its state and decision."),
        (
            "watchlist",
            "watchlist.csv",
            "Watchlist of items",
            "How far suspect ratings moved each one's stars.",
        ),
        (
            "sellers",
            "sellers.csv",
            "Watchlist of sellers",
            "The same for each seller, if the log names them.",
        ),
        ("flagged", "flagged-users.csv", "Flagged accounts", "Each with its reason, decided or not."),
        ("users", "all-users.csv", "All accounts", "Every account's score, flagged or not."),
        ("groups", "groups.csv", "Campaigns", "Each one's accounts, targets, period and status."),
        ("leads", "leads.csv", "Leads", "Accounts that acted together as honest people also might."),
        ("incidents", "incidents.csv", "Incidents", "Bursts and surges on one item. They flag no one."),
        ("items", "attacked-items.csv", "Attacked items", "Mean and rank with and without the flagged."),
    ),
    _ROWS: (
        (
            "ratings",
            "suspect-ratings.csv",
            "Suspect ratings",
            "With their line in your file and all its columns.",
        ),
        (
            "log-without-ratings",
            "log-without-suspect-ratings.csv",
            "Log without the suspect ratings",
            "Your file without those ratings. Every account stays.",
        ),
        (
            "log-without-users",
            "log-without-flagged-users.csv",
            "Log without the flagged accounts",
            "Your file without any of their ratings.",
        ),
    ),
    _OTHER: (
        ("labels", "labels.csv", "Labels", "Your labels, in a file that can be imported again."),
        ("graph", "user-graph.graphml", "Account graph", "The weighted graph, for Gephi or Cytoscape."),
    ),
}
EXPORTS = {row[0]: Export(*row, shelf) for shelf, rows in _SHELVED.items() for row in rows}
