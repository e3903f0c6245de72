"""Translated kernels, shared by a worker and all that it forks, so that each is compiled once."""

import contextlib
import marshal
import os
import struct
import tempfile
from collections.abc import Callable
from typing import Any

HEADER = struct.Struct("32sI")  # a key, and the size of the value that follows
LARGEST = 2**29


class Cache:
    """A file without a name, to which any of the processes appends."""

    def __init__(self) -> None:
        descriptor, path = tempfile.mkstemp(prefix="kerf-triton-")
        self.file = os.open(path, os.O_RDWR | os.O_APPEND)
        os.close(descriptor)
        os.unlink(path)
        self.places: dict[bytes, tuple[int, int]] = {}
        self.end = 0

    def get(self, key: bytes) -> Any:
        length = os.fstat(self.file).st_size
        while key not in self.places and self.end + HEADER.size <= length:
            found, size = HEADER.unpack(os.pread(self.file, HEADER.size, self.end))
            self.places[found] = size, self.end + HEADER.size
            self.end += HEADER.size + size
        if key not in self.places:
            return None
        try:
            return marshal.loads(os.pread(self.file, *self.places[key]))
        except (EOFError, ValueError, TypeError):  # its writer was killed
            return None

    def remember(self, key: bytes, compute: Callable[[], Any]) -> Any:
        value = self.get(key)
        if value is None:
            value = compute()
            self.put(key, value)
        return value

    def put(self, key: bytes, value: Any) -> None:
        data = marshal.dumps(value)
        if self.end < LARGEST:
            with contextlib.suppress(OSError):  # a full disk only costs time
                os.write(self.file, HEADER.pack(key, len(data)) + data)
