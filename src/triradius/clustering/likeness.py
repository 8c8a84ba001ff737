"""How alike two aligned orientation fields are. Nothing here knows of classes, cores or deltas.

Fields are (prints, 2, side, side), upright, with the pattern's centre at their own. Lengths are in cells.
"""

import math
from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from triradius.training.augmentation import as_turns, sample_view, square_view

#: Ridges are followed from a grid of points about the centre, for this many steps of this length.
_STARTS, _STEPS, _STEP = torch.arange(-4.0, 4.5), 30, 1.5
#: How quickly a path's weight falls with its start's distance from the centre.
_SPREAD = 1.8
#: A path ends where the direction is less sure than this.
_FAINT = 0.3
#: The shifts and turns (radians) that two fields may differ by at no cost.
_SHIFTS, _TURNS = (-2.0, 0.0, 2.0), (-0.4, -0.2, 0.0, 0.2, 0.4)
#: What the overlap of two fields counts for, beside their paths.
_OVERLAP_WEIGHT = 0.5


def likeness(fields: Tensor) -> Tensor:
    """(prints, prints): larger for fields whose ridges lead to the same places and run the same way."""
    fields = smoothed(fields, 1.2)
    ends = path_ends(fields)
    both = _standard(-torch.cdist(ends, ends).square()) + _OVERLAP_WEIGHT * _standard(overlap(fields))
    return (both + both.T) / 2


def closest_match(fields: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Each field's greatest correlation, about the centre, with another among those numbered in `sample`."""
    middle = slice(fields.shape[-1] // 4, -fields.shape[-1] // 4, 2)
    batches = (
        smoothed(batch.float(), 1.2)[..., middle, middle] for batch in torch.from_numpy(fields).split(256)
    )
    patterns = torch.cat([functional.normalize(batch.flatten(1)) for batch in batches])
    others = patterns[sample].T
    best = torch.cat([(batch @ others).topk(2).values for batch in patterns.split(256)]).numpy()
    # A field in the sample matches itself best.
    best[sample, 0] = best[sample, 1]
    return best[:, 0]


def smoothed(fields: Tensor, sigma: float) -> Tensor:
    """Blurred fields, whose vectors have a length near 1 wherever there are ridges."""
    places = torch.arange(fields.shape[-1])
    blur = (-((places - places[:, None]) / sigma).square() / 2).clamp(min=-30).exp() / (sigma * math.tau**0.5)
    fields = blur @ fields @ blur
    return fields * (fields.square().sum(1, keepdim=True) + 0.15**2).rsqrt()


def path_ends(fields: Tensor) -> Tensor:
    """(prints, features): where the ridges near the centre lead, when followed both ways.

    Two fields can differ in only a few cells while their ridges part for good, and it is the parting that
    an eye sees. A ridge has no first end, so each path gives the midpoint of its ends and their chord,
    with its angle doubled.
    """
    side = fields.shape[-1]
    starts = torch.view_as_complex(square_view(_STARTS)).flatten()
    weights = (-(starts.abs() / _SPREAD).square() / 4).exp()
    starts = starts + 0.5j

    def field_at(places: Tensor) -> Tensor:
        seen = functional.grid_sample(fields, torch.view_as_real(places) * (2 / side), align_corners=False)
        return torch.complex(seen[:, 0], seen[:, 1])

    places = starts.expand(len(fields), 2, -1)
    heading = field_at(places).sqrt().sgn() * torch.tensor([[1], [-1]])
    for _ in range(_STEPS):
        ahead = heading
        for _ in range(2):  # The midpoint rule.
            doubled = field_at(places + ahead * (_STEP / 2))
            # Of the two square roots of the doubled direction, this is the one nearer the heading.
            ahead = (doubled.sgn() * ahead.conj() + 1.001 * ahead).sgn()
        going = doubled.abs() > _FAINT
        heading = torch.where(going, ahead, heading)
        places = places + going * heading * _STEP
    chord = (places[:, 0] - places[:, 1]) / 2
    features = torch.stack([places.mean(1) - starts, chord * chord.sgn()], 1)
    return torch.view_as_real(features * weights).flatten(1)


def overlap(fields: Tensor) -> Tensor:
    """(prints, prints): the correlation around and below the centre, at the best shift and turn."""
    count, side = len(fields), fields.shape[-1]
    offsets = square_view(torch.arange(-14.0, 15, 2))
    weights = (-offsets.square().sum(-1) / (4 * 9**2)).exp()
    view = offsets + torch.tensor([0, 8])

    def seen(x: float, y: float, angle: float) -> Tensor:
        centres = (torch.tensor([x, y]) + (side - 1) / 2).expand(count, 2)
        turns = as_turns(torch.full((count,), angle))
        return functional.normalize((sample_view(fields, view, centres, turns) * weights).flatten(1))

    still, best = seen(0, 0, 0.0), torch.full((count, count), -1.0)
    for x, y, angle in product(_SHIFTS, _SHIFTS, _TURNS):
        torch.maximum(best, seen(x, y, angle) @ still.T, out=best)
    return best


def _standard(values: Tensor) -> Tensor:
    return (values - values.mean()) / values.std().clamp(min=1e-9)
