"""`triradius info`: what a model file holds."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from triradius.batch.rows import open_rows
from triradius.cli.options import Output, Overwrite, RowFormat
from triradius.cli.outputs import check_inputs_are_spared
from triradius.decision.conformal import DEFAULT_ERROR_RATE
from triradius.model.model import BUNDLED, Model, load_model
from triradius.tables.writer import Format, choose_format

#: What only the JSON holds. Of any other list longer than `_LONGEST_LIST`, the table gives the length.
_BULKY = ("digests", "learning_curves")
_LONGEST_LIST = 10


def command(
    model: Annotated[
        Path | None, typer.Argument(metavar="[MODEL]", help="A model file.  [default: the bundled one]")
    ] = None,
    format: RowFormat = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Describe a model: its classes, features, calibration and training.

    --format jsonl gives the whole manifest as one JSON object.
    """
    check_inputs_are_spared([output], [model or BUNDLED])
    loaded = load_model(model)
    facts = {
        "model": loaded.id,
        "file": str(model or BUNDLED),
        "bytes": len(loaded.data),
        "sha256": loaded.sha256,
    }
    manifest = json.loads(loaded.manifest.to_json())
    format = choose_format(format, output)
    with open_rows(("field", "value"), format, output, overwrite) as write:
        if format is Format.jsonl:
            write([facts | manifest])
        else:
            summary = facts | manifest | _decisions(loaded)
            summary["training"] = summary.pop("training")
            del summary["name"], summary["fuzzy"]
            write({"field": field, "value": value} for field, value in _flatten(summary))


def _decisions(model: Model) -> dict[str, Any]:
    calibration, fuzzy = model.manifest.calibration, model.manifest.fuzzy
    counts = {name: own.count for name, own in calibration.scores[len(model.classes)].items()}
    return {
        "calibration": {"temperature": calibration.temperature, "prints": counts},
        "candidates": f"fuzzy rule at {fuzzy.second:g},{fuzzy.third:g}"
        if fuzzy
        else f"conformal sets at an error rate of {DEFAULT_ERROR_RATE:g}",
    }


def _flatten(value: Any, name: str = "") -> Iterator[tuple[str, object]]:
    """Nested data as dotted names and their values."""
    if isinstance(value, dict) and value.keys() == {"value", "low", "high"} and None not in value.values():
        yield name, "{value:.3f} ({low:.3f} to {high:.3f})".format(**value)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in _BULKY:
                yield from _flatten(item, f"{name}.{key}" if name else str(key))
    elif not isinstance(value, list):
        yield name, f"{value:g}" if isinstance(value, float) else value
    elif len(value) > _LONGEST_LIST:
        yield name, f"({len(value):,} entries)"
    elif any(isinstance(item, dict | list) for item in value):
        yield from _flatten(dict(enumerate(value, 1)), name)
    else:
        yield name, " ".join(map(str, value)) or None
