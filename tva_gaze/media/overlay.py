"""Pictures of what the model sees."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from scipy.spatial import cKDTree

from ..model.camera import Camera
from ..model.config import RetinaConfig
from ..model.records import Array, Cells
from ..model.rings import place_rings
from ..model.scene import Scene

MAX_WIDTH = 1280
WINNER, TARGET, DYNAMIC = (60, 255, 60), (255, 0, 255), (0, 210, 255)
_PANEL_WIDTH = 480


def canvas(image: Array, width: int = MAX_WIDTH) -> Array:
    """Return a BGR copy to draw on, at most `width` and at least 320 pixels wide."""
    wide = max(min(image.shape[1], width), 320)
    image = cv2.resize(image, (wide, round(image.shape[0] * wide / image.shape[1])))
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image


def label(
    picture: Array,
    text: str,
    at: tuple[int, int] = (6, 16),
    colour: Sequence[int] = (255, 255, 255),
) -> Array:
    """Write text on a dark ground."""
    (wide, high), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
    picture[
        max(at[1] - high - 3, 0) : max(at[1] + 5, 0), max(at[0] - 3, 0) : max(at[0] + wide + 3, 0)
    ] //= 3
    return cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour, 1, cv2.LINE_AA)


def ellipse(
    picture: Array, one: np.void, scale: float, colour: Sequence[float], thickness: int = 1
) -> None:
    """Draw a proto-object; a thickness of -1 fills it."""
    x, y, major, minor = (float(one[name]) * scale for name in ("x", "y", "major", "minor"))
    cv2.ellipse(
        picture,
        ((x, y), (2 * major, 2 * minor), -float(one["axis"])),
        colour,
        thickness,
        cv2.LINE_AA,
    )


def _arrow(picture: Array, one: np.void, scale: float) -> None:
    start = np.array([one["x"], one["y"]]) * scale
    heading = np.radians(one["direction"])
    end = start + (12 + 25 * one["energy"]) * np.array([np.cos(heading), -np.sin(heading)])
    cv2.arrowedLine(
        picture,
        start.astype(int).tolist(),
        end.astype(int).tolist(),
        DYNAMIC,
        1,
        cv2.LINE_AA,
        0,
        0.3,
    )


def draw_priority(
    picture: Array, camera: Camera, objects: Array, winner_index: int, target_id: int = 0
) -> Array:
    """Draw a priority map: brighter is heavier, green the winner, a magenta cross the target."""
    scale = picture.shape[1] / camera.width
    shares = objects["weight"] / max(objects["weight"].max(initial=0), 1e-9)
    for one, share in zip(objects[::-1], shares[::-1].tolist(), strict=True):
        ellipse(
            picture,
            one,
            scale,
            [(0.4 + 0.6 * share) * c for c in (DYNAMIC if one["dynamic"] else (255,) * 3)],
        )
        if one["dynamic"]:
            _arrow(picture, one, scale)
    if winner_index >= 0:
        ellipse(picture, objects[winner_index], scale, WINNER, 2)
    for one in objects[objects["id"] == target_id] if target_id else ():
        cv2.drawMarker(
            picture,
            (int(one["x"] * scale), int(one["y"] * scale)),
            TARGET,
            cv2.MARKER_TILTED_CROSS,
            12,
            2,
        )
    return cv2.drawMarker(
        picture,
        (int(camera.cx * scale), int(camera.cy * scale)),
        (255, 255, 255),
        cv2.MARKER_CROSS,
        14,
    )


@lru_cache(maxsize=4)
def _voronoi(camera: Camera, retina: RetinaConfig, height: int, width: int) -> Array:
    pixels = (np.indices((height, width))[::-1].reshape(2, -1).T + 0.5) * camera.width / width - 0.5
    return (
        cKDTree(place_rings(camera, retina.layer, retina.k).pixels)
        .query(pixels)[1]
        .reshape(height, width)
    )


def draw_retina(picture: Array, camera: Camera, retina: RetinaConfig, cells: Cells) -> Array:
    """Return the Voronoi cells in their colours, at the size of `picture`."""
    return cells.bgr[_voronoi(camera, retina, *picture.shape[:2])]


def draw_outlines(picture: Array, camera: Camera, objects: Array) -> Array:
    """Draw the proto-objects of a stage that has no weights yet."""
    return draw_priority(picture, camera, _evenly_weighed(objects), -1)


def _evenly_weighed(objects: Array) -> Array:
    objects = objects.copy()
    objects["weight"] = 1
    return objects


def draw_stages(image: Array, scene: Scene) -> Array:
    """Draw every stage side by side, as in figure 13 of the 2010 paper."""
    camera, plain = scene.camera, canvas(image, _PANEL_WIDTH)
    retina = draw_retina(plain, camera, scene.config.retina, scene.static.cells)
    energy = cv2.convertScaleAbs(np.sqrt(scene.motion_saliency), alpha=650)
    energy = cv2.applyColorMap(cv2.resize(energy, plain.shape[1::-1]), cv2.COLORMAP_INFERNO)
    objects, priority = scene.objects.records, plain // 5
    for one in objects[::-1]:
        shade = 30 + 225 * float(one["weight"] / max(objects["weight"][0], 1e-9))
        ellipse(priority, one, plain.shape[1] / camera.width, (shade,) * 3, -1)
    panels = {
        "input": plain.copy(),
        "retina": retina.copy(),
        "static proto-objects": draw_outlines(retina, camera, scene.static.objects),
        "motion energy, dynamic proto-objects": draw_outlines(energy, camera, scene.motion.objects),
        "fused": draw_outlines(plain, camera, objects),
        f"priority: {scene.task.name}": draw_priority(
            priority, camera, objects, scene.winner_index
        ),
    }
    titled = [label(panel, title) for title, panel in panels.items()]
    return np.vstack([np.hstack(titled[:3]), np.hstack(titled[3:])])
