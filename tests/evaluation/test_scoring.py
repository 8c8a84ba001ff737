import shutil

import numpy as np
import pytest
from PIL import Image

from triradius import DataError, evaluate
from triradius.cli import main
from triradius.render.evaluation_text import summary_text
from triradius.render.figures import cautions_of
from triradius.synthesis.cards import synthesize_card


@pytest.fixture
def prints(tmp_path, monkeypatch, examples):
    monkeypatch.chdir(tmp_path)
    for name in "left_loop", "whorl":
        shutil.copy(examples / f"{name}.png", tmp_path)
    return tmp_path


def accuracy(figures):
    return figures["schemes"]["5"]["accuracy"]["overall"]["value"]


def test_a_models_labels_are_left_out_and_said_to_be(prints, capsys):
    main(["classify", "whorl.png", "-o", "classes.csv"])
    with pytest.raises(DataError, match="made by a model"):
        evaluate("classes.csv")
    assert main(["calibrate", "classes.csv", "--output", "new.onnx"]) == 2
    assert "made by a model" in capsys.readouterr().err
    (prints / "mine.csv").write_text("file,label\nleft_loop.png,whorl\n")
    figures = evaluate(["classes.csv", "mine.csv"], jobs=1)
    assert (figures["labelled"], accuracy(figures)) == (1, 0)
    assert cautions_of(figures) == ["Left out 1 label that a model made."]


def test_a_row_that_says_mirrored_is_read_so(prints):
    (prints / "mine.csv").write_text("file,label,mirrored\nleft_loop.png,right_loop,true\n")
    assert (
        accuracy(evaluate("mine.csv", jobs=1)) == accuracy(evaluate("mine.csv", jobs=1, mirrored=False)) == 1
    )


@pytest.mark.parametrize(("person", "unit"), [("", "different folds"), ("ann", "resampling people")])
def test_the_intervals_say_what_was_resampled(prints, person, unit):
    (prints / "mine.csv").write_text(f"file,label,person\nwhorl.png,whorl,{person}\n")
    figures = evaluate("mine.csv", jobs=1)
    assert unit in " ".join(summary_text(figures).split())
    cross_validated = figures | {"models": figures["models"] * 2}
    assert bool(cautions_of(cross_validated)) == (not person)


def test_a_label_goes_only_to_the_part_that_its_row_names(prints):
    card = synthesize_card(np.random.default_rng(0))
    Image.fromarray(card.pixels).reduce(2).save("card.bmp", dpi=(250, 250))
    rows = "".join(f"card.bmp,{card.patterns[1]},{part}\n" for part in (0, "", 99))
    (prints / "mine.csv").write_text(f"file,label,part\n{rows}")
    figures = evaluate("mine.csv", jobs=1)
    assert (figures["prints"], accuracy(figures)) == (1, 1)
    several, missing = (failure["message"] for failure in figures["unreadable"])
    assert "'part'" in several and "No part 99" in missing
