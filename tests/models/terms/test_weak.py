from collections import Counter

import pytest
from tests.models.terms.tagged import document, label, verdicts

from aspectmodels.terms.induction import induce_terms
from aspectmodels.terms.weighted.weak import SAMPLE, weak_keys

STREAM = [
    "near a local/JJ park",
    "the park is green/JJ",
    "you can park/VB your car",
    "bring/VB your bike to the garden",
    "a garden in front of the house",
    "the front is brick",
]
COUNTS = Counter(key for sentence in STREAM * 10 for key in weak_keys(document(sentence)))


def judged(sentence, labels=()):
    [found] = verdicts(labels, sentence, counts=COUNTS, induced=["park", "front", "shelter"])
    return found.verdict, found.basis


def test_a_listing_gives_one_key_for_each_noun_phrase_and_verb():
    assert weak_keys(document("you can park/VB your sports car in front of a big/JJ house")) == [
        "w\tpark\tV\tMD\tPRP$",
        "w\tcar\tN\tNN",
        "w\tfront\tI\tin\tof",
        "w\thouse\tN\tJJ",
    ]
    assert weak_keys(document("la maison", "fr")) == []


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("a quiet/JJ park", "term"),
        ("you can park/VB here/RB", "non_term"),
        ("Park/NN your van", "non_term"),
        ("a red/JJ front", "term"),
        ("minutes to park", "term"),
        ("trees in front of it/PRP", "non_term"),
        ("a big/JJ shelter", "term"),
        ("shelter/VB your dog", "non_term"),
    ],
)
def test_verdicts_with_no_labels(sentence, verdict):
    assert judged(sentence) == (verdict, "weak")


def test_one_real_label_outweighs_the_stream_only_in_what_resembles_it():
    labels = [label("the trailer [park]", False)]
    assert judged("an old/JJ trailer park", labels) == ("non_term", "labels")
    assert judged("a quiet/JJ park", labels) == ("term", "weak")


def test_weak_examples_still_answer_where_the_labels_are_silent():
    assert judged("a quiet/JJ park", [label("to [park/VB] here/RB", False)]) == ("term", "weak")


def test_a_few_labels_on_the_noun_leave_the_verb_to_weak_examples():
    labels = [label("you like/VBP the [park]", True), label("the trailer [park]", False)]
    assert judged("you can park/VB", labels) == ("non_term", "weak")
    assert judged("an old/JJ trailer park", labels) == ("non_term", "labels")


def test_a_past_participle_is_no_occurrence():
    assert verdicts((), "cars parked/VBN/park here/RB", counts=COUNTS, induced=["park"]) == []


def test_the_sample_is_bounded_and_the_frequency_is_not():
    park = induce_terms({key: n * 10**6 for key, n in COUNTS.items()}, (), ["park"], "default").weak["park"]
    assert (park.positives, park.negatives) == (2 * 10**7, 10**7)
    assert park.patterns["pos=NOUN"].positives == park.patterns["pos=VERB"].negatives == SAMPLE


def test_the_order_of_counts_does_not_matter():
    backwards = dict(reversed(COUNTS.items()))
    assert induce_terms(backwards, (), ["park"], "default") == induce_terms(COUNTS, (), ["park"], "default")


@pytest.mark.parametrize("sentence", ["lake and park/VB", "a park/JJ view"])
def test_a_doubtful_tag_gives_no_example_and_no_verdict(sentence):
    assert not any("\tpark\t" in key for key in weak_keys(document(sentence)))
    assert judged(sentence) == ("undetermined", "none")
