"""A cache that keeps only the entries that were stored last."""

from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Recent(dict[_Key, _Value]):
    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def keep(self, key: _Key, value: _Value) -> _Value:
        """Store it as the newest, in place of the oldest if there is no room."""
        self.pop(key, None)
        self[key] = value
        if len(self) > self._size:
            del self[next(iter(self))]
        return value
