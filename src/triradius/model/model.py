"""A loaded model: prints in, predictions out."""

import hashlib
import os
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from math import atan2, inf
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

import numpy as np

from triradius.decision.decider import Decider
from triradius.decision.evidence import Evidence, refusal_for
from triradius.decision.fuzzy import FuzzyRule
from triradius.decision.prediction import Prediction
from triradius.decision.refusals import Reason, Refusal, RefusalLimits
from triradius.errors import ModelError, UsageError
from triradius.fingers import EXTRA_DIGITS, single_finger
from triradius.model.features import Features
from triradius.model.features.field import at_scale
from triradius.model.manifest import EMBEDDING, METADATA_KEY, RIDGES, Manifest, attachment_key
from triradius.model.network import Network
from triradius.patterns import ARCH
from triradius.reading.prints import Print, Source
from triradius.ridges.orientation import CELL, CELL_PIXELS
from triradius.ridges.resampling import STANDARD_PPI, WORKING_PPI
from triradius.ridges.scale import Scale
from triradius.ridges.spacing import ridged_share

if TYPE_CHECKING:
    from triradius.model.embedding import Embedder

BUNDLED = Path(__file__).with_name("bundled.onnx")


class Options(TypedDict, total=False):
    """How to read and decide. Every key is optional, and None means the default."""

    #: The resolution of every image, over its tag and its ridges.
    ppi: float | None
    #: Whether the images are mirror images of the prints; by default, only photographs of fingers are.
    mirrored: bool | None
    #: The width and height of files that hold bare pixels, with no header.
    raw: tuple[int, int] | None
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


class Inference(NamedTuple):
    """What the model made of one print, before calibration: logits, or a reason to refuse."""

    logits: np.ndarray | None = None
    refusal: str | None = None
    ppi: float | None = None
    pose: Pose | None = None
    scale: Scale | None = None
    features: Features | None = None
    #: Whether `ppi` comes from the ridges, and not from the caller or the file.
    ppi_guessed: bool = False
    #: The locator's log odds that it sees the centre of a pattern, where the model has one.
    in_view: float = inf


class Model:
    """A classifier, made from the bytes of a model file. Safe to share among threads."""

    def __init__(self, data: bytes, origin: str = "The model") -> None:
        self._origin = origin
        with _blaming(origin):
            self._network = Network(data)
            self.manifest = Manifest.from_json(self._network.metadata[METADATA_KEY])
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
        from triradius.pipeline import analyse_one

        return analyse_one(source, self, "use classify_many", **options).prediction

    def classify_many(
        self, sources: str | os.PathLike[str] | Iterable[Source], **options: Unpack[Options]
    ) -> Iterator[Prediction]:
        """A prediction for every print in every source, streamed in order."""
        from triradius.pipeline import analyse

        for source in [sources] if isinstance(sources, str | os.PathLike | bytes) else sources:
            for analysis in analyse(source, self, **options):
                yield analysis.prediction

    def decider(self, **options: Unpack[Options]) -> Decider:
        """The decision rule for these options; raises `UsageError` if they do not suit the model."""
        if unknown := options.keys() - Options.__annotations__.keys():
            known = ", ".join(Options.__annotations__)
            raise UsageError(f"There is no option {min(unknown)}; the options are {known}.")
        return self._decider(options.get("classes"), options.get("error_rate"), options.get("fuzzy"))

    def attachment(self, name: str) -> bytes | None:
        """A part of the model that its file keeps beside the network, if it has that part."""
        text = self._network.metadata.get(attachment_key(name))
        with _blaming(self._origin):
            return None if text is None else b64decode(text, validate=True)

    @property
    def has_embedding(self) -> bool:
        return attachment_key(EMBEDDING) in self._network.metadata

    @cached_property
    def embedder(self) -> "Embedder":
        """What describes prints for a shortlist; raises `UsageError` if the model has none."""
        from triradius.model.embedding import Embedder

        if (data := self.attachment(EMBEDDING)) is None:
            raise UsageError(
                f"The model {self.id} has no embedding, so it cannot shortlist. "
                "Use the bundled model, or train one with the default recipe of this release."
            )
        return Embedder(data)

    def infer(self, images: Sequence[Print]) -> list[Inference]:
        """Screen each print and run the networks on it."""
        inferences: dict[int, Inference] = {}
        alike: dict[tuple[int, ...], dict[int, Features]] = defaultdict(dict)
        for place, image in enumerate(images):
            try:
                features = self.manifest.features.extract(image, self.manifest.limits)
                alike[features.array.shape][place] = features
            except Refusal as refusal:
                inferences[place] = Inference(refusal=refusal.reason, ppi=refusal.ppi)
        for batch in alike.values():
            outputs = self._network.run(np.array([features.array for features in batch.values()]))
            for row, (place, features) in enumerate(batch.items()):
                inferences[place] = self._judge(
                    {name: rows[row] for name, rows in outputs.items()}, features, images[place]
                )
        return [
            own._replace(ppi_guessed=own.ppi not in (None, images[place].ppi))
            for place, own in sorted(inferences.items())
        ]

    def _judge(self, outputs: dict[str, np.ndarray], features: Features, image: Print) -> Inference:
        """One print's inference, from the network's outputs for it."""
        limits, step, working = self.manifest.limits, features.step, features.working
        seen = Inference(ppi=features.ppi, scale=features.scale, features=features)
        if limits is None or step is None or working is None:
            return seen._replace(logits=outputs["logits"])
        x, y, cos, sin = outputs["pose"].tolist()
        pose = Pose((x + 0.5) * step - 0.5, (y + 0.5) * step - 0.5, atan2(sin, cos))
        evidence = Evidence(*outputs["evidence"].tolist())

        def ridges() -> float:
            if self.manifest.features.parameters.get("reduced"):
                return ridged_share(working, x * CELL_PIXELS, y * CELL_PIXELS, WORKING_PPI)
            return ridged_share(image.pixels, pose.x, pose.y, STANDARD_PPI * step / CELL)

        one_finger = (
            image.part is not None or bool(single_finger(image.finger)) or image.finger in EXTRA_DIGITS
        )
        logits, opinion = outputs["logits"], self.manifest.second_opinion
        if reason := refusal_for(evidence, limits, ridges, one_finger, self.classes[logits.argmax()] == ARCH):
            return self._at_nominal_scale(seen._replace(refusal=reason), image, limits)
        second, first = sorted(logits.tolist())[-2:]
        if opinion and first - second < opinion.margin:
            logits = logits + opinion.weight * (self._read_ridges(working, x, y, pose.angle) - logits)
        return seen._replace(logits=logits, pose=pose, in_view=evidence.pattern)

    def _at_nominal_scale(self, refused: Inference, image: Print, limits: RefusalLimits) -> Inference:
        """Smudged ridges can be mismeasured, and are then lost: try the size that the resolution implies."""
        scale, ratio = refused.scale, limits.misjudged_scale
        if not (scale and ratio and refused.refusal in (Reason.not_a_fingerprint, Reason.poor_quality)):
            return refused
        if 1 / ratio < scale.ridge_ppi / scale.ppi < ratio:
            return refused
        features = at_scale(image, Scale(scale.ppi, None))
        outputs = {name: rows[0] for name, rows in self._network.run(features.array[None]).items()}
        second = self._judge(outputs, features, image)
        return refused if second.refusal else second

    def _read_ridges(self, working: np.ndarray, x: float, y: float, angle: float) -> np.ndarray:
        """The ridge network's logits for the pattern at (x, y), in cells."""
        from triradius.model.features import detail

        return self._ridge_network.run(detail.extract(working, x, y, angle)[None])["logits"][0]

    @cached_property
    def _ridge_network(self) -> Network:
        with _blaming(self._origin):
            return Network(self.attachment(RIDGES) or b"")

    def _new_decider(self, classes: int | None, error_rate: float | None, fuzzy: FuzzyRule | None) -> Decider:
        if error_rate is None and fuzzy is None:
            fuzzy = self.manifest.fuzzy
        return Decider(
            self.classes, self.manifest.calibration, classes=classes, error_rate=error_rate, fuzzy=fuzzy
        )


@contextmanager
def _blaming(origin: str) -> Iterator[None]:
    """Turn a failure to open a part of a model file into a `ModelError` that names the file."""
    try:
        yield
    except ModelError as error:
        raise ModelError(f"{origin} cannot be used: {error}.") from error
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ModelError(f"{origin} is damaged, or is not a Triradius model file.") from error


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
