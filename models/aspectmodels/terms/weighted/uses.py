"""How a word is used at one place, as read with no labels. Labels of one use say little of another."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from aspectmodels.core.events import Aspect, with_nested
from aspectmodels.terms.attributes import collocations
from aspectmodels.terms.labels.examples import Example
from aspectmodels.terms.weighted.weak import IDIOM, NOUN, VERB, frame_to_judge
from aspectmodels.text.document import Document

# Weak examples cannot tell a noun's senses apart, so however many they are, enough labels outvote them.
MAX_HEAD_START = 40
NOUN_USES = frozenset({"aspect", "head", "noun"})

_NAMES = {NOUN: "noun", VERB: "verb", IDIOM: "idiom"}


class Uses:
    """Of one document, in which `aspects` were found with no labels."""

    def __init__(self, document: Document, aspects: Sequence[Aspect]) -> None:
        self._places = [(sentence, at) for sentence in document.sentences for at in range(len(sentence))]
        self._starts = [sentence[at].start for sentence, at in self._places]
        self._terms = {aspect.head.end: aspect.term for aspect in with_nested(aspects)}
        self._covered = {at for aspect in aspects for at in range(aspect.start, aspect.end)}

    def at(self, start: int, end: int) -> str:
        """The use of the words between these offsets of the text."""
        if term := self._terms.get(end):
            return "aspect" if term.start == start else "head"
        if end - 1 in self._covered:
            return "modifier"
        sentence, position = self._places[bisect_left(self._starts, end) - 1]
        frame = frame_to_judge(sentence, position, False)
        return _NAMES[frame[0]] if frame else sentence[position].pos


def varied_contexts(examples: Iterable[tuple[Example, str]]) -> dict[str, tuple[int, int]]:
    """For each use, its positive and its negative examples. Those that resemble each other count once."""
    contexts = defaultdict(set)
    for example, use in examples:
        contexts[use, example.label].add(_marks(example))
    counts: Counter[tuple[str, bool]] = Counter()
    for key, own in contexts.items():
        seen: set[str] = set()
        for marks in sorted(own):
            counts[key] += seen.isdisjoint(marks)
            seen.update(marks)
    return {use: (counts[use, True], counts[use, False]) for use in sorted({use for use, _ in counts})}


def _marks(example: Example) -> tuple[str, ...]:
    """Examples that share one of these resemble each other."""
    passage, start, end = example.source.passage, example.start, example.end
    beside = " ".join([*passage.words[max(0, start - 2) : start], "_", *passage.words[end : end + 2]])
    described = [passage.lemmas[start - 1]] if start and passage.pos[start - 1] in ("ADJ", "VERB") else []
    return *collocations(passage, start, end), *described, beside
