"""The overlay image and the markers, made only while someone listens."""

import math
from typing import Any

import cv2
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ..gaze.selection import Decision
from ..media.overlay import TARGET, canvas, draw_priority, weight_shares
from ..model.records import centres
from .base import GazeNode
from .wire import Stage, pack_image

_RANGE_M = 2.0  # one camera gives only a direction
_MAX_MARKERS = 20


def _markers(stage: Stage) -> Any:
    """Return the heaviest objects and the winner, as flat ellipsoids before the camera."""
    header, objects, camera = stage.header.message(), stage.objects, stage.view.camera
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    rows = sorted({*range(min(len(objects), _MAX_MARKERS)), stage.winner_index} - {-1})
    points = camera.rays(centres(objects)[rows]) * _RANGE_M
    shares = weight_shares(objects)
    for row, (x, y, z) in zip(rows, points.tolist(), strict=True):
        one, pale = objects[row], float(row != stage.winner_index)
        wide, high = (2 * float(one[name]) * z / camera.fx for name in ("major", "minor"))
        half = -math.radians(one["axis"]) / 2
        turn = Quaternion(z=math.sin(half), w=math.cos(half))
        marker = Marker(header=header, ns="proto_objects", id=row, type=Marker.SPHERE)
        marker.pose = Pose(position=Point(x=x, y=y, z=z), orientation=turn)
        marker.scale = Vector3(x=wide, y=high, z=0.01)
        marker.color = ColorRGBA(r=pale, g=1.0, b=pale, a=0.15 + 0.6 * shares[row])
        markers.append(marker)
    return MarkerArray(markers=markers)


class Displays:
    """Publishes `overlay` and `markers` for a node that has priority maps."""

    def __init__(self, node: GazeNode) -> None:
        self._overlay = node.create_publisher(Image, "overlay", 2)
        self._markers = node.create_publisher(MarkerArray, "markers", 2)
        self._drawing = self._marking = False
        node.every(0.5, self._count_listeners)

    def _count_listeners(self) -> None:
        self._drawing = self._overlay.get_subscription_count() > 0
        self._marking = self._markers.get_subscription_count() > 0

    def show(self, stage: Stage, decision: Decision) -> None:
        """Take a priority map, whose view may have the image."""
        if self._drawing and stage.view.image is not None:
            camera, picture = stage.view.camera, canvas(stage.view.image)
            draw_priority(picture, camera, stage.objects, stage.winner_index, decision.target_id)
            if decision.box:
                box = [round(edge * picture.shape[1] / camera.width) for edge in decision.box]
                cv2.rectangle(picture, box, TARGET, 2)
            self._overlay.publish(pack_image(stage.header, picture))
        if self._marking:
            self._markers.publish(_markers(stage))
