"""What each preset offers to the extractor."""

from collections.abc import Sequence
from typing import Protocol

from aspectmodels.core.events import Aspect
from aspectmodels.text.document import Document


class Finder(Protocol):
    """`usual_min_score` is the minimum when the user sets none. `needs_tags` means spaCy's."""

    usual_min_score: float
    needs_tags: bool

    def is_foreign(self, document: Document) -> bool:
        """Whether it passes over a text that is said to be English, because it is not."""

    def find(self, documents: Sequence[Document], min_score: float) -> list[list[Aspect]]:
        """Each document's outermost aspects, in the order of the text."""
