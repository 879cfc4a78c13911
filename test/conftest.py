import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

import cv2
from hypothesis import settings

cv2.setNumThreads(1)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
