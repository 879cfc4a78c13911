"""A quicker start for the commands."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_A_SWEEP = 200_000  # still often enough to bound the garbage of a first compilation


@contextmanager
def loading() -> Iterator[None]:
    """Collect garbage seldom while libraries and kernels load: nearly all that they make stays."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_A_SWEEP)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
