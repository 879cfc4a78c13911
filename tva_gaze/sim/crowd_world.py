"""The crowd as a world for Gazebo: the room's walls, with the figures as cut-outs."""

import math
from pathlib import Path
from xml.etree import ElementTree

import cv2

from ..model.records import Array
from .crowd import EYE_M, PARTITION, WALKERS
from .figures import HIGH_M, WIDE_M, figure, partition
from .plays import WIDE_LENS

NAMES = [f"figure_{number}" for number in range(len(WALKERS))]
"""Of the walkers' models."""
WIDE_TOPIC = "/wide/image"
_KEPT = "floor", "front_wall", "left_wall", "right_wall"
_MOVES = (
    '<plugin filename="gz-sim-velocity-control-system" name="gz::sim::systems::VelocityControl"/>'
)
_WIDE_CAMERA = f"""
<model name="wide"><static>true</static><pose>0.05 0 {EYE_M} 0 0 0</pose><link name="link">
  <sensor name="wide" type="camera"><update_rate>10</update_rate><topic>{WIDE_TOPIC}</topic>
    <camera><horizontal_fov>{math.radians(WIDE_LENS.fov_deg)}</horizontal_fov>
      <image><width>{WIDE_LENS.width}</width><height>{WIDE_LENS.height}</height>
        <format>R8G8B8</format><anti_aliasing>0</anti_aliasing></image>
      <clip><near>0.1</near><far>30</far></clip></camera></sensor></link></model>"""


def _cut_out(texture: Path, picture: Array, *place_m: float, plugin: str = "") -> str:
    """Save a picture; return the model that shows it. `place_m` is ordered as `PARTITION`."""
    right_m, ahead_m, wide_m, high_m = place_m
    texture.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
    return f"""
<model name="{texture.stem}"><pose>{ahead_m} {-right_m} {high_m / 2} 0 0 0</pose>
  <link name="link"><gravity>false</gravity><visual name="visual">
    <geometry><box><size>0.002 {wide_m} {high_m}</size></box></geometry>
    <material><ambient>1 1 1 1</ambient><diffuse>1 1 1 1</diffuse>
      <pbr><metal><albedo_map>{texture.name}</albedo_map>
        <metalness>0</metalness><roughness>1</roughness></metal></pbr></material>
  </visual></link>{plugin}</model>"""


def write_world(room: Path, folder: Path) -> Path:
    """Write the world and its textures into a folder; return the world's file."""
    tree = ElementTree.parse(room)
    (world,) = tree.getroot()
    for model in world.findall("model"):
        if model.get("name") not in _KEPT:
            world.remove(model)
    for texture in world.iter("albedo_map"):
        texture.text = str(room.parent / str(texture.text))
    boards = partition(PARTITION["wide_m"], PARTITION["high_m"])
    models = [_WIDE_CAMERA, _cut_out(folder / "partition.png", boards, *PARTITION.values())]
    for name, one in zip(NAMES, WALKERS, strict=True):
        place_m = one.right_m(0), one.ahead_m, WIDE_M, HIGH_M
        models.append(_cut_out(folder / f"{name}.png", figure(one.outfit), *place_m, plugin=_MOVES))
    world.extend([ElementTree.fromstring(model) for model in models])
    tree.write(path := folder / "crowd.sdf")
    return path
