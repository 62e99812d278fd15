"""A real Dask scheduler and its workers, as processes on the loopback interface.

A test module gets the fixture with ``from cluster import cluster``.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

_LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """`address` is the scheduler's, `client` is connected to it, and `workers` are processes."""

    def __init__(self, folder):
        self._folder, self._processes, self.workers = Path(folder), [], []
        self.address = self.client = None

    def start(self):
        from distributed import Client

        announcement = self._folder / "scheduler.json"
        scheduler = self._run("scheduler", "--port", "0", "--scheduler-file", announcement)
        wait_until(lambda: scheduler.poll() is not None or _is_whole(announcement))
        self.address = json.loads(announcement.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def grow_to(self, count):
        """Start one-thread workers until `count` are alive."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < count:
            flags = ["--nthreads", "1", "--no-nanny", "--local-directory", self._folder]
            self.workers.append(self._run("worker", self.address, *flags))
        wait_until(lambda: len(self.client.nthreads()) == count)

    def stop(self):
        if self.client is not None:
            self.client.close()
        for process in self._processes:
            process.kill()
            process.wait()

    def _run(self, *arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *_LOCAL]
        with open(self._folder / "log.txt", "a") as log:
            self._processes.append(subprocess.Popen(command, stdout=log, stderr=log))
        return self._processes[-1]


def _is_whole(path):
    return path.exists() and path.read_text().rstrip().endswith("}")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


@contextmanager
def running_cluster(workers):
    with tempfile.TemporaryDirectory() as folder:
        running = Cluster(folder)
        try:
            running.start()
            running.grow_to(workers)
            yield running
        finally:
            running.stop()


@pytest.fixture(scope="module")
def cluster():
    pytest.importorskip("distributed")
    with running_cluster(2) as running:
        yield running
