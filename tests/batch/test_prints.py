"""A crash, a hang or an exception costs the one print's row, however workers are started."""

from functools import partial
from importlib import import_module

import pytest

from triradius import load_model
from triradius.batch import worker
from triradius.batch.prints import Job, each_input
from triradius.pipeline import Input

_WORK = """
import os, re
from triradius.batch import worker

def reason(fault, analysis):
    if analysis.prediction.label and analysis.image.index == 1:
        if fault == "crashed":
            os._exit(139)
        if fault == "timed_out":
            worker.PATIENCE, worker._wound = -0.9, -1e9
            worker.still_working()
            re.match("(a+)+b", "a" * 60)  # Like a native decoder, this never gives up Python's lock.
        raise ValueError("private")
    return analysis.prediction
"""


@pytest.fixture
def work(tmp_path, monkeypatch):
    (tmp_path / "faulty_work.py").write_text(_WORK)
    monkeypatch.syspath_prepend(tmp_path)
    return import_module("faulty_work")


@pytest.mark.parametrize(
    ("fault", "method"),
    [("crashed", "spawn"), ("timed_out", "spawn"), ("failed", "spawn"), ("crashed", "the default")],
)
def test_a_fault_on_one_page_of_a_file_costs_that_pages_row(gallery, work, monkeypatch, fault, method):
    if method == "spawn":
        monkeypatch.setattr(worker, "_CAN_FORK", False)
    if fault == "timed_out":
        monkeypatch.setattr(worker, "PATIENCE", 0.05)
    inputs = [Input(f"prints/{name}") for name in ("a.png", "c.tif", "d.png")]
    found = each_input(Job(partial(work.reason, fault)), inputs, load_model(), jobs=1)
    rows = [row for _, own in found for row in own]
    assert [(row.index, row.reason) for row in rows] == [
        (0, None),
        (0, None),
        (1, fault),
        (2, None),
        (0, None),
    ]
    assert (rows[2].source, rows[2].status) == ("prints/c.tif", "error")
    assert "private" not in rows[2].message
