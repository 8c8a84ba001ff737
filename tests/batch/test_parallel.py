import itertools
import os
import threading
from contextlib import closing
from importlib import import_module

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.batch import parallel
from triradius.batch.parallel import map_items
from triradius.batch.streaming import in_order
from triradius.batch.worker import CRASHED
from triradius.errors import DataError

_WORK = """
import os, time
from pathlib import Path
from triradius.errors import DataError

def double(item):
    if item == "always":
        os._exit(139)
    if item == "wrong":
        raise DataError("wrong item")
    if isinstance(item, Path) and not item.exists():
        item.touch()
        os._exit(139)
    print("noise from a library")
    return str(item) * 2

def pid(_):
    time.sleep(0.02)
    return os.getpid()

def threads(_):
    import cv2, threadpoolctl
    return {cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())}
"""


@pytest.fixture
def work(tmp_path, monkeypatch):
    (tmp_path / "parallel_work.py").write_text(_WORK)
    monkeypatch.syspath_prepend(tmp_path)
    return import_module("parallel_work")


@given(st.lists(st.integers(), max_size=300), st.integers(1, 5), st.integers(1, 40))
def test_results_keep_their_order_in_batches_of_bounded_size(items, workers, largest):
    batches = list(in_order(lambda some: lambda: [-x for x in some], items, lambda: workers, largest))
    assert [pair for batch in batches for pair in batch] == [(x, -x) for x in items]
    assert all(1 <= len(batch) <= largest for batch in batches)


def test_an_endless_input_is_read_only_a_little_ahead_and_leaves_no_process():
    before, numbers = set(psutil.Process().children()), itertools.count()
    with closing(map_items(abs, numbers, jobs=2)) as results:
        assert list(itertools.islice(results, 3000)) == [(n, n) for n in range(3000)]
    assert next(numbers) < 3600
    assert set(psutil.Process().children()) <= before


def test_a_result_does_not_wait_for_the_next_item():
    answered = threading.Event()

    def slow():
        yield -1
        yield answered.wait(60)

    results = map_items(abs, slow(), jobs=1)
    assert next(results) == (-1, 1)
    answered.set()
    assert list(results) == [(True, 1)]


def test_a_crash_costs_only_its_item_and_a_death_by_chance_costs_nothing(work, tmp_path):
    items = [*range(40), "always", *range(20), tmp_path / "dies-once", *range(20)]
    results = [result for _, result in map_items(work.double, items, jobs=1)]
    assert results == [CRASHED if item == "always" else str(item) * 2 for item in items]


def test_an_error_in_the_work_or_the_input_comes_after_the_results_before_it(work):
    def failing():
        yield 1
        raise DataError("wrong input")

    for items, message in ([1, "wrong"], "wrong item"), (failing(), "wrong input"):
        results = map_items(work.double, items, jobs=1)
        assert next(results) == (1, "11")
        with pytest.raises(DataError, match=message):
            next(results)


@pytest.mark.parametrize("threads_here", [1, 2], ids=["forked on Linux", "spawned"])
def test_a_worker_has_one_thread(work, monkeypatch, threads_here):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Too late for the NumPy that a fork inherits.
    monkeypatch.setattr(threading, "active_count", lambda: threads_here)
    assert list(map_items(work.threads, [0])) == [(0, {1})]


def test_every_job_is_a_process_of_its_own(work):
    pids = {pid for _, pid in map_items(work.pid, range(10), jobs=2)}
    assert len(pids - {os.getpid()}) == 2


def test_a_containers_cpu_quota_limits_the_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(parallel, "_CPU_QUOTA", tmp_path / "cpu.max")
    for quota, cores in ("max 100000", 64), ("250000 100000", 3):
        (tmp_path / "cpu.max").write_text(quota)
        assert parallel.count_cores() == cores
