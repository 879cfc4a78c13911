#!/usr/bin/env python3
"""A detector for tva_gaze: OpenCV's face cascade, as vision_msgs on /faces.

python3 face_detector.py --ros-args -r image:=/camera/image_raw
tva-gaze launch robot topics.detections:=/faces task:=label:face
"""

from contextlib import suppress

import cv2
import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from tva_gaze.media.images import decode

if not hasattr(cv2, "CascadeClassifier"):
    raise SystemExit("OpenCV 5 has its cascades in opencv-contrib-python-headless: install that")
# pip's OpenCV carries its cascades; apt's has them in the package opencv-data.
CASCADES = cv2.data.haarcascades if hasattr(cv2, "data") else "/usr/share/opencv4/haarcascades/"


class FaceDetector(Node):
    """Answers the newest image, however long that takes, and also when it shows no face."""

    def __init__(self) -> None:
        super().__init__("face_detector")
        self._cascade = cv2.CascadeClassifier(CASCADES + "haarcascade_frontalface_alt2.xml")
        self._faces = self.create_publisher(Detection2DArray, "/faces", 5)
        self.create_subscription(Image, "image", self._detect, QoSProfile(depth=1))

    def _detect(self, image: Image) -> None:
        faces = Detection2DArray(header=image.header)  # the image's stamp is what places them
        boxes = self._cascade.detectMultiScale(decode(image), 1.2, minSize=(40, 40))
        for x, y, width, height in boxes:
            face = Detection2D(header=image.header, results=[ObjectHypothesisWithPose()])
            face.results[0].hypothesis.class_id, face.results[0].hypothesis.score = "face", 1.0
            face.bbox.center.position.x = float(x + width / 2)
            face.bbox.center.position.y = float(y + height / 2)
            face.bbox.size_x, face.bbox.size_y = float(width), float(height)
            faces.detections.append(face)
        self._faces.publish(faces)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(FaceDetector())
