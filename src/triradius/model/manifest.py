"""The JSON manifest inside a model file: everything about a model but its weights."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from triradius.decision.calibration import Calibration, ClassScores
from triradius.decision.evidence import Limits
from triradius.decision.fuzzy import FuzzyRule
from triradius.decision.person import Pooling
from triradius.errors import ModelError
from triradius.model.features import FeatureSpec

FORMAT_VERSION = 1
#: The key of the ONNX metadata that holds the manifest.
METADATA_KEY = "triradius"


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
    #: How to judge the network's `evidence`, if it gives any.
    limits: Limits | None = None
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
        scores = {
            int(count): {
                name: ClassScores(own["count"], tuple(own["misses"])) for name, own in scheme.items()
            }
            for count, scheme in data["calibration"]["scores"].items()
        }
        return cls(
            name=data["name"],
            recipe=data["recipe"],
            classes=tuple(data["classes"]),
            features=FeatureSpec(**data["features"]),
            calibration=Calibration(
                float(data["calibration"]["temperature"]), scores, tuple(data["calibration"]["offsets"])
            ),
            fuzzy=FuzzyRule(**data["fuzzy"]) if data["fuzzy"] else None,
            limits=Limits(**data["limits"]) if data["limits"] else None,
            pooling=Pooling.from_data(data["pooling"]) if data["pooling"] else None,
            training=data["training"],
        )
