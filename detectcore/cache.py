"""The stage cache: in memory, bounded in bytes, shared by the API, the command line and the dashboard."""

import threading
from collections import ChainMap
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
import xxhash
from cachetools import LRUCache, cached

MAX_BYTES = 2 << 30
_SMALL_BYTES = 1 << 20
_OBJECT_BYTES = 200  # a floor for each object, so that many tiny values are bounded too


class _Shelves(ChainMap[Hashable, Any]):
    """Small values have room of their own: dropping one frees little, and it may be slow to remake."""

    def __init__(self, room: int) -> None:
        # A value larger than its shelf takes the whole of it.
        super().__init__(
            *(
                LRUCache(size, lambda value, size=size: min(_freeze_and_measure(value), size))  # type: ignore[misc]
                for size in (room // 10, room - room // 10)
            )
        )

    def __setitem__(self, key: Hashable, value: object) -> None:
        self.maps[_freeze_and_measure(value) > _SMALL_BYTES][key] = value


_values = _Shelves(MAX_BYTES)
_turns = threading.Condition()  # a second tab waits for the first one's answer


def stage[**Parameters, Value](function: Callable[Parameters, Value]) -> Callable[Parameters, Value]:
    """Remember a pure function's results.

    Pass a stage only the settings it reads, so that other changes reuse it. A log or an array is keyed by
    its content. Arrays in the result become read-only, and callers must not change the rest.
    Return plain data (arrays, frames, dataclasses, tuples): what a closure holds cannot be counted.
    """

    def key(*args: Any, **kwargs: Any) -> Hashable:
        return function, *map(_key, args), *((name, _key(kwargs[name])) for name in sorted(kwargs))

    return cast(Callable[Parameters, Value], cached(_values, key, condition=_turns)(function))


def ahead(remembered: Callable[..., object], *arguments: object) -> None:
    """Start a stage on another core. Whoever asks for it later waits, and meets any error themselves."""

    def work() -> None:
        with suppress(Exception):
            remembered(*arguments)

    threading.Thread(target=work, daemon=True).start()


class kept[Value](cached_property[Value]):
    """A `cached_property` that threads wait for, instead of each making its own."""

    def __init__(self, function: Callable[[Any], Value]) -> None:
        super().__init__(function)
        self._turn = threading.RLock()

    def __get__(self, instance: Any, owner: type | None = None) -> Value:  # type: ignore[override]
        with self._turn:
            return cast(Value, super().__get__(instance, owner))


def clear() -> None:
    with _turns:
        for shelf in _values.maps:
            shelf.clear()


def _key(argument: Any) -> Hashable:
    if isinstance(argument, np.ndarray):
        return argument.shape, argument.dtype.str, xxhash.xxh3_128_digest(np.ascontiguousarray(argument).data)
    return cast(Hashable, getattr(argument, "cache_key", argument))


def _freeze_and_measure(value: Any) -> int:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    if hasattr(value, "memory_usage"):  # pandas
        return int(np.sum(value.memory_usage()))
    if hasattr(value, "nbytes"):  # NumPy and Arrow
        return _OBJECT_BYTES + int(value.nbytes)
    if hasattr(value, "indptr"):  # compressed sparse
        value = (value.data, value.indices, value.indptr)
    elif is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, dict):
        value = list(value.values())
    parts = value if isinstance(value, tuple | list) else ()
    return _OBJECT_BYTES + sum(map(_freeze_and_measure, parts))
