"""From labels and counts to the terms part of a model."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Literal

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
    listed_examples,
    paper_rows,
    spellings,
)
from aspectmodels.terms.model import Candidate, DomainContext, TermModel
from aspectmodels.terms.weighted.domain import domain_context, lead_of
from aspectmodels.terms.weighted.emerging import (
    MIN_OWN_EXAMPLES,
    collocation_patterns,
    own_patterns,
    phrase_patterns,
    word_classes,
)
from aspectmodels.terms.weighted.uses import Uses, varied_contexts
from aspectmodels.terms.weighted.weak import KIND, induce_weak
from aspectmodels.text.document import Document

FindAspects = Callable[[Sequence[Document]], Sequence[Sequence[Aspect]]]
Method = Literal["strict", "own", "shared", "whole texts"]
"""What judges a candidate: the paper's rule, its own patterns, or the domain-wide context of either kind."""

# With fewer labelled candidates, what looks domain-wide is only a trait of those few.
MIN_CANDIDATES = 20
# Labels of single occurrences are often picked for being odd, so it takes more of them.
MIN_SINGLE_LABELS = 300
# So many keep the domain-wide context until that of the whole texts is nearly trusted.
MAX_WHOLE_TEXT_LEAD = 0.5

# Raise this when the same labels would give other hypotheses, so that stored ones are not reused.
METHOD_VERSION = 3


def induce_terms(
    counts: Mapping[str, int],
    labels: Iterable[LabelEvidence],
    candidates: Sequence[str],
    preset: str,
    previous: TermModel | None = None,
    find_aspects: FindAspects = lambda documents: [()] * len(documents),
) -> TermModel:
    """`previous` only saves time: a context whose examples are unchanged is not mined again.

    `find_aspects` is the domain's extractor, before any label corrects it.
    """
    model = _mined(labels, tuple(sorted(set(candidates))), preset, previous or TermModel(), find_aspects)
    if preset == "paper":
        return model
    weak, pooled = induce_weak(counts, _last_words(model))
    return replace(model, weak=weak, pooled=pooled)


def relabel_terms(
    previous: TermModel,
    counts: Mapping[str, int],
    labels: Iterable[LabelEvidence],
    preset: str,
    find_aspects: FindAspects,
) -> TermModel:
    """What `induce_terms` would give for other labels, and the counts that `previous` was induced from."""
    model = _mined(labels, previous.induced, preset, previous, find_aspects)
    if preset == "paper":
        return model
    words, weak = _last_words(model), previous.weak
    if new := tuple(f"{KIND}\t{word}\t" for word in words - _last_words(previous)):
        weak = weak | induce_weak({key: n for key, n in counts.items() if key.startswith(new)}, words)[0]
    return replace(
        model, weak={word: weak[word] for word in sorted(words & weak.keys())}, pooled=previous.pooled
    )


def _last_words(model: TermModel) -> set[str]:
    return {term.rpartition(" ")[2] for term in (*model.induced, *model.labelled)}


def _mined(
    labels: Iterable[LabelEvidence],
    induced: tuple[str, ...],
    preset: str,
    previous: TermModel,
    find_aspects: FindAspects,
) -> TermModel:
    read = list(_with_aspects(canonical(labels), preset, find_aspects))
    ordered, aspects = [label for label, _ in read], {label.digest: found for label, found in read}
    examples = gather_examples(ordered, induced)
    uses = {label.digest: Uses(label.document, aspects[label.digest]) for label in ordered}
    domain = None if preset == "paper" else _domain(ordered, aspects, previous.domain)
    labelled = {}
    for term, own in examples.items():
        method = _method(preset, domain, own)
        used = [] if method == "whole texts" else [uses[e.source.digest].at(*e.offsets) for e in own]
        labelled[term] = _candidate(term, own, used, method, previous.labelled.get(term))
    return TermModel(induced, labelled, domain)


def _with_aspects(
    labels: Sequence[LabelEvidence], preset: str, find_aspects: FindAspects
) -> Iterator[tuple[LabelEvidence, Sequence[Aspect]]]:
    """A label has spaCy's tags. Its heads become nouns, as the network has them in listings."""
    # All at once: reading one sentence costs as much as reading several.
    found = iter(find_aspects([label.document for label in labels if label.lang == "en"]))
    for label in labels:
        aspects = next(found) if label.lang == "en" else ()
        yield label if preset == "paper" else label.with_nouns({own.head.end for own in aspects}), aspects


def _fingerprint(*content: object) -> str:
    return blake2b(msgspec.json.encode((METHOD_VERSION, content)), digest_size=12).hexdigest()


def _method(preset: str, domain: DomainContext | None, examples: Sequence[Example]) -> Method:
    if preset == "paper":
        return "strict"
    singles = [example.label for example in examples if not example.source.exhaustive]
    # Labels of whole texts are left out: many of their negatives are only parts of a longer term.
    if not domain or min(singles.count(True), singles.count(False)) >= MIN_OWN_EXAMPLES:
        return "own"
    if not domain.discovers:
        return "shared"
    # Single labels keep their say until whole texts are trusted, and say more of this candidate.
    return "own" if singles and (domain.lead or 2 * len(singles) > len(examples)) else "whole texts"


def _domain(
    labels: Sequence[LabelEvidence], aspects: Mapping[str, Sequence[Aspect]], known: DomainContext | None
) -> DomainContext | None:
    """Of one kind of label. Whole texts are a sample of all spans, and single labels only of candidates.

    Fitted together, they would take any span for as likely a term as one that somebody chose to label.
    """
    whole = [label for label in labels if label.exhaustive]
    singles = [label for label in labels if not label.exhaustive]
    kinds = [whole]
    if len(singles) >= MIN_SINGLE_LABELS:
        kinds.insert(0 if lead_of(whole) > MAX_WHOLE_TEXT_LEAD else 1, singles)
    for own in kinds:
        listed = {term: spellings(examples) for term, examples in listed_examples(own).items()}
        if len(listed) >= MIN_CANDIDATES:
            fingerprint = _fingerprint({label.digest: aspects[label.digest] for label in own})
            if known and known.fingerprint == fingerprint:
                return known
            return domain_context(own, aspects, candidate_spotter(listed, ()), fingerprint)
    return None


def _candidate(
    term: str, examples: Sequence[Example], uses: Sequence[str], method: Method, known: Candidate | None
) -> Candidate:
    fingerprint = _fingerprint(method, uses, [(e.source.digest, *e[1:]) for e in examples])
    if known and known.fingerprint == fingerprint:
        return known
    positives = sum(example.label for example in examples)
    candidate = Candidate(
        positives,
        len(examples) - positives,
        spellings(examples),
        phrases=phrase_patterns(examples),
        fingerprint=fingerprint,
        contradictions=contradictions(examples),
        collocations=collocation_patterns(examples),
    )
    if method == "whole texts":
        return candidate
    candidate = replace(candidate, uses=varied_contexts(zip(examples, uses, strict=True)))
    if method == "shared":
        return candidate
    if method == "strict":
        hypotheses, truncated = minimal_hypotheses(*paper_rows(term, examples))
        return replace(candidate, hypotheses=tuple(hypotheses), truncated=truncated, strict=True)
    return replace(candidate, patterns=own_patterns(examples), word_classes=word_classes(examples))
