"""A real scheduler and two worker processes, on loopback only."""

import json
import pickle
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import distributed
import pytest

from triradius.batch import remote
from triradius.errors import UsageError
from triradius.pipeline import Input

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, crashing_env):
    """The client of a cluster, and its workers' processes."""
    folder, processes = tmp_path_factory.mktemp("dask"), []
    card = folder / "scheduler.json"

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *_LOOPBACK, "--scheduler-file", card]
        processes.append(subprocess.Popen(command, cwd=folder, env=crashing_env, stderr=subprocess.DEVNULL))

    try:
        dask("scheduler", "--port", "0")
        for _ in range(2):
            dask("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        while not card.exists():
            assert processes[0].poll() is None
            time.sleep(0.05)
        with distributed.Client(scheduler_file=str(card), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_a_local_runs_rows_though_a_decoder_crashes_and_a_worker_is_killed(
    cluster, gallery, classify, start
):
    client, workers = cluster
    names = [str(Path("prints", path.name)) for path in sorted(gallery.iterdir())] * 12
    expected = classify(*names, "--format=jsonl", "--classes=4")[1].splitlines()
    shutil.copy(gallery / "a.png", "crash.png")
    run = start("crash.png", *names, "--format=jsonl", "--classes=4", "--scheduler", client.scheduler.address)
    assert json.loads(run.stdout.readline())["reason"] == "crashed"
    assert len(client.nthreads()) == 2
    workers[0].kill()
    assert run.stdout.read().decode().splitlines() == expected
    assert run.wait() == 1


def test_a_killed_client_leaves_nothing_on_the_cluster(cluster, gallery, start):
    client, _ = cluster

    def residents():
        found = client.run(lambda dask_worker: list(dask_worker.plugins))
        return [name for names in found.values() for name in names if name.startswith("triradius")]

    run = start("-", "--format=jsonl", "--scheduler", client.scheduler.address)
    run.stdin.write(b"prints/a.png\n")
    run.stdin.flush()
    assert run.stdout.readline() and residents()
    run.kill()
    for _ in range(600):
        if not residents():
            return
        time.sleep(0.05)
    pytest.fail("the run's workers are still there")


def test_a_scheduler_that_does_not_answer_gets_one_line(gallery, classify, monkeypatch):
    monkeypatch.setattr(remote, "_CONNECT", 0.1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        code, out, err = classify("prints", "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert (code, out, err.count("\n"), "dask scheduler" in err) == (2, "", 1, True)


def test_a_worker_that_cannot_see_the_callers_folder_reads_no_relative_path(tmp_path):
    with pytest.raises(UsageError, match="cannot see"):
        remote._in_folder(str(tmp_path / "not-mounted"), list, [SimpleNamespace(input=Input("a.png"))])


def test_a_file_that_only_the_caller_sees_stops_the_run(tmp_path, monkeypatch):
    worker = SimpleNamespace(plugins={"run": SimpleNamespace(folder=str(tmp_path))})
    monkeypatch.setattr(remote.distributed, "get_worker", lambda: worker)
    with pytest.raises(UsageError, match="Mount the files"):
        remote._run("run", pickle.dumps([(Input("a.png"), True)]))
