"""From labels and counts to the terms part of a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from aspectmodels.core.events import Aspect
from aspectmodels.fca.hypotheses import minimal_hypotheses
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectmodels.terms.labels.examples import (
    Example,
    candidate_spotter,
    canonical,
    contradictions,
    gather_examples,
    paper_rows,
    spellings,
)
from aspectmodels.terms.model import Candidate, DomainContext, TermModel
from aspectmodels.terms.weighted.domain import domain_context
from aspectmodels.terms.weighted.emerging import own_patterns, phrase_patterns, word_classes
from aspectmodels.terms.weighted.weak import induce_weak
from aspectmodels.text.document import Document

FindAspects = Callable[[Document], Sequence[Aspect]]

# With fewer labelled candidates, what looks domain-wide is only a trait of those few.
MIN_CANDIDATES = 20
# Labels of single occurrences are often picked for being odd, so it takes more of them.
MIN_SINGLE_LABELS = 300
# Where there is a domain-wide context, a candidate needs this many examples of each class to do better alone.
MIN_OWN_EXAMPLES = 5

# Raise this when the same labels would give other hypotheses, so that stored ones are not reused.
METHOD_VERSION = 1


def induce_terms(
    counts: Mapping[str, int],
    labels: Iterable[LabelEvidence],
    candidates: Sequence[str],
    preset: str,
    previous: TermModel | None = None,
    find_aspects: FindAspects = lambda document: (),
) -> TermModel:
    """`previous` only saves time: a context whose examples are unchanged is not mined again.

    `find_aspects` is the domain's extractor, before any label corrects it.
    """
    previous = previous or TermModel()
    induced, ordered = tuple(sorted(set(candidates))), canonical(labels)
    examples = gather_examples(ordered, induced)
    if preset == "paper":
        labelled = {t: _candidate(t, e, "strict", previous.labelled.get(t)) for t, e in examples.items()}
        return TermModel(induced, labelled)
    domain = _domain(ordered, examples, find_aspects, previous.domain)
    labelled = {
        term: _candidate(term, own, "shared" if domain and _few(own) else "own", previous.labelled.get(term))
        for term, own in examples.items()
    }
    weak, pooled = induce_weak(counts, (term.rpartition(" ")[2] for term in (*induced, *labelled)))
    return TermModel(induced, labelled, domain, weak, pooled)


def _fingerprint(*content: object) -> str:
    return blake2b(msgspec.json.encode((METHOD_VERSION, content)), digest_size=12).hexdigest()


def _few(examples: Sequence[Example]) -> bool:
    """Labels of whole texts are left out: many of their negatives are only parts of a longer term."""
    singles = [example.label for example in examples if not example.source.exhaustive]
    return min(singles.count(True), singles.count(False)) < MIN_OWN_EXAMPLES


def _domain(
    labels: Sequence[LabelEvidence],
    examples: Mapping[str, Sequence[Example]],
    find_aspects: FindAspects,
    known: DomainContext | None,
) -> DomainContext | None:
    listed = {term: spelt for term, own in examples.items() if (spelt := spellings(own))}
    enough = len(labels) >= MIN_SINGLE_LABELS or any(label.exhaustive for label in labels)
    if len(listed) < MIN_CANDIDATES or not enough:
        return None
    aspects = {label.digest: find_aspects(label.document) if label.lang == "en" else () for label in labels}
    fingerprint = _fingerprint(aspects)
    if known and known.fingerprint == fingerprint:
        return known
    return domain_context(labels, aspects, candidate_spotter(listed, ()), fingerprint)


def _candidate(term: str, examples: Sequence[Example], method: str, known: Candidate | None) -> Candidate:
    fingerprint = _fingerprint(method, [(e.source.digest, *e[1:]) for e in examples])
    if known and known.fingerprint == fingerprint:
        return known
    positives = sum(example.label for example in examples)
    candidate = Candidate(
        positives,
        len(examples) - positives,
        spellings(examples),
        fingerprint=fingerprint,
        contradictions=contradictions(examples),
    )
    if method == "strict":
        hypotheses, truncated = minimal_hypotheses(*paper_rows(term, examples))
        return replace(candidate, hypotheses=tuple(hypotheses), truncated=truncated)
    if method == "own":
        candidate = replace(candidate, patterns=own_patterns(examples), word_classes=word_classes(examples))
    return replace(candidate, phrases=phrase_patterns(examples))
