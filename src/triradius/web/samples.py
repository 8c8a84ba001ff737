"""A sample reply for each route, for the page that describes the API."""

from dataclasses import asdict
from typing import Any

from triradius.decision.prediction import Prediction
from triradius.search.matches import Match
from triradius.tenprint.card import describe
from triradius.tenprint.ncic import parse_ncic
from triradius.web.schemas import Explanation, Point, RidgeCount

_MODEL = "henry@f9551d94336f"
_LOOP: dict[str, Any] = {
    "source": None,
    "status": "classified",
    "label": "left_loop",
    "confidence": 0.991,
    "candidates": ("left_loop",),
    "probabilities": {
        "arch": 0.001,
        "tented_arch": 0.004,
        "left_loop": 0.991,
        "right_loop": 0.001,
        "whorl": 0.003,
    },
    "ppi": 500,
    "model": _MODEL,
}
_EXPLAINED = Explanation(
    **_LOOP,
    cores=(Point(251.0, 230.5, 118, 0.97),),
    deltas=(Point(270.5, 255.0, 265, 0.93),),
    counts=(RidgeCount("right", (270.5, 255.0), (251.0, 230.5), 2),),
    ridge_count=2,
    marks_agree=True,
    ridge_spacing=9.6,
    ridge_spacing_mm=0.49,
)

SAMPLES = {
    "classify": [Prediction(**_LOOP).to_dict()],
    "explain": [asdict(_EXPLAINED)],
    # Figure 352 of the FBI's The Science of Fingerprints.
    "tenprint": [describe("card", parse_ncic("24633121171866131820") or {}).to_dict()],
    "search": [
        Match(
            source=None,
            index=0,
            part=None,
            rank=1,
            score=0.63,
            match_source="gallery/017_03.wsq",
            match_index=0,
            match_person="017",
            match_finger=3,
        ).to_dict()
    ],
    "health": {"status": "ok", "model": _MODEL, "classes": list(_LOOP["probabilities"])},
}
