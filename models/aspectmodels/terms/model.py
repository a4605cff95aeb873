"""The terms part of a domain's model. Every sequence and mapping is in a canonical order."""

from msgspec import Struct

from aspectmodels.core.events import Hypothesis
from aspectmodels.terms.patterns import Patterns


class Candidate(Struct, frozen=True, omit_defaults=True):
    """What its examples say of one candidate.

    The paper preset is `strict`, and judges by `hypotheses`; the default one by `phrases`, `collocations`
    and `patterns`. `uses` counts the varied positive and negative contexts of each use of the word.
    Outside `word_classes`, if it names any, the patterns give way to weak examples.
    `fingerprint` digests the examples: while it stays the same, they are not mined again.
    Each of `contradictions` holds the ids of labels that disagree on the same words.
    `truncated` means that mining hit its budget.
    """

    positives: int
    negatives: int
    spellings: tuple[str, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    patterns: Patterns = {}
    phrases: Patterns = {}
    word_classes: tuple[str, ...] = ()
    fingerprint: str = ""
    contradictions: tuple[tuple[str, ...], ...] = ()
    truncated: bool = False
    strict: bool = False
    collocations: Patterns = {}
    uses: dict[str, tuple[int, int]] = {}


class DomainContext(Struct, frozen=True, omit_defaults=True):
    """Hypotheses across candidates. Only labels of whole texts teach it to `discover` new terms.

    A verdict changes the aspects only if its weights pass `lead`.
    """

    patterns: Patterns
    degrees: dict[str, str]
    discovers: bool
    fingerprint: str
    lead: float = 0.0


class TermModel(Struct, frozen=True, omit_defaults=True):
    """`induced` are the aspect terms. `weak` is by their last word, and `pooled` for any word."""

    induced: tuple[str, ...] = ()
    labelled: dict[str, Candidate] = {}
    domain: DomainContext | None = None
    weak: dict[str, Candidate] = {}
    pooled: Patterns = {}
