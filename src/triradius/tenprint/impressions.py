"""Collecting impressions from tables and from examined files, each with its owner."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from triradius.datasets.owners import FileOwner, Owner, listed_owner
from triradius.fingers import is_stated
from triradius.patterns import LEFT_LOOP, PATTERNS, RIGHT_LOOP
from triradius.reading import absent_fingers
from triradius.reading.files import RECORD_SUFFIXES, suffix_of
from triradius.tables.labels import by_examiner, by_model, mirrored_in, whole_number
from triradius.tables.paths import locator
from triradius.tables.reader import Row
from triradius.tenprint.choosing import Impression, absence
from triradius.tenprint.examining import Examined, Which
from triradius.tenprint.finger import Finger, corrected
from triradius.tenprint.tables import FingerRow, finger_rows


@dataclass(frozen=True, slots=True)
class Pending:
    """A file to examine."""

    path: str
    owner: FileOwner
    #: The rows that ask for it, by their lines. If there are none, every print in it is wanted.
    asked: Mapping[int, FingerRow] = field(default_factory=dict)
    #: The rows that may correct its answers.
    said: Mapping[int, FingerRow] = field(default_factory=dict)

    def decisions(self) -> dict[Which, str]:
        labels = {
            (self.path, *_which(row)): finger.label
            for row, finger, _ in self.said.values()
            if finger and by_examiner(row)
        }
        return {which: label for which, label in labels.items() if label in PATTERNS}


class Impressions:
    """`mirrored` is the caller's word on the images, which overrules a table's."""

    def __init__(self, mirrored: bool | None = None) -> None:
        self.found: list[Impression] = []
        self.problems: list[str] = []
        self._mirrored = mirrored

    def add_table(self, rows: Sequence[Row]) -> list[Pending]:
        """Take the rows that give an answer, and return the files that are still to be examined."""
        locate, times = locator(), Counter[tuple[object, ...]]()
        # A file that is listed again for the same print is taken for another file.
        files: dict[tuple[str, int], list[FingerRow]] = {}
        read = finger_rows(rows)
        for each in map(self._as_mirrored, read):
            row = each.row
            if path := locate(row):
                times[key := (path, *_which(row))] += 1
                files.setdefault((str(path), times[key]), []).append(each)
                continue
            owner = listed_owner(row)
            if owner.person is None or not owner.finger:
                raise row.error("a row without a file needs both a person and a finger.")
            source = f"{row.table}, line {row.line}"
            self.found.append(Impression(owner, each.finger, source, None, decided=not by_model(row)))
        pending = [file for (path, _), own in files.items() if (file := self._add_listed(path, own))]
        if self._mirrored:
            self._check_mirrored_applies(read, has_images=bool(pending))
        return pending

    def of_folder(self, path: str, owner: FileOwner) -> Pending:
        """A file that was found in a folder. Of the labels in the folder's table, an examiner's count."""
        said = finger_rows([row for row in owner.rows if _is_reviewed(row)])
        return Pending(path, owner, said={each.row.line: self._as_mirrored(each) for each in said})

    def add_examined(
        self, file: Pending, prints: Sequence[Examined], absent: Mapping[int, str] | None = None
    ) -> None:
        """`absent` are the record's codes for its fingers, if the file is not to be read for them."""
        several = len({each.position for each in prints if is_stated(each.position)}) > 1
        impressions, unanswered = [], dict(file.asked)
        for each in prints:
            owner = file.owner.owner(each.index, each.part, each.position, each.impression, several)
            line = owner.row.line if owner.row else 0
            if file.asked and line not in file.asked:
                continue
            unanswered.pop(line, None)
            impression = Impression(
                owner, each.finger, file.path, each.index, each.part, embedding=each.embedding
            )
            if (said := file.said.get(line)) and _which(said.row) == (each.index, each.part):
                impression = _corrected(impression, said, each.remeasured)
            impressions.append(impression)
            if each.error:
                self.problems.append(f"{impression.name}: {each.error}")
        for row, *_ in unanswered.values():
            index, part = _which(row)
            which = f"index {index}" if part is None else f"index {index}, part {part}"
            self.problems.append(str(row.error(f"{file.path} has no print at {which}.")))
        if absent is None and any(each.impression is not None and each.part is None for each in prints):
            absent = absent_fingers(file.path)
        self._place(file.path, impressions, absent, quietly=all(each.error for each in prints))

    def _add_listed(self, path: str, rows: Sequence[FingerRow]) -> Pending | None:
        file = FileOwner(path, [each.row for each in rows])
        asked = {each.row.line: each for each in rows if _needs_examining(each, path)}
        positions = [listed_owner(each.row).finger for each in rows]
        several = len(set(filter(is_stated, positions))) > 1
        impressions = []
        for (row, finger, _), position in zip(rows, positions, strict=True):
            if row.line not in asked:
                owner = file.owner(*_which(row), position, None, several)
                impressions.append(
                    Impression(owner, finger, path, *_which(row), decided=not _is_models(row, finger))
                )
        self._place(path, impressions)
        return Pending(path, file, asked, asked) if asked else None

    def _place(
        self,
        path: str,
        impressions: Sequence[Impression],
        absent: Mapping[int, str] | None = None,
        quietly: bool = False,
    ) -> None:
        """Keep one file's impressions that have an owner, and add the record's own codes."""
        placed = [each for each in impressions if each.owner.person and is_stated(each.owner.finger)]
        self.found += placed
        if len({each.owner.person for each in placed}) == 1:
            if absent is None and suffix_of(path) in RECORD_SUFFIXES:
                absent = absent_fingers(path)
            person = Owner(placed[0].owner.person, place=placed[0].owner.place)
            self.found += [absence(person._replace(finger=f), code) for f, code in (absent or {}).items()]
        # A card is not spoilt by a finger of its slaps that could not be placed.
        lost = (
            e
            for e in impressions
            if not (e.owner.person and is_stated(e.owner.finger)) and (e.part is None or not placed)
        )
        if not quietly and (first := next(lost, None)):
            self.problems.append(_unplaced(first))

    def _as_mirrored(self, read: FingerRow) -> FingerRow:
        """A row that was made with its image the other way round has its loops and tracings reversed."""
        if self._mirrored is not None and mirrored_in(read.row) not in (None, self._mirrored):
            return FingerRow(read.row, read.finger and read.finger.mirrored(), read.rest.mirrored())
        return read

    def _check_mirrored_applies(self, rows: Iterable[FingerRow], has_images: bool) -> None:
        for row, finger, _ in rows:
            is_loop = finger and finger.label in (LEFT_LOOP, RIGHT_LOOP)
            if is_loop and mirrored_in(row) is None and (by_model(row) or not has_images):
                raise row.error(
                    "--mirrored cannot apply, as the table does not say if this label allows for it. "
                    "Leave out the option, or add a column 'mirrored' with false."
                )


def _which(row: Row) -> tuple[int, int | None]:
    return whole_number(row, "index") or 0, whole_number(row, "part")


def _is_reviewed(row: Row) -> bool:
    """The app's export names who gave each label, and may give a measure without one."""
    measures = row.cells.keys() & {"ridge_count", "subtype", "tracing", "second_label", "deltas"}
    return "decided_by" in row.cells or (bool(measures) and "label" not in row.cells)


def _is_models(row: Row, finger: Finger | None) -> bool:
    """A result file's row whose label is no longer its first candidate has been corrected by a person."""
    candidates = row.cells.get("candidates", "").split()
    return by_model(row) and not (finger and candidates and row.cells.get("label") != candidates[0])


def _needs_examining(read: FingerRow, path: str) -> bool:
    """The review app's rows leave their measures, and a model's candidates, to be found again."""
    if read.finger is None:
        return "status" not in read.row.cells
    return "decided_by" in read.row.cells and not read.finger.is_absent and os.path.isfile(path)  # noqa: PTH113


def _corrected(
    impression: Impression, said: FingerRow, remeasured: Mapping[str, object] | None
) -> Impression:
    label, rest = said.finger.label if said.finger and by_examiner(said.row) else None, said.rest
    second = next(iter(rest.candidates), None)
    finger = corrected(
        impression.finger, label, second, rest.ridge_count, rest.subtype, rest.tracing, remeasured
    )
    if finger and "deltas" in said.row.cells:
        # The examiner has moved the points, so the row holds every measure that is known.
        finger = replace(rest, candidates=finger.candidates, probabilities=finger.probabilities)
    return replace(impression, finger=finger, decided=label is not None)


def _unplaced(impression: Impression) -> str:
    if impression.owner.doubt:
        cause = f"its name can be read in two ways: {impression.owner.doubt}"
    elif impression.part is not None and not is_stated(impression.owner.finger):
        return (
            f"{impression.source}: it is not clear which finger each print is. Name a slap like "
            "ann_right_slap.png, or list the prints in a table with part, person and finger."
        )
    else:
        cause = "nothing says whose finger this is, or which"
    return (
        f"{impression.name}: {cause}. Name it like 017_03.png or ann/right_index.png, "
        "or list it in a table with person and finger."
    )
