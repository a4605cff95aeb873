"""The domain-wide context: hypotheses that hold across candidates, for those with few labels or none.

Its patterns overlap heavily, so their weights are fitted together, by regularised logistic regression.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain

from aspectmodels.core.events import Aspect
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectmodels.terms.labels.examples import within_budget
from aspectmodels.terms.model import DomainContext
from aspectmodels.terms.patterns import ANY, Attributes, Extents
from aspectmodels.terms.spotting import Spotter
from aspectmodels.terms.weighted.spans import ASPECT_TERM, Degrees, SpanDescriber, band, possible_terms, tally

MIN_SUPPORT = 3
MIN_WEIGHT = 0.05
INVERSE_PENALTY = 0.3
# The weight that a verdict needs to change the aspects falls to 0 as the labels reach this size.
LEAD, TRUSTED_SIZE = 2.0, 75

DegreeCounts = Counter[tuple[str, bool]]


def domain_context(
    labels: Sequence[LabelEvidence],
    aspects: Mapping[str, Sequence[Aspect]],
    spotter: Spotter,
    fingerprint: str,
) -> DomainContext | None:
    """None if the labels are all of one class. They come in canonical order; `aspects` is by digest."""
    documents = defaultdict(list)
    for number, label in enumerate(labels):
        documents[label.group or number].append(label)
    # A lone document cannot be left out, so its labels stand for themselves.
    groups = list(documents.values()) if len(documents) > 1 else [[label] for label in labels]
    tallies: list[DegreeCounts] = [Counter() for _ in groups]
    total: DegreeCounts = Counter()
    for group, own in zip(groups, tallies, strict=True):
        for label in group:
            own.update(tally(label))
        total.update(own)
    rows: dict[bool, list[Attributes]] = {True: [], False: []}
    for group, own in zip(groups, tallies, strict=True):
        for label in group:
            describer = SpanDescriber(label.passage, _elsewhere(total, own), aspects[label.digest])
            for span, is_term in _judged_spans(label, spotter).items():
                rows[is_term].append(describer.keys(*span))
    if not rows[True] or not rows[False]:
        return None
    extents = Extents(rows[True], rows[False])
    keys = list(extents.supports(MIN_SUPPORT))
    weights = dict(zip(keys, _fit(keys, rows[True], rows[False]), strict=True))
    whole_texts = any(label.exhaustive for label in labels)
    if whole_texts:
        _lean(weights, len(rows[True]))
    return DomainContext(
        extents.patterns({key: weight for key, weight in weights.items() if abs(weight) >= MIN_WEIGHT}),
        {key: band(total[key, True], total[key, False]) for key in sorted({key for key, _ in total})},
        whole_texts,
        fingerprint,
        _lead(len(labels), len(rows[True])),
    )


def _lead(texts: int, terms: int) -> float:
    """A fit to few examples is sure of much that is wrong. Terms of one text are alike, so both count."""
    return round(LEAD * max(0.0, math.log(TRUSTED_SIZE / math.sqrt(texts * terms))), 2)


def _lean(weights: dict[str, float], terms: int) -> None:
    """Two corrections to the fit, which fade as labelled terms accumulate."""
    ignorance = 100 / (100 + terms)
    # F1 is best when doubtful spans are taken, and the more so while most terms are still unseen.
    weights[ANY] += 0.5 + ignorance
    # A few labels should amend the label-free aspects, not replace them.
    if ASPECT_TERM in weights:
        weights[ASPECT_TERM] += 2 * ignorance
        weights[ANY] -= ignorance


def _elsewhere(total: DegreeCounts, own: DegreeCounts) -> Degrees:
    """Degrees in the other documents: one that counted this very document would give its answers away."""

    def degree(key: str) -> str:
        plus, minus = (key, True), (key, False)
        return band(total.get(plus, 0) - own.get(plus, 0), total.get(minus, 0) - own.get(minus, 0))

    return degree


def _judged_spans(label: LabelEvidence, spotter: Spotter) -> dict[tuple[int, int], bool]:
    judged = {}
    if label.exhaustive:
        found = ((start, end) for start, end, _ in spotter.find_in(label.passage))
        spans = list(dict.fromkeys(chain(possible_terms(label.passage), found)))
        judged = dict.fromkeys(within_budget(label, spans), False)
    return judged | {(j.start, j.end): j.label for j in label.judgements}


def _fit(
    keys: Sequence[str], positives: Sequence[Attributes], negatives: Sequence[Attributes]
) -> list[float]:
    # Imported late: it takes a second, and most inductions have no domain-wide context to fit.
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    column = {key: number for number, key in enumerate(keys)}
    rows = [sorted([column[key] for key in row if key in column]) for row in chain(positives, negatives)]
    cells = list(chain.from_iterable(rows))
    matrix = csr_matrix(([1.0] * len(cells), cells, [0, *accumulate(map(len, rows))]), (len(rows), len(keys)))
    # The dual solver uses no BLAS, whose sums differ between processors and would change the digest.
    fit = LogisticRegression(
        C=INVERSE_PENALTY,
        solver="liblinear",
        dual=True,
        fit_intercept=False,
        tol=0.1,
        max_iter=1000,
        random_state=0,
    ).fit(matrix, [1] * len(positives) + [0] * len(negatives))
    weights: list[float] = fit.coef_[0].tolist()
    return weights
