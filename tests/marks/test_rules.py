"""The examiner's rules, applied to known points."""

import json
from collections import defaultdict
from math import dist

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triradius.datasets import load_dataset, read_sample
from triradius.errors import UsageError
from triradius.marks import find_marks, marks_in_file, revise_marks
from triradius.marks.tracing import tracings
from triradius.patterns import SCHEMES, SUBTYPES
from triradius.reading import read_print
from triradius.reading.prints import Print
from triradius.synthesis.flow import Flow
from triradius.synthesis.prints import print_of
from triradius.synthesis.whorls import whorl_flow


def revised(truth, label=None, **points):
    points = {"cores": truth.cores, "deltas": truth.deltas} | points
    return revise_marks(Print(truth.pixels), 500, label or truth.pattern, angle=truth.angle, **points)


def dark_runs(pixels, start, end):
    """The dark stretches of a line that touch neither end: a count that shares no code with ours."""
    line = np.linspace(start, end, 400, dtype=np.float32)[None]
    dark = cv2.remap(pixels, line, None, cv2.INTER_LINEAR)[0] < 128
    return int(np.sum(np.diff(dark.astype(int)) == 1) - dark[-1])


@pytest.mark.parametrize("kind", ["left_loop", "right_loop", "plain", "central_pocket"])
@pytest.mark.parametrize("seed", [11, 12])
def test_a_count_is_the_ridges_between_its_two_points(made, kind, seed):
    truth = made(kind, seed)
    assert [line.side for line in truth.marks.counts] == {"left_loop": ["right"], "right_loop": ["left"]}.get(
        kind, ["left", "right"]
    )
    for line in truth.marks.counts:
        assert line.count == pytest.approx(dark_runs(truth.ridges, line.delta, line.core), abs=1)


@pytest.mark.parametrize("subtype", SUBTYPES)
def test_each_subtype_is_told_from_the_others(subtype):
    rng = np.random.default_rng(5)
    assert [print_of(whorl_flow(subtype, rng), "whorl", rng).marks.subtype for _ in range(3)] == [subtype] * 3


@pytest.mark.parametrize(("aside", "subtype"), [(0, "accidental"), (14, "double_loop")])
def test_a_loop_over_a_tented_arch_is_an_accidental(aside, subtype):
    cores, deltas = (-60 - 200j, 40 - 150j), (-130 - 90j, 40 + aside - 122j)
    flow = Flow(centre=cores[1], cores=cores, deltas=deltas, rise=1, crest=100)
    assert print_of(flow, "whorl", np.random.default_rng(0)).marks.subtype == subtype


def test_only_cores_far_apart_or_a_tiny_pocket_give_a_subtype_without_both_deltas(made):
    assert revised(made("double_loop"), deltas=[]).subtype == "double_loop"
    plain, pocket = made("plain"), made("central_pocket")
    assert revised(plain, deltas=plain.deltas[:1]).subtype is None
    assert revised(pocket, deltas=[np.add(pocket.cores[1], (0, 20))]).subtype == "central_pocket"


def test_a_line_above_the_lower_core_cuts_its_recurves():
    flow = Flow(centre=-220j, cores=(-220j, -100j), deltas=(-140 - 115j, 110 - 125j), rise=1, crest=100)
    assert print_of(flow, "whorl", np.random.default_rng(0)).marks.subtype != "central_pocket"


@pytest.mark.parametrize(("shift", "tracing"), [(-65, "I"), (0, "M"), (65, "O")])
def test_the_trace_passes_inside_the_delta_that_is_farther_out(shift, tracing):
    cores = (complex(shift, -190), complex(shift, -180))
    flow = Flow(centre=cores[0], cores=cores, deltas=(-125 - 90j, 125 - 90j), rise=0.8, crest=110)
    truth = print_of(flow, "whorl", np.random.default_rng(1))
    trace = truth.marks.trace
    assert truth.marks.tracing == tracing
    assert (trace.path[0], trace.delta) == truth.deltas
    x, y = np.rint(trace.path[1:]).astype(int).T
    assert np.mean(truth.ridges[y, x] < 128) > 0.85


def test_a_trace_that_leaves_the_image_gives_no_tracing(made):
    truth = made("plain")
    bottom = round(max(y for _, y in truth.deltas)) + 6
    assert max(y for _, y in truth.marks.trace.path) > bottom
    marks = revise_marks(Print(truth.ridges[:bottom]), 500, "whorl", truth.cores, truth.deltas, truth.angle)
    assert (marks.tracing, marks.trace, marks.subtype) == (None, None, "plain")


@pytest.mark.parametrize(
    ("ridges", "doubt", "expected"),
    [(4, 1, "I"), (3, 1, "IM"), (2, 1, "MI"), (1, 1, "M"), (-1, 2, "MO"), (-3, 1, "OM"), (-4, 1, "O")],
)
def test_three_ridges_make_a_tracing_and_a_near_thing_names_the_other(ridges, doubt, expected):
    assert tracings(ridges, doubt) == tuple(expected)


@pytest.mark.parametrize(
    ("kind", "label", "suggested"),
    [
        ("left_loop", "right_loop", "left_loop"),
        ("left_loop", "tented_arch", "left_loop"),
        ("right_loop", "whorl", "right_loop"),
        ("plain", "left_loop", "whorl"),
        ("arch", "right_loop", "arch"),
        ("tented_arch", "arch", "tented_arch"),
    ],
)
def test_points_that_contradict_the_class_give_no_numbers_and_suggest_another(made, kind, label, suggested):
    marks = find_marks(Print(made(kind).pixels), 500, label, made(kind).angle)
    assert (marks.agree, marks.suggested, marks.counts) == (False, suggested, ())
    assert (marks.ridge_count, marks.subtype, marks.tracing) == (None, None, None)


def test_a_smudge_where_the_core_would_be_suggests_nothing(made):
    pixels = cv2.circle(made("arch").pixels.copy(), (256, 256), 110, 60, -1)
    marks = find_marks(Print(pixels), 500, "left_loop", 0)
    assert (marks.agree, marks.suggested) == (False, None)


def test_a_whorl_whose_second_core_may_be_out_of_view_is_not_contradicted(made):
    loop = made("left_loop")
    marks = find_marks(Print(loop.pixels[: round(loop.cores[0][1]) + 50]), 500, "whorl", loop.angle)
    assert (len(marks.cores), marks.agree, marks.counts) == (1, True, ())


def test_merged_classes_admit_what_they_merge(made):
    tented = find_marks(Print(made("tented_arch").pixels), 500, "arch", 0, SCHEMES[4])
    assert (tented.agree, tented.ridge_count) == (True, 0)
    assert revised(made("left_loop"), "loop").right_count == revised(made("left_loop")).ridge_count > 0


def test_a_moved_core_changes_the_count_but_a_loop_never_counts_nothing(made):
    truth = made("left_loop")
    [core], [delta] = np.array(truth.cores), np.array(truth.deltas)
    whole, half, least = (
        revised(truth, cores=[delta + (core - delta) * share]).ridge_count
        for share in (1, 0.5, 8 / dist(core, delta))
    )
    assert (half, least) == (pytest.approx(whole / 2, abs=1.5), 1)
    assert (revised(truth, deltas=[]).agree, revised(truth, deltas=[]).ridge_count) == (True, None)


def test_revising_the_found_points_of_a_mirrored_file_changes_nothing(made):
    image = read_print(made("double_loop").pixels[:, ::-1], mirrored=True)
    found = marks_in_file(find_marks(image, 500, "whorl", 0), image, flow=True)
    cores, deltas = ([(p["x"], p["y"]) for p in found[kind][::-1]] for kind in ("cores", "deltas"))
    again = marks_in_file(revise_marks(image, 500, "whorl", cores, deltas, 0), image)
    assert [(p["x"], p["y"]) for p in again["deltas"]] == deltas[::-1]
    assert found["deltas"][0]["x"] > found["deltas"][1]["x"]
    assert all(again[name] == found[name] is not None for name in ("ridge_count", "subtype", "tracing"))
    assert len(json.loads(json.dumps(found, allow_nan=False))["flow"]) > 100


@settings(max_examples=40)
@given(
    st.sampled_from([*SCHEMES[5], "loop"]),
    *[st.lists(st.tuples(*[st.sampled_from([0, 150, 256, 257, 400, 511])] * 2), max_size=3)] * 2,
)
def test_any_points_that_an_examiner_sets_give_plain_data(made, label, cores, deltas):
    image = Print(made("plain").pixels)
    data = marks_in_file(revise_marks(image, 500, label, cores, deltas, 0), image)
    assert sorted((p["x"], p["y"]) for p in json.loads(json.dumps(data, allow_nan=False))["cores"]) == sorted(
        cores
    )
    assert data["ridge_count"] != 0 or label.endswith("arch")


@pytest.mark.parametrize("cores", [[(600, 10)], [(float("nan"), 10)], [(10, 10)] * 4])
def test_points_that_no_print_can_have_are_refused(made, cores):
    with pytest.raises(UsageError):
        revised(made("plain"), cores=cores)


@pytest.mark.parametrize(
    ("label", "field", "alike"),
    [
        ("left_loop", "ridge_count", lambda one, other: abs(one - other) <= 2),
        ("whorl", "tracing", str.__eq__),
    ],
)
def test_two_impressions_of_a_real_finger_get_the_same_marks(data, label, field, alike):
    fingers = defaultdict(list)
    for sample in load_dataset(data / "sd4-rolled"):
        if sample.label == label and sample.fold == 3:
            fingers[sample.finger_id].append(getattr(find_marks(read_sample(sample), 500, label, 0), field))
    pairs = [pair for pair in fingers.values() if len(pair) == 2]
    answered = [pair for pair in pairs if None not in pair]
    assert len(answered) >= 0.75 * len(pairs)
    assert np.mean([alike(*pair) for pair in answered]) >= 0.85
