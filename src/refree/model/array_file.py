"""Read a model's `.npz` file, taking no more memory than the file is large."""

import math
import zipfile
from pathlib import Path

from numpy.lib import format as npy

from refree._util.arrays import Array
from refree._util.schema import require


def read_arrays(path: Path) -> dict[str, Array]:
    """Raise ValueError unless the file is as `numpy.savez` writes it, with no pickle."""
    try:
        with zipfile.ZipFile(path) as archive:
            parts = archive.infolist()
            is_plain = all(part.compress_type == zipfile.ZIP_STORED for part in parts)
            fits = sum(part.file_size for part in parts) <= path.stat().st_size
            require(is_plain and fits, "its arrays are compressed or overlap")
            return {part.filename.removesuffix(".npy"): _read(archive, part) for part in parts}
    except (ValueError, MemoryError):
        raise
    except Exception as error:
        # The parsers of zip and npy headers raise a dozen unrelated errors on bad bytes.
        raise ValueError(f"its arrays cannot be read: {error}") from error


def _read(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Array:
    with archive.open(part) as stream:
        require(npy.read_magic(stream) == (1, 0), "an array has an unknown header")
        shape, _, dtype = npy.read_array_header_1_0(stream)
        require(not dtype.hasobject, "an array holds a pickle")
        # NumPy allocates what the header claims before it reads anything.
        size = math.prod(shape) * dtype.itemsize
        require(size == part.file_size - stream.tell(), "an array's header does not fit its size")
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
