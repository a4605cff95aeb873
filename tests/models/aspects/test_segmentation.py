import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectmodels.aspects.cpmi import UNSEEN, cpmi
from aspectmodels.aspects.paper.association import Association
from aspectmodels.aspects.paper.segmentation import parenthesize


def every_level(start, end):
    """Every way to write a span as two or more elements, as Algorithm 1 enumerates them."""
    for split in range(start + 1, end):
        for first in every_element(start, split):
            for rest in [*((last,) for last in every_element(split, end)), *every_level(split, end)]:
                yield (first, *rest)


def every_element(start, end):
    return [start] if end - start == 1 else list(every_level(start, end))


def flat(element, words):
    return (words[element],) if isinstance(element, int) else sum((flat(e, words) for e in element), ())


def published_cpmi(level, words, heads, association):
    """The paper's definition word for word; minus infinity if the level is not valid."""
    at_heads = [
        at for at, element in enumerate(level) if isinstance(element, int) and words[element] in heads
    ]
    total = sum(published_cpmi(e, words, heads, association) for e in level if not isinstance(e, int))
    if not at_heads:
        return total + sum(association.adjacent(flat(a, words), flat(b, words)) for a, b in pairwise(level))
    if at_heads[-1] != len(level) - 1:
        return -math.inf
    for at, element in enumerate(level[:-1]):
        head = level[min(later for later in at_heads if later > at)]
        total += association.with_head(flat(element, words), words[head])
    return total


phrases = st.builds(
    lambda tail, head: (*tail, head), st.lists(st.sampled_from("abcHK"), max_size=5), st.sampled_from("HK")
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(phrases, st.integers(1, 30)), min_size=1, max_size=8),
    phrases.filter(lambda p: len(p) > 1),
)
def test_dynamic_programming_equals_brute_force(corpus, unseen):
    heads = {"H", "K"}
    association = Association(corpus, heads)
    for words in [unseen, *(words for words, _ in corpus[:2] if len(words) > 1)]:
        score, level = parenthesize(words, heads, association)
        candidates = (c for c in every_level(0, len(words)) if c[-1] == len(words) - 1)
        assert score == pytest.approx(max(published_cpmi(c, words, heads, association) for c in candidates))
        assert score == pytest.approx(published_cpmi(level, words, heads, association))
        assert flat(level, words) == words


def test_example_4_of_the_paper():
    words = ("victorian", "CD", "bedroom", "mid", "terrace", "property")
    heads = {"bedroom", "property"}
    corpus = [
        (words, 5),
        (("victorian", "property"), 40),
        (("CD", "bedroom", "property"), 60),
        (("mid", "terrace", "property"), 30),
        (("large", "bedroom"), 200),
    ]
    association = Association(corpus, heads)
    score, level = parenthesize(words, heads, association)
    assert level == (0, (1, 2), (3, 4), 5)
    assert score == pytest.approx(
        sum(association.with_head(part, "property") for part in (words[:1], words[1:3], words[3:5]))
        + association.with_head(("CD",), "bedroom")
        + association.adjacent(("mid",), ("terrace",))
    )
    assert published_cpmi((0, (1, 2, 3), (4,), 5), words, heads, association) == -math.inf


def test_cpmi_follows_the_formula_and_has_a_floor():
    assert cpmi(8, 16, 50, 100, delta=math.exp(-2)) == pytest.approx(math.log(8 / (8 + 4)))
    assert cpmi(0, 16, 50, 100) == UNSEEN
