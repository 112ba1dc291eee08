"""Other processes that write to a workspace."""

import itertools
import multiprocessing
import time

BATCH = 50

# Forked from one process that has the imports, so that a writer starts at once.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["detectcore.workspace.store"])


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
