"""What each preset offers to the extractor."""

from typing import Protocol

from aspectmodels.core.events import Aspect
from aspectmodels.text.document import Document


class Finder(Protocol):
    """`usual_min_score` is the minimum when the user sets none."""

    usual_min_score: float

    def find(self, document: Document, min_score: float) -> list[Aspect]:
        """The outermost aspects, in the order of the text."""
