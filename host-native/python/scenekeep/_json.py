"""Between the protocol's JSON and the types in `protocol`."""

import base64
import dataclasses
import functools
import os
import typing
from pathlib import PurePath
from types import UnionType
from typing import Any


def camel_case(name: str) -> str:
    """`from_` is `from`, and `max_texture_size` is `maxTextureSize`."""
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def encode(value: object) -> str:
    """For what `json` can't write by itself."""
    if isinstance(value, os.PathLike):
        return PurePath(value).as_posix()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    raise TypeError(f"{value!r} can't be sent as JSON")


@functools.cache
def _members(kind: Any) -> list[tuple[str, str, Any]]:
    return [(name, camel_case(name), annotation) for name, annotation in typing.get_type_hints(kind).items()]


def decode(kind: Any, value: Any) -> Any:
    """Returns `value` as the type `kind`."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if kind is bytes:
        return base64.b64decode(value)
    if origin is list:
        return [decode(arguments[0], item) for item in value]
    if origin is dict:
        return {key: decode(arguments[1], item) for key, item in value.items()}
    if origin in (UnionType, typing.Union):
        # A result's only union that needs decoding is `X | None`.
        return decode(arguments[0], value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**{name: decode(annotation, value[key]) for name, key, annotation in _members(kind) if key in value})
    return value
