"""Handing bytes to Arrow's readers."""

import pyarrow as pa

from councilsim.core import limits

COPIED_BYTES = 4 * limits.MEGABYTE


def for_arrow(data: bytes | memoryview) -> pa.Buffer:
    """The bytes as a buffer. A few are copied, and many are only lent.

    A reader's threads let go of its input some time after it returns. If that is a Python object and Python is exiting
    by then, the process aborts. Only after a small file does the exit come so soon.
    """
    if len(data) > COPIED_BYTES:
        return pa.py_buffer(data)
    stream = pa.BufferOutputStream()
    stream.write(data)
    return stream.getvalue()
