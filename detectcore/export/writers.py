"""How each export in the registry is written."""

from collections.abc import Callable
from typing import IO

from detectcore.cases.findings import Findings
from detectcore.export import ratings
from detectcore.export.csv import write_csv, write_labels
from detectcore.export.graphml import write_graphml
from detectcore.export.report import write_report

WRITERS: dict[str, Callable[[Findings, IO[bytes]], None]] = {
    "report": write_report,
    "flagged": lambda findings, stream: write_csv(findings.users(), stream),
    "users": lambda findings, stream: write_csv(findings.users(everyone=True), stream),
    "groups": lambda findings, stream: write_csv(findings.groups, stream),
    "items": lambda findings, stream: write_csv(findings.result.items, stream),
    "incidents": lambda findings, stream: write_csv(findings.incidents, stream),
    "ratings": lambda findings, stream: ratings.write_suspect_ratings(findings.result, stream),
    "log-without-ratings": lambda findings, stream: ratings.write_log_without_ratings(
        findings.result, stream
    ),
    "log-without-users": lambda findings, stream: ratings.write_log_without_users(findings.result, stream),
    "labels": lambda findings, stream: write_labels(findings.result.labels, stream),
    "graph": lambda findings, stream: write_graphml(findings.result, stream),
}
