"""The model's parameters."""

from dataclasses import dataclass

from ..core.schema import Section, parameter


@dataclass(frozen=True)
class RetinaConfig(Section):
    """The foveated sampling of the image."""

    layer: int = parameter(6, "", "Layer whose cells are clustered by colour", (1, 8))
    k: float = parameter(0.4, "1/degree", "Growth of the fields with eccentricity", (0, 10))
    orientation_layers: tuple[int, ...] = parameter(
        (5,), "", "Layers whose Gabor fields measure orientation", (1, 8)
    )


@dataclass(frozen=True)
class StaticConfig(Section):
    """Colour clustering and the size filter."""

    d_max: float = parameter(
        0.2, "RGB 0..1", "Colour tolerance; higher gives fewer regions", (0.005, 2)
    )
    chroma_gain: float = parameter(
        4.0,
        "",
        "How much more a difference in hue or saturation counts in d_max than one in brightness; "
        "the papers have 1",
        (1, 10),
    )
    c_min: float = parameter(
        0.5, "", "Agreement that a cell needs; higher gives smaller regions", (0, 1)
    )
    m_thr: float = parameter(
        0.5, "", "Shared border that a merge needs; higher merges less", (0, 100)
    )
    m_iter: int = parameter(5, "", "Rounds of the robust mean", (0, 50))
    min_cells: int = parameter(3, "cells", "Fewest cells in a proto-object", (1, 100_000))
    max_cell_share: float = parameter(
        0.8, "", "Most cells in one, as a share of the layer's", (0, 1)
    )
    min_size_deg2: float = parameter(0.15, "square degrees", "Smallest proto-object", (0, 10_000))
    max_view_share: float = parameter(0.3, "", "Largest one, as a share of the view", (0, 1))


@dataclass(frozen=True)
class MotionConfig(Section):
    """Motion energy and its segmentation. A frame here is 1/30 s, whatever the camera's rate."""

    px_per_deg: float = parameter(2.67, "pixels/degree", "Resolution of the finest band", (0.5, 12))
    frequency: float = parameter(
        0.375,
        "cycles/pixel",
        "Frequency of the finest band; each further band halves it",
        (0.1, 0.5),
    )
    bandwidth_octaves: float = parameter(1.0, "octaves", "Bandwidth of the Gabor filters", (0.5, 2))
    zero_mean: bool = parameter(
        True, "", "Make the filters blind to whatever is constant; the papers' are plain Gabors"
    )
    temporal_scales: tuple[float, ...] = parameter(
        (1.0, 1.0, 0.8),
        "",
        "Stretch in time of each band, finest first; the papers have 1, 2, 4",
        (0.5, 8),
        length=3,
    )
    slow_stretch: float = parameter(
        2.25,
        "",
        "Further stretch in time of the filters for slow motion; the papers have 1",
        (1, 4),
    )
    band_weights: tuple[float, ...] = parameter(
        (1.0, 0.4, 0.15),
        "",
        "Part of each band in the energy's magnitude, finest first",
        (0.001, 1),
        length=3,
    )
    history_frames: int = parameter(
        5, "frames", "Length of the window before the frame described", (2, 30)
    )
    look_ahead_frames: int = parameter(
        0,
        "frames",
        "Length of the window after it, and so the delay; the papers' equals the history",
        (0, 30),
    )
    stabilise: bool = parameter(
        True, "", "Take the camera's own motion and exposure out of the window"
    )
    colour: bool = parameter(
        True, "", "Let the middle band see colour differences as well as intensity"
    )
    noise_grey: float = parameter(
        1.0, "grey levels", "Noise, as a constant in the denominator of equation 5", (0.001, 100)
    )
    normalisation: str = parameter(
        "divisive",
        "",
        "How a few peaks beat many: by the view's mean energy, or by equations 5 to 8 as printed, "
        "with centre-surround and an iterated difference of Gaussians",
        choices=("divisive", "iterated"),
    )
    contour_share: float = parameter(
        0.95,
        "",
        "Part of the divisive energy that depends on the frame's contours",
        (0, 1),
    )
    segmentation: str = parameter(
        "peaks",
        "",
        "How points form dynamic objects: around each peak, or by the papers' mean shift",
        choices=("peaks", "mean_shift"),
    )
    threshold: float = parameter(
        0.2,
        "",
        "Share of the highest energy that a point needs: its own peak's, or with mean_shift "
        "the frame's",
        (0.01, 1),
    )
    min_energy: float = parameter(
        0.06, "", "Peak energy, before contours count, that a dynamic proto-object needs", (0, 1)
    )
    mean_shift_deg: float = parameter(
        4.5, "degrees", "Radius of the window, if segmentation is mean_shift", (0.5, 10)
    )

    @property
    def band_shares(self) -> list[float]:
        """Return the bands' weights, summing to one."""
        return [weight / sum(self.band_weights) for weight in self.band_weights]


@dataclass(frozen=True)
class FusionConfig(Section):
    """Merging of the two pathways."""

    th_1: float = parameter(0.1, "", "Area ratio below which the midpoint rule merges", (0, 1))
    th_2: float = parameter(
        0.1, "", "Area ratio below which a dynamic object inside another is dropped", (0, 1)
    )
    part_contrast: float = parameter(
        0.15,
        "RG/BY",
        "Difference in colour at which a small merged part also stays an object; "
        "3 keeps none, as the papers do",
        (0, 3),
    )
    max_growth: float = parameter(
        4.0, "", "Largest static object that merges, in areas of the dynamic one", (0, 1e6)
    )
    bodies: bool = parameter(
        True,
        "",
        "Outline and colour a mover by its central, distinct regions; the papers take all alike",
    )


@dataclass(frozen=True)
class TvaConfig(Section):
    """The weight equation."""

    size_exponent: float = parameter(0.2, "", "The exponent i of equation 16", (0, 2))


@dataclass(frozen=True)
class Config(Section):
    """Every parameter of the model."""

    retina: RetinaConfig = RetinaConfig()
    static: StaticConfig = StaticConfig()
    motion: MotionConfig = MotionConfig()
    fusion: FusionConfig = FusionConfig()
    tva: TvaConfig = TvaConfig()
