"""Each preset's method: how it induces a model, and the finder that applies one."""

from collections.abc import Callable, Mapping, Sequence

from aspectmodels.aspects.default.finder import PhraseFinder
from aspectmodels.aspects.default.induction import induce_vocabulary
from aspectmodels.aspects.finder import Finder
from aspectmodels.aspects.model import AspectModel
from aspectmodels.aspects.paper.finder import PatternFinder
from aspectmodels.aspects.paper.induction import induce_patterns
from aspectmodels.aspects.phrases import CountedPhrase
from aspectmodels.core.overrides import Overrides
from aspectmodels.core.presets import Preset

_FINDERS: dict[Preset, Callable[[AspectModel], Finder]] = {"default": PhraseFinder, "paper": PatternFinder}


def induce_aspects(
    preset: Preset, phrases: Sequence[CountedPhrase], word_uses: Mapping[str, int], overrides: Overrides
) -> AspectModel:
    if preset == "paper" and phrases:
        return induce_patterns(phrases, sum(word_uses.values()), overrides)
    return induce_vocabulary(phrases, word_uses, overrides)


def aspect_finder(preset: Preset, model: AspectModel) -> Finder:
    """The paper has no cold start, so until it has a pattern the default's generic grammar answers."""
    return _FINDERS[preset if model.patterns else "default"](model)
