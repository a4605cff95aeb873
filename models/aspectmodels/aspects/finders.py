"""The finder that applies a model: its grammar if it has one, and otherwise its patterns."""

from aspectmodels.aspects.model import AspectModel
from aspectmodels.aspects.pattern_finder import PatternFinder
from aspectmodels.aspects.phrase_finder import PhraseFinder


def aspect_finder(model: AspectModel) -> PhraseFinder | PatternFinder:
    return PhraseFinder(model, model.grammar) if model.grammar else PatternFinder(model)
