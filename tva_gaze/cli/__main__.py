"""`python -m tva_gaze.cli` is `tva-gaze`."""

import sys

from .main import main

sys.exit(main())
