"""Images in every encoding, and bags that hold them."""

from types import SimpleNamespace

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore


def _planes(bgr, encoding):
    blue, green, red = np.moveaxis(bgr.astype(float), 2, 0)
    name = encoding.rstrip("0123456789") if encoding[0] in "rbm" else encoding
    name = {
        "8uc1": "mono",
        "8uc3": "bgr",
        "8uc4": "bgra",
        "yuv422": "uyvy",
        "yuv422_yuy2": "yuyv",
    }.get(name, name)
    colours = {"r": red, "g": green, "b": blue, "a": red * 0 + 255}
    if name == "mono":
        return [green]
    if name.startswith("bayer"):
        mosaic = np.empty_like(red)
        for index, letter in enumerate(name[-4:]):
            mosaic[index // 2 :: 2, index % 2 :: 2] = colours[letter][
                index // 2 :: 2, index % 2 :: 2
            ]
        return [mosaic]
    if name[0] in "rb":
        return [np.dstack([colours[letter] for letter in name])]
    y = 16 + 0.257 * red + 0.504 * green + 0.098 * blue
    u = 128 - 0.148 * red - 0.291 * green + 0.439 * blue
    v = 128 + 0.439 * red - 0.368 * green - 0.071 * blue
    return {
        "uyvy": [np.dstack([u[:, ::2], y[:, ::2], v[:, ::2], y[:, 1::2]])],
        "yuyv": [np.dstack([y[:, ::2], u[:, ::2], y[:, 1::2], v[:, ::2]])],
        "nv21": [y, np.dstack([v, u])[::2, ::2]],
        "nv12": [y, np.dstack([u, v])[::2, ::2]],
        "nv24": [y, np.dstack([u, v])],
    }[name]


def encoded(bgr, encoding, padding=0, big_endian=False):
    """Return the fields of an Image. Grey encodings hold the green channel."""
    deep = encoding.endswith("16")
    kind = (">u2" if big_endian else "<u2") if deep else "u1"
    planes = [
        np.rint(p * (257 if deep else 1)).astype(kind).reshape(len(p), -1).view("u1")
        for p in _planes(bgr, encoding)
    ]
    padded = [
        np.pad(p, ((0, 0), (0, padding * p.shape[1] // planes[0].shape[1])), constant_values=77)
        for p in planes
    ]
    data = b"".join(plane.tobytes() for plane in padded)
    return SimpleNamespace(
        height=len(bgr),
        width=bgr.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=padded[0].shape[1],
        data=data,
    )


class BagWriter:
    """Writes `mcap`, `ros1[-bz2|-lz4]` or `sqlite3`, which `[message-]zstd` compresses."""

    def __init__(self, path, kind):
        self.ros1, self._connections = kind.startswith("ros1"), {}
        self._store = get_typestore(Stores.ROS1_NOETIC if self.ros1 else Stores.ROS2_HUMBLE)
        plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
        self._writer = (
            rosbag1.Writer(path)
            if self.ros1
            else rosbag2.Writer(path, version=8, storage_plugin=plugin)
        )
        if kind.endswith("zstd"):
            mode = rosbag2.CompressionMode["FILE" if kind == "zstd" else "MESSAGE"]
            self._writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        if kind.startswith("ros1-"):
            self._writer.set_compression(rosbag1.Writer.CompressionFormat[kind[5:].upper()])
        self.frame_id = "camera"

    def __enter__(self):
        self._writer.open()
        return self

    def __exit__(self, *_):
        self._writer.close()

    def _write(self, topic, kind, stamp_s, logged_s, **fields):
        types, kind = self._store.types, f"sensor_msgs/msg/{kind}"
        stamp = types["builtin_interfaces/msg/Time"](*divmod(round(stamp_s * 1e9), 10**9))
        header = types["std_msgs/msg/Header"](*[0] * self.ros1, stamp, self.frame_id)
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                topic, kind, typestore=self._store
            )
        serialise = self._store.serialize_ros1 if self.ros1 else self._store.serialize_cdr
        self._writer.write(
            self._connections[topic],
            round((logged_s or stamp_s) * 1e9),
            serialise(types[kind](header, **fields), kind),
        )

    def image(self, bgr, stamp_s, logged_s=None, topic="/eye/image_raw", encoding="rgb8"):
        fields = (
            vars(encoded(bgr, encoding))
            if encoding != "bgr8"
            else {**vars(encoded(bgr[:1], encoding)), "height": len(bgr), "data": bgr.tobytes()}
        )
        self._write(
            topic,
            "Image",
            stamp_s,
            logged_s,
            **{**fields, "data": np.frombuffer(fields["data"], np.uint8)},
        )

    def jpeg(self, data, stamp_s, topic="/eye/image_raw/compressed"):
        self._write(topic, "CompressedImage", stamp_s, None, format="jpeg", data=data)

    def joints(self, positions, stamp_s):
        names, none = ["pan_joint", "tilt_joint"], np.zeros(0)
        self._write(
            "/joint_states",
            "JointState",
            stamp_s,
            None,
            name=names,
            position=positions,
            velocity=none,
            effort=none,
        )

    def info(self, size, matrix, stamp_s, topic="/eye/camera_info", projection=(0,) * 12):
        matrices = {
            "d": np.zeros(5),
            "k": np.ravel(matrix).astype(float),
            "r": np.zeros(9),
            "p": np.array(projection, float),
        }
        fields = {name.upper() if self.ros1 else name: value for name, value in matrices.items()}
        roi = self._store.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
        fields |= {
            "width": size[0],
            "height": size[1],
            "distortion_model": "plumb_bob",
            "binning_x": 0,
            "binning_y": 0,
            "roi": roi,
        }
        self._write(topic, "CameraInfo", stamp_s, None, **fields)
