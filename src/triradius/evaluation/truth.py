"""What a dataset's rows say the right answers are."""

from collections.abc import Sequence

from triradius.datasets.samples import Sample
from triradius.decision.calibration import Truth
from triradius.errors import DataError
from triradius.patterns import SEXES, merge


def truth_of(sample: Sample, classes: tuple[str, ...]) -> Truth:
    """The true classes of a print in the scheme `classes`, first label first; empty if it has none."""
    if classes == SEXES:
        return (sample.sex,) if sample.sex else ()
    if sample.label is None:
        return ()
    return tuple(
        dict.fromkeys(merge(label, classes) for label in (sample.label, sample.second_label) if label)
    )


def check_labels(samples: Sequence[Sample], classes: tuple[str, ...]) -> None:
    """Raise `DataError` for the first label that is none of `classes`."""
    for sample in samples:
        for label in truth_of(sample, classes):
            if label not in classes:
                raise DataError(
                    f"{sample.path} has the label {label!r}, which is not one of {', '.join(classes)}."
                )


def label_column(classes: tuple[str, ...]) -> str:
    """The column of a label table that holds the truth for a model of `classes`."""
    return "sex" if classes == SEXES else "label"
