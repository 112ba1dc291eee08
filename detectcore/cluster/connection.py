"""A Dask client: for a cluster that is running, or for workers started on this machine."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory

from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, Scheduler, Worker
from distributed.system import MEMORY_LIMIT

from detectcore import __version__
from detectcore.errors import DetectcoreError
from detectcore.progress import report

LOCAL = "local"
_WORKER_BYTES = 3 * 10**9
_PATIENCE = 60  # seconds, for the first worker


@contextmanager
def local_cluster(workers: int | None = None, memory: int | None = None) -> Iterator[LocalCluster]:
    """By default a worker a core, as far as each can have 3 GB.

    Whoever reaches a worker can run code in it, and other users of this machine reach loopback too. So it
    takes a key that only this process has.
    """
    workers = workers or max(min(CPU_COUNT, MEMORY_LIMIT // _WORKER_BYTES), 1)
    with (
        TemporaryDirectory(prefix="detectcore-") as spill,
        LocalCluster(
            host="127.0.0.1",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False, "preload": [__name__]},
            preload=[__name__],
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory or MEMORY_LIMIT // workers,
            local_directory=spill,
            silence_logs=logging.CRITICAL,  # errors come back to the client, which says them once
        ) as cluster,
    ):
        yield cluster


def dask_setup(server: Scheduler | Worker) -> None:
    """Dask calls this in each local process. With no dashboard, it would still serve logs over plain HTTP."""
    server.http_server.stop()


@contextmanager
def connected(cluster: str | Client) -> Iterator[Client]:
    """A client that was given stays open."""
    report("Reaching the workers")
    with ExitStack() as stack:
        try:
            if isinstance(cluster, str):
                where = stack.enter_context(local_cluster()) if cluster == LOCAL else cluster
                client: Client = stack.enter_context(Client(where, set_as_default=False))
            else:
                client = cluster
            client.wait_for_workers(1, _PATIENCE)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise DetectcoreError(
                f"No Dask worker could be reached: {str(error).rstrip('.')}. Give --cluster {LOCAL}, or the "
                "address of a running scheduler, such as tls://HOST:8786."
            ) from error
        _check_versions(client)
        try:
            yield client
        except KilledWorker as error:
            raise DetectcoreError(
                "One part of the work ended its worker several times, most likely for lack of memory. "
                "Give each worker one thread and at least 3 GB."
            ) from error


def _check_versions(client: Client) -> None:
    found = client.get_versions(packages=["detectcore"])
    for name, process in {"The scheduler": found["scheduler"], **found["workers"]}.items():
        if (theirs := process["packages"]["detectcore"]) != __version__:
            raise DetectcoreError(
                f"{name} has detectcore {theirs or 'missing'}. Install {__version__} on the whole cluster."
            )
