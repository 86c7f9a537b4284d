"""A Dask cluster on loopback."""

import subprocess
import sys
import warnings
from contextlib import contextmanager
from pathlib import Path

import dask
import distributed


@contextmanager
def worker_processes(count):
    """A client and its workers' processes.

    There are no nannies, so a lost worker stays lost. Older Dask also hangs when it closes them.
    """
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        warnings.catch_warnings(action="ignore"),
        distributed.LocalCluster(n_workers=0, **settings) as cluster,
        distributed.Client(cluster.scheduler_address) as client,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--nthreads=1", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0"]
        root = Path(__file__).parents[1]
        workers = [
            subprocess.Popen(command, cwd=root, stderr=subprocess.DEVNULL) for _ in range(count)
        ]
        try:
            client.wait_for_workers(count, timeout=120)
            with dask.config.set(scheduler=client):
                yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
