"""The attributes of an occurrence: Melo Mora and Toussaint, ICFCA 2015, section 4.1."""

from aspectmodels.terms.passage import Passage

# How many tokens to each side count, so that a text with no full stops costs no more than another.
REACH = 100

# Table 3 counts "be" as a verb.
CONTENT = frozenset({"NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADV"})


def paper_attributes(passage: Passage, term: str, start: int, end: int) -> frozenset[str]:
    """The candidate, joined into one attribute, and the lemmas of its sentence's content words."""
    first, last = passage.sentence(start, end)
    around = (*range(max(first, start - REACH), start), *range(end, min(last, end + REACH)))
    return frozenset({term, *(passage.lemmas[i] for i in around if passage.pos[i] in CONTENT)})
