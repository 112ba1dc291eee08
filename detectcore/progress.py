"""Long steps say how far they are, to whoever listens on this thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]
"""Takes the step's name in plain words and the share of it that is done, 0 to 1."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(step: str, done: float = 0.0) -> None:
    if listener := _listener.get():
        listener(step, done)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send progress to `listener` inside the block; None keeps the current one."""
    token = _listener.set(listener or _listener.get())
    try:
        yield
    finally:
        _listener.reset(token)
