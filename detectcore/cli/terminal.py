"""Results go to standard output or a file. Progress and notes go to standard error."""

import json
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from detectcore.errors import DetectcoreError
from detectcore.progress import listening

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CLEAR_LINE = "\r\x1b[K"
_QUIET_SECONDS = 10  # a log file needs no progress from a short run
_OTHER_FORMATS = {".gz", ".json", ".jsonl", ".parquet", ".pdf", ".tsv", ".xls", ".xlsx", ".zip"}


def printable(text: object) -> str:
    r"""Text on one line, with nothing in it that a terminal would obey.

    >>> print(printable("a\x1b[2J\nb"))
    a\x1b[2J\nb
    """
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def note(*lines: str) -> None:
    for line in lines:
        print((_CLEAR_LINE if sys.stderr.isatty() else "") + printable(line), file=sys.stderr)


@contextmanager
def progress_shown() -> Iterator[None]:
    """One line that rewrites itself on a terminal; elsewhere, a line now and then."""
    shown = time.monotonic()

    def show(step: str, done: float) -> None:
        nonlocal shown
        if sys.stderr.isatty():
            print(f"{_CLEAR_LINE}{printable(step)} {done:.0%}\r", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - shown > _QUIET_SECONDS:
            shown = time.monotonic()
            note(f"{step} {done:.0%}")

    try:
        with listening(show):
            yield
    finally:
        _clear_progress()


def print_json(document: object) -> None:
    _clear_progress()
    print(json.dumps(document, indent=2, allow_nan=False))


def print_rows(rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns."""
    _clear_progress()
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())


def check_output(path: str | None, keep: Iterable[str | Path | None], also: str = "") -> None:
    """Refuse, before any long work, a path that cannot be written or that would replace one to `keep`.

    `also` is a suffix that this output supports besides its usual format.
    """
    if path in (None, "-"):
        return
    target = Path(os.path.realpath(path))
    for kept in (Path(os.path.realpath(each)) for each in keep if each):
        if target.is_relative_to(kept) or (target.exists() and kept.exists() and target.samefile(kept)):
            raise DetectcoreError(
                f"Writing {path} would overwrite a file that this command uses. Choose another."
            )
    if (suffix := Path(path).suffix.lower()) in _OTHER_FORMATS - {also}:
        raise DetectcoreError(f"This output is not written as {suffix}, so {path} would mislead. Rename it.")
    if target.is_dir():
        raise DetectcoreError(f"{path or target} is a folder. Give the name of a file to write.")
    if not Path(path).exists() and not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
        raise DetectcoreError(f"Cannot write {path}: its folder does not exist or is not writable.")


@contextmanager
def tidy_when_terminated() -> Iterator[None]:
    """A scheduler's SIGTERM or a closed terminal unwinds the block, so that it removes what it began."""
    endings = [ending for ending in signal.Signals if ending.name in ("SIGTERM", "SIGHUP")]
    endings = [ending for ending in endings if signal.getsignal(ending) == signal.SIG_DFL]  # spares nohup
    for ending in endings:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)


def write_output(path: str | None, write: Callable[[IO[bytes]], object]) -> None:
    """To the file, whole or not at all; to standard output if there is none, or it is "-"."""
    from detectcore.export.files import write_whole

    if path is not None and path != "-":
        with tidy_when_terminated():
            write_whole(path, write)
        return
    _clear_progress()
    write(sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _clear_progress() -> None:
    if sys.stderr.isatty():
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
