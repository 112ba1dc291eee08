"""Files that are written whole or not at all."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

from detectcore.errors import DetectcoreError


def write_whole(path: str | os.PathLike[str], write: Callable[[IO[bytes]], object]) -> None:
    """Give `write` a stream, and put what it wrote at `path` only once it has all reached the disk.

    The file is readable by its owner only.
    """
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must not be replaced
            with Path(path).open("wb") as device:
                write(device)
            return
        target = Path(path).resolve()
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".detectcore-", suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as stream:
                write(stream)
                stream.flush()
                os.fsync(descriptor)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise DetectcoreError(
            f"Could not write {path}: {error.strerror or error}. Choose a file in a folder that exists, "
            "is writable and has room."
        ) from error
