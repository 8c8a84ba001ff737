"""A loaded model: prints in, predictions out."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import islice
from math import atan2
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np

from triradius.decision.decider import Decider
from triradius.decision.evidence import Evidence
from triradius.decision.fuzzy import FuzzyRule
from triradius.decision.prediction import Prediction
from triradius.decision.refusals import MESSAGES, Refusal
from triradius.errors import ModelError, UsageError
from triradius.model.features import Features
from triradius.model.manifest import METADATA_KEY, Manifest
from triradius.model.network import Network
from triradius.reading import read_prints
from triradius.reading.prints import Print, Source, Unreadable
from triradius.ridges.orientation import CELL
from triradius.ridges.resampling import STANDARD_PPI
from triradius.ridges.spacing import ridged_share

BUNDLED = Path(__file__).with_name("bundled.onnx")


class Options(TypedDict, total=False):
    """How to read and decide. Every key is optional, and None means the default."""

    #: The resolution of every image, over its tag and its ridges.
    ppi: float | None
    #: The images are mirror images of the prints.
    mirrored: bool
    #: 5, 4 or 3; the model's own by default.
    classes: int | None
    #: The share of prints of each class whose candidates may miss.
    error_rate: float | None
    #: Fill the candidates by this rule instead.
    fuzzy: FuzzyRule | None


@dataclass(frozen=True, slots=True)
class Pose:
    """Where the pattern's centre is in `Print.pixels`, and how far the print is turned from upright."""

    x: float
    y: float
    angle: float


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    """What the network made of one print, before calibration: logits, or a reason to refuse."""

    logits: np.ndarray | None = None
    refusal: str | None = None
    ppi: float | None = None
    pose: Pose | None = None


class Model:
    """A classifier, made from the bytes of a model file. Safe to share among threads."""

    def __init__(self, data: bytes, origin: str = "The model") -> None:
        try:
            self._network = Network(data)
            self.manifest = Manifest.from_json(self._network.metadata[METADATA_KEY])
        except ModelError as error:
            raise ModelError(f"{origin} cannot be used: {error}.") from error
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise ModelError(f"{origin} is damaged, or is not a Triradius model file.") from error
        self.data = data
        self.sha256 = hashlib.sha256(data).hexdigest()
        self.id = f"{self.manifest.name}@{self.sha256[:12]}"
        self.classes = self.manifest.classes
        self._decider = lru_cache(maxsize=32)(self._new_decider)

    def __repr__(self) -> str:
        return f"<Model {self.id}>"

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes]]:
        return Model, (self.data,)

    def classify(self, source: Source, **options: Unpack[Options]) -> Prediction:
        """The prediction for a path, bytes, array or Pillow image that holds one print."""
        first, *others = islice(self.classify_many([source], **options), 2)
        if others:
            raise UsageError(f"{first.source or 'This file'} holds several prints; use classify_many.")
        return first

    def classify_many(
        self, sources: str | os.PathLike[str] | Iterable[Source], **options: Unpack[Options]
    ) -> Iterator[Prediction]:
        """A prediction for every print in every source, streamed in order."""
        decider = self.decider(**options)
        for source in [sources] if isinstance(sources, str | os.PathLike | bytes) else sources:
            for image in read_prints(source, ppi=options.get("ppi"), mirrored=options.get("mirrored", False)):
                yield from self.classify_prints([image], decider)

    def classify_prints(self, images: Sequence[Print | Unreadable], decider: Decider) -> list[Prediction]:
        """Predictions for a batch of prints that have been read already."""
        looks = iter(self.look([image for image in images if isinstance(image, Print)]))
        return [
            self.predict(image, next(looks) if isinstance(image, Print) else Look(), decider)
            for image in images
        ]

    def decider(self, **options: Unpack[Options]) -> Decider:
        """The decision rule for these options; raises `UsageError` if they do not suit the model."""
        if unknown := options.keys() - Options.__annotations__.keys():
            known = ", ".join(Options.__annotations__)
            raise UsageError(f"There is no option {min(unknown)}; the options are {known}.")
        return self._decider(options.get("classes"), options.get("error_rate"), options.get("fuzzy"))

    def look(self, images: Sequence[Print]) -> list[Look]:
        """Screen each print and run the network on it."""
        looks: dict[int, Look] = {}
        alike: dict[tuple[int, ...], dict[int, Features]] = defaultdict(dict)
        for place, image in enumerate(images):
            try:
                features = self.manifest.features.extract(image)
                alike[features.array.shape][place] = features
            except Refusal as refusal:
                looks[place] = Look(refusal=refusal.reason, ppi=refusal.ppi)
        for batch in alike.values():
            outputs = self._network.run(np.array([features.array for features in batch.values()]))
            for row, (place, features) in enumerate(batch.items()):
                looks[place] = self._judge(
                    {name: rows[row] for name, rows in outputs.items()}, features, images[place]
                )
        return [looks[place] for place in range(len(images))]

    def predict(self, image: Print | Unreadable, look: Look, decider: Decider) -> Prediction:
        """The row for a print and the network's look at it."""
        row: dict[str, Any] = {
            "source": image.source,
            "index": image.index,
            "person": image.person,
            "finger": image.finger,
            "ppi": None if look.ppi is None else round(look.ppi),
            "model": self.id,
        }
        if isinstance(image, Unreadable):
            return Prediction(status="error", reason=image.reason, message=image.message, **row)
        if look.logits is None:
            return Prediction(
                status="refused", reason=look.refusal, message=MESSAGES[str(look.refusal)], **row
            )
        candidates, probabilities = decider.decide(look.logits)
        return Prediction(
            status="classified" if len(candidates) == 1 else "uncertain",
            label=candidates[0],
            confidence=probabilities[candidates[0]],
            candidates=candidates,
            probabilities=probabilities,
            **row,
        )

    def _judge(self, outputs: dict[str, np.ndarray], features: Features, image: Print) -> Look:
        _, ppi, step = features
        if self.manifest.limits is None or step is None:
            return Look(outputs["logits"], ppi=ppi)
        x, y, cos, sin = outputs["pose"].tolist()
        pose = Pose((x + 0.5) * step - 0.5, (y + 0.5) * step - 0.5, atan2(sin, cos))
        ridges = partial(ridged_share, image.pixels, pose.x, pose.y, STANDARD_PPI * step / CELL)
        if refusal := self.manifest.limits.refusal(
            Evidence(*outputs["evidence"].tolist()), ridges, image.finger
        ):
            return Look(refusal=refusal, ppi=ppi)
        return Look(outputs["logits"], ppi=ppi, pose=pose)

    def _new_decider(self, classes: int | None, error_rate: float | None, fuzzy: FuzzyRule | None) -> Decider:
        if error_rate is None and fuzzy is None:
            fuzzy = self.manifest.fuzzy
        return Decider(
            self.classes, self.manifest.calibration, classes=classes, error_rate=error_rate, fuzzy=fuzzy
        )


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """The model in a file, or the bundled one."""
    if path is None:
        return _bundled()
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
    return Model(data, os.fspath(path))


@cache
def _bundled() -> Model:
    return load_model(BUNDLED)


def classify(source: Source, **options: Unpack[Options]) -> Prediction:
    """Classify the one print in a path, bytes, array or Pillow image with the bundled model."""
    return _bundled().classify(source, **options)
