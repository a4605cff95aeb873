"""What a model knows of its candidates: Tables 4 and 5 of Melo Mora and Toussaint, ICFCA 2015."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from aspectmodels.core.events import Hypothesis
from aspectmodels.fca.hypotheses import by_relevance
from aspectmodels.terms.attributes import EDGE
from aspectmodels.terms.model import Candidate, TermModel
from aspectmodels.terms.patterns import Patterns, as_hypotheses

# The paper names the categories and shows no bounds. These reproduce its Table 4.
_CATEGORIES = (
    (0.8, "highly terminological"),
    (0.6, "enough terminological"),
    (0.4, "ambiguous"),
    (0.2, "slightly terminological"),
    (0.0, "very slightly terminological"),
)

_READINGS = {
    "before": 'after "{}"',
    "after": 'before "{}"',
    "before2": '"{}" two words back',
    "after2": '"{}" two words on',
    "tag-before": "after a word tagged {}",
    "tag-after": "before a word tagged {}",
    "tag-before2": "tag {} two words back",
    "tag-after2": "tag {} two words on",
    "near": 'near "{}"',
    "stem": 'with a word in "{}-"',
    "verb-before": 'after the verb "{}"',
    "verb-after": 'before the verb "{}"',
    "noun-before": 'after the noun "{}"',
    "noun-after": 'before the noun "{}"',
    "form": 'written "{}"',
    "pos": "used as {}",
    "phrase": 'labelled in "{}"',
    "collocation": 'in "{}"',
}


class CandidateSummary(Struct, frozen=True):
    """`frequency` counts its examples, of which the share `degree` are terms."""

    term: str
    basis: Literal["labels", "weak"]
    frequency: int
    positives: int
    negatives: int
    degree: float
    category: str
    hypotheses: int
    positive_hypotheses: int
    contradictions: tuple[tuple[str, ...], ...]
    truncated: bool


def candidates(model: TermModel) -> list[CandidateSummary]:
    """The labelled candidates, then the words that have only weak examples, each by frequency."""
    summaries = [_summary(term, "labels", own) for term, own in model.labelled.items()]
    summaries += [
        _summary(word, "weak", own) for word, own in model.weak.items() if word not in model.labelled
    ]
    return sorted(summaries, key=lambda summary: (summary.basis, -summary.frequency, summary.term))


def warnings(summaries: Iterable[CandidateSummary]) -> list[str]:
    """A sentence for each group of contradictory labels, and for each candidate that hit a mining budget."""
    said = []
    for own in summaries:
        term = own.term
        said += [
            f"The labels {', '.join(ids)} disagree on {term!r}. Correct or delete one."
            for ids in own.contradictions
        ]
        if own.truncated:
            said.append(f"Mining {term!r} hit its budget: its least supported hypotheses are missing.")
    return said


def hypotheses_of(model: TermModel, term: str) -> list[Hypothesis]:
    """A candidate's own, positive then negative: by weight where they have one, then by support."""
    own = model.labelled.get(term) or model.weak.get(term)
    if not own:
        return []
    weighted = _weighted(own)
    found = (*own.hypotheses, *as_hypotheses(weighted, list(weighted), term))
    return sorted(found, key=lambda h: (h.sign, -abs(h.weight or 0), by_relevance(h)))


def category(degree: float) -> str:
    return next(name for bound, name in _CATEGORIES if degree >= bound)


def describe(attribute: str) -> str:
    """An attribute in words. A bare lemma, and a kind that explains itself, come back as they are."""
    kind, _, value = attribute.partition("=")
    if value == EDGE:
        side = "start" if "before" in kind else "end"
        return f"near the {side} of a sentence" if kind.endswith("2") else f"at the {side} of a sentence"
    return _READINGS[kind].format(value) if value and kind in _READINGS else attribute


def _weighted(own: Candidate) -> Patterns:
    return {} if own.strict else (own.patterns or own.phrases) | own.collocations


def _summary(term: str, basis: Literal["labels", "weak"], own: Candidate) -> CandidateSummary:
    frequency = own.positives + own.negatives
    degree = own.positives / frequency
    weighted = _weighted(own)
    return CandidateSummary(
        term,
        basis,
        frequency,
        own.positives,
        own.negatives,
        round(degree, 4),
        category(degree),
        len(own.hypotheses) + len(weighted),
        sum(h.sign == "+" for h in own.hypotheses) + sum(pattern.weight > 0 for pattern in weighted.values()),
        own.contradictions,
        own.truncated,
    )
