"""The bundled model, through the public API, on synthetic prints that it has not seen."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest
from PIL import Image

import triradius
from triradius.model.manifest import RIDGES, SecondOpinion
from triradius.model.model import BUNDLED
from triradius.patterns import PATTERNS, mirror
from triradius.pipeline import analyse, infer_together
from triradius.reading import read_print
from triradius.training.packing import with_attachments, with_manifest

RNG = np.random.default_rng(2718)
PRINTS = {name: triradius.synthesize(name, RNG, wear=0.2).pixels for name in PATTERNS}
Y, X = np.mgrid[-256:256, -256:256]


def scaled(pixels, ppi):
    return Image.fromarray(pixels).resize([512 * ppi // 500] * 2, Image.LANCZOS)


def waves(distance):
    return (128 + 100 * np.sin(distance * 2 * np.pi / 9.5)).astype(np.uint8)


def page_of_text():
    page = np.full((512, 512), 255, np.uint8)
    for y in range(20, 512, 22):
        cv2.putText(page, "The quick brown fox jumps over the lazy dog, twice", (5, y), 0, 0.6, 0)
    return page


CHANGES = {
    "none": lambda p: p,
    "inverted": lambda p: 255 - p,
    "faint": lambda p: p // 8 + 210,
    "1-bit": lambda p: p > cv2.blur(p, (25, 25)),
    "framed": lambda p: np.pad(p, 25),
    "in a corner of a page": lambda p: np.pad(p, ((1200, 40), (30, 900)), constant_values=250),
    "200 ppi": lambda p: scaled(p, 200),
    "1000 ppi": lambda p: scaled(p, 1000),
    "sideways": np.rot90,
    "upside down": lambda p: np.rot90(p, 2),
    "turned": lambda p: Image.fromarray(p).rotate(130, Image.BICUBIC, expand=True, fillcolor=255),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_print_keeps_its_class(change):
    assert [triradius.classify(CHANGES[change](PRINTS[name])).label for name in PATTERNS] == list(PATTERNS)


def test_a_mirror_image_swaps_the_loops_unless_the_caller_says_that_it_is_one():
    for name, pixels in PRINTS.items():
        assert triradius.classify(pixels[:, ::-1]).label == mirror(name)
        assert triradius.classify(pixels[:, ::-1], mirrored=True) == replace(
            triradius.classify(pixels), mirrored=True
        )


def test_the_row_says_which_resolution_was_used():
    assert triradius.classify(scaled(PRINTS["whorl"], 1000)).ppi == 1000
    assert triradius.classify(scaled(PRINTS["whorl"], 250)).ppi == pytest.approx(250, rel=0.2)
    assert triradius.classify(PRINTS["whorl"], ppi=569).ppi == 569


@pytest.mark.parametrize(
    ("reason", "pixels"),
    [
        ("blank", np.full((512, 512), 255, np.uint8)),
        ("blank", np.zeros((512, 512), np.uint8)),
        ("blank", RNG.normal(235, 3, (512, 512)).astype(np.uint8)),
        ("not_a_fingerprint", RNG.integers(256, size=(512, 512), dtype=np.uint8)),
        ("not_a_fingerprint", page_of_text()),
        ("not_a_fingerprint", waves(X + Y / 3)),
        ("not_a_fingerprint", waves(np.hypot(X, Y))),
        ("too_small", PRINTS["whorl"][220:290, 220:290]),
        ("too_small", PRINTS["left_loop"][192:320, 192:320]),
        ("too_small", np.zeros((1, 1), np.uint8)),
        (
            "not_a_fingerprint",
            waves(
                np.hypot(X / 2, Y) + (abs(Y) - np.hypot(X / 2, Y)) * np.tanh(np.hypot(X / 2, Y) / 150) ** 2
            ),
        ),
        ("pattern_out_of_view", PRINTS["right_loop"][:160]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why_and_gives_no_class(reason, pixels):
    row = triradius.classify(pixels)
    assert (row.status, row.reason) == ("refused", reason)
    assert (row.label, row.confidence, row.candidates, row.probabilities) == (None, None, (), None)


def test_two_patterns_are_several_fingers_unless_the_print_is_known_to_be_one():
    both = read_print(np.hstack([PRINTS["whorl"], PRINTS["left_loop"]]))
    inferences = triradius.load_model().infer([both, replace(both, finger=3), replace(both, part=0)])
    assert [own.refusal for own in inferences] == ["several_fingers", None, None]


@pytest.mark.parametrize("name", PATTERNS)
def test_part_of_a_print_is_never_sure_and_wrong(name):
    pixels = PRINTS[name]
    for length in 200, 256, 300:
        for part in np.s_[:length], np.s_[-length:], np.s_[:, :length], np.s_[:, -length:]:
            row = triradius.classify(pixels[part])
            assert row.status != "classified" or row.label == name


@pytest.mark.parametrize("name", ["left_loop", "whorl"])
def test_a_core_that_is_lost_in_solid_black_leaves_the_class_among_the_candidates(name):
    pose = triradius.load_model().infer([read_print(PRINTS[name])])[0].pose
    blotted = cv2.circle(PRINTS[name].copy(), (round(pose.x), round(pose.y) + 10), 100, 0, cv2.FILLED)
    assert name in triradius.classify(blotted).candidates


def test_the_row_says_whether_the_resolution_is_a_guess():
    rows = [triradius.classify(PRINTS["arch"], ppi=ppi) for ppi in (None, 500)]
    assert [(row.ppi, row.ppi_guessed) for row in rows] == [(500, True), (500, False)]


def altered(**changes):
    model = triradius.load_model()
    return triradius.Model(with_manifest(model.data, replace(model.manifest, **changes)))


def test_the_ridges_alone_tell_the_classes_and_are_read_only_in_doubt():
    ridges, field = altered(second_opinion=SecondOpinion(99, 1)), altered(second_opinion=None)
    assert [ridges.classify(PRINTS[name]).label for name in PATTERNS] == list(PATTERNS)
    whorl = [model.classify(PRINTS["whorl"]).probabilities for model in (triradius, field, ridges)]
    assert whorl[0] == whorl[1] != whorl[2]


def test_a_damaged_ridge_network_is_named_when_it_is_needed():
    data = with_attachments(altered(second_opinion=SecondOpinion(99, 1)).data, {RIDGES: b"junk"})
    with pytest.raises(triradius.ModelError, match=r"mine\.onnx is damaged"):
        triradius.Model(data, "mine.onnx").infer([read_print(PRINTS["arch"])])


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ({"clarity": 1}, "poor_quality"),
        ({"sure": 99, "full_share": 99, "few_ridges": 9}, "poor_quality"),
        ({"least_inches": 2}, "too_small"),
    ],
)
def test_the_limits_in_the_file_are_those_that_refuse(limit, reason):
    limits = replace(triradius.load_model().manifest.limits, **limit)
    assert altered(limits=limits).classify(PRINTS["whorl"]).reason == reason


def test_a_print_whose_ridges_were_mismeasured_is_tried_at_its_resolution(monkeypatch):
    monkeypatch.setattr("triradius.ridges.scale.ridge_spacing", lambda *_: 6.0)
    monkeypatch.setattr("triradius.model.model.ridged_share", lambda working, *_: float(len(working) == 256))
    limits = replace(triradius.load_model().manifest.limits, sure=99, least_share=1e-9)
    rows = [
        altered(limits=replace(limits, misjudged_scale=ratio)).classify(PRINTS["whorl"], ppi=500)
        for ratio in (1.2, None)
    ]
    assert [row.label or row.reason for row in rows] == ["whorl", "poor_quality"]


def test_the_pose_follows_the_print():
    upright, turned = triradius.load_model().infer(
        [read_print(pixels) for pixels in (PRINTS["left_loop"], np.rot90(PRINTS["left_loop"], -1))]
    )
    assert (turned.pose.x, turned.pose.y) == pytest.approx((511 - upright.pose.y, upright.pose.x), abs=20)
    assert turned.pose.angle - upright.pose.angle == pytest.approx(np.pi / 2, abs=0.3)


def test_a_batch_gives_the_rows_that_single_prints_do():
    model = triradius.load_model()
    sources = [*PRINTS.values(), b"junk", np.zeros((99, 99), np.uint8), *PRINTS.values()]
    analyses = [next(analyse(source, model)) for source in sources]
    infer_together(analyses)
    batch = [analysis.prediction for analysis in analyses]
    assert batch == [model.classify(source) for source in sources]


def test_one_path_is_not_taken_for_a_list_of_letters(examples):
    assert [row.label for row in triradius.load_model().classify_many(str(examples / "whorl.png"))] == [
        "whorl"
    ]


def test_a_misspelt_option_is_named():
    with pytest.raises(triradius.UsageError, match="no option dpi"):
        triradius.classify(PRINTS["arch"], dpi=500)


def test_a_damaged_or_newer_model_gets_a_clear_message(tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(BUNDLED.read_bytes()[:50_000])
    with pytest.raises(triradius.ModelError, match=r"model\.onnx is damaged"):
        triradius.load_model(path)
    graph = onnx.load(BUNDLED)
    onnx.helper.set_model_props(graph, {"triradius": json.dumps({"format_version": 99})})
    onnx.save(graph, path)
    with pytest.raises(triradius.ModelError, match=r"version 99.*upgrade"):
        triradius.load_model(path)


def test_classifying_needs_no_extra_and_turns_telemetry_off(examples):
    script = (
        "import os, sys, triradius; triradius.classify(sys.argv[1]); "
        "print({'torch', 'sklearn', 'scipy', 'onnx'} & set(sys.modules), os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    output = subprocess.check_output([sys.executable, "-c", script, examples / "arch.png"], env=environment)
    assert output.split() == [b"set()", b"1"]
    assert BUNDLED.stat().st_size < 3_000_000
