"""What a user would write with OpenCV instead."""

from collections.abc import Callable

import cv2
import numpy as np

from tva_gaze.model.records import Array

Saliency = Callable[[Array], Array]


class Yardstick:
    """MOG2, an opening, an HSV threshold, and connected components of both masks."""

    def __init__(self) -> None:
        self._background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)

    def __call__(self, frame: Array) -> Array:
        """Return the centre of the largest moving blob."""
        moving = cv2.morphologyEx(
            self._background.apply(frame), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
        )
        red = cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_BGR2HSV), (0, 120, 70), (10, 255, 255))
        cv2.connectedComponentsWithStats(red)
        count, _, stats, centres = cv2.connectedComponentsWithStats(moving)
        return centres[1 + stats[1:, cv2.CC_STAT_AREA].argmax() if count > 1 else 0]


def _peer(respond: Callable[[Array, Array], Array]) -> Saliency:
    """Run a response to two frames at 320 pixels at most, and blur it."""
    previous = None

    def saliency(frame: Array) -> Array:
        nonlocal previous
        scale = min(320 / frame.shape[1], 1)
        small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        response, previous = respond(small, small if previous is None else previous), small
        return cv2.GaussianBlur(response.astype(np.float32), (0, 0), small.shape[1] / 50)

    return saliency


def _grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def frame_difference() -> Saliency:
    """Return the absolute difference of successive frames."""
    return _peer(lambda now, before: cv2.absdiff(_grey(now), _grey(before)))


def mog2() -> Saliency:
    """Return OpenCV's background subtraction."""
    background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    return _peer(lambda now, _: background.apply(now))


def residual_flow() -> Saliency:
    """Return DIS optical flow less the homography that fits it best."""
    flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)

    def respond(now: Array, before: Array) -> Array:
        points = np.dstack(np.indices(now.shape[:2], np.float32)[::-1])
        moved = points + flow.calc(_grey(now), _grey(before), None)
        homography, _ = cv2.findHomography(
            points[::8, ::8].reshape(-1, 2), moved[::8, ::8].reshape(-1, 2), cv2.RANSAC, 1
        )
        return np.linalg.norm(
            moved
            - (points if homography is None else cv2.perspectiveTransform(points, homography)),
            axis=2,
        )

    return _peer(respond)


def back_projection(example: Array, box: Array) -> Callable[[Array], tuple[int, int]]:
    """Return a search by the ratio of the box's colour histogram to the image's."""
    x, y, wide, high = np.maximum(box, (0, 0, 1, 1)).astype(int)

    def bins(image: Array) -> Array:
        return (image >> 4).astype(int) @ [256, 16, 1]

    inside, everywhere = (
        np.bincount(bins(i).ravel(), minlength=4096)
        for i in (example[y : y + high, x : x + wide], example)
    )
    ratio = (inside / np.maximum(everywhere, 1)).astype(np.float32)
    return lambda frame: cv2.minMaxLoc(cv2.blur(ratio[bins(frame)], (wide, high)))[3]


_HSV_BOUNDS = {  # OpenCV's hue, 0..180; red wraps around
    "red": [((0, 150, 70), (6, 255, 255)), ((172, 150, 70), (180, 255, 255))],
    "orange": [((7, 150, 170), (19, 255, 255))],
    "brown": [((5, 80, 50), (20, 255, 160))],
    "yellow": [((21, 100, 130), (34, 255, 255))],
    "green": [((36, 70, 50), (85, 255, 255))],
    "blue": [((92, 90, 70), (128, 255, 255))],
    "purple": [((130, 70, 60), (155, 255, 255))],
    "pink": [((156, 50, 160), (176, 170, 255))],
}


def hsv_search(picture: Array, word: str) -> tuple[float, float] | None:
    """Return the centre of the largest component within a colour's bounds, after an opening."""
    hsv = cv2.cvtColor(picture, cv2.COLOR_BGR2HSV)
    mask = np.bitwise_or.reduce([cv2.inRange(hsv, *bounds) for bounds in _HSV_BOUNDS[word]])
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    count, _, stats, centres = cv2.connectedComponentsWithStats(mask)
    return tuple(centres[1 + stats[1:, cv2.CC_STAT_AREA].argmax()]) if count > 1 else None
