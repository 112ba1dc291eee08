"""`detectcore app`: the same app.py and the same settings file as `streamlit run app.py`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from detectcore.dashboard.shared.startup import START_WORKSPACE

if TYPE_CHECKING:
    from detectcore.reading.options import ReadOptions
    from detectcore.workspace.store import Workspace

_PACKAGE = Path(__file__).parents[1]
APP = _PACKAGE / "_app" / "app.py" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent / "app.py"
"""Inside the package when installed from a wheel, and beside it in a checkout."""


def launch(
    log: str | Path | None = None,
    port: int | None = None,
    browser: bool = True,
    options: ReadOptions | None = None,
    tables: Mapping[str, str] | None = None,
) -> None:
    """Serve the dashboard until interrupted. With `log`, a new tab opens that file's workspace."""
    from click import Abort
    from streamlit.web import cli

    if log is not None:
        os.environ[START_WORKSPACE] = workspace_for(log, options, tables).id
    flags = [] if port is None else [f"--server.port={port}"]
    if not browser:
        flags.append("--server.headless=true")
    with suppress(Abort):  # Ctrl+C
        cli.main(["run", str(APP), *flags], prog_name="streamlit", standalone_mode=False)


def workspace_for(
    log: str | Path, options: ReadOptions | None, tables: Mapping[str, str] | None = None
) -> Workspace:
    """The latest one that holds just these files, read in this way if a way is given; or else a new one."""
    from detectcore.reading.options import ReadOptions
    from detectcore.workspace.files import file_digest, files_of, rating_files
    from detectcore.workspace.store import Workspace

    digests = {file_digest(file) for file in files_of(log)}
    sides = {file_digest(table) for table in (tables or {}).values()}
    for saved in Workspace.saved():
        ratings = rating_files(saved.files)
        same = {file.digest for file in ratings} == digests and sides <= {file.digest for file in saved.files}
        if same and options in (None, ReadOptions(), ratings[0].options):
            return saved
    return Workspace.create(log, options, tables=tables)
