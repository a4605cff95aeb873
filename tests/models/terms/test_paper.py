"""The worked examples of Melo Mora and Toussaint, ICFCA 2015."""

import pytest
from tests.models.terms.tagged import label, verdicts

from aspectmodels.core.events import Hypothesis
from aspectmodels.fca.close_by_one import concepts
from aspectmodels.fca.context import FormalContext
from aspectmodels.fca.hypotheses import minimal_hypotheses
from aspectmodels.terms.attributes import paper_attributes
from aspectmodels.terms.reports.summary import category

TABLE_1 = [
    {"I", "subject", "him", "to", "a", "terrifying", "ordeal"},
    {"this", "type", "of", "wound", "is", "highly", "subject", "to", "infection"},
    {"what", "is", "the", "subject", "in", "a", "sentence"},
]
SUBJECT = [
    label("I/PRP [subject/VBP] him/PRP to a terrifying/VBG/terrify ordeal", False),
    label("This type of wound is/VBZ/be highly/RB [subject/JJ] to infection", False),
    label("What/WP is/VBZ/be the [subject] in a sentence", True),
]


def test_table_1_lattice():
    context = FormalContext(TABLE_1)
    lattice = {tuple(extent): set(context.names(intent)) for extent, intent in concepts(context)}
    assert lattice == {
        (0, 1, 2): {"subject"},
        (0, 1): {"subject", "to"},
        (0, 2): {"subject", "a"},
        (1, 2): {"subject", "is"},
        **{(number,): row for number, row in enumerate(TABLE_1)},
        (): set.union(*TABLE_1),
    }


def test_table_2_hypotheses():
    assert minimal_hypotheses(TABLE_1[2:], TABLE_1[:2]) == (
        [Hypothesis("+", tuple(sorted(TABLE_1[2])), 1, 0.5), Hypothesis("-", ("subject", "to"), 2, 0.25)],
        False,
    )


def test_table_3_keeps_the_lemmas_of_content_words():
    assert [paper_attributes(row.passage, *row.judgements[0][:3]) for row in SUBJECT] == [
        {"subject", "terrify", "ordeal"},
        {"subject", "type", "wound", "be", "highly", "infection"},
        {"subject", "be", "sentence"},
    ]


def test_a_multi_word_candidate_is_one_attribute_and_other_sentences_do_not_count():
    row = label("law rules/VBZ | the [subject of law] has/VBZ/have rights/NNS/right", True)
    assert paper_attributes(row.passage, *row.judgements[0][:3]) == {"subject of law", "have", "right"}


@pytest.mark.parametrize(
    ("sentence", "verdict", "signs"),
    [
        ("this sentence is/VBZ/be short/JJ of a subject", "term", "+"),
        ("the ordeal will/MD terrify/VB the subject", "non_term", "-"),
        ("the subject is/VBZ/be a sentence to terrify/VB in the ordeal", "undetermined", "+-"),
        ("my/PRP$ best/JJ subject", "undetermined", ""),
    ],
)
def test_the_three_way_verdict(sentence, verdict, signs):
    [found] = verdicts(SUBJECT, sentence, "paper")
    assert (found.verdict, "".join(h.sign for h in found.hypotheses), found.basis) == (
        verdict,
        signs,
        "labels",
    )


@pytest.mark.parametrize(
    ("degrees", "name"),
    [
        ((0.9583, 0.8256), "highly terminological"),
        ((0.7652, 0.7412), "enough terminological"),
        ((0.5928, 0.4644), "ambiguous"),
        ((0.2640, 0.2436), "slightly terminological"),
        ((0.1937, 0.0520), "very slightly terminological"),
    ],
)
def test_table_4_categories(degrees, name):
    assert {category(degree) for degree in degrees} == {name}
