"""The JSON manifest inside a model file: everything about a model but its weights."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from triradius.decision.calibration import Calibration
from triradius.decision.fuzzy import FuzzyRule
from triradius.decision.person import Pooling
from triradius.decision.refusals import RefusalLimits
from triradius.errors import ModelError
from triradius.model.features import FeatureSpec

#: Version 2 added attachments, the second opinion, partial views, and all but three of the refusal limits.
FORMAT_VERSION = 2
#: The key of the ONNX metadata that holds the manifest.
METADATA_KEY = "triradius"
#: The attachments that a model may have: the ridge network as ONNX, and the data of an `Embedder`.
RIDGES, EMBEDDING = "ridges", "embedding"


def attachment_key(name: str) -> str:
    """The key of the ONNX metadata that holds an attachment, in Base64."""
    return f"{METADATA_KEY}.{name}"


@dataclass(frozen=True, slots=True)
class SecondOpinion:
    """When the ridge network is asked, and how much its answer counts."""

    #: It is asked where the field's likeliest class leads the next by less than this, in logits.
    margin: float
    #: Its share of the logits, from 0 to 1.
    weight: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    """What a model answers, from which features, how surely, and where it came from."""

    name: str
    recipe: str
    classes: tuple[str, ...]
    features: FeatureSpec
    calibration: Calibration
    #: The rule used when the caller names none; None means conformal sets.
    fuzzy: FuzzyRule | None = None
    #: What refuses an image, for a network that gives `evidence`.
    limits: RefusalLimits | None = None
    second_opinion: SecondOpinion | None = None
    #: How the estimates for a person's fingers add up; for sex models.
    pooling: Pooling | None = None
    #: The data, seed and settings of training, as plain JSON data.
    training: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Manifest":
        """Raises `ModelError` for a newer format, and ValueError, KeyError or TypeError for a bad one."""
        data = json.loads(text)
        if data["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"its format is version {data['format_version']}, newer than the {FORMAT_VERSION} that this "
                "release reads; upgrade Triradius"
            )
        return cls(
            name=data["name"],
            recipe=data["recipe"],
            classes=tuple(data["classes"]),
            features=FeatureSpec(**data["features"]),
            calibration=Calibration.from_data(data["calibration"]),
            fuzzy=FuzzyRule(**data["fuzzy"]) if data["fuzzy"] else None,
            limits=RefusalLimits(**data["limits"]) if data["limits"] else None,
            second_opinion=SecondOpinion(**data["second_opinion"]) if data.get("second_opinion") else None,
            pooling=Pooling.from_data(data["pooling"]) if data["pooling"] else None,
            training=data["training"],
        )
