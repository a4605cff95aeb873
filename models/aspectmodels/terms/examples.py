"""Labels, regrouped as each candidate's examples. No result depends on the order of the labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aspectmodels.terms.evidence import LabelEvidence
from aspectmodels.terms.finder import Finder


class Example(NamedTuple):
    """`listed` is false for a negative that only follows from a label of a whole text."""

    source: LabelEvidence
    start: int
    end: int
    label: bool
    listed: bool

    @property
    def spelling(self) -> str:
        return " ".join(self.source.passage.words[self.start : self.end])


def gather_examples(labels: Iterable[LabelEvidence], induced: Sequence[str]) -> dict[str, list[Example]]:
    ordered = sorted(labels, key=lambda label: (label.passage.words, str(label.id), repr(label.judgements)))
    examples: dict[str, list[Example]] = defaultdict(list)
    for label in ordered:
        for judged in label.judgements:
            examples[judged.term].append(Example(label, judged.start, judged.end, judged.label, True))
    if whole_texts := [label for label in ordered if label.exhaustive]:
        finder = candidate_finder({term: spellings(examples[term]) for term in sorted(examples)}, induced)
        for label in whole_texts:
            listed = {(judged.start, judged.end) for judged in label.judgements}
            for start, end, term in finder.find(label.passage.words, label.passage.lemmas):
                if (start, end) not in listed:
                    examples[term].append(Example(label, start, end, False, False))
    return dict(sorted(examples.items()))


def spellings(examples: Iterable[Example]) -> tuple[str, ...]:
    return tuple(sorted({example.spelling for example in examples if example.listed}))


def candidate_finder(labelled: dict[str, tuple[str, ...]], induced: Sequence[str]) -> Finder:
    """`labelled` gives the spellings that labels list for each candidate."""
    return Finder(
        [
            *((term, term) for term, listed in labelled.items() if term in listed),
            *((spelling, term) for term, listed in labelled.items() for spelling in listed),
            *((term, term) for term in (*labelled, *induced)),
        ]
    )


def contradictions(examples: Iterable[Example]) -> tuple[tuple[str, ...], ...]:
    """The ids of each group of labels that judge one occurrence in one text both ways."""
    groups = defaultdict(list)
    for example in examples:
        groups[example.start, example.end, *example.source.passage.words].append(example)
    return tuple(
        sorted(
            tuple(sorted({str(example.source.id) for example in group}))
            for group in groups.values()
            if len({example.label for example in group}) == 2
        )
    )
