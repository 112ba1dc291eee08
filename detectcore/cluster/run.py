"""The public calls. Dask is loaded only once the arguments are known to be sound."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from detectcore.cluster.sizes import Sizes
from detectcore.errors import DetectcoreError
from detectcore.methods.registry import DEFAULT, method_named
from detectcore.methods.result import Result
from detectcore.methods.run import check_arguments
from detectcore.progress import Listener, listening
from detectcore.reading.options import ReadOptions
from detectcore.settings import Settings, settings_or_defaults
from detectcore.workspace.extract import require_room_for_extract, save_extract
from detectcore.workspace.store import Workspace
from detectcore.workspace.stored_run import StoredRun
from detectcore.workspace.update import Update

if TYPE_CHECKING:
    from distributed import Client

Place = str | os.PathLike[str]


def detect_on_cluster(
    folder: Place,
    cluster: str | Client = "local",
    method: str = DEFAULT.name,
    labels: Mapping[str, bool] | None = None,
    settings: Settings | None = None,
    seed: int = 0,
    progress: Listener | None = None,
    *,
    workspace: str | None = None,
    accounts: Place | None = None,
    items: Place | None = None,
    **reading: Any,
) -> Result:
    """`detect` for a folder that no one machine holds. The result's log is an extract.

    `cluster` is "local", a scheduler's address or a `distributed.Client`. With `workspace`, the extract is
    saved under that name, and that workspace's labels count. The other keywords are those of `read_log`.
    """
    tables = {kind: path for kind, path in (("accounts", accounts), ("items", items)) if path is not None}
    job = Job(folder, cluster, method, ReadOptions(**reading), tables, labels or {}, settings, seed)
    with listening(progress):
        run = job.run(workspace)
        if workspace is not None:
            saved(run, workspace)
            labels = job.labels_with(workspace)
    return run.result(labels, settings)


@dataclass(frozen=True)
class Job:
    folder: Place
    cluster: str | Client
    method: str = DEFAULT.name
    options: ReadOptions = field(default_factory=ReadOptions)
    tables: Mapping[str, Place] = field(default_factory=dict)
    labels: Mapping[str, bool] = field(default_factory=dict)
    settings: Settings | None = None
    seed: int = 0
    sizes: Sizes = field(default_factory=Sizes)

    def run(self, workspace: str | None = None) -> StoredRun:
        """Whatever would refuse the result is checked first, since the run may take hours."""
        if (method := method_named(self.method)) is not DEFAULT:
            raise DetectcoreError(
                f"{method.title} needs the whole log on one machine. Only {DEFAULT.name} runs on a cluster."
            )
        check_arguments(self.labels, self.seed)
        labels, settings = self.labels_with(workspace), settings_or_defaults(self.settings)
        folder, tables = _path(self.folder), {kind: _path(path) for kind, path in self.tables.items()}
        try:
            from detectcore.cluster.connection import connected
            from detectcore.cluster.stages import Stages
        except ModuleNotFoundError as error:
            raise DetectcoreError(
                f"A cluster needs {error.name}. In detectcore's checkout, run: pip install '.[cluster]'"
            ) from error
        with connected(self.cluster) as client:
            return Stages(client, folder, self.options, tables, self.sizes).detect(
                labels, settings, self.seed
            )

    def labels_with(self, name: str | None) -> dict[str, bool]:
        """The given labels on top of those of this workspace, if it exists."""
        if name is not None and not name.strip():
            raise DetectcoreError("A workspace needs a name. Type one.")
        if name is None or (workspace := Workspace.named(name.strip())) is None:
            return dict(self.labels)
        require_room_for_extract(workspace)
        return workspace.labels() | dict(self.labels)


def saved(run: StoredRun, workspace: str) -> Update:
    return save_extract(workspace, run.log, run.assessment, run.whole_ratings, run.incidents)


def default_workspace(folder: Place) -> str:
    """By the whole path, so that two folders of one name do not share their cases."""
    return f"Extract of {_path(folder)}"


def _path(given: Place) -> Path:
    if not isinstance(given, str | os.PathLike) or "://" in str(given):
        raise DetectcoreError("A cluster reads files by their path. Mount the folder on every worker.")
    return Path(given).expanduser().resolve()
