"""Cores and deltas as the cells of a table."""

from collections.abc import Iterable

POINT_COLUMNS = tuple(f"{kind}{n}_{axis}" for kind in ("core", "delta") for n in (1, 2, 3) for axis in "xy")


def point_cells(
    cores: Iterable[tuple[float, float]], deltas: Iterable[tuple[float, float]]
) -> dict[str, float]:
    """Those of `POINT_COLUMNS` that these points fill, to a tenth of a pixel."""
    return {
        f"{kind}{n}_{axis}": round(value, 1)
        for kind, points in (("core", cores), ("delta", deltas))
        for n, point in enumerate(points, 1)
        for axis, value in zip("xy", point, strict=True)
    }
