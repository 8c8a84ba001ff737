"""Wilson's score interval for a share."""

#: The normal quantile of a 95% interval.
_Z = 1.959964


def wilson(value: float, count: float, quantile: float = _Z) -> tuple[float, float]:
    """The interval for a share of `count` independent trials."""
    spread = quantile**2 / count
    half = (max(0.0, value * (1 - value)) * spread + spread**2 / 4) ** 0.5
    low, high = ((value + spread / 2 + side * half) / (1 + spread) for side in (-1, 1))
    return max(0.0, min(low, value)), min(1.0, max(high, value))
