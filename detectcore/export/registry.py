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

    @property
    def mime(self) -> str:
        return _MIME[self.file_name.rpartition(".")[2]]

    def write(self, findings: "Findings", stream: IO[bytes]) -> None:
        import_module("detectcore.export.writers").WRITERS[self.name](findings, stream)


def as_bytes(write: Callable[[IO[bytes]], object]) -> bytes:
    stream = BytesIO()
    write(stream)
    return stream.getvalue()


EXPORTS = {
    export.name: export
    for export in (
        Export(
            "report", "report.html", "Case report", "The cases and their evidence, as one page to send on."
        ),
        Export("flagged", "flagged-users.csv", "Flagged users", "Each flagged account, with its reason."),
        Export("users", "all-users.csv", "All users", "Every account's score, flagged or not."),
        Export("groups", "groups.csv", "Groups", "Each campaign's members, targets, period and status."),
        Export(
            "items", "attacked-items.csv", "Attacked items", "Mean and rank with and without the flagged."
        ),
        Export("incidents", "incidents.csv", "Incidents", "Unusual bursts on one item. They accuse no one."),
        Export(
            "ratings",
            "suspect-ratings.csv",
            "Suspect ratings",
            "Only the suspect ratings, with their line in your file and all its columns.",
        ),
        Export(
            "log-without-ratings",
            "log-without-suspect-ratings.csv",
            "Log without the suspect ratings",
            "Your file without those ratings. Every account stays.",
        ),
        Export(
            "log-without-users",
            "log-without-flagged-users.csv",
            "Log without the flagged users",
            "Your file without the flagged accounts' ratings.",
        ),
        Export("labels", "labels.csv", "Labels", "Your labels, in a file that can be imported again."),
        Export(
            "graph", "user-graph.graphml", "User graph", "The weighted user graph, for Gephi or Cytoscape."
        ),
    )
}
