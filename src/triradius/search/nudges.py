"""The other poses at which a probe is tried, since no two impressions get quite the same one."""

from statistics import NormalDist

import numpy as np

#: The spread of the nudges: across and down in cells, turn in radians, and the log of the size.
_SPREAD = np.array([1.8, 3.2, 0.17, 0.04])
_UPRIGHT, _UPSIDE_DOWN = 160, 32
#: A whorl is sometimes found upside down, and then at its other core.
_OTHER_WAY_UP = np.array([0, -6, np.pi, 0])
#: What a nudge of one spread takes from a score, and what turning the print over does.
_COST, _TURNING_OVER = 0.01, 0.03

# Multiples of these fill four dimensions evenly, however few are taken (Roberts's sequence).
_EVEN = (0.5 + np.arange(_UPRIGHT)[:, None] / 1.1673039782614187 ** np.arange(1, 5)) % 1
_NORMAL = np.vectorize(NormalDist().inv_cdf)(_EVEN)
_COSTS = _COST * np.square(_NORMAL).sum(1)

#: (poses, 4). The first is no nudge at all.
NUDGES = np.concatenate([_NORMAL * _SPREAD, _NORMAL[:_UPSIDE_DOWN] * _SPREAD + _OTHER_WAY_UP])
COSTS = np.concatenate([_COSTS, _COSTS[:_UPSIDE_DOWN] + _TURNING_OVER]).astype(np.float32)
