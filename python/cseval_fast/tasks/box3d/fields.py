"""The fields of a file of 3D boxes, and what each may hold."""

import json
import struct
from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.numbers import Floats

_LARGEST = 1e12
"""This is far above any real value, yet a product of a few such numbers cannot overflow."""


class Rule(NamedTuple):
    """A condition on the values of a field."""

    holds: Callable[[Floats], Any]
    """Takes one row of values for each entry, and returns whether each row is valid."""
    demand: str
    """The words that follow "it must" in the message."""


class Field(NamedTuple):
    """A number or array in a JSON entry. `path` is its keys, joined by dots."""

    path: str
    shape: tuple[int, ...] = ()
    rule: Rule | None = None


_FINITE = Rule(lambda rows: (abs(rows) <= _LARGEST).all(1), f"be finite and within {_LARGEST:g}")
_POSITIVE = Rule(lambda rows: (rows > 0).all(1), "be above 0")
_NONZERO_QUATERNION = Rule(
    lambda rows: (rows * rows).sum(1) > 0, "be a quaternion w, x, y, z other than 0"
)
_NO_NEGATIVE_SIZE = Rule(
    lambda rows: (rows[:, 2:] >= 0).all(1), "be x, y, width, height, with no negative size"
)

OBJECT = (
    Field("score"),
    Field("3d.center", (3,)),
    Field("3d.dimensions", (3,), _POSITIVE),
    Field("3d.rotation", (4,), _NONZERO_QUATERNION),
    Field("2d.amodal", (4,), _NO_NEGATIVE_SIZE),
    Field("2d.modal", (4,), _NO_NEGATIVE_SIZE),
)
REGION = (Field("2d", (4,), _NO_NEGATIVE_SIZE),)
SENSOR = (
    Field("fx", (), _POSITIVE),
    Field("fy", (), _POSITIVE),
    Field("u0"),
    Field("v0"),
    Field("sensor_T_ISO_8855", (3, 4)),
)


def width_of(fields: Sequence[Field]) -> int:
    """Return how many numbers the fields hold together."""
    return sum(prod(field.shape) for field in fields)


def shown(value: object) -> str:
    """Return `value` as JSON, shortened to fit in a message."""
    text = json.dumps(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def _packed(value: Any, shape: tuple[int, ...]) -> bytes:
    """Pack `value` as doubles. Raises struct.error unless it is numbers of that shape."""
    if shape and not (isinstance(value, list) and len(value) == shape[0]):
        raise struct.error
    if len(shape) > 1:
        return b"".join(_packed(row, shape[1:]) for row in value)
    return struct.pack(f"{prod(shape)}d", *(value if shape else [value]))


def pack(entry: Any, fields: Sequence[Field]) -> tuple[bytes, list[str]]:
    """Return the entry's fields as doubles, and a message for each missing or malformed one."""
    parts, faults = [], []
    for path, shape, _ in fields:
        value = entry
        try:
            for key in path.split("."):
                value = value[key]
            parts.append(_packed(value, shape))
        except (KeyError, TypeError):
            faults.append(f"has no '{path}'; add it")
        except (struct.error, OverflowError):
            wanted = f"a list of {' x '.join(map(str, shape))} numbers" if shape else "a number"
            faults.append(f"has '{path}' {shown(value)}; it must be {wanted}")
    return b"".join(parts), faults


def columns_of(rows: Floats, fields: Sequence[Field]) -> list[Floats]:
    """Split `rows` into one block of columns for each field."""
    widths = [prod(field.shape) for field in fields]
    return np.split(rows, np.cumsum(widths[:-1], dtype=int), axis=1)


def wrong_values(rows: Floats, fields: Sequence[Field]) -> Iterator[tuple[int, str]]:
    """Yield the row's index and a message for each value that breaks a rule."""
    reported = set()
    for field, values in zip(fields, columns_of(rows, fields), strict=True):
        for rule in filter(None, (_FINITE, field.rule)):
            with np.errstate(over="ignore"):
                indices = np.flatnonzero(~rule.holds(values)).tolist()
            for index in indices:
                text = shown(values[index].reshape(field.shape).tolist())
                # A missing modal box is a copy of the amodal one, so avoid reporting it twice.
                if (index, field.rule, text) not in reported:
                    reported.add((index, field.rule, text))
                    yield index, f"has '{field.path}' {text}; it must {rule.demand}"
