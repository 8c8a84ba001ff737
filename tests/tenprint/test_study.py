"""The study report's figures, and its page."""

import csv

import numpy as np
import pytest

from triradius.cli import main
from triradius.tenprint.card import describe
from triradius.tenprint.finger import Finger
from triradius.tenprint.gathering import Tenprints
from triradius.tenprint.study import study

ARCH, WHORL = Finger(("arch",)), Finger(("whorl",))


def figures(people, groups=None, refused=None):
    rows = [describe(str(number), dict(enumerate(ten, 1))) for number, ten in enumerate(people)]
    found = Tenprints(rows, [], groups or [None] * len(rows), refused or [()] * len(rows))
    return {(f.group, f.fingers, f.measure): f for f in study(found)}


def test_what_is_left_out_is_counted_by_group():
    counted = Finger(("right_loop",), ridge_count=12)
    found = figures([[ARCH, counted, WHORL], [ARCH, ARCH, ARCH, WHORL]], ["a", "b"], [(4, 5), ()])
    assert [found[g, "both hands", "whorl"].value for g in ("everyone", "a", "b")] == [2 / 7, 1 / 3, 1 / 4]
    assert [found[g, "right hand", "whorl"].refused for g in "ab"] == [0.4, 0]
    assert found["everyone", "both hands", "dankmeijer"].value == 200
    # The four arches' zeros are no part of the mean.
    mean = found["everyone", "both hands", "ridge_count"]
    assert (mean.value, mean.n, mean.unmeasured) == (12, 1, pytest.approx(2 / 3))
    assert found["b", "both hands", "ridge_count"].value is None


def test_intervals_hold_though_one_persons_fingers_are_alike():
    rng = np.random.default_rng(0)
    tens = {n: describe("p", {f: WHORL if f <= n else ARCH for f in range(1, 11)}) for n in range(11)}
    held = 0
    for _ in range(60):
        people = [tens[n] for n in rng.binomial(10, rng.beta(0.6, 1.4, 30))]
        found = study(Tenprints(people, [], [None] * 30, [()] * 30))
        whorls = next(figure for figure in found if figure.measure == "whorl")
        held += whorls.low <= 0.3 <= whorls.high
    assert held >= 54  # Taking the 300 fingers as independent, about 40 would.


def test_the_page_and_its_table(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = ["ann,19PIPOPM1716PO18PICI,<b>$x^$", "bob,12101116141109111713,=1+1", "cy,12101116141109111713,"]
    (tmp_path / "t.csv").write_text("\n".join(["person,ncic,Study Arm", *rows]))
    call = ["tenprint", "t.csv", "--report", "r.html", "--group"]
    assert main([*call, "village"]) == 2
    assert "column 'village'" in capsys.readouterr().err
    assert main([*call, "study arm"]) == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert ("&lt;b&gt;$x^$" in page, "<b>" in page, page.count("<figure>")) == (True, False, 3)
    table = csv.DictReader((tmp_path / "r-figures.csv").read_text("utf-8").splitlines())
    whorls = {
        r["group"]: r["value"] for r in table if (r["fingers"], r["measure"]) == ("both hands", "whorl")
    }
    assert whorls == {"everyone": "0.2", "<b>$x^$": "0.6", "'=1+1": "0.0", "(no group)": "0.0"}
    assert main([*call, "study arm"]) == 2
