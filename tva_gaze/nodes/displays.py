"""The overlay image and the markers, made only while someone listens."""

import math
from collections import deque

from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ..media.overlay import canvas, draw_priority
from ..model.records import centres
from .base import GazeNode
from .feed import CameraFeed, Shot
from .wire import Stage, pack_image

_RANGE_M = 2.0  # one camera gives only a direction
_MAX_MARKERS = 20


class Displays:
    """Publishes `overlay` and `markers` for a node that has priority maps."""

    def __init__(self, node: GazeNode) -> None:
        self._overlay = node.create_publisher(Image, "overlay", 2)
        self._markers = node.create_publisher(MarkerArray, "markers", 2)
        self._shots: deque[Shot] = deque(maxlen=8)
        self._waiting: tuple[Stage, int] | None = None
        self._drawing = self._marking = False
        self._own_feed = None if node.hub else CameraFeed(node, active=False)
        (self._own_feed or CameraFeed.of(node)).listeners.insert(0, self._on_shot)
        node.every(0.5, self._count_listeners)

    def _count_listeners(self) -> None:
        self._drawing = self._overlay.get_subscription_count() > 0
        self._marking = self._markers.get_subscription_count() > 0
        if self._own_feed:
            self._own_feed.active = self._drawing
        if not self._drawing:
            self._shots.clear()

    def _on_shot(self, shot: Shot) -> None:
        if self._drawing:
            self._shots.append(shot)
            self._draw()

    def _draw(self) -> None:
        if self._waiting:
            stage, target_id = self._waiting
            for shot in reversed(self._shots):
                if shot.header == stage.header:
                    picture = draw_priority(
                        canvas(shot.image),
                        stage.view.camera,
                        stage.objects,
                        stage.winner_index,
                        target_id,
                    )
                    self._overlay.publish(pack_image(stage.header, picture))
                    self._waiting = None
                    return

    def show(self, stage: Stage, target_id: int) -> None:
        """Take a priority map."""
        self._waiting = stage, target_id
        self._draw()
        if self._marking:
            self._mark(stage)

    def _mark(self, stage: Stage) -> None:
        header, winner = stage.header.message(), stage.winner_index
        rows = sorted({*range(min(len(stage.objects), _MAX_MARKERS)), max(winner, 0)})[
            : len(stage.objects)
        ]
        objects = stage.objects.take(rows)
        points = stage.view.camera.rays(centres(objects)) * _RANGE_M
        markers = [Marker(header=header, action=Marker.DELETEALL)]
        for row, one, (x, y, z) in zip(rows, objects, points.tolist(), strict=True):
            wide, high = (
                2 * float(one[name]) * z / stage.view.camera.fx for name in ("major", "minor")
            )
            half = -math.radians(one["axis"]) / 2
            pose = Pose(
                position=Point(x=x, y=y, z=z),
                orientation=Quaternion(z=math.sin(half), w=math.cos(half)),
            )
            share = float(one["weight"] / max(objects["weight"][0], 1e-9))
            colour = ColorRGBA(
                r=float(row != winner), g=1.0, b=float(row != winner), a=0.15 + 0.6 * share
            )
            scale = Vector3(x=wide, y=high, z=0.01)
            markers.append(
                Marker(
                    header=header,
                    ns="proto_objects",
                    id=row,
                    type=Marker.SPHERE,
                    pose=pose,
                    scale=scale,
                    color=colour,
                )
            )
        self._markers.publish(MarkerArray(markers=markers))
