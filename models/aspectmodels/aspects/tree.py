"""The shape of an aspect over a run of tokens, which both presets produce."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct


class Tree(Struct, frozen=True, gc=False):
    """Tokens `first` to `last`. With `is_aspect`, `last` is a head; otherwise it is a plain modifier."""

    first: int
    last: int
    is_aspect: bool = False
    modifiers: tuple["Tree", ...] = ()

    def aspects(self) -> list["Tree"]:
        """This aspect and those nested in it."""
        found = [self]
        for modifier in self.modifiers:
            if modifier.is_aspect:
                found += modifier.aspects()
        return found


def modifier_type(tags: Sequence[str]) -> Literal["qualifier", "quantifier"]:
    return "quantifier" if len(tags) == 1 and tags[0] == "CD" else "qualifier"
