"""Cross-validation by document: Melo Mora and Toussaint, ICFCA 2015, section 5.3, Tables 6 and 7."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from msgspec import Struct

from aspectmodels.core.errors import AspectError
from aspectmodels.core.events import Hypothesis, Verdict
from aspectmodels.fca.verdict import decide
from aspectmodels.terms.induction import induce_terms
from aspectmodels.terms.judge import Judge, strict_indexes
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectmodels.terms.labels.examples import gather_examples
from aspectmodels.terms.reports.summary import category, hypotheses_of

FOLDS = 8


class ClassResult(Struct, frozen=True):
    """One class of one candidate. An undetermined example counts against recall.

    `generated` and `projected`, means over the folds, count the hypotheses mined and those that
    matched a held-out example. The other figures pool the folds.
    """

    examples: int
    unclassified: int
    generated: float
    projected: float
    precision: float
    recall: float
    f1: float


class CandidateResult(Struct, frozen=True):
    term: str
    category: str
    frequency: int
    positive: ClassResult
    negative: ClassResult


class Evaluation(Struct, frozen=True):
    """`macro_f1` is the mean over both classes of the candidates that have both; None if none has."""

    folds: int
    occurrences: int
    decided: float
    accuracy_when_decided: float
    macro_f1: float | None
    candidates: list[CandidateResult]


@dataclass
class _FoldCounts:
    verdicts: Counter[tuple[bool, Verdict]] = field(default_factory=Counter)
    generated: Counter[str] = field(default_factory=Counter)
    projected: Counter[str] = field(default_factory=Counter)


def cross_validate(labels: Iterable[LabelEvidence], preset: str, folds: int = FOLDS) -> Evaluation:
    """Judges each fold's labels by a model of the others. Fewer documents than folds give one fold each."""
    parts = split_by_document(labels, folds)
    tallies: dict[str, _FoldCounts] = defaultdict(_FoldCounts)
    examples = gather_examples([label for part in parts for label in part], ())
    for held_out in parts:
        model = induce_terms({}, [x for part in parts if part is not held_out for x in part], (), preset)
        strict = strict_indexes(model, preset)
        judges = {label.digest: Judge(model, strict, label.passage, ()) for label in held_out}
        for term, own in examples.items():
            projected: set[Hypothesis] = set()
            for example in own:
                if judge := judges.get(example.source.digest):
                    _, matched = judge.match(term, example.start, example.end) or (None, ())
                    tallies[term].verdicts[example.label, decide(matched)[0]] += 1
                    projected.update(matched)
            tallies[term].generated.update(hypothesis.sign for hypothesis in hypotheses_of(model, term))
            tallies[term].projected.update(hypothesis.sign for hypothesis in projected)
    return _summary(tallies, len(parts))


def split_by_document(labels: Iterable[LabelEvidence], folds: int) -> list[list[LabelEvidence]]:
    """Labels that name no document are grouped by their text, so that no sentence is on both sides."""
    documents = defaultdict(list)
    for label in labels:
        documents[blake2b((label.group or label.text).encode()).digest()].append(label)
    if min(folds, len(documents)) < 2:
        raise AspectError(
            "Cross-validation needs at least two folds and two documents. "
            'Give more labels, or different values of "document".'
        )
    parts: list[list[LabelEvidence]] = [[] for _ in range(min(folds, len(documents)))]
    for number, name in enumerate(sorted(documents)):
        parts[number % len(parts)] += documents[name]
    return parts


def _summary(tallies: dict[str, _FoldCounts], folds: int) -> Evaluation:
    results = []
    everything: Counter[tuple[bool, Verdict]] = Counter()
    for term, tally in tallies.items():
        everything.update(tally.verdicts)
        positive, negative, frequency = (
            _class(tally, True, folds),
            _class(tally, False, folds),
            tally.verdicts.total(),
        )
        results.append(
            CandidateResult(term, category(positive.examples / frequency), frequency, positive, negative)
        )
    results.sort(key=lambda result: (-result.frequency, result.term))
    decided = everything.total() - everything[True, "undetermined"] - everything[False, "undetermined"]
    return Evaluation(
        folds,
        everything.total(),
        _share(decided, everything.total()),
        _share(everything[True, "term"] + everything[False, "non_term"], decided),
        macro_f1(results),
        results,
    )


def macro_f1(results: Sequence[CandidateResult]) -> float | None:
    both = [r.positive.f1 + r.negative.f1 for r in results if r.positive.examples and r.negative.examples]
    return _share(sum(both), 2 * len(both)) if both else None


def _class(tally: _FoldCounts, label: bool, folds: int) -> ClassResult:
    verdict: Verdict = "term" if label else "non_term"
    sign = "+" if label else "-"
    examples = sum(count for (truth, _), count in tally.verdicts.items() if truth == label)
    right = tally.verdicts[label, verdict]
    claimed = right + tally.verdicts[not label, verdict]
    return ClassResult(
        examples,
        tally.verdicts[label, "undetermined"],
        round(tally.generated[sign] / folds, 1),
        round(tally.projected[sign] / folds, 1),
        _share(right, claimed),
        _share(right, examples),
        _share(2 * right, examples + claimed),
    )


def _share(part: float, whole: float) -> float:
    return round(part / whole, 4) if whole else 0.0
