"""A whole synthetic print."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from triradius.errors import UsageError
from triradius.marks import Marks, revise_marks
from triradius.marks.records import Point, as_point
from triradius.patterns import PATTERNS, SUBTYPES, WHORL
from triradius.reading.prints import Print
from triradius.ridges.resampling import STANDARD_PPI
from triradius.ridges.spacing import TYPICAL_SPACING
from triradius.synthesis.flow import Flow, random_flow
from triradius.synthesis.growth import grow_ridges
from triradius.synthesis.impression import impress, outline
from triradius.synthesis.noise import smooth_noise
from triradius.synthesis.whorls import whorl_flow

SIDE = 512
_GROWTH_SIDE = 256


@dataclass(frozen=True, eq=False)
class SyntheticPrint:
    """A 512×512 rolled print at 500 ppi, and the truth about it. Points are (x, y) in its pixels."""

    pixels: np.ndarray
    pattern: str
    #: The upper core first, and the left delta first.
    cores: tuple[Point, ...]
    deltas: tuple[Point, ...]
    #: The upper core, or where an arch bends most.
    centre: Point
    #: How far the finger is turned clockwise from upright, in radians.
    angle: float
    #: Pixels from one ridge to the next, above the pattern's base.
    spacing: float
    #: The same ridges, black on white, without outline or wear.
    ridges: np.ndarray = field(repr=False)

    @cached_property
    def marks(self) -> Marks:
        """The true counts, subtype and tracing: what the rules give for the true points and unworn ridges."""
        ppi = STANDARD_PPI * self.spacing / TYPICAL_SPACING
        return revise_marks(Print(self.ridges), ppi, self.pattern, self.cores, self.deltas, self.angle)


def check_request(pattern: str | None, wear: float | None, subtype: str | None = None) -> None:
    """Raise `UsageError` for a pattern, a wear or a subtype that cannot be made."""
    if pattern is not None and pattern not in PATTERNS:
        raise UsageError(f"Cannot make the pattern {pattern!r}; choose from {', '.join(PATTERNS)}.")
    if wear is not None and not 0 <= wear <= 1:
        raise UsageError(f"Wear runs from 0 to 1; got {wear}.")
    if subtype is not None and subtype not in SUBTYPES:
        raise UsageError(f"Cannot make the subtype {subtype!r}; choose from {', '.join(SUBTYPES)}.")
    if subtype is not None and pattern != WHORL:
        raise UsageError("Only a whorl has a subtype.")


def synthesize(
    pattern: str, rng: np.random.Generator, wear: float | None = None, subtype: str | None = None
) -> SyntheticPrint:
    """A new print of the class `pattern`. `wear` runs from 0 (clean) to 1 (poor), and is random if None.

    Without a `subtype`, a whorl is a plain one or a double loop.
    """
    check_request(pattern, wear, subtype)
    if subtype is None:
        return print_of(random_flow(pattern, rng), pattern, rng, wear)
    # Ridges grow at random, and now and then into a borderline case.
    while True:
        made = print_of(whorl_flow(subtype, rng), pattern, rng, wear)
        if made.marks.subtype == subtype and not made.marks.other_subtypes and made.marks.tracing:
            return made


def print_of(flow: Flow, pattern: str, rng: np.random.Generator, wear: float | None = None) -> SyntheticPrint:
    """A new print whose ridges follow `flow`."""
    angle = float(np.clip(rng.normal(0, 0.1), -0.25, 0.25))
    turn = complex(np.exp(1j * angle))
    height = -flow.centre.imag + rng.uniform(160, 270)
    width = max([rng.uniform(165, 255), *(abs(delta.real) + rng.uniform(50, 75) for delta in flow.deltas)])
    origin = complex(*(SIDE / 2 + rng.uniform(-20, 20, 2))) + turn * 1j * min(0.46 * height, 225)

    shrink = SIDE / _GROWTH_SIDE
    y, x = (np.indices((_GROWTH_SIDE, _GROWTH_SIDE), np.float32) + 0.5) * shrink - 0.5
    places = (x + 1j * y - origin) / turn
    orientation = flow.orientation(places) + angle + 0.035 * smooth_noise(rng, _GROWTH_SIDE, 7)
    spacing = rng.uniform(8.2, 10.4)
    widening = np.clip(1 + places.imag / 130, 0, 1)
    wave = grow_ridges(orientation.astype(np.float32), spacing / shrink, widening, rng)
    contact: np.ndarray = outline(places, width, height, rng).astype(np.float32)
    wave, contact = (cv2.resize(a, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) for a in (wave, contact))
    pixels = impress(wave, contact, rng.beta(1.6, 2.2) if wear is None else wear, rng)

    def in_image(place: complex) -> Point:
        return as_point(origin + turn * place)

    cores, deltas = tuple(map(in_image, flow.cores)), tuple(sorted(map(in_image, flow.deltas)))
    ridges = cv2.convertScaleAbs(wave, alpha=-100, beta=128)
    return SyntheticPrint(pixels, pattern, cores, deltas, in_image(flow.centre), angle, spacing, ridges)
