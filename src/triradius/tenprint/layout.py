"""How a person's row is laid out in each format."""

from typing import Any

from triradius.fingers import FINGERS, NAMES
from triradius.tables.writer import Format
from triradius.tenprint.card import FIELDS, Tenprint

#: In CSV each finger has its own column for these fields, since that is what statistics packages want.
BY_FINGER = {
    "patterns": [NAMES[finger].replace(" ", "_") for finger in FINGERS],
    "candidates": [f"candidates_{finger}" for finger in FINGERS],
} | {
    f"{name}s": [f"{name}_{finger}" for finger in FINGERS]
    for name in ("subtype", "tracing", "ridge_count", "radial_count", "ulnar_count")
}
_TABLE = ("person", "primary", "henry", "ncic", "right", "left", "intensity", "ridges", "search", "message")
_LETTERS = {None: "?", "missing": "X", "unprinted": "X", "scarred": "S", "any_arch": "A"}
_SHOWN_PRIMARIES = 4


def tenprint_columns(format: Format) -> list[str]:
    if format is Format.table:
        return list(_TABLE)
    return [column for name in FIELDS for column in (format is Format.csv and BY_FINGER.get(name)) or [name]]


def tenprint_row(format: Format, tenprint: Tenprint) -> dict[str, Any]:
    if format is Format.table:
        return _for_people(tenprint)
    row = tenprint.to_dict()
    if format is Format.csv:
        for name, columns in BY_FINGER.items():
            row |= zip(columns, row.pop(name), strict=True)
        row["references"] = "; ".join(tenprint.references)
    return row


def _for_people(tenprint: Tenprint) -> dict[str, Any]:
    """A letter a finger, which is small where the finger is uncertain."""
    letters = [_LETTERS.get(pattern) or str(pattern)[0].upper() for pattern in tenprint.patterns]
    for finger in tenprint.uncertain_fingers:
        letters[finger - 1] = letters[finger - 1].lower()
    search = list(tenprint.primaries[:_SHOWN_PRIMARIES])
    if len(tenprint.primaries) > len(search):
        search.append(f"and {len(tenprint.primaries) - len(search)} more")
    return {
        "person": tenprint.person,
        "primary": tenprint.henry_primary,
        "henry": tenprint.henry,
        "ncic": tenprint.ncic,
        "right": "".join(letters[:5]),
        "left": "".join(letters[5:]),
        "intensity": tenprint.pattern_intensity,
        "ridges": tenprint.total_ridge_count,
        "search": search or None,
        "message": tenprint.message or "",
    }
