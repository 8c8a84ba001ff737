"""Finding images that are copies of each other, though re-saved, resized or partly altered.

A signature is the fine texture of a small thumbnail, cut into tiles. Copies have tiles that correlate
closely in the same places; two impressions of a finger, let alone two fingers, do not. Only images that
share a tile's hash are compared, so time grows as n log n.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

_TILE, _TILES_ACROSS = 12, 4
_SIDE = _TILE * _TILES_ACROSS
#: Thumbnail pixels left out at each edge, where a scanner's frame is the same in every image.
_MARGIN = 4
#: A tile counts if its texture is at least this share of the image's strongest. Backgrounds don't.
_TEXTURED = 0.2
#: Different fingers reach this correlation in one tile now and then, but not in two.
_SAME_TILE = 0.8
_LEAST_TILES = 3
_LEAST_SHARE = 0.3

_HASHES, _HASH_BITS = 3, 22
#: Each image is compared with this many of those that share a hash, which bounds the work on a crowded one.
_NEIGHBOURS = 4
_BATCH = 4096


def signature(pixels: np.ndarray) -> np.ndarray:
    """2.3 kB that stand for an 8-bit grey image: int8 (tiles, values), zero for a tile without texture."""
    tiles = _tiles(pixels)
    if tiles.any(axis=1).sum() < _LEAST_TILES and pixels.min() < pixels.max():
        # A print on a large page fills too little of the thumbnail, so take the ink alone.
        ink = cv2.threshold(pixels, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
        left, top, width, height = cv2.boundingRect(ink)
        tiles = _tiles(pixels[top : top + height, left : left + width])
    return tiles


def _tiles(pixels: np.ndarray) -> np.ndarray:
    side = _SIDE + 2 * _MARGIN
    small = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
    # The mixed derivative is blind to frames and ruled lines, which run along one axis.
    texture = np.diff(np.diff(small, axis=0), axis=1)[_MARGIN : _MARGIN + _SIDE, _MARGIN : _MARGIN + _SIDE]
    tiles = texture.reshape(_TILES_ACROSS, _TILE, _TILES_ACROSS, _TILE).swapaxes(1, 2).reshape(-1, _TILE**2)
    strength = np.median(np.abs(tiles), axis=1, keepdims=True)
    textured = strength > max(_TEXTURED * strength.max(), 0.5)
    return (np.clip(tiles / np.maximum(strength, 0.5) * 50, -127, 127) * textured).astype(np.int8)


def near_duplicates(signatures: Sequence[np.ndarray | None]) -> Iterator[tuple[int, int]]:
    """Pairs of places in `signatures` that hold copies of one image: enough pairs to connect every copy."""
    places = [place for place, tiles in enumerate(signatures) if tiles is not None]
    if len(places) < 2:
        return
    stack = np.stack([tiles for tiles in signatures if tiles is not None])
    pairs = _candidates(stack)
    for start in range(0, len(pairs), _BATCH // 8):
        first, second = np.divmod(pairs[start : start + _BATCH // 8], len(stack))
        same = _are_copies(stack[first], stack[second])
        yield from ((places[a], places[b]) for a, b in zip(first[same], second[same], strict=True))


def _candidates(stack: np.ndarray) -> np.ndarray:
    """Pairs, as first × count + second, whose tiles somewhere lie on the same side of random planes."""
    planes = np.random.default_rng(0).standard_normal((_TILE**2, _HASHES * _HASH_BITS), np.float32)
    pairs = [np.empty(0, np.int64)]
    for tiles in stack.swapaxes(0, 1):
        images = np.flatnonzero(tiles.any(axis=1))
        batches = np.array_split(images, len(images) // _BATCH + 1)
        sides = np.concatenate([tiles[batch] @ planes > 0 for batch in batches])
        for bits in np.split(sides, _HASHES, axis=1):
            hashes = bits @ (1 << np.arange(_HASH_BITS))
            order = np.argsort(hashes, kind="stable")
            hashes, ordered = hashes[order], images[order]
            for step in range(1, _NEIGHBOURS + 1):
                shared = hashes[step:] == hashes[:-step]
                pairs.append(ordered[:-step][shared] * len(stack) + ordered[step:][shared])
    return np.unique(np.concatenate(pairs))


def _are_copies(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    first, second = first.astype(np.float32), second.astype(np.float32)
    energy = np.stack([np.einsum("ntv,ntv->nt", tiles, tiles) for tiles in (first, second)])
    same = (np.einsum("ntv,ntv->nt", first, second) > _SAME_TILE * np.sqrt(energy.prod(axis=0))).sum(axis=1)
    return same >= np.maximum(_LEAST_TILES, _LEAST_SHARE * (energy > 0).any(axis=0).sum(axis=1))
