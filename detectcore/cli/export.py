"""Write one of the dashboard's exports: actions, the report, cases, a cleaned log and more."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from detectcore import wording
from detectcore.cli.analysis import Analysis, add_analysis_options, input_paths
from detectcore.cli.terminal import check_output, note, write_output
from detectcore.errors import DetectcoreError
from detectcore.export.registry import EXPORTS

if TYPE_CHECKING:
    from detectcore.arrays import Ints
    from detectcore.cases.findings import Findings
    from detectcore.methods.groups import Group

_GOES_WITH = {"case": "ratings", "group": "ratings", "incident": "ratings", "since": "actions"}


def add_arguments(parser: ArgumentParser) -> None:
    described = " ".join(f"{name}: {export.description}" for name, export in EXPORTS.items())
    parser.add_argument("name", choices=EXPORTS, metavar="WHAT", help=described.replace("%", "%%"))
    parser.add_argument("--out", metavar="FILE", help="default: standard output")
    one_case = parser.add_mutually_exclusive_group()
    one_case.add_argument("--case", metavar="ID", help="with ratings: only this case's, such as C12")
    one_case.add_argument("--group", type=int, metavar="N", help="with ratings: only this campaign's")
    one_case.add_argument("--incident", type=int, metavar="N", help="with ratings: only this incident's")
    parser.add_argument("--since", type=int, metavar="N", help="with actions: those after sequence number N")
    add_analysis_options(parser)


def run(arguments: Namespace) -> None:
    for option, export in _GOES_WITH.items():
        if getattr(arguments, option) is not None and arguments.name != export:
            raise DetectcoreError(f"--{option} goes with detectcore export {export}.")
    if arguments.name == "actions":
        _write_actions(arguments)
    else:
        write_export(arguments, arguments.name)


def write_export(arguments: Namespace, name: str) -> None:
    check_output(arguments.out, input_paths(arguments))
    analysis = Analysis.described_by(arguments)

    from detectcore.export.csv import write_labels
    from detectcore.export.ratings import write_ratings

    if name == "labels":  # they can be taken out even when the method cannot run
        write_output(arguments.out, partial(write_labels, analysis.labels))
        return
    findings = analysis.findings()
    result, ratings = findings.result, _chosen_ratings(findings, vars(arguments))
    write = (
        partial(EXPORTS[name].write, findings)
        if ratings is None
        else partial(write_ratings, findings, ratings)
    )
    write_output(arguments.out, write)
    is_extract = analysis.workspace is not None and analysis.workspace.is_extract
    among = "" if is_extract else f", among {wording.counted(result.log.n_users, 'account')}"
    summary = [f"{findings.headline}{among}."]
    for count, noun in ((len(result.lead_groups), "lead"), (len(result.incidents), "incident")):
        if count:
            summary.append(f"{wording.counted(count, noun)}; detectcore export {noun}s lists them.")
    analysis.print_notes(*result.notes, *filter(None, [findings.unsaved]), *summary)


def _write_actions(arguments: Namespace) -> None:
    """It reads no log and runs no method, so enforcement can ask every minute."""
    from detectcore.export.csv import write_csv
    from detectcore.workspace.store import Workspace

    if arguments.workspace is None or arguments.log is not None:
        raise DetectcoreError("Actions are decided in a workspace. Give --workspace NAME, and no log file.")
    check_output(arguments.out, input_paths(arguments))
    actions = Workspace.open(arguments.workspace).actions(min(max(arguments.since or 0, 0), sys.maxsize))
    write_output(arguments.out, partial(write_csv, actions))
    last = f"; next time, give --since {actions['sequence'].iloc[-1]}" if len(actions) else ""
    note(f"{wording.counted(len(actions), 'action')}{last}.")


def _chosen_ratings(findings: Findings, options: Mapping[str, Any]) -> Ints | None:
    from detectcore.cases.case import incident_cases
    from detectcore.cases.record import case_id

    if options.get("case") is not None:
        return findings.as_decided(case_id(options["case"])).ratings
    for option in ("group", "incident"):
        if (number := options.get(option)) is not None:
            found = findings.result.campaigns if option == "group" else incident_cases(findings.result)
            if not 1 <= number <= len(found):
                raise DetectcoreError(
                    f"There is no {option} {number}: the result has {wording.counted(len(found), option)}."
                )
            chosen: Group = found[number - 1]
            return chosen.ratings
    return None
