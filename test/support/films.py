"""A short scene, and videos of it as other programs write them."""

from fractions import Fraction

import av
import numpy as np
from displays import BLUE, RED, draw, leaves

FRAMES = [
    draw(draw(leaves()[::2, ::2].copy(), (60, 170), BLUE, 1.5), (150 + 2 * i, 100), RED, 1)
    for i in range(24)
]


def film(path, frames=FRAMES, codec="mpeg4", rate_hz=30, sound_s=0, ticks=None, **muxing):
    """Write BGR frames, at the given `ticks` of the rate if not evenly; return the path."""
    with av.open(str(path), "w", options=muxing) as container:
        video = container.add_stream(codec, rate_hz, options={"qmin": "4", "qmax": "4"})
        video.codec_context.height, video.codec_context.width = frames[0].shape[:2]
        if sound_s:
            sound = container.add_stream("aac", 8000)
        for tick, image in zip(ticks or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts, frame.time_base = tick, Fraction(1, rate_hz)
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if sound_s:
            silence = np.zeros((1, 8000 * sound_s), np.float32)
            frame = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            frame.sample_rate = 8000
            container.mux([*sound.encode(frame), *sound.encode()])
    return path
