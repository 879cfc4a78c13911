"""`python -m tva_gaze.nodes NODE [--ros-args ...]` runs one node."""

import sys

from .main import main

sys.exit(main(sys.argv[1:]))
