"""One labelled print."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Sample:
    """A row of a dataset. Labels are in the project's spelling; None means that the row does not say."""

    path: Path
    #: Which print in the file, from 0.
    index: int = 0
    label: str | None = None
    second_label: str | None = None
    sex: str | None = None
    person: str | None = None
    finger: int | None = None
    finger_id: str | None = None
    fold: int | None = None
    #: The short name of the dataset that the row came from.
    dataset: str = ""
    #: Set with the fold: samples with one number are of one person or finger, or copies of one image.
    group: int | None = None
    #: Which of the fingers that are cut from the image, from 0; None for a whole image.
    part: int | None = None
    #: Whether the label is of the image read as a mirror image.
    mirrored: bool | None = None
    #: Whether a model made the label, which then cannot measure or calibrate one.
    by_model: bool = False
    hand: str | None = None
    subtype: str | None = None
    tracing: str | None = None
