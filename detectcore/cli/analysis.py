"""What the commands that run a method share: the log or workspace, the labels and the settings."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from detectcore.cli.reading import add_reading_options, read_given_log, read_options, reading_notes
from detectcore.cli.terminal import note
from detectcore.errors import DetectcoreError, NeedsLabelsError
from detectcore.methods.registry import DEFAULT, METHODS, affected_by
from detectcore.settings import CONTROLS, Settings

if TYPE_CHECKING:
    from detectcore.cases.findings import Findings
    from detectcore.cases.record import Casebook
    from detectcore.log.model import RatingLog
    from detectcore.workspace.files import Files
    from detectcore.workspace.store import Workspace


def add_analysis_options(parser: ArgumentParser) -> None:
    parser.add_argument("log", nargs="?", metavar="LOG", help="a file of ratings")
    parser.add_argument(
        "--workspace",
        metavar="NAME",
        help="in place of LOG: a saved workspace's log, method, settings, labels and closed cases",
    )
    summaries = (f"{name}: {method.summary}." for name, method in METHODS.items())
    parser.add_argument("--method", choices=METHODS, help=f"{' '.join(summaries)} Default: {DEFAULT.name}.")
    parser.add_argument("--labels", metavar="FILE", help="user,label rows; they always decide who is flagged")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for the random draws (default: 0)")
    add_reading_options(parser)
    group = parser.add_argument_group("settings")
    for name, control in CONTROLS.items():
        option, default = name.replace("_", "-"), getattr(Settings(), name)
        words = f"{control.help} For {affected_by(name)}.".replace("%", "%%")
        if control.kind is bool:
            action = "store_false" if default else "store_true"
            flag = f"--no-{option}" if default else f"--{option}"
            words = f"Turn {'off' if default else 'on'}: {control.label.lower()}. {words}"
            group.add_argument(flag, dest=name, action=action, default=SUPPRESS, help=words)
        else:
            words += "" if default is None else f" Default: {default}."
            shown = "{" + ",".join(control.stops) + "}" if control.kind is str else "N"
            group.add_argument(f"--{option}", type=control.kind, default=SUPPRESS, metavar=shown, help=words)


def input_paths(arguments: Namespace) -> list[str | Path | None]:
    """What no output may overwrite."""
    from detectcore.workspace.store import workspaces_folder

    return [arguments.log, arguments.labels, workspaces_folder()]


@dataclass(frozen=True)
class Analysis:
    log: RatingLog
    method: str
    labels: Mapping[str, bool]
    settings: Settings
    seed: int
    workspace: Workspace | None = None
    files: Files = ()
    passing: Casebook | None = None
    """The workspace's cases, where options overrule its own choices: such a run stores nothing."""
    idle_settings: tuple[str, ...] = ()
    """Those given on the command line that the method does not read."""

    @classmethod
    def described_by(cls, arguments: Namespace) -> Analysis:
        """Options go on top of a workspace's own choices, for this run only."""
        if (arguments.log is None) == (arguments.workspace is None):
            raise DetectcoreError("Give either a log file or --workspace NAME.")
        changed = {name: value for name, value in vars(arguments).items() if name in CONTROLS}
        settings = Settings(**changed)

        from detectcore.reading.label_files import read_labels
        from detectcore.reading.options import ReadOptions
        from detectcore.workspace.held import read_files
        from detectcore.workspace.store import Workspace

        labels = {} if arguments.labels is None else read_labels(arguments.labels)
        if arguments.workspace is None:
            analysis = cls(
                read_given_log(arguments), arguments.method or DEFAULT.name, labels, settings, arguments.seed
            )
        elif read_options(arguments) != ReadOptions():
            raise DetectcoreError("A workspace knows how to read its log. Change that on the Data page.")
        else:
            saved = Workspace.open(arguments.workspace)
            analysis = cls(
                read_files(files := saved.files),
                arguments.method or saved.method,
                saved.labels() | labels,
                replace(saved.settings, **changed),
                arguments.seed,
                saved,
                files,
            )
            own = saved.method, saved.labels(), saved.settings, 0
            if (analysis.method, analysis.labels, analysis.settings, analysis.seed) != own:
                book = saved.book()
                passing = replace(book, own_labels={**book.own_labels, **labels}, passing=True)
                analysis = replace(analysis, passing=passing)
        idle = tuple(name for name in changed if name not in METHODS[analysis.method].settings)
        return replace(analysis, idle_settings=idle)

    def findings(self) -> Findings:
        from detectcore.cases.findings import Findings
        from detectcore.methods.run import detect
        from detectcore.workspace.stored_run import result_of

        run = partial(result_of, self.files) if self.files else partial(detect, self.log)
        try:
            result = run(self.method, self.labels, self.settings, self.seed)
        except NeedsLabelsError as error:
            remedy = f"detectcore suggest --method {self.method} --all --out FILE writes a file for --labels."
            raise NeedsLabelsError(f"{error} {remedy}") from error
        if (saved := self.workspace) is None:
            return Findings(result)
        if self.passing:
            return saved.findings(result, self.passing)
        return saved.recorded(partial(saved.findings, result), lambda: saved.files == self.files)

    def print_notes(self, *more: str) -> None:
        """Called last, so that a run that fails prints its one line and nothing else."""
        from detectcore.reading.label_files import mismatch_notes

        idle = (f"--{name.replace('_', '-')} has no effect on {self.method}." for name in self.idle_settings)
        note(*reading_notes(self.log), *idle, *more, *mismatch_notes(self.log, self.labels))
