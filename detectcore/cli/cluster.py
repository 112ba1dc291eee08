"""The option --cluster, which detect and update share."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from detectcore.cli.analysis import input_paths
from detectcore.cli.reading import given_tables, read_options
from detectcore.cli.terminal import check_output, note, tidy_when_terminated
from detectcore.errors import DetectcoreError
from detectcore.methods.registry import DEFAULT
from detectcore.settings import CONTROLS, Settings

if TYPE_CHECKING:
    from detectcore.workspace.update import Update

_SPENT_SETTINGS = ("merge_twins", *DEFAULT.own_settings)


def add_cluster_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="for a folder too large for one machine's memory: a Dask scheduler's address, or local to start "
        "workers here. The cases are saved as an extract, in the workspace that --workspace names",
    )


def detected_on_cluster(arguments: Namespace) -> Namespace:
    """Run and save the extract. Returns the arguments that ask the same of its workspace."""
    if arguments.log is None:
        raise DetectcoreError("Give the folder of ratings: detectcore detect FOLDER --cluster ADDRESS.")
    if arguments.all:
        raise DetectcoreError("A run on a cluster scores only the suspects, so --all cannot list everyone.")
    check_output(arguments.out, input_paths(arguments))
    given = vars(arguments)
    settings = Settings(**{name: value for name, value in given.items() if name in CONTROLS})

    from detectcore.cluster.run import default_workspace
    from detectcore.reading.label_files import read_labels
    from detectcore.reading.options import ReadOptions

    labels = {} if arguments.labels is None else read_labels(arguments.labels)
    name = default_workspace(arguments.log) if arguments.workspace is None else arguments.workspace
    workspace = _saved(
        arguments, arguments.log, name, labels=labels, settings=settings, seed=arguments.seed
    ).workspace
    note(f"The cases are in the workspace {workspace.name} ({workspace.id}).")
    rest = {name: value for name, value in given.items() if name not in _SPENT_SETTINGS}
    return Namespace(**rest | ReadOptions().keywords() | {"log": None, "workspace": workspace.id, "seed": 0})


def updated_on_cluster(arguments: Namespace) -> Update:
    if len(arguments.files) != 1 or arguments.query or arguments.database:
        raise DetectcoreError(
            "With --cluster, give the one folder that holds the whole log, old files and new."
        )
    return _saved(arguments, arguments.files[0], arguments.workspace)


def _saved(arguments: Namespace, folder: str, workspace: str, **choices: Any) -> Update:
    from detectcore.cluster.run import Job, saved

    reading = read_options(arguments), given_tables(arguments)
    job = Job(folder, arguments.cluster, arguments.method or DEFAULT.name, *reading, **choices)
    with tidy_when_terminated():
        return saved(job.run(workspace), workspace)
