"""The worked examples of Gunes et al. 2016, on tokens tagged here."""

import math

import pytest
from tests.models.tagged import document, drawn, phrase

from aspectmodels.aspects.model import AspectModel, AspectPattern, HeadStats, ScoredPattern
from aspectmodels.aspects.paper.clustering import abstract, cluster, head_counts, nearest_heads
from aspectmodels.aspects.paper.finder import PatternFinder
from aspectmodels.aspects.paper.generalisation import generalise
from aspectmodels.aspects.paper.induction import induce_patterns
from aspectmodels.aspects.paper.scoring import score_patterns
from aspectmodels.aspects.paper.typing import to_tree
from aspectmodels.aspects.phrases import counted_phrases, phrase_keys
from aspectmodels.core.overrides import Overrides

EXAMPLE = "Victorian/JJ two/CD bedroom/NN mid/JJ terrace/NN property/NN"
CORPUS = [
    phrase(EXAMPLE, 5),
    phrase("Victorian/JJ property/NN", 40),
    phrase("three/CD bedroom/NN property/NN", 60),
    phrase("mid/JJ terrace/NN property/NN", 30),
    phrase("large/JJ bedroom/NN", 200),
    phrase("terrace/NN", 3),
]


def found(model, tagged):
    return PatternFinder(model).find([document(tagged)], 0)[0]


def test_example_3_clusters_by_lemma_and_abstracts_numbers_and_determiners():
    texts = [
        "two/CD further/JJ double/JJ bedrooms/NNS",
        "three/CD further/JJ double/JJ bedrooms/NNS",
        "A/DT further/JJ double/JJ bedroom/NN",
        "two/CD first/JJ floor/NN bedrooms/NNS",
    ]
    phrases = counted_phrases({key: 1 for text in texts for key in phrase_keys(document(text))})
    assert head_counts(phrases) == {"bedroom": 4}
    assert {" ".join(abstract(p.words, p.tags)[:-1]) for p in phrases} == {
        "CD further double",
        "further double",
        "CD first floor",
    }


def test_the_clusters_that_cover_seventy_percent_are_kept_and_take_in_their_misspellings():
    sizes = {"bedroom": 50, "garage": 20, "porch": 19, "bedrom": 6, "garbage": 5}
    assert cluster(sizes) == {
        "bedroom": ["bedroom"],
        "garage": ["garage"],
        "bedrom": ["bedroom"],
        "garbage": ["garage"],
    }


def test_a_tie_merges_in_all_ways_and_a_fifth_is_too_far():
    assert nearest_heads("dinner", ["winner", "dinned", "diners"]) == ["dinned", "winner"]
    assert nearest_heads("horse", ["house"]) == []


def test_example_5_types_the_modifiers():
    [aspect] = found(induce_patterns(CORPUS, 0, Overrides()), EXAMPLE)
    assert drawn(aspect) == "property{victorian, bedroom{#two}, mid terrace}"
    assert [aspect.label, *(m.label for m in aspect.modifiers)] == ["PROPERTY", *["PROPERTY-QUALIFIER"] * 3]
    nested = aspect.modifiers[1].aspect
    assert (nested.label, nested.modifiers[0].label, nested.modifiers[0].value) == (
        "BEDROOM",
        "BEDROOM-QUANTIFIER",
        2,
    )


def test_a_level_with_no_head_does_not_swallow_the_aspect_inside_it():
    tree = to_tree(((0, (1, 2)), 3), [False, False, True, True], range(4))
    assert [(m.first, m.last, m.is_aspect) for m in tree.modifiers] == [(0, 0, False), (1, 2, True)]


def test_example_6_applies_the_four_rules():
    example = phrase(EXAMPLE)
    tree = to_tree((0, (1, 2), (3, 4), 5), [False, False, True, False, False, True], range(6))
    patterns = generalise(tree, abstract(example.words, example.tags), example.words, example.tags)
    assert set(map(str, patterns)) == {
        "<{victorian, BEDROOM, mid terrace}, property>",
        "<{JJ, BEDROOM, mid terrace}, property>",
        "<{victorian, BEDROOM, JJ terrace}, property>",
        "<{victorian, BEDROOM, mid NN}, property>",
        "<{victorian, BEDROOM, NN}, property>",
        "<{victorian, BEDROOM, mid terrace}, NN>",
    }
    inner = generalise(tree.modifiers[1], abstract(example.words, example.tags), example.words, example.tags)
    assert set(map(str, inner)) == {"<{CD}, bedroom>"}


def test_generalised_patterns_find_what_ground_ones_miss():
    unseen = "Georgian/JJ six/CD bedroom/NN mid/JJ terrace/NN property/NN"
    ground = induce_patterns(CORPUS, 0, Overrides(), generalised=False)
    assert list(map(drawn, found(induce_patterns(CORPUS, 0, Overrides()), unseen))) == [
        "property{georgian, bedroom{#six}, mid terrace}"
    ]
    assert all(aspect.start > 0 for aspect in found(ground, unseen))


@pytest.mark.parametrize(("others", "kept"), [(["deal"], True), (["deal", "offer"], False)])
def test_a_pattern_goes_when_under_half_of_its_heads_are_valid(others, kept):
    open_head = AspectPattern("NN", (("@bedroom",),))
    counts = {open_head: 9, AspectPattern("bedroom", (("CD",),)): 9}
    phrases = [phrase(f"two/CD bedroom/NN {head}/NN") for head in ("flat", *others)]
    scored = {
        s.pattern: s for s in score_patterns(counts, {"bedroom": "bedroom", "flat": "flat"}, phrases, {})
    }
    assert (open_head in scored) == kept
    assert scored[AspectPattern("bedroom", (("CD",),))].nu is None
    if kept:
        assert scored[open_head].nu == round(2 * math.log(2), 2)


def test_the_longest_match_wins_and_then_the_best_scored():
    patterns = (
        ScoredPattern(AspectPattern("room", ()), 9, 0.99),
        ScoredPattern(AspectPattern("room", (("JJ",), ("CC",), ("JJ",))), 1, 0.5),
        ScoredPattern(AspectPattern("room", (("JJ", "CC", "JJ"),)), 1, 0.4),
    )
    model = AspectModel(0, {"room": HeadStats(1, 1)}, patterns, None)
    aspects = found(model, "light/JJ and/CC airy/JJ rooms/NNS by/IN a/DT room/NN")
    assert list(map(drawn, aspects)) == ["rooms{light, airy}", "room"]
