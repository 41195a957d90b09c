"""Python values to and from msgpack, with buffers as typed arrays."""

import sys
from array import array
from collections.abc import Iterable, Mapping
from typing import Any

import msgpack

_TYPECODES = {1: "B", 2: "i", 3: "I", 4: "Q", 5: "f", 6: "d"}
# By a buffer's format and item size.
_EXTENSIONS = {
    **{(code, array(code).itemsize): kind for kind, code in _TYPECODES.items()},
    ("?", 1): 1,
    ("l", 4): 2,
    ("L", 4): 3,
    ("L", 8): 4,
    ("l", 8): 4,
    ("q", 8): 4,
}
# A saved world is one value, and msgpack's largest value has 4 GiB.
_LARGEST_REPLY_BYTES = min(2**33, sys.maxsize)
_LITTLE_ENDIAN_MARKS = "<@=" if sys.byteorder == "little" else None


def _view(value: Any) -> memoryview | None:
    if hasattr(value, "mask"):  # A masked array's buffer has stale numbers in its gaps.
        return None
    try:
        return memoryview(value)
    except (TypeError, ValueError):
        return None


def _typed_array(view: memoryview) -> msgpack.ExtType | None:
    """None if the wire has no element that holds these numbers as they are."""
    code = view.format.lstrip(_LITTLE_ENDIAN_MARKS or "")
    kind = _EXTENSIONS.get((code, view.itemsize))
    if kind is None or not _LITTLE_ENDIAN_MARKS:
        return None
    data = view.tobytes()
    # Signed 64-bit numbers, which are numpy's default, pass as unsigned if no sign bit is set.
    if kind == 4 and code.islower() and not data[7::8].isascii():
        return None
    return msgpack.ExtType(kind, data)


def _packable(value: Any) -> Any:
    """Converts what msgpack doesn't know."""
    view = _view(value)
    if view is not None and view.ndim == 1 and (typed := _typed_array(view)):
        return typed
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) or view is not None:
        return list(value)
    if isinstance(value, int):
        raise OverflowError(f"{value} does not fit in 64 bits")
    raise TypeError(f"cannot send a value of type {type(value).__name__}")


def column(value: Any) -> Any:
    """Keeps msgpack from sending a buffer as text, and lays vecs end to end."""
    if isinstance(value, (memoryview, bytearray)):
        return _packable(memoryview(value))
    view = _view(value)
    if view is not None and view.ndim == 2 and view.shape and view.shape[1] == 3:
        return _typed_array(view) or value
    return value


def rows_and_columns(update: Iterable[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    if isinstance(update, Mapping):
        raise TypeError("expected a list of rows and sets of columns, not one mapping")
    return [
        {name: column(values) for name, values in entry.items()}
        if hasattr(entry.get("id"), "__len__")
        else entry
        for entry in update
    ]


def _unpack_extension(kind: int, data: bytes) -> Any:
    if kind not in _TYPECODES:
        return msgpack.ExtType(kind, data)
    numbers = array(_TYPECODES[kind], data)
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


def pack(value: Any) -> bytes:
    packed: bytes = msgpack.packb(value, default=_packable)
    return packed


def unpacker() -> msgpack.Unpacker:
    return msgpack.Unpacker(
        ext_hook=_unpack_extension, strict_map_key=False, max_buffer_size=_LARGEST_REPLY_BYTES
    )
