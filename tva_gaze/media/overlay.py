"""Pictures of what the model sees."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from scipy.spatial import cKDTree

from ..model.camera import Box, Camera
from ..model.config import RetinaConfig
from ..model.records import Array, Cells
from ..model.scene import Scene
from ..model.static.rings import place_rings

MAX_WIDTH = 1280
_MAX_HEIGHT = 1920
WINNER, TARGET, DYNAMIC = (60, 255, 60), (255, 0, 255), (0, 210, 255)
_WHITE = (255, 255, 255)
_PANEL_WIDTH = 480
_CAPTION_PX = 56


def canvas(image: Array, width: int = MAX_WIDTH) -> Array:
    """Return a BGR copy to draw on, 320 to `width` pixels wide unless that makes it too high."""
    aspect = image.shape[1] / image.shape[0]
    wide = min(max(min(image.shape[1], width), 320), round(_MAX_HEIGHT * aspect))
    image = cv2.resize(image, (wide, max(round(wide / aspect), 2)))
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image


def label(picture: Array, text: str, at: tuple[int, int] = (6, 16)) -> Array:
    """Write text on a dark ground."""
    (wide, high), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 1)
    picture[
        max(at[1] - high - 3, 0) : max(at[1] + 5, 0), max(at[0] - 3, 0) : max(at[0] + wide + 3, 0)
    ] //= 3
    return cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.45, _WHITE, 1, cv2.LINE_AA)


def with_legend(picture: Array, lines: list[str]) -> Array:
    """Return the picture with lines of text below it."""
    top, extra = len(picture), max(560 - picture.shape[1], 0)
    picture = cv2.copyMakeBorder(picture, 0, 18 * len(lines) + 8, 0, extra, cv2.BORDER_CONSTANT)
    for row, text in enumerate(lines, 1):
        label(picture, text, (6, top + 18 * row))
    return picture


def _ellipse(
    picture: Array, one: np.void, scale: float, colour: Sequence[float], thickness: int = 1
) -> None:
    """Draw a proto-object; a thickness of -1 fills it."""
    x, y, major, minor = (float(one[name]) * scale for name in ("x", "y", "major", "minor"))
    outline = (x, y), (2 * major, 2 * minor), -float(one["axis"])
    cv2.ellipse(picture, outline, colour, thickness, cv2.LINE_AA)


def _arrow(picture: Array, one: np.void, scale: float) -> None:
    start = np.array([one["x"], one["y"]]) * scale
    heading = np.radians(one["direction"])
    end = start + (12 + 25 * one["energy"]) * np.array([np.cos(heading), -np.sin(heading)])
    cv2.arrowedLine(picture, *np.array([start, end], int).tolist(), DYNAMIC, 1, cv2.LINE_AA, 0, 0.3)


def weight_shares(objects: Array) -> list[float]:
    """Return each weight over the greatest; all ones at a stage that has no weights yet."""
    most = objects["weight"].max(initial=0)
    return (objects["weight"] / most).tolist() if most else [1.0] * len(objects)


def draw_priority(
    picture: Array, camera: Camera, objects: Array, winner_index: int = -1, target_id: int = 0
) -> Array:
    """Draw proto-objects: brighter is heavier, green the winner, a magenta cross the target."""
    scale = picture.shape[1] / camera.width
    for one, share in zip(objects[::-1], weight_shares(objects)[::-1], strict=True):
        colour = DYNAMIC if one["dynamic"] else _WHITE
        _ellipse(picture, one, scale, [(0.4 + 0.6 * share) * part for part in colour])
        if one["dynamic"]:
            _arrow(picture, one, scale)
    if winner_index >= 0:
        _ellipse(picture, objects[winner_index], scale, WINNER, 2)
    for one in objects[objects["id"] == target_id] if target_id else ():
        place = int(one["x"] * scale), int(one["y"] * scale)
        cv2.drawMarker(picture, place, TARGET, cv2.MARKER_TILTED_CROSS, 12, 2)
    fovea = int(camera.cx * scale), int(camera.cy * scale)
    return cv2.drawMarker(picture, fovea, _WHITE, cv2.MARKER_CROSS, 14)


def draw_target(
    picture: Array, camera: Camera, box: Box | None, state: str, target_id: int, kind: str = ""
) -> Array:
    """Draw the target's box, if it has one; and in the corner the state, its id and its class."""
    if box:
        x, y, wide, high = np.rint(np.multiply(box, picture.shape[1] / camera.width)).astype(int)
        cv2.rectangle(picture, (int(x), int(y), int(wide), int(high)), TARGET, 2)
    return label(picture, f"{state} #{target_id} {kind}".strip() if target_id else state)


def beside(wide: Array, outline: Array, seen: Array, caption: str = "") -> Array:
    """Return a wide view, with the head's `outline` in its pixels, beside what the head sees."""
    scale = min(len(seen) / len(wide), MAX_WIDTH / wide.shape[1])
    left = canvas(cv2.resize(wide, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR))
    corners = np.rint(outline * left.shape[1] / wide.shape[1]).astype(np.int32)
    cv2.polylines(left, [corners], True, _WHITE, 2, cv2.LINE_AA)
    high, split = max(len(left), len(seen)), left.shape[1] + 4
    both = np.zeros((high + _CAPTION_PX * bool(caption), split + seen.shape[1], 3), np.uint8)
    both[: len(left), : split - 4], both[: len(seen), split:] = left, seen
    at = 14, len(both) - 18
    return cv2.putText(both, caption, at, cv2.FONT_HERSHEY_SIMPLEX, 0.95, _WHITE, 2, cv2.LINE_AA)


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
    return cells.bgr.take(_voronoi(camera, retina, *picture.shape[:2]), axis=0)


def draw_stages(image: Array, scene: Scene) -> Array:
    """Draw every stage side by side, as in figure 13 of the 2010 paper."""
    camera, plain = scene.camera, canvas(image, _PANEL_WIDTH)
    retina = draw_retina(plain, camera, scene.config.retina, scene.static.cells)
    energy = cv2.convertScaleAbs(np.sqrt(scene.motion_saliency), alpha=650)
    energy = cv2.applyColorMap(cv2.resize(energy, plain.shape[1::-1]), cv2.COLORMAP_INFERNO)
    objects, priority = scene.objects.records, plain // 5
    for one, share in zip(objects[::-1], weight_shares(objects)[::-1], strict=True):
        _ellipse(priority, one, plain.shape[1] / camera.width, (30 + 225 * share,) * 3, -1)
    unweighed = objects.copy()
    unweighed["weight"] = 0
    panels = {
        "input": plain.copy(),
        "retina": retina.copy(),
        "static proto-objects": draw_priority(retina, camera, scene.static.objects),
        "motion energy, dynamic proto-objects": draw_priority(energy, camera, scene.motion.objects),
        "fused": draw_priority(plain, camera, unweighed),
        f"priority: {scene.task.name}": draw_priority(
            priority, camera, objects, scene.winner_index
        ),
    }
    titled = [label(panel, title) for title, panel in panels.items()]
    return np.vstack([np.hstack(titled[:3]), np.hstack(titled[3:])])
