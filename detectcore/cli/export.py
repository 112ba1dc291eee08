"""Write one of the dashboard's exports: the report, groups, suspect ratings, a cleaned log and more."""

from argparse import ArgumentParser, Namespace
from functools import partial

from detectcore import wording
from detectcore.cli.analysis import Analysis, add_analysis_options, input_paths
from detectcore.cli.terminal import check_output, write_output
from detectcore.errors import DetectcoreError
from detectcore.export.registry import EXPORTS


def add_arguments(parser: ArgumentParser) -> None:
    described = " ".join(f"{name}: {export.description}" for name, export in EXPORTS.items())
    parser.add_argument("name", choices=EXPORTS, metavar="WHAT", help=described.replace("%", "%%"))
    parser.add_argument("--out", metavar="FILE", help="default: standard output")
    one_case = parser.add_mutually_exclusive_group()
    one_case.add_argument("--group", type=int, metavar="N", help="with ratings: only this group's")
    one_case.add_argument("--incident", type=int, metavar="N", help="with ratings: only this incident's")
    add_analysis_options(parser)


def run(arguments: Namespace) -> None:
    cases = [
        (kind, number) for kind in ("group", "incident") if (number := getattr(arguments, kind)) is not None
    ]
    if cases and arguments.name != "ratings":
        raise DetectcoreError(f"--{cases[0][0]} goes with detectcore export ratings.")
    write_export(arguments, arguments.name, *cases)


def write_export(arguments: Namespace, name: str, case: tuple[str, int] | None = None) -> None:
    check_output(arguments.out, input_paths(arguments))
    analysis = Analysis.described_by(arguments)

    from detectcore.export.csv import write_labels
    from detectcore.export.ratings import write_case_ratings

    if name == "labels":  # they can be taken out even when the method cannot run
        write_output(arguments.out, partial(write_labels, analysis.labels))
        return
    findings = analysis.findings()
    result = findings.result
    if case:
        kind, number = case
        found = len(result.campaigns if kind == "group" else result.incidents)
        if not 1 <= number <= found:
            raise DetectcoreError(
                f"There is no {kind} {number}: the result has {wording.counted(found, kind)}."
            )
        write_output(arguments.out, partial(write_case_ratings, result, findings.case(kind, number)))
    else:
        write_output(arguments.out, partial(EXPORTS[name].write, findings))
    summary = [f"{findings.headline}, among {wording.counted(result.log.n_users, 'user')}."]
    if bursts := len(result.incidents):
        summary.append(f"{wording.counted(bursts, 'unusual burst')}; detectcore export incidents lists them.")
    analysis.print_notes(*result.notes, *summary)
