"""The meaning of a label table's cells. Each function raises `DataError` for a cell that makes no sense."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from triradius.fingers import (
    FINGERS,
    RIGHT,
    hand_of,
    parse_finger,
    parse_hand,
    parse_impression,
)
from triradius.patterns import LEFT_LOOP, RIGHT_LOOP, SEXES, WHORL
from triradius.tables import spellings
from triradius.tables.reader import Row
from triradius.tables.spellings import RADIAL, ULNAR, UNKNOWN, parse_label, parse_sex, squash

Value = TypeVar("Value")

#: A right loop in SD4's notation, but a radial loop in Henry's.
_RIGHT_OR_RADIAL = ("r", "rl")
#: In a dataset, this many rows of L without one right loop are more likely loops than left loops.
_MANY_LONE_LS = 3
_BARE_NUMBER = re.compile(r"(?:finger|f)?[^a-z]+", re.IGNORECASE)


class Labels(NamedTuple):
    """What a row says of a pattern. `label` may also be one of `spellings.ABSENCES`."""

    label: str | None
    second_label: str | None
    subtype: str | None
    tracing: str | None
    sex: str | None


def labels_of(rows: Sequence[Row], *, of_fingers: bool = False) -> list[Labels]:
    """The labels of a whole table, since what L and R mean depends on the other rows.

    `of_fingers` is for people's ten fingers, which are as often written in Henry's letters as in SD4's.
    """
    r_is_radial = _r_is_radial(rows, of_fingers)
    return [_labels(row, r_is_radial) for row in rows]


def position_of(row: Row) -> int | None:
    """The position in the `finger` column. Beside a `hand`, 1 to 5 and `index` are that hand's fingers."""
    text, hand = row.cells.get("finger", UNKNOWN), hand_in(row)
    if squash(text) == UNKNOWN:
        return None
    position = parse_finger(text)
    if hand and (position is None or (position in FINGERS[:5] and _BARE_NUMBER.fullmatch(text))):
        position = parse_finger(f"{hand} {position or text}")
    if position is None:
        raise row.error(f"{text!r} is not a finger. Use 1 to 10, or a hand and a name such as 'left index'.")
    if hand and hand_of(position) not in (None, hand):
        raise row.error(f"finger {text!r} is not on the {hand} hand. Correct one, or rename the hand column.")
    return position


def hand_in(row: Row) -> str | None:
    if squash(row.cells.get("hand", UNKNOWN)) in (UNKNOWN, "both"):
        return None
    return _parsed(row, "hand", parse_hand, "a hand. Use right or left")


def impression_of(row: Row) -> int | None:
    return _parsed(row, "impression", parse_impression, "an impression. Use rolled or plain")


def mirrored_in(row: Row) -> bool | None:
    return _parsed(row, "mirrored", spellings.parse_truth, "a value for mirrored. Use true or false")


def whole_number(row: Row, column: str) -> int | None:
    text = row.cells.get(column)
    if text is None:
        return None
    number = re.fullmatch(r"\+?([0-9]{1,9})(?:[.,]0{1,2})?", text)
    if number is None:
        raise row.error(f"the {column} must be a whole number, not {text!r}.")
    return int(number[1])


def by_examiner(row: Row) -> bool:
    """Whether the row is an examiner's decision from the review app."""
    return row.cells.get("decided_by", "").lower() == "examiner"


def by_model(row: Row) -> bool:
    """Whether a model made the row's label: `classify`'s, a cluster's, or one exported without review."""
    cells = row.cells
    if "decided_by" in cells:
        return cells["decided_by"].lower() == "model"
    return cells.get("labelled_by", "").startswith("model") or ("status" in cells and "model" in cells)


def _parsed(row: Row, column: str, parse: Callable[[str], Value | None], what: str) -> Value | None:
    text = row.cells.get(column)
    value = None if text is None else parse(text)
    if text is not None and value is None:
        raise row.error(f"{text!r} is not {what}.")
    return value


def _labels(row: Row, r_is_radial: bool) -> Labels:
    text = row.cells.get("label", "")
    sex = _parsed(row, "sex", parse_sex, "a sex. Use female or male, or leave the cell empty")
    label = subtype = tracing = None
    if (labelled_sex := parse_sex(text)) in SEXES:
        sex = sex if sex in SEXES else labelled_sex
    else:
        label = _label(row, "label", r_is_radial)
    # Beside other classes these columns hold what we have no use for, such as `plain` for an arch.
    if label in (WHORL, None):
        kinds = "a whorl's subtype. Use plain, central_pocket, double_loop or accidental"
        subtype = _parsed(row, "subtype", spellings.parse_subtype, kinds) or spellings.subtype_in_label(text)
        tracing = _parsed(row, "tracing", spellings.parse_tracing, "a tracing. Use I, M or O")
    second = _label(row, "second_label", r_is_radial)
    return Labels(label, second, subtype, tracing, sex if sex in SEXES else None)


def _label(row: Row, column: str, r_is_radial: bool) -> str | None:
    label = _parsed(
        row, column, parse_label, "a class. Use arch, tented_arch, left_loop, right_loop or whorl"
    )
    if r_is_radial and squash(row.cells.get(column, "")) in _RIGHT_OR_RADIAL:
        label = RADIAL
    if label in (ULNAR, RADIAL):
        hand = hand_of(position_of(row)) or hand_in(row)
        if hand is None:
            raise row.error(
                f"{row.cells[column]!r} depends on the hand. Give the finger, or left_loop or right_loop."
            )
        return RIGHT_LOOP if (hand == RIGHT) == (label == ULNAR) else LEFT_LOOP
    return None if label == UNKNOWN else label


def _r_is_radial(rows: Sequence[Row], of_fingers: bool) -> bool:
    """Whether R is Henry's radial loop, not SD4's right loop. Raises where L or R can be read in two ways."""
    cells = [
        (row.cells[name], row) for row in rows for name in ("label", "second_label") if name in row.cells
    ]
    times, first = (
        Counter(squash(text) for text, _ in cells),
        {squash(text): row for text, row in cells[::-1]},
    )
    labels = set(map(parse_label, times))
    r = next((letters for letters in _RIGHT_OR_RADIAL if letters in times), None)
    if r and ({ULNAR, LEFT_LOOP} <= labels or (of_fingers and not labels & {ULNAR, LEFT_LOOP})):
        why = "both left and ulnar loops" if ULNAR in labels else "neither left nor ulnar loops"
        raise first[r].error(
            f"{r.upper()!r} could be a right or a radial loop, since the table has {why}. "
            "Write right_loop or radial."
        )
    if times["l"] >= (1 if of_fingers else _MANY_LONE_LS) and not labels & {ULNAR, RIGHT_LOOP}:
        raise first["l"].error(
            "'L' may mean 'loop' or 'left loop', since the table has no right loops. Write loop or left_loop."
        )
    return ULNAR in labels
