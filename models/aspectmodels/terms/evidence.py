"""What is kept of a label: its tagged words, from which any preset derives the rows of its contexts."""

from bisect import bisect_left, bisect_right
from hashlib import blake2b

import msgspec
from msgspec import Struct

from aspectmodels.records import Label
from aspectmodels.terms.attributes import REACH
from aspectmodels.terms.passage import Passage, read_passage
from aspectmodels.text.document import Document

EVIDENCE_FORMAT = 1


class Judgement(Struct, frozen=True, array_like=True, gc=False):
    """A candidate, the tokens at which it occurs, and whether it is a term there."""

    term: str
    start: int
    end: int
    label: bool


class LabelEvidence(Struct, frozen=True):
    """`document` groups labels for cross-validation. `digest` is of all the rest."""

    id: str | int
    document: str | None
    exhaustive: bool
    passage: Passage
    judgements: tuple[Judgement, ...]
    digest: str
    format: int = EVIDENCE_FORMAT


def label_evidence(label: Label, document: Document) -> LabelEvidence:
    passage, tokens = read_passage(document)
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    judgements = []
    for occurrence in label.occurrences:
        start, end = bisect_right(ends, occurrence.start), bisect_left(starts, occurrence.end)
        # A span of markup alone covers no token.
        if start < end:
            term = " ".join((occurrence.term or passage.name(start, end)).lower().split())
            judgements.append(Judgement(term, start, end, occurrence.label))
    if judgements and not label.exhaustive:
        first = max(0, min(judgement.start for judgement in judgements) - REACH)
        passage = passage.cut(first, max(judgement.end for judgement in judgements) + REACH)
        judgements = [Judgement(j.term, j.start - first, j.end - first, j.label) for j in judgements]
    content = (label.id, label.document, label.exhaustive, passage, tuple(judgements))
    return LabelEvidence(*content, blake2b(msgspec.json.encode(content), digest_size=12).hexdigest())
