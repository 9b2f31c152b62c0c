"""Arrays from a binary file whose header may lie. Errors give the cause alone; the caller names the file."""

import os
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import HairlightError
from .strands import MAX_POINTS

CUT_SHORT = "it is cut short, or its header counts more than it holds"


def bytes_left(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()


def require_bytes(file: BinaryIO, size: int) -> None:
    if size > bytes_left(file):
        raise HairlightError(CUT_SHORT)


def limit_points(count: int) -> None:
    if count > MAX_POINTS:
        raise HairlightError(f"it claims {count:,} points, and the limit is {MAX_POINTS:,}")


def read_array(file: BinaryIO, dtype: DTypeLike, count: int) -> NDArray[Any]:
    """The next `count` records; nothing is allocated unless the file holds them."""
    require_bytes(file, np.dtype(dtype).itemsize * count)
    return np.fromfile(file, dtype, count)
