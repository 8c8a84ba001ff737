"""A recipe's settings: from the text that a user types to the types of its fields."""

import dataclasses
import math
import re
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from triradius.errors import UsageError

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)
_EXPECTED = {
    bool: "true or false",
    int: "a whole number, 0 or more",
    float: "a number, 0 or more",
    str: "text",
    NoneType: "none",
}


def typed_settings(recipe: Any, settings: Mapping[str, str]) -> dict[str, Any]:
    """Keyword arguments for the dataclass `recipe`; raises `UsageError` for a wrong name or value."""
    hints = get_type_hints(recipe)
    defaults = {field.name: getattr(recipe(), field.name) for field in dataclasses.fields(recipe)}
    typed = {}
    for given, text in settings.items():
        name = given.strip().lower().replace("-", "_")
        if name not in defaults:
            known = ", ".join(f"{key}={_as_text(value)}" for key, value in defaults.items())
            raise UsageError(f"The {recipe.name} recipe has no setting {given!r}. Its settings are {known}.")
        try:
            typed[name] = _parse(text.strip(), hints[name])
        except (ValueError, KeyError):
            raise UsageError(
                f"The setting {name} takes {_expected(hints[name])} "
                f"(the default is {_as_text(defaults[name])}), not {text!r}."
            ) from None
    return typed


def _parse(text: str, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return None if NoneType in arguments and text.lower() == "none" else _parse(text, arguments[0])
    if origin is Literal:
        return {str(choice).lower(): choice for choice in arguments}[text.lower()]
    if origin is tuple:
        # Layer sizes are often written 400-100; the hyphen of 1e-3 is no separator.
        items = re.split(r"\s*,\s*|\s+|(?<=\d)-", text.strip("()[], "))
        kinds = arguments[:1] * len(items) if arguments[-1] is ... else arguments
        return tuple(_parse(item, kind) for item, kind in zip(items, kinds, strict=True))
    if hint is bool:
        return _BOOLEANS[text.lower()]
    value = hint(text)
    if hint in (int, float) and not 0 <= value < math.inf:
        raise ValueError(text)
    return value


def _expected(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return ", or ".join(map(_expected, arguments))
    if origin is Literal:
        return " or ".join(map(str, arguments))
    if origin is tuple:
        return f"values joined by commas, each {_expected(arguments[0])}"
    return _EXPECTED[hint]


def _as_text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()
