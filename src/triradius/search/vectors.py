"""A gallery's embeddings, at a byte a number, and the ones that score best against a probe."""

from functools import cached_property

import numpy as np

from triradius.search.nudges import COSTS

#: The code of 1. No number of a real embedding comes near the 0.63 at which codes are clipped.
_ONE = 200
#: The rows that are turned into floats at once, which then stay in the processor's cache.
_CHUNK_NUMBERS = 1 << 16

#: The first pass reads this many numbers of each embedding, and the second tries this many of the poses.
_LEADING, _FEW_POSES = 64, 16
#: Each pass keeps a share of the gallery, a multiple of the shortlist's length or a number of prints,
#: whichever is most. Half the numbers and a share of 0.03 take a third less time, and lose one mate in sixty.
FIRST_SHARE, _FIRST_TIMES, _FIRST_LEAST = 0.05, 20, 8192
_SECOND_SHARE, _SECOND_TIMES, _SECOND_LEAST = 0.005, 5, 2048
#: Where only about so many are to be kept, the bar is set from one score in this many.
_SAMPLING = 37


def to_codes(embeddings: np.ndarray) -> np.ndarray:
    """Embeddings as int8."""
    return np.rint(embeddings * _ONE).clip(-127, 127).astype(np.int8)


class Vectors:
    """Codes (prints, numbers). A `probe` is the codes of one print at each of `NUDGES`."""

    def __init__(self, codes: np.ndarray) -> None:
        self.codes = codes

    def __len__(self) -> int:
        return len(self.codes)

    def scores(self, probe: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each of `rows`: its cosine to the probe at the best pose, less what that nudge costs."""
        poses = probe.astype(np.float32) / _ONE**2
        costs, step = COSTS[: len(probe), None], _CHUNK_NUMBERS // probe.shape[1]
        scores = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), step):
            cosines = poses @ self.codes.take(rows[start : start + step], 0).astype(np.float32).T
            (cosines - costs).max(0, out=scores[start : start + step])
        return scores

    def likely(self, probe: np.ndarray, top: int, rows: np.ndarray | None = None) -> np.ndarray:
        """Those of `rows` (by default, all) that two quick passes leave in the running for the `top` best."""
        count = len(self) if rows is None else len(rows)
        keep = max(round(FIRST_SHARE * count), _FIRST_TIMES * top, _FIRST_LEAST)
        if count > 2 * keep:
            rough = self.rough_scores(probe)
            rough = rough if rows is None else rough[rows]
            kept = np.flatnonzero(rough >= np.quantile(rough[::_SAMPLING], 1 - keep / count, method="lower"))
            # A sample can mislead where the gallery repeats itself in step with it.
            kept = kept if len(kept) > keep // 2 else _best(rough, keep)
            rows = kept if rows is None else rows[kept]
        rows = np.arange(count) if rows is None else rows
        keep = max(round(_SECOND_SHARE * count), _SECOND_TIMES * top, _SECOND_LEAST)
        return rows[_best(self.scores(probe[:_FEW_POSES], rows), keep)] if len(rows) > 2 * keep else rows

    def nearest(self, probe: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows and scores of the `top` best, best first. Ties go to the earlier row."""
        rows = self.likely(probe, top)
        scores = self.scores(probe, rows)
        order = np.argsort(-scores, kind="stable")[:top]
        return rows[order], scores[order]

    def rough_scores(self, probe: np.ndarray) -> np.ndarray:
        """The first pass, over every row. The mean of a few poses forgives a small miss of the centre."""
        mean = probe[:_FEW_POSES, :_LEADING].mean(0, dtype=np.float32)
        step = _CHUNK_NUMBERS // _LEADING
        scores = np.empty(len(self), np.float32)
        for start in range(0, len(self), step):
            part = slice(start, start + step)
            np.matmul(self._leading[part].astype(np.float32), mean, out=scores[part])
        return scores

    @cached_property
    def _leading(self) -> np.ndarray:
        """The first numbers of each embedding, side by side in memory and brought to one length."""
        leading = np.empty((len(self), _LEADING), np.int8)
        step = _CHUNK_NUMBERS // _LEADING
        for start in range(0, len(self), step):
            part = self.codes[start : start + step, :_LEADING].astype(np.float32)
            part *= 127 / np.sqrt(np.einsum("ij,ij->i", part, part) + 1)[:, None]
            leading[start : start + step] = np.rint(part, out=part)
        return leading


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` highest, in their own order."""
    return np.sort(np.argpartition(scores, -count)[-count:])
