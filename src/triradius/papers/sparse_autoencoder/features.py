"""Block orientations on a 25×25 grid, as in the sparse autoencoder paper."""

from dataclasses import dataclass

import cv2
import numpy as np

from triradius.decision.refusals import Refusal
from triradius.decision.screening import screen
from triradius.model.features import Features
from triradius.reading.prints import Print
from triradius.ridges.flow import RidgeFlow, ridge_flow, smooth, unit
from triradius.ridges.orientation import CELL, ridge_field
from triradius.ridges.reference import reference_point

GRID = 25
#: How far below the pattern's crown a centred grid has its middle, so that it takes in the deltas.
_BELOW_CROWN = 50
#: The share of a sharp block that is the raw field. The rest is the flow, which bridges smudges.
_RAW = 0.7
#: Ridges must be this clear in this many cells, and be less parallel than ruled lines.
_CLEAR, _FEWEST_CELLS, _RULED = 0.35, 350, 0.96


@dataclass(frozen=True, slots=True, eq=False)
class Blocks:
    """A print's ridge directions, averaged over a block, and where the grid lies on them."""

    #: exp(2iθ) in each cell, fading to 0 off the print.
    directions: np.ndarray
    #: The grid's middle, in cells, and the step from one block to the next on its right; both as x + iy.
    middle: complex
    step: complex
    ppi: float

    def sample(self, side: int = GRID, pitch: float = 1.0) -> np.ndarray:
        """(2, side, side): (cos 2θ, sin 2θ) in the grid's own axes, at points `pitch` blocks apart."""
        offsets = (np.arange(side) - (side - 1) / 2) * pitch
        points = (self.middle + self.step * (offsets + 1j * offsets[:, None])).astype(np.complex64)
        pairs = cv2.remap(
            self.directions[..., None].view(np.float32),
            points[..., None].view(np.float32),
            None,
            cv2.INTER_LINEAR,
        )
        turned = pairs.view(np.complex64)[..., 0] * (abs(self.step) / self.step) ** 2
        return np.stack([turned.real, turned.imag], dtype=np.float32)


def extract(image: Print, block: float, centred: bool, sharp: bool = False) -> Features:
    """(2, 25, 25). `block` is a block's side; the grid is `centred` on the pattern, or else on the image.

    `sharp` blocks keep the bends of a tiny loop, and are sized by the print's own ridge spacing.
    """
    blocks = find_blocks(image, block, centred, sharp)
    return Features(blocks.sample(), blocks.ppi)


def find_blocks(image: Print, block: float, centred: bool, sharp: bool = False) -> Blocks:
    """Raises `Refusal` if the image holds no usable print."""
    scale = screen(image)
    ppi = scale.ppi
    flow = ridge_flow(image.pixels, scale.ridge_ppi if sharp else ppi)
    if scale.spacing is None or not _is_fingerprint(flow):
        raise Refusal("not_a_fingerprint", ppi)
    directions = unit(flow.fine) * flow.foreground
    if sharp:
        cos, sin = ridge_field(image.pixels, scale.ridge_ppi).vectors
        rows, columns = np.minimum(cos.shape, directions.shape)
        directions = _RAW * (cos + 1j * sin)[:rows, :columns] + (1 - _RAW) * directions[:rows, :columns]
    directions = smooth(directions, 0.25 * block / CELL)
    if not centred:
        rows, columns = directions.shape
        return Blocks(directions, complex(columns - 1, rows - 1) / 2, block / CELL, ppi)
    crown = reference_point(flow)
    right = complex(np.exp(1j * crown.angle)) / CELL
    middle = complex(*flow.field.to_cells(np.array([crown.x, crown.y]))) + 1j * right * _BELOW_CROWN
    row, column = round(middle.imag), round(middle.real)
    if not (
        0 <= row < directions.shape[0] and 0 <= column < directions.shape[1] and flow.foreground[row, column]
    ):
        raise Refusal("pattern_out_of_view", ppi)
    return Blocks(directions, middle, right * block, ppi)


def _is_fingerprint(flow: RidgeFlow) -> bool:
    directions = flow.broad[flow.foreground]
    if (np.abs(directions) > _CLEAR).sum() < _FEWEST_CELLS:
        return False
    return bool(abs(unit(directions).sum()) < _RULED * np.abs(unit(directions)).sum())
