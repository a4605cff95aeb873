"""The fields that a seller filled in. What does not fit is left out and named. It refuses no listing."""

from collections.abc import Mapping
from math import isfinite

MAX_FIELDS = 200
MAX_NAME_CHARS = 100
MAX_VALUES = 100
MAX_VALUE_CHARS = 300
MAX_NAMED = 20

AttributeValue = str | int | float | bool
Attributes = dict[str, tuple[AttributeValue, ...]]


def parse_attributes(given: object) -> tuple[Attributes, tuple[str, ...]]:
    """The usable fields, and the names of the first others. "attributes" stands for the whole."""
    if given is None:
        return {}, ()
    if not isinstance(given, Mapping) or len(given) > MAX_FIELDS:
        return {}, ("attributes",)
    usable: Attributes = {}
    ignored = []
    for key, content in given.items():
        name = " ".join(str(key).split())
        values = content if isinstance(content, list | tuple) else [content]
        if 0 < len(name) <= MAX_NAME_CHARS and name.isprintable() and len(values) <= MAX_VALUES:
            filled = [" ".join(value.split()) if isinstance(value, str) else value for value in values]
            filled = [value for value in filled if value is not None and value != ""]
            if all(map(_is_value, filled)):
                usable |= {name: tuple(filled)} if filled else {}
                continue
        ignored.append(name[:MAX_NAME_CHARS].encode(errors="replace").decode())
    return dict(sorted(usable.items())), tuple(sorted(ignored)[:MAX_NAMED])


def _is_value(value: object) -> bool:
    if isinstance(value, str):
        return len(value) <= MAX_VALUE_CHARS and value.encode(errors="replace").decode() == value
    return (isinstance(value, int) and abs(value) < 2**63) or (isinstance(value, float) and isfinite(value))
