"""Structured aspect extraction and term validation, with no Kafka.

The names below are the public interface; the modules behind them may change.
"""

from aspectmodels.api import extract, learn, validate
from aspectmodels.errors import AspectError, BadModelError, BadRecordError
from aspectmodels.events import Aspect, AspectEvent, Hypothesis, Modifier, TermEvent, Validation
from aspectmodels.model import Model
from aspectmodels.overrides import Overrides

__all__ = [
    "Aspect",
    "AspectError",
    "AspectEvent",
    "BadModelError",
    "BadRecordError",
    "Hypothesis",
    "Model",
    "Modifier",
    "Overrides",
    "TermEvent",
    "Validation",
    "extract",
    "learn",
    "validate",
]
