"""A finger as the network may meet it: turned, cut off, smudged, written over or punched through."""

import cv2
import numpy as np

from triradius.marks.clues import clues
from triradius.ridges.flow import ridge_flow
from triradius.ridges.resampling import WORKING_PPI
from triradius.synthesis.noise import smooth_noise
from triradius.training.points.fingers import PPI, Finger

#: The side of a view, in working pixels and in cells.
_SIDE, CELLS = 224, 56
#: Cores nearer than this, in cells, make one peak.
_TWINS = 3.5
_ROWS, _COLUMNS = np.indices((_SIDE, _SIDE), np.float32)
_PIXELS = _COLUMNS + 1j * _ROWS
_CELLS = _PIXELS[:CELLS, :CELLS]


def random_view(finger: Finger, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The clues of a new view, and its targets: maps of cores, deltas and twins, −1 where unknown."""
    matrix = _placing(finger, rng)
    paper = float(np.percentile(finger.pixels, 97))
    image = cv2.warpAffine(finger.pixels, matrix, (_SIDE, _SIDE), borderValue=paper).astype(np.float32)
    unsure = cv2.warpAffine(finger.unsure, matrix, (_SIDE, _SIDE))[2::4, 2::4] > 127
    cores, deltas = (
        (np.stack([points.real, points.imag, np.ones(len(points))], 1) @ matrix.T) @ (1, 1j)
        for points in (finger.cores, finger.deltas)
    )
    points = np.concatenate([cores, deltas])
    image = _worn(image, points, rng)
    shown = _shown(deltas, rng)
    image = _defaced(paper + shown * (image - paper), paper, rng)
    if rng.random() < 0.2:
        hole = np.abs(_PIXELS - complex(*rng.uniform(20, _SIDE - 20, 2))) / rng.uniform(12, 36)
        image[hole < 1] = rng.choice([paper, 255, 30])
        image[np.abs(hole - 1) < 0.04] *= rng.uniform(0.3, 1)
        shown = shown * (hole > 1)
    image += rng.uniform(0, 4) * smooth_noise(rng, _SIDE, 150)
    working = image.clip(0, 255).astype(np.uint8)

    def visible(places: np.ndarray) -> np.ndarray:
        """Those that lie on the print, in cells."""
        places = places[(np.abs(places.real - 111.5) < 111) & (np.abs(places.imag - 111.5) < 111)]
        return (places[shown[places.imag.astype(int), places.real.astype(int)] > 0.3] - (1.5 + 1.5j)) / 4

    cores, deltas = visible(cores), visible(deltas)
    twins = cores[(np.abs(cores[:, None] - cores) < _TWINS).sum(1) > 1]
    targets = np.array([_peaks(cores), _peaks(deltas), _peaks(twins)])
    targets[1][unsure & (targets[1] < 0.01)] = -1
    return clues(working, ridge_flow(working, WORKING_PPI)), targets


def _peaks(places: np.ndarray) -> np.ndarray:
    return np.exp(-(np.abs(_CELLS[..., None] - places) ** 2) / 2).max(-1, initial=0)


def _placing(finger: Finger, rng: np.random.Generator) -> np.ndarray:
    """The 2×3 map from the finger's pixels to a view's."""
    angle = rng.normal(0, 0.2) if rng.random() < 0.8 else rng.uniform(-0.9, 0.9)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = (
        turn @ (np.eye(2) + rng.normal(0, 0.06, (2, 2))) * WORKING_PPI / PPI * np.exp(rng.normal(0, 0.09))
    )
    middle = np.array(finger.pixels.shape[::-1]) / 2
    return np.column_stack([linear, _SIDE / 2 + rng.normal(0, 16, 2) - linear @ middle])


def _worn(image: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Patches, often over a point, where the ridges fade into the grain of ink or skin."""
    for _ in range(rng.poisson(1.3)):
        aimed = len(points) and rng.random() < 0.5
        middle = (
            rng.choice(points) + complex(*rng.normal(0, 12, 2))
            if aimed
            else complex(*rng.uniform(0, _SIDE, 2))
        )
        patch = np.exp(-((np.abs(_PIXELS - middle) / rng.uniform(10, 55)) ** 2)) * rng.uniform(0.6, 1.1)
        grain = rng.uniform(3, 22) * smooth_noise(rng, _SIDE, int(rng.integers(50, 150)))
        image = image + np.minimum(patch, 0.93) * (rng.uniform(30, 230) + grain - image)
    if rng.random() < 0.3:
        image += rng.uniform(0.2, 0.9) * image.std() * smooth_noise(rng, _SIDE, int(rng.integers(70, 170)))
    return image


def _shown(deltas: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """From 1 on the print to 0 beyond an edge, which often passes close by a delta."""
    shown = np.ones((_SIDE, _SIDE), np.float32)
    middle = complex(_SIDE / 2, _SIDE / 2)
    for delta in [*deltas, middle + rng.uniform(30, 100) * np.exp(1j * rng.uniform(0, 2 * np.pi))]:
        if abs(delta - middle) > 35 and rng.random() < 0.35:
            outward = complex(np.exp(1j * (np.angle((delta - middle).real or 1) + rng.normal(0, 0.3))))
            inside = rng.normal(4, 9) - ((_PIXELS - complex(delta)) / outward).real
            inside += rng.uniform(0, 3) * smooth_noise(rng, _SIDE, 16)
            shown *= np.clip(0.5 + inside / rng.uniform(1, 14), 0, 1)
    return shown


def _defaced(image: np.ndarray, paper: float, rng: np.random.Generator) -> np.ndarray:
    """Creases and scars, a card's lines and lettering, and handwriting."""
    image = np.ascontiguousarray(image, np.float32)
    along = np.linspace(-1, 1, 17)
    for _ in range(rng.poisson(1.5)):
        heading = np.exp(1j * rng.uniform(0, np.pi))
        curve = rng.uniform(15, 110) * heading * (along + rng.normal(0, 0.4) * 1j * along**2)
        path = complex(*rng.uniform(0, _SIDE, 2)) + curve
        corners = np.stack([path.real, path.imag], 1).astype(np.int32)
        cv2.polylines(image, [corners], False, paper if rng.random() < 0.65 else 30, int(rng.integers(1, 4)))
    if rng.random() < 0.25:
        letters = np.zeros(image.shape, np.uint8)
        text = "".join(rng.choice(list("RIGHTLEFUMBNDXO0368 "), 12))
        corner = int(rng.integers(0, 80)), int(rng.integers(10, _SIDE))
        cv2.putText(letters, text, corner, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.4, 1), 255, 2)
        image *= 1 - letters / np.float32(300)
    return cv2.GaussianBlur(image, (3, 3), rng.uniform(0.3, 0.7))
