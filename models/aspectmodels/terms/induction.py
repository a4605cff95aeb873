"""From labels and counts to the terms part of a model."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b

import msgspec

from aspectmodels.terms.attributes import paper_attributes
from aspectmodels.terms.evidence import LabelEvidence
from aspectmodels.terms.examples import Example, contradictions, gather_examples, spellings
from aspectmodels.terms.hypotheses import minimal_hypotheses
from aspectmodels.terms.model import Candidate, TermModel


def induce_terms(
    counts: Mapping[str, int],
    labels: Iterable[LabelEvidence],
    candidates: Sequence[str],
    preset: str,
    previous: TermModel | None = None,
) -> TermModel:
    """`previous` only saves time: a candidate whose examples are unchanged is not mined again."""
    induced = tuple(sorted(set(candidates)))
    known = previous.labelled if previous else {}
    labelled = {
        term: _candidate(term, examples, preset, known.get(term))
        for term, examples in gather_examples(labels, induced).items()
    }
    return TermModel(induced, labelled)


def _candidate(term: str, examples: list[Example], preset: str, known: Candidate | None) -> Candidate:
    fingerprint = blake2b(msgspec.json.encode((preset, examples)), digest_size=12).hexdigest()
    if known and known.fingerprint == fingerprint:
        return known
    positives, negatives = (
        [paper_attributes(e.source.passage, term, e.start, e.end) for e in examples if e.label == label]
        for label in (True, False)
    )
    hypotheses, truncated = minimal_hypotheses(positives, negatives)
    return Candidate(
        len(positives),
        len(negatives),
        spellings(examples),
        tuple(hypotheses),
        fingerprint,
        contradictions(examples),
        truncated,
    )
