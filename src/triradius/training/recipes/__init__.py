"""The recipes, by name. Each is imported only when it is asked for, since they import PyTorch."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from triradius.errors import UsageError, needs_extra
from triradius.training.settings import typed_settings

if TYPE_CHECKING:
    from triradius.training.recipe import AnyRecipe

#: Each recipe's module, under `triradius`, and its class.
RECIPES = {
    "default": ("training.recipes.default", "DefaultRecipe"),
    "sparse-autoencoder": ("papers.sparse_autoencoder.recipe", "SparseAutoencoderRecipe"),
    "cnn-svm": ("papers.sex.cnn_svm", "CnnSvmRecipe"),
    "cnn": ("papers.sex.cnn_svm", "CnnRecipe"),
    "sex": ("papers.sex.recipe", "SexRecipe"),
}


def load_recipe(name: str, settings: Mapping[str, str] | None = None) -> "AnyRecipe":
    """The recipe called `name`, with `settings` as a user would type them in place of its defaults."""
    key = name.lower().replace("_", "-")
    if key not in RECIPES:
        raise UsageError(f"There is no recipe called {name!r}; choose from {', '.join(RECIPES)}.")
    module, attribute = RECIPES[key]
    with needs_extra("train"):
        kind = getattr(import_module(f"triradius.{module}"), attribute)
    recipe: AnyRecipe = kind(**typed_settings(kind, settings or {}))
    return recipe
