import re

import pytest
from tests.models.terms.tagged import BANKS, REVIEWS, label, verdicts
from tests.models.terms.test_weak import COUNTS

from aspectmodels.core.events import Hypothesis, Validation
from aspectmodels.terms.attributes import context_keys
from aspectmodels.terms.reports.wording import describe, explanation, reason
from aspectmodels.terms.weighted.spans import SpanDescriber, band, possible_terms


@pytest.mark.parametrize(
    ("attribute", "reading"),
    [
        ("rate", "rate"),
        ("before=the", 'after "the"'),
        ("after=<edge>", "at the end of a sentence"),
        ("=", "="),
        ("pos=ADJ", "taken by the tagger, perhaps wrongly, for an adjective"),
        ("collocation=_ detach bungalow", 'before a form of "detach bungalow"'),
        ("before2=a", 'with "a" two words back'),
        ("collocation=ground _ NOUN", 'after "ground" and before a word taken for a noun'),
        ("tag-before=JJ", "after a word taken for an adjective"),
        ("verb-before=bedroom", 'after "bedroom" (taken for a verb)'),
        ("tag-after=DT", 'before a word like "the"'),
        ("tags=JJ NNS", "made of a word taken for an adjective, then a word taken for a plural noun"),
        ("degree=mostly/4+", "where labels mostly call it a term (4+ seen)"),
        ("head-degree=unseen", "where labels do not yet put its last word in a term"),
        ("rarity=12", "ending with a very rare word"),
    ],
)
def test_attributes_read_as_words(attribute, reading):
    assert describe(attribute) == reading


def test_no_attribute_is_left_in_the_methods_notation_or_states_a_guessed_class_as_a_fact():
    listed = label("you can park/VB 2/CD big/JJ car keys/NNS/key and fob , near the Main/NNP gate/NN .")
    keys = set()
    for passage in (each.passage for each in (listed, *BANKS, *REVIEWS)):
        describer = SpanDescriber(passage, lambda key: band(len(key) % 3, len(key) % 2), ())
        for span in possible_terms(passage):
            keys |= describer.keys(*span) | context_keys(passage, *span)
    attributes = {attribute for key in keys for attribute in key.split("\t")}
    assert len({attribute.partition("=")[0] for attribute in attributes if "=" in attribute}) > 45
    assert [a for a in attributes if re.search("=|[A-Z]{2}|<edge>|unusual", describe(a))] == []
    stated = re.compile(
        r"(?<!for )\b(an?|the) (plural )?(noun|name|adjective|verb|adverb)\b(?! listed| like .can)"
    )
    assert [a for a in attributes if stated.search(describe(a))] == []


@pytest.mark.parametrize(
    ("attributes", "reading"),
    [
        (("view", "pos=NOUN"), '"view" taken for a noun'),
        (("tag-after=DT",), 'Any candidate before a word like "the"'),
        (("river view", "city", "stun"), '"river view" in a sentence with "city", "stun"'),
        (("river view",), '"river view" in any sentence'),
    ],
)
def test_a_reason_says_whose_examples_it_rests_on(attributes, reading):
    assert reason(Hypothesis("+", attributes, 1, 0.5), "river view") == reading


@pytest.mark.parametrize(
    ("labels", "tagged", "preset", "verdict", "said"),
    [
        (BANKS, "the bank raised/VBD/raise money", "default", "term", "above 0.*examples are labels"),
        ([], "you can park/VB your car", "default", "non_term", "below 0.*changes no aspect"),
        ([], "a park/JJ gate", "default", "undetermined", "No label covers"),
        (BANKS, "money by the river bank", "paper", "undetermined", "both sides"),
        (BANKS, "a new/JJ bank", "paper", "undetermined", "There are labels"),
        (BANKS, "a river bank", "paper", "non_term", "All the reasons are against"),
    ],
)
def test_a_verdict_is_explained_by_the_rule_that_gave_it(labels, tagged, preset, verdict, said):
    (found,) = verdicts(labels, tagged, preset, counts=COUNTS, induced=["park"])
    assert found.verdict == verdict and re.search(said, explanation(found, "en"))


def test_reasons_that_cancel_and_a_language_without_weak_examples_are_named():
    tied = Hypothesis("+", ("a",), 1, 0.5, weight=1.5), Hypothesis("-", ("a",), 1, 0.5, weight=-1.5)
    assert "cancel out" in explanation(Validation("a", "a", 0, 1, "undetermined", 0.5, "weak", tied), "en")
    assert "only labels" in explanation(Validation("a", "a", 0, 1, "undetermined", 0.5, "none", ()), "fr")
