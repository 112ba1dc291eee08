"""Other processes that write to a workspace."""

import itertools
import multiprocessing
import os
import signal
import sys
import time

BATCH = 50

# Forked from one process that has the imports, so that a writer starts at once.
processes = multiprocessing.get_context("forkserver")
# pathlib imports urllib late, when a writer that has given up root may be unable to read it.
processes.set_forkserver_preload(["detectcore.workspace.store", "urllib.request"])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def batch(name, number):
    return {f"{name}-{number}-{place}": place % 2 == 0 for place in range(BATCH)}


def write_batches(workspace, name, count=None, acknowledge=None):
    for number in itertools.islice(itertools.count(), count):
        workspace.set_labels(batch(name, number), name)
        if acknowledge:
            acknowledge.send(number)


def kill_a_writer(workspace, name, delay):
    """Kill a process `delay` seconds into its writing. Returns the labels that it had acknowledged."""
    received, sent = processes.Pipe(duplex=False)
    writer = processes.Process(target=write_batches, args=(workspace, name, None, sent))
    writer.start()
    sent.close()
    numbers = [received.recv()]
    time.sleep(delay)
    writer.kill()
    writer.join()
    try:
        while True:
            numbers.append(received.recv())
    except EOFError:
        return {user: label for number in numbers for user, label in batch(name, number).items()}


def killed_at(moment, action, *arguments, ending=signal.SIGKILL, within=None):
    """Run `action` in a process that is killed just before its `moment`th dealing with the disk.

    With `within`, only that function's dealings count. Returns False if it finished first.
    """
    process = processes.Process(
        target=_until, args=(moment, ending, within, dict(os.environ), action, arguments)
    )
    process.start()
    process.join()
    assert process.exitcode in (0, -ending, 128 + ending)
    return process.exitcode != 0


def _until(moment, ending, within, environment, action, arguments):
    os.environ.update(environment)
    moments = itertools.count()
    dealings = {"mkdir", "fsync", "unlink", "rmdir", "flock", "executescript", "executemany"}

    def watch(frame, event, called):
        counts = event == "c_call" and called.__name__ in dealings and within in (None, frame.f_code.co_name)
        if counts and next(moments) == moment:
            os.kill(os.getpid(), ending)

    sys.setprofile(watch)
    action(*arguments)
