"""The two presets: the published method with its published constants, and the best we can make it."""

from collections.abc import Mapping
from typing import Literal, get_args

from aspectmodels.core.errors import AspectError

Preset = Literal["default", "paper"]

# Raise the first when a text would give other counts, or a model other events; the second when only a model
# with labels or overrides would. tests/releases fails if an event changes and its id does not.
# A row is stamped with the number alone, so no two readers may ever share one.
RULES: Mapping[Preset, int] = {"paper": 7, "default": 8}
LABEL_RULES = 4
ASPECT_LANGUAGE = "en"


def check_preset(preset: str) -> None:
    if preset not in get_args(Preset):
        raise AspectError(f'There is no preset {preset!r}. Choose "default" or "paper".')


def restores_case(preset: Preset, spacy_model: str | None) -> bool:
    """Whether spaCy tags the English. Counts then depend on the domain's orthography."""
    return preset == "paper" or spacy_model is not None
