from dataclasses import dataclass
from typing import ClassVar, Literal

import pytest

from triradius.errors import UsageError
from triradius.training.recipes import load_recipe
from triradius.training.settings import typed_settings


@dataclass(frozen=True)
class Toy:
    name: ClassVar[str] = "toy"
    epochs: int = 3
    learning_rate: float = 0.1
    layers: tuple[int, ...] = (400, 100)
    rates: tuple[float, float] = (0.1, 0.2)
    fine_tune: bool = True
    head: Literal["hinge", "svm"] = "hinge"
    limit: float | None = None


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("epochs", " 12 ", 12),
        ("Learning-Rate", "1e-3", 0.001),
        ("layers", "400-100-50", (400, 100, 50)),
        ("layers", "(400, 100)", (400, 100)),
        ("layers", "600", (600,)),
        ("rates", "1e-3,1e-4", (0.001, 0.0001)),
        ("fine_tune", "False", False),
        ("head", "SVM", "svm"),
        ("limit", "None", None),
        ("limit", "2", 2.0),
    ],
)
def test_text_takes_the_type_of_its_field(name, text, value):
    assert typed_settings(Toy, {name: text}) == {name.lower().replace("-", "_"): value}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("epochs", "1.5"),
        ("epochs", "-1"),
        ("epochs", ""),
        ("learning_rate", "nan"),
        ("layers", "a,b"),
        ("rates", "1"),
        ("fine_tune", "maybe"),
        ("head", "x"),
    ],
)
def test_a_wrong_value_is_named(name, text):
    with pytest.raises(UsageError, match=f"{name} takes"):
        typed_settings(Toy, {name: text})


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(UsageError, match=r"'epoch'.*epochs=3, learning_rate=0.1, layers=400,100"):
        typed_settings(Toy, {"epoch": "1"})
    with pytest.raises(UsageError, match="default, sparse-autoencoder, cnn-svm, cnn, sex"):
        load_recipe("svm")
