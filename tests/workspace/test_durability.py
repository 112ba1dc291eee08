import os
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from detectcore.errors import DetectcoreError
from detectcore.workspace.store import Workspace
from tests.workspace.writers import BATCH, batch, kill_a_writer, processes, write_batches


def test_a_killed_writer_loses_no_acknowledged_label_and_leaves_no_half_step(workspace):
    acknowledged = {}
    for round_ in range(8):
        acknowledged |= kill_a_writer(workspace, f"writer{round_}", delay=0.003 * round_)
        reopened = Workspace.open(workspace.id)
        assert acknowledged.items() <= reopened.labels().items()
        assert len(reopened.labels()) == BATCH * len(reopened.steps())


def test_processes_that_write_at_once_lose_nothing(workspace):
    writers = [processes.Process(target=write_batches, args=(workspace, name, 15)) for name in "ab"]
    for writer in writers:
        writer.start()
    write_batches(workspace, "c", 15)
    for writer in writers:
        writer.join()
    assert len(workspace.labels()) == 3 * 15 * BATCH


def test_a_disk_with_no_room_gives_a_message_and_saves_nothing(workspace):
    workspace.set_labels({"7": True}, "table")
    size = (workspace.folder / "workspace.sqlite").stat().st_size
    many = {f"user{number}": True for number in range(2000)}
    with (
        ProcessPoolExecutor(1, processes, resource.setrlimit, (resource.RLIMIT_FSIZE, (size, size))) as pool,
        pytest.raises(DetectcoreError, match=r"Nothing was saved.*has room"),
    ):
        pool.submit(workspace.set_labels, many, "import").result()
    assert workspace.labels() == {"7": True}


def test_a_read_only_folder_can_be_read_and_says_that_nothing_was_saved(january, monkeypatch):
    with tempfile.TemporaryDirectory() as home:
        monkeypatch.setenv("DETECTCORE_HOME", home)
        workspace = Workspace.create(january)
        workspace.set_labels({"7": True}, "table")
        for path in [*Path(home).rglob("*"), Path(home)]:
            path.chmod(0o555)
        # Permissions do not bind root, so there the writer gives that up.
        unprivileged = (os.setuid, (65534,)) if os.geteuid() == 0 else ()
        with ProcessPoolExecutor(1, processes, *unprivileged) as pool:
            with pytest.raises(DetectcoreError, match=r"Nothing was saved.*writable"):
                pool.submit(workspace.set_labels, batch("late", 0), "table").result()
            assert pool.submit(workspace.labels).result() == {"7": True}
