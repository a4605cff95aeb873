"""The objects and attributes of the domain-wide context, in which any span of words may be a term.

Melo Mora and Toussaint (ICFCA 2015, section 5.4) call it the ideal that validation does not depend on
the candidate. So most attributes here name no word: they give a tag, a shape, or the terminological
degree that a word has in the labels.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from aspectmodels.core.events import Aspect, with_nested
from aspectmodels.terms.attributes import EDGE, nearest, two
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectmodels.terms.passage import Passage
from aspectmodels.terms.patterns import ANY
from aspectmodels.terms.weighted.rarity import zipf

MAX_WORDS = 6
UNSEEN = "unseen"
ASPECT_TERM = "aspect=term"

_NOUNS = frozenset({"NOUN", "PROPN"})
_OPENERS = _NOUNS | {"ADJ", "VERB", "NUM"}
_INNER = _OPENERS | {"X", "SYM"}
_SCORES = (0.5, 0.7, 0.9)
_CONJUNCTIONS = frozenset({",", "and", "or", "et", "ou"})
_LINKS = frozenset({"-", "/", "&", "'s", '"', "of", "with", "and", "de", "d'", "du", "des", "à"})

Degrees = Callable[[str], str]
"""From a key of `tally` to its band."""


def possible_terms(passage: Passage) -> Iterator[tuple[int, int]]:
    """Spans shaped like a term: a verb, or words that end in a noun and hold at most one link."""
    pos, first = passage.pos, 0
    # What else may end a term of two words: "Windows 7", "structure syntaxique".
    seconds = ("VERB", "NUM", "ADJ") if passage.lang == "fr" else ("VERB", "NUM")
    for last in passage.breaks:
        for start in range(first, last):
            if pos[start] not in _OPENERS:
                continue
            links = 0
            for end in range(start + 1, min(last, start + MAX_WORDS) + 1):
                final = pos[end - 1]
                if final not in _INNER:
                    links += 1
                    if links > 1 or passage.words[end - 1] not in _LINKS:
                        break
                elif (
                    final in _NOUNS
                    or (final == "VERB" and end == start + 1)
                    or (final in seconds and end == start + 2)
                ):
                    yield start, end
        first = last


def tally(label: LabelEvidence) -> Counter[tuple[str, bool]]:
    """How often a label shows, and does not show: a name as a whole term (=), a word inside a term (~),
    and a word of a term as its first (^) or last ($).
    """
    passage = label.passage
    counts = Counter((f"={passage.name(j.start, j.end)}", j.label) for j in label.judgements)
    inside = {i for j in label.judgements if j.label for i in range(j.start, j.end)}
    for j in label.judgements:
        for i in range(j.start, j.end) if j.label else ():
            counts[f"^{passage.lemmas[i]}", i == j.start] += 1
            counts[f"${passage.lemmas[i]}", i == j.end - 1] += 1
    judged = {i for j in label.judgements for i in range(j.start, j.end)}
    size = len(passage.words)
    counts.update(
        (f"~{passage.lemmas[i]}", i in inside) for i in (range(size) if label.exhaustive else judged)
    )
    if label.exhaustive:
        for start in range(size):
            for end in range(start + 1, min(size, start + 3) + 1):
                if end - 1 in judged:
                    break
                counts[f"={passage.name(start, end)}", False] += 1
    return counts


def band(positives: int, negatives: int) -> str:
    """A terminological degree, and the number of examples behind it, coarse enough to recur."""
    if not positives + negatives:
        return UNSEEN
    examples = ("1", "2-3", "4+")[min(3, (positives or negatives).bit_length()) - 1]
    if not positives:
        return f"never/{examples}"
    quarter = min(3, 4 * positives // (positives + negatives))
    return f"{('rarely', 'sometimes', 'often', 'mostly')[quarter]}/{examples}"


class SpanDescriber:
    """Gives the pattern keys of any span of one passage, in which `aspects` were found with no labels."""

    def __init__(self, passage: Passage, degrees: Degrees, aspects: Sequence[Aspect]) -> None:
        self._passage = passage
        self._degrees = degrees
        self._word_degrees = [degrees(f"~{lemma}") for lemma in passage.lemmas]
        # A lowered minimum score brings aspects of a kind that the context never saw.
        aspects = [aspect for aspect in aspects if aspect.score >= _SCORES[0]]
        self._headed = {aspect.head.end: aspect for aspect in with_nested(aspects)}
        self._covered = {i for aspect in aspects for i in range(*passage.tokens_at(aspect.start, aspect.end))}

    def keys(self, start: int, end: int) -> set[str]:
        passage = self._passage
        first, last = passage.sentence(start, end)
        left, right = range(start - 1, first - 1, -1), range(end, last)
        return {
            ANY,
            *self._as_aspect(start, end),
            *self._inside(start, end, opens=not left),
            *self._beside("before", left, f"first={passage.lemmas[start]}", passage.shapes[start]),
            *self._beside("after", right, f"head={passage.lemmas[end - 1]}", passage.shapes[end - 1]),
            f"tag-before={two(passage.tags, left)[0]}\ttag-after={two(passage.tags, right)[0]}",
        }

    def _as_aspect(self, start: int, end: int) -> list[str]:
        """With few labels these carry the verdict, so that labelling starts from where induction left off."""
        aspect = self._headed.get(self._passage.ends[end - 1])
        if not aspect:
            return ["aspect=modifier" if end - 1 in self._covered else "aspect=none"]
        offset = self._passage.starts[start]
        part = "term" if offset == aspect.term.start else "whole" if offset == aspect.start else "part"
        return [
            f"aspect={part}",
            *(f"aspect={part}\taspect-score={at}+" for at in _SCORES[1:] if aspect.score >= at),
        ]

    def _inside(self, start: int, end: int, opens: bool) -> list[str]:
        passage, degree = self._passage, self._word_degrees
        name, head = passage.name(start, end), passage.words[end - 1]
        length = "words=1" if end - start == 1 else "words=2+"
        shape = f"shape={passage.shapes[start:end][:3]}"
        rarity = f"rarity={_rarity(head, passage.lang)}"
        keys = [
            f"candidate={name}",
            f"head={passage.lemmas[end - 1]}",
            f"tags={' '.join(passage.tags[start:end])}",
            f"tag={passage.tags[end - 1]}",
            f"before={EDGE}\t{shape}" if opens else shape,
            f"prefix={head[:4]}",
            f"suffix={head[-3:]}",
            f"{length}\tdegree={self._degrees(f'={name}')}",
            f"{length}\thead-degree={degree[end - 1]}",
            f"{length}\tfirst-opens-terms={self._degrees(f'^{passage.lemmas[start]}')}",
            f"{length}\thead-ends-terms={self._degrees(f'${passage.lemmas[end - 1]}')}",
            f"head-degree={UNSEEN}\t{rarity}" if degree[end - 1] == UNSEEN else rarity,
        ]
        if end - start > 1:
            keys += [
                f"first-pos={passage.pos[start]}\tfirst-degree={degree[start]}",
                f"first-rarity={_rarity(passage.words[start], passage.lang)}",
                f"degree-without-first={self._degrees(f'={passage.name(start + 1, end)}')}",
                f"degree-without-last={self._degrees(f'={passage.name(start, end - 1)}')}",
                *(f"holds={word}" for word in passage.words[start : end - 1]),
                *(f"inner-degree={inner}" for inner in degree[start + 1 : end - 1]),
            ]
        return keys

    def _beside(self, side: str, outward: range, own_word: str, own_shape: str) -> list[str]:
        passage = self._passage
        if not outward:
            return [f"{side}={EDGE}"]
        next_door = outward[0]
        word, pos = passage.words[next_door], passage.pos[next_door]
        tag, tag2 = two(passage.tags, outward)
        keys = [
            f"{side}={word}",
            f"{side}={word}\t{own_word}",
            f"{side}={word}\t{side}2={two(passage.words, outward)[1]}",
            f"tag-{side}={tag}",
            f"tag-{side}={tag}\ttag-{side}2={tag2}",
            f"shape-{side}={passage.shapes[next_door]}\tedge-shape={own_shape}",
            *nearest(passage, f"verb-{side}", "VERB", outward[:6]),
            *(f"near={passage.lemmas[i]}" for i in outward[:4] if passage.pos[i] in _OPENERS),
        ]
        if pos in _OPENERS:
            keys.append(f"pos-{side}={pos}\tdegree-{side}={self._word_degrees[next_door]}")
            role, mark = ("opens", "^") if side == "before" else ("ends", "$")
            keys.append(
                f"pos-{side}={pos}\t{side}-{role}-terms={self._degrees(mark + passage.lemmas[next_door])}"
            )
        elif word in _CONJUNCTIONS:
            listed = [i for i in outward[1:4] if passage.pos[i] in _NOUNS]
            keys += [f"degree-listed-{side}={self._word_degrees[i]}" for i in listed[:1]]
        return keys


def _rarity(word: str, lang: str) -> int:
    """From 0, for the commonest words, to 12."""
    return 12 - int(1.5 * zipf(word, lang))
