"""From CameraInfo, or a calibration file, to the camera of an image."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.schema import as_number
from ..core.yaml_io import read_yaml
from ..model.camera import Camera
from ..settings import CameraConfig

_MODEL_NAMES = {"": "plumb_bob", "fisheye": "equidistant", "radtan": "plumb_bob"}


@dataclass(frozen=True)
class Calibration:
    """The fields of `sensor_msgs/CameraInfo` that matter here."""

    width: int
    height: int
    k: tuple[float, ...]
    d: tuple[float, ...] = ()
    p: tuple[float, ...] = (0.0,) * 12
    model: str = ""
    binning: tuple[int, int] = (0, 0)
    roi: tuple[int, int, int, int] = (0, 0, 0, 0)

    @classmethod
    def from_message(cls, info: Any) -> "Calibration":
        """Read a CameraInfo of ROS 2, or of ROS 1 with its capital letters."""
        k, d, p = (
            tuple(map(float, getattr(info, n if hasattr(info, n) else n.upper()))) for n in "kdp"
        )
        roi = info.roi.x_offset, info.roi.y_offset, info.roi.width, info.roi.height
        return cls(
            info.width,
            info.height,
            k,
            d,
            p,
            info.distortion_model,
            (info.binning_x, info.binning_y),
            roi,
        )

    @classmethod
    def from_yaml(cls, path: str | Path) -> "Calibration":
        """Read the file that camera_calibration writes."""
        content = read_yaml(path)

        def matrix(name: str, length: int | None) -> tuple[float, ...]:
            data = content[name].get("data") if isinstance(content.get(name), dict) else None
            if not isinstance(data, list) or len(data) != (length or len(data)):
                raise InputError(f"{path}: {name} must have 'data' with {length or 'its'} numbers")
            return tuple(as_number(f"{path}: {name}", value) for value in data)

        k = matrix("camera_matrix", 9)
        width, height = (
            int(as_number(f"{path}: {n}", content.get(n), 1))
            for n in ("image_width", "image_height")
        )
        d = matrix("distortion_coefficients", None) if "distortion_coefficients" in content else ()
        p = matrix("projection_matrix", 12) if "projection_matrix" in content else cls.p
        calibration = cls(width, height, k, d, p, str(content.get("distortion_model") or ""))
        calibration.camera(width, height, rectified=False)
        return calibration

    def camera(self, width: int, height: int, rectified: bool) -> Camera:
        """Return the camera of an image of this size, after cropping, binning or scaling."""
        if self.k[0] == 0:
            raise InputError("the camera is not calibrated")
        if rectified and self.p[0]:
            fx, fy, cx, cy = self.p[0], self.p[5], self.p[2], self.p[6]
        else:
            fx, fy, cx, cy = self.k[0], self.k[4], self.k[2], self.k[5]
        left, top, wide, high = self.roi if all(self.roi[2:]) else (0, 0, self.width, self.height)
        wide, high = wide or width, high or height
        bin_x, bin_y = (factor or 1 for factor in self.binning)
        if abs(width * bin_x / wide - height * bin_y / high) > 0.02 * width * bin_x / wide:
            raise InputError(
                f"the calibration is for {wide // bin_x}x{high // bin_y}, not {width}x{height}"
            )
        model = self.model.strip().lower()
        lens = ((), "plumb_bob") if rectified else (self.d, _MODEL_NAMES.get(model, model))
        camera = Camera(width, height, fx, fy, cx, cy, *lens)
        camera = camera.resized(width, height, (left, top, wide, high))
        # An uncropped image has its principal point near the middle, unless the numbers belong
        # to another size than the one stated.
        if (
            abs(cx / (self.width or width) - 0.5) > 0.2
            and abs(cy / (self.height or height) - 0.5) > 0.2
        ):
            raise InputError(
                f"the principal point ({cx:.0f}, {cy:.0f}) does not fit the stated size"
            )
        return camera


class CameraFinder:
    """Gives each image its camera, and says through `report` what it had to assume."""

    def __init__(self, config: CameraConfig, report: Callable[[str], None]) -> None:
        self._config, self._report = config, report
        self._from_file = Calibration.from_yaml(config.calibration) if config.calibration else None
        self.calibration = self._from_file
        self._find = lru_cache(maxsize=16)(self._build)

    def offer(self, info: Any) -> None:
        """Take a CameraInfo message. A calibration file has precedence."""
        self.calibration = self._from_file or Calibration.from_message(info)

    def _build(self, calibration: Calibration | None, width: int, height: int) -> Camera:
        reason = "no calibration"
        if calibration:
            try:
                return calibration.camera(width, height, bool(self._config.rectified))
            except InputError as error:
                if calibration is self._from_file:
                    raise
                reason = str(error)
        self._report(f"{reason}: assuming a field of view of {self._config.fov_deg:g} degrees")
        return Camera.from_fov(width, height, self._config.fov_deg)

    def __call__(self, width: int, height: int) -> Camera:
        """Return the camera of an image of this size."""
        return self._find(self.calibration, width, height)
