"""The opponent colour space of Walther and Koch."""

DARK = 0.1
"""Below this share of white, a colour has no hue (Walther and Koch)."""


def opponent_colour(blue: float, green: float, red: float) -> tuple[float, float, float]:
    """Return RG, BY (each -1..1) and intensity (0..1) of a colour given in 0..255."""
    peak = max(red, green, blue)
    scale = 1 / peak if peak >= DARK * 255 else 0.0
    return (red - green) * scale, (blue - min(red, green)) * scale, (red + green + blue) / 765
