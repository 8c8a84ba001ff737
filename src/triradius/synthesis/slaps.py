"""Slaps and thumb pairs, composed from single prints at 500 ppi.

Places on a sheet are complex numbers, x + iy.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from triradius.synthesis.prints import SyntheticPrint

#: How far below the middle finger's tip each digit's tip lies, at the least and the most, in pixels.
_DROPS = {2: (50, 220), 3: (0, 0), 4: (10, 130), 5: (260, 480)}
#: The width and height of each digit's plain impression, from the thumb to the little finger.
_PLAIN_SIZES = ((360, 470), (300, 440), (310, 460), (295, 440), (250, 360))


class Placed(NamedTuple):
    """The truth about one print on a sheet: its finger, whether it is rolled, and where its middle is."""

    finger: int
    rolled: bool
    middle: complex


@dataclass(slots=True, eq=False)
class Sheet:
    """An 8-bit grey image, and the prints that have been pressed on it."""

    pixels: np.ndarray
    placed: list[Placed] = field(default_factory=list)

    def press(self, pixels: np.ndarray, middle: complex, angle: float) -> None:
        """Add a print's ink to what is there, turned clockwise by `angle` about its middle."""
        reach = int(np.hypot(*pixels.shape) / 2) + 1
        left, top = max(0, int(middle.real) - reach), max(0, int(middle.imag) - reach)
        under = self.pixels[top : int(middle.imag) + reach, left : int(middle.real) + reach]
        if under.size:
            whitened = cv2.convertScaleAbs(pixels, alpha=255 / max(1, np.percentile(pixels[::4, ::4], 95)))
            ink = _turned(whitened, middle - complex(left, top), angle, under.shape)
            under[:] = cv2.multiply(under, ink, scale=1 / 255)

    def turned(self, angle: float) -> "Sheet":
        """The sheet turned clockwise, on a white ground that is just large enough."""
        height, width = self.pixels.shape
        cos, sin = abs(np.cos(angle)), abs(np.sin(angle))
        shape = round(height * cos + width * sin), round(width * cos + height * sin)
        old, new = complex(width - 1, height - 1) / 2, complex(shape[1] - 1, shape[0] - 1) / 2
        turn = complex(np.exp(1j * angle))
        placed = [one._replace(middle=new + (one.middle - old) * turn) for one in self.placed]
        return Sheet(_turned(self.pixels, new, angle, shape), placed)


def press_slap(
    sheet: Sheet,
    prints: Mapping[int, np.ndarray],
    middle: complex,
    rng: np.random.Generator,
    *,
    angle: float = 0.0,
    gap: float = 40.0,
    joints: bool = False,
) -> None:
    """Press fingers of one hand, or both thumbs, side by side. `prints` are keyed by position, 1 to 10.

    An absent finger leaves its place empty. `gap` parts neighbouring images, and may be negative.
    """
    thumbs = set(prints) <= {1, 6}
    order = (6, 1) if thumbs else (2, 3, 4, 5) if max(prints) <= 5 else (10, 9, 8, 7)
    widths = np.array([prints[finger].shape[1] if finger in prints else 300 for finger in order]) + gap
    across = np.cumsum(widths) - widths / 2 - widths.sum() / 2
    for finger, x in zip(order, across, strict=True):
        drop = rng.uniform(*((100, 240) if thumbs else _DROPS[(finger - 1) % 5 + 1]))
        if finger not in prints:
            continue
        pixels, own = prints[finger], angle + rng.normal(0, 0.05)
        place = middle + complex(x, drop + len(pixels) / 2 - 400) * np.exp(1j * angle)
        sheet.press(pixels, place, own)
        sheet.placed.append(Placed(finger, False, place))
        if joints:
            joint = _lower_joint(pixels, rng)
            below = (len(pixels) + len(joint)) / 2 + rng.uniform(-20, 70)
            sheet.press(joint, place + 1j * below * np.exp(1j * own), own)


def add_clutter(sheet: Sheet, rng: np.random.Generator) -> None:
    """Add what an inked card has besides its prints: a caption, handwriting and a punch hole."""
    height, width = sheet.pixels.shape
    cv2.putText(sheet.pixels, "FOUR FINGERS TAKEN SIMULTANEOUSLY", (90, 60), 0, 1.8, (40,), 4, cv2.LINE_AA)
    for _ in range(2):
        steps = cv2.GaussianBlur(rng.normal((2.5, 0), (30, 55), (120, 2)), (1, 0), sigmaX=0.1, sigmaY=2.5)
        path = rng.uniform(0, (width - 300, height)) + np.cumsum(steps, 0)
        cv2.polylines(sheet.pixels, [path.astype(np.int32)], False, (70,), 6, cv2.LINE_AA)
    hole = int(rng.uniform(0.1, 0.9) * width), int(rng.uniform(0.8, 0.95) * height)
    cv2.circle(sheet.pixels, hole, 62, (0,), cv2.FILLED, cv2.LINE_AA)


def plain_impression(rolled: SyntheticPrint, finger: int) -> np.ndarray:
    """The oval of a rolled print that the finger at this position leaves when it is pressed flat."""
    width, height = _PLAIN_SIZES[(finger - 1) % 5]
    x, y = rolled.centre
    middle = x - 0.08 * height * np.sin(rolled.angle), y + 0.08 * height * np.cos(rolled.angle)
    paper = int(np.percentile(rolled.pixels, 95))
    padded = np.pad(rolled.pixels, height, constant_values=paper)
    return _oval(cv2.getRectSubPix(padded, (width, height), np.add(middle, height).tolist()), 2.4)


def _lower_joint(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The skin below a finger's crease, made of the level ridges at the foot of its print."""
    height, width = pixels.shape
    foot = pixels[int(0.7 * height) : int(0.88 * height), width // 10 : -width // 10]
    return _oval(np.pad(foot, ((0, int(rng.uniform(180, 340))), (0, 0)), "symmetric"), 4)


def _oval(pixels: np.ndarray, squareness: float) -> np.ndarray:
    """An image faded to its paper's grey outside the largest oval in it."""
    y, x = (np.abs(np.linspace(-1, 1, side, dtype=np.float32)) ** squareness for side in pixels.shape)
    contact = np.clip(12 * (1 - (y[:, None] + x) ** (1 / squareness)), 0, 1)
    paper = np.percentile(pixels, 95)
    return (paper + contact * (pixels - paper)).astype(np.uint8)


def _turned(pixels: np.ndarray, middle: complex, angle: float, shape: tuple[int, ...]) -> np.ndarray:
    """An image turned clockwise, with its middle at `middle` of a white one of this shape."""
    own = (pixels.shape[1] - 1) / 2, (pixels.shape[0] - 1) / 2
    matrix = cv2.getRotationMatrix2D(own, -np.degrees(angle), 1)
    matrix[:, 2] += middle.real - own[0], middle.imag - own[1]
    return cv2.warpAffine(pixels, matrix, shape[::-1], flags=cv2.INTER_LINEAR, borderValue=(255,))
