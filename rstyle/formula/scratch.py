"""Keeping a Dask partition on its worker's disk between passes.

Decoding a partition again takes several times as long as a pass over it, and the partitions need
not fit in memory together. A file of the raw columns is mapped back for almost nothing.
"""

import mmap
import os
import pickle
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

import dask
import distributed
import pandas as pd

_ALIGNMENT = 64
_SPARE_BYTES = 8 << 30


class OnDisk:
    """A partition in a scratch file, which goes when this object does.

    It is not `kept` if that would leave the disk short. Sent to another worker, it takes its rows.
    """

    def __init__(self, partition: pd.DataFrame | None) -> None:
        self.kept = False
        if partition is not None:
            with suppress(OSError):
                self._write(partition)

    def _write(self, partition: pd.DataFrame) -> None:
        buffers: list[pickle.PickleBuffer] = []
        head = pickle.dumps(partition, protocol=5, buffer_callback=buffers.append)
        parts = [memoryview(head), *(buffer.raw() for buffer in buffers)]
        folder = _folder()
        if shutil.disk_usage(folder).free < _SPARE_BYTES + sum(map(len, parts)):
            return
        descriptor, self._path = tempfile.mkstemp(prefix="rstyle-", dir=folder)
        weakref.finalize(self, Path(self._path).unlink, missing_ok=True)
        self._spans = []
        with os.fdopen(descriptor, "wb") as file:
            for part in parts:
                file.write(bytes(-file.tell() % _ALIGNMENT))
                self._spans.append(slice(file.tell(), file.tell() + len(part)))
                file.write(part)
        self.kept = True

    def load(self) -> pd.DataFrame:
        """The partition, whose columns are read from the file as they are used."""
        with open(self._path, "rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        head, *buffers = (mapped[span] for span in self._spans)
        return pickle.loads(head, buffers=buffers)

    def __reduce__(self) -> tuple[Any, ...]:
        return OnDisk, (self.load() if self.kept else None,)


def _folder() -> str:
    """Where Dask itself would spill. It clears a lost worker's folder."""
    try:
        return distributed.get_worker().local_directory
    except ValueError:
        return dask.config.get("temporary-directory", None) or tempfile.gettempdir()
