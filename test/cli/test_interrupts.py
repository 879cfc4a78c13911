"""A signal that comes while a kernel returns its array."""

import subprocess
import sys

PROGRAM = """
import pickle, signal, time
from tva_gaze.cli.interrupts import raise_on_signals
from tva_gaze.core import jit
from numba.core.serialize import _numba_unpickle

class Signal:
    def __reduce__(self):
        return signal.raise_signal, (signal.SIGTERM,)

raise_on_signals()
returned = False
try:
    _numba_unpickle(0, pickle.dumps(Signal()), b"")
    returned = True
    time.sleep(30)
except KeyboardInterrupt:
    print(returned)
"""


def test_it_waits_until_numba_has_returned():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, check=False)
    assert done.stdout == b"True\n", done.stderr
