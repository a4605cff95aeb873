"""The terms part of a domain's model. Every sequence and mapping is in a canonical order."""

from msgspec import Struct

from aspectmodels.events import Hypothesis


class Candidate(Struct, frozen=True, omit_defaults=True):
    """What the labels say of one candidate.

    `fingerprint` digests its examples: while that stays the same, it is not mined again.
    Each of `contradictions` holds the ids of labels that disagree on the same words.
    `truncated` means that mining hit its budget.
    """

    positives: int
    negatives: int
    spellings: tuple[str, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    fingerprint: str = ""
    contradictions: tuple[tuple[str, ...], ...] = ()
    truncated: bool = False


class TermModel(Struct, frozen=True, omit_defaults=True):
    """`induced` are the aspect terms. `labelled` has the candidates that labels judge."""

    induced: tuple[str, ...] = ()
    labelled: dict[str, Candidate] = {}
