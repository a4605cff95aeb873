"""The two presets: the published method with its published constants, and the best we can make it."""

from typing import Literal, get_args

from aspectmodels.core.errors import AspectError

Preset = Literal["default", "paper"]


def check_preset(preset: str) -> None:
    if preset not in get_args(Preset):
        raise AspectError(f'There is no preset {preset!r}. Choose "default" or "paper".')
