"""The attributes of an occurrence: Melo Mora and Toussaint, ICFCA 2015, sections 4.1 and 5.4.

A bare word is a lemma of the context. Other attributes are written kind=value.
"""

from collections.abc import Sequence

from aspectmodels.terms.passage import Passage

# How many tokens to each side count, so that a text with no full stops costs no more than another.
WINDOW = 60
PHRASE_WINDOW = 8

# Table 3 counts "be" as a verb.
CONTENT = frozenset({"NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV"})

EDGE = "<edge>"
PHRASE, COLLOCATION = "phrase=", "collocation="

_NOUNS = frozenset({"NOUN", "PROPN"})
_BINDING = _NOUNS | {"VERB"}


def paper_attributes(passage: Passage, term: str, start: int, end: int) -> frozenset[str]:
    """The candidate, joined into one attribute, and the lemmas of its sentence's content words."""
    first, last = passage.sentence(start, end)
    around = (*range(max(first, start - WINDOW), start), *range(end, min(last, end + WINDOW)))
    return frozenset({term, *(passage.lemmas[i] for i in around if passage.pos[i] in CONTENT)})


def context_keys(passage: Passage, start: int, end: int) -> set[str]:
    """The paper's lemmas, and what it asks for next: the neighbours, their order and their tags."""
    first, last = passage.sentence(start, end)
    words, lemmas, pos = passage.words, passage.lemmas, passage.pos
    left, right = range(start - 1, first - 1, -1), range(end, last)
    topical = [i for i in (*left[:WINDOW], *right[:WINDOW]) if pos[i] in CONTENT]
    before, before2 = two(words, left)
    after, after2 = two(words, right)
    tag_before, tag_before2 = two(passage.tags, left)
    tag_after, tag_after2 = two(passage.tags, right)
    return {
        *(lemmas[i] for i in topical),
        *(f"stem={words[i][:4]}" for i in topical if len(words[i]) >= 4),
        *(f"near={lemmas[i]}" for i in (*left[:3], *right[:3])),
        *nearest(passage, "verb-before", "VERB", left[:6]),
        *nearest(passage, "verb-after", "VERB", right[:6]),
        *nearest(passage, "noun-before", "NOUN", left[:6]),
        *nearest(passage, "noun-after", "NOUN", right[:6]),
        word_class(passage, end),
        f"form={words[end - 1]}",
        f"before={before}",
        f"after={after}",
        f"before2={before2}\tbefore={before}",
        f"before={before}\tafter={after}",
        f"after={after}\tafter2={after2}",
        f"tag-before={tag_before}",
        f"tag-after={tag_after}",
        f"tag-before2={tag_before2}",
        f"tag-after2={tag_after2}",
        f"tag-before2={tag_before2}\ttag-before={tag_before}",
        f"tag-before={tag_before}\ttag-after={tag_after}",
        f"tag-after={tag_after}\ttag-after2={tag_after2}",
    }


def word_class(passage: Passage, end: int) -> str:
    """Capitals alone turn a noun into a name for the tagger, so the two are one class."""
    pos = passage.pos[end - 1]
    return "pos=NOUN" if pos == "PROPN" else f"pos={pos}"


def phrase(passage: Passage, start: int, end: int) -> str:
    """The very words around an occurrence: the attribute by which a labelled one is known again."""
    first, last = passage.sentence(start, end)
    before = passage.words[max(first, start - PHRASE_WINDOW) : start]
    after = passage.words[end : min(last, end + PHRASE_WINDOW)]
    return PHRASE + " ".join([*before, f"[{' '.join(passage.words[start:end])}]", *after])


def collocations(passage: Passage, start: int, end: int) -> list[str]:
    """On each side, the words that bind an occurrence: a noun, or two words with a noun or verb in them.

    Hyphens are passed over, so that "floor-to-ceiling" resembles "floor to ceiling".
    """
    first, last = passage.sentence(start, end)
    left = _bound(passage, range(start - 1, first - 1, -1))
    right = _bound(passage, range(end, last))
    # "Ground floor flat" says nothing of "the ground floor".
    modifies = ["NOUN"] if end < last and passage.pos[end] in _NOUNS else []
    sides = (left and [*reversed(left), "_", *modifies], right and ["_", *right])
    return [COLLOCATION + " ".join(side) for side in sides if side]


def _bound(passage: Passage, outward: range) -> list[str]:
    near = [i for i in outward[:4] if passage.words[i] != "-"][:2]
    pos = [passage.pos[i] for i in near]
    if pos and pos[0] in _NOUNS:
        return [passage.lemmas[near[0]]]
    if len(pos) == 2 and "PUNCT" not in pos and not _BINDING.isdisjoint(pos):
        return [passage.lemmas[i] for i in near]
    return []


def two(column: Sequence[str], positions: range) -> tuple[str, str]:
    return column[positions[0]] if positions else EDGE, column[positions[1]] if len(positions) > 1 else EDGE


def nearest(passage: Passage, kind: str, pos: str, positions: range) -> list[str]:
    for position in positions:
        if passage.pos[position] == pos:
            return [f"{kind}={passage.lemmas[position]}"]
    return []
