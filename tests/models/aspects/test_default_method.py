"""What the default preset makes of hard text, with the real tagger and a model of the bundled sample."""

import pytest
from tests.models.tagged import document, drawn

from aspectmodels.aspects.default.relevance import Usage, evaluativeness, head_odds
from aspectmodels.aspects.default.variants import counted_abbreviations, spelling_variants
from aspectmodels.model import DomainModel
from aspectmodels.text.en.retagging import Role, repaired_tags


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Victorian two bedroom mid terrace property located in Cambridge",
            "property{victorian, bedroom{#two}, mid terrace}",
        ),
        ("Living room with ORIGINAL!!! cupboards", "room{living}; cupboards{original}"),
        ("Fantastic 2 Beds OXFORD property.Don't miss it!", "property{fantastic, beds{#2}, oxford}"),
        ("Refitted in 2019.Large garden.NEW BOILER.Gas hob", "garden{large}; boiler{new}; hob{gas}"),
        ("TWO DOUBLE BEDROOMS AND A MODERN KITCHEN", "bedrooms{#two, double}; kitchen{modern}"),
        ("Two Double Bedrooms And A Modern Kitchen", "bedrooms{#two, double}; kitchen{modern}"),
        ("Bright 3bed flat, 850sqft", "flat{bright, bed{#3}}"),
        ("Victorian two bedroom flat with a garden", "flat{victorian, bedroom{#two}}; garden"),
        ("A two-bedroom apartment at £1,250pcm, 2.5 baths", "apartment{bedroom{#two}}; baths{#2.5}"),
        ("A two bed, two bath apartment", "apartment{bed{#two}, bath{#two}}"),
        ("<ul><li>Double&nbsp;garage</li><li>Garden</li></ul>", "garage{double}; garden"),
        ("🏡🔥 Sunny balcony", "balcony{sunny}"),
        ("fully fitted kitchen and private garden", "kitchen{fully fitted}; garden{private}"),
        ("House with front and rear gardens", "house; gardens{front, rear}"),
        ("Private balcony\nCall today to arrange a viewing", "balcony{private}"),
        ("The kitchen is very spacious.", "kitchen{very spacious}"),
        ("The garden is located behind the garage.", "garden; garage"),
        ("Colour: navy blue", "colour{navy blue}"),
        (
            "A 3 bd 2 ba bungalow with 2-car attached garage",
            "bungalow{bd{#3}, ba{#2}}; garage{car{#2}, attached}",
        ),
        ("2x dining chairs and 4 x stools", "chairs{#2x, dining}; stools{#4 x}"),
        ("A bright three bedroom, 4th floor apartment", "apartment{bright, bedroom{#three}, 4th floor}"),
        ("A detached house set in a village", "house{detached}"),
        ("This one comes with a balcony", "balcony"),
        ("A new boiler was fitted in the spring", "boiler{new}"),
        ("It has a wood panelled hallway", "hallway{wood panelled}"),
        ("Bedrooms: 3", "bedrooms{#3}"),
        ("Kitchen: oven, dishwasher", "kitchen; oven; dishwasher"),
        ("A 42 mm bracelet and a 2019 boiler", "bracelet{42 mm}; boiler{2019}"),
        ("A router B535K and a 5G antenna", "router; antenna{5g}"),
        ("A scratch resistant worktop", "worktop{scratch resistant}"),
        ("Ideal for families in the heart of London, ten minutes away", ""),
    ],
)
def test_aspects_of(find, text, expected):
    assert "; ".join(map(drawn, find(text))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("There is no parking.", "!parking"),
        ("A flat without a lift", "flat; !lift"),
        ("No lift, garden or garage", "!lift; !garden; !garage"),
        ("No garage, large garden", "!garage; garden{large}"),
        ("No garden but a balcony", "!garden; balcony"),
        ("It doesn't have a garden", "!garden"),
        ("It does not come with any parking", "!parking"),
        ("Parking is not available", "!parking"),
        ("Garden: none", "!garden"),
        ("Garden: yes", "garden"),
        ("No use of the garden", "!garden"),
        ("It is a no smoking house", "house{no smoking}"),
        ("No shortage of storage", "storage"),
        ("It not only has a garden", "garden"),
        ("No two bedroom flats", "!flats{!bedroom{#two}}"),
    ],
)
def test_absent_features_are_negated(find, text, expected):
    assert "; ".join(map(drawn, find(text))) == expected


def test_a_word_that_often_heads_phrases_can_still_be_a_listed_adjective():
    sentence = document("with/IN front/JJ and/CC rear/JJ gardens/NNS").sentences[0]
    sentence[1].classes = "nva"
    assert repaired_tags(sentence, {"front": Role(50, 47)}) == ["IN", "JJ", "CC", "JJ", "NNS"]
    assert repaired_tags(sentence[:2], {"front": Role(50, 47)}) == ["IN", "NN"]


def test_the_contracts_example_in_every_field(find):
    [aspect] = find("Victorian two bedroom mid terrace property")
    assert (aspect.label, aspect.start, aspect.end, aspect.term.text) == ("PROPERTY", 0, 42, "property")
    assert aspect.pattern == "<{JJ, BEDROOM, mid terrace}, property>"
    assert aspect.modifiers[1].aspect.modifiers[0].value == 2


def test_a_term_takes_in_the_words_of_a_fixed_name(find):
    assert [aspect.term.text for aspect in find("A large living room and a new kitchen")] == [
        "living room",
        "kitchen",
    ]


def test_a_measure_is_a_qualifier_with_a_value_and_a_unit(find):
    [modifier] = find("A 120x60x75cm desk")[0].modifiers
    assert (modifier.type, modifier.value, modifier.unit) == ("qualifier", (120, 60, 75), "cm")


def test_the_generic_grammar_answers_before_anything_is_learned(find):
    aspects = find("A three door wardrobe with a large mirror, cash only", DomainModel.blank())
    assert list(map(drawn, aspects)) == ["wardrobe{door{#three}}", "mirror{large}"]


def test_the_minimum_score_lets_doubtful_nouns_in(find, homes_model):
    aspects = find("A large garden for buyers", homes_model.domains["realestate"], min_score=0)
    assert [(aspect.label, aspect.score > 0.5) for aspect in aspects] == [("GARDEN", True), ("BUYER", False)]


def test_a_long_run_of_modifiers_is_cut_to_the_limit(find):
    assert [len(aspect.modifiers) for aspect in find("large " * 30 + "garden")] == [11]


def test_spellings_share_a_label_and_different_words_never_do():
    uses = {
        "garage": 90,
        "garbage": 2,
        "bedroom": 90,
        "bedrom": 2,
        "place": 90,
        "plaice": 1,
        "stay": 90,
        "satay": 1,
    }
    uses |= {"en-suite": 9, "ensuite": 4, "colour": 9, "color": 3, "tour": 9, "tor": 1}
    assert spelling_variants(uses, {"plaice"}) == {
        "bedrom": "bedroom",
        "ensuite": "en-suite",
        "color": "colour",
    }


def test_short_forms_are_read_from_what_they_qualify():
    nested = {
        (word, "flat"): count for word, count in (("bedroom", 90), ("bed", 40), ("br", 9), ("bathroom", 20))
    }
    nested |= {("room", "flat"): 9, ("seat", "sofa"): 9, ("seatbelt", "car"): 9}
    assert counted_abbreviations(nested) == {"bed": "bedroom", "br": "bedroom"}


def test_reviews_are_told_from_private_sellers_and_judge_the_price():
    assert evaluativeness({"i": 4000, "was": 1500, "other": 94_500}) == 1
    assert evaluativeness({"i": 4000, "was": 300, "other": 95_700}) == 0
    price = Usage(uses=300, described=150)
    assert head_odds("price", price, 100_000, 0) < 0 < head_odds("price", price, 100_000, 1)
