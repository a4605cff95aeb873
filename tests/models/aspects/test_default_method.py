"""What the default preset makes of hard text, with a model of the bundled sample."""

import numpy as np
import pytest
from tests.models.tagged import drawn

from aspectmodels.aspects.decoding import MAX_SIDE_TOKENS, decode_phrases
from aspectmodels.core.records import Listing
from aspectmodels.network.heads import Role
from aspectmodels.pipeline import Extractor, first_reading
from aspectmodels.storage.model import DomainModel
from aspectmodels.text.en.plurals import singular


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
        ("2x dining chairs and 4 x stools", "chairs{#2, dining}; stools{#4}"),
        ("A bright three bedroom, 4th floor apartment", "apartment{bright, bedroom{#three}, 4th floor}"),
        ("This one comes with a balcony", "balcony"),
        ("A new boiler was fitted in the spring", "boiler{new}"),
        ("It has a wood panelled hallway", "hallway{wood panelled}"),
        ("A large garden", "garden{large}"),
        ("a new garden.", "garden{new}"),
        ("Bedrooms: 3", "bedrooms{#3}"),
        ("Kitchen: oven, dishwasher", "kitchen; oven; dishwasher"),
        ("A 42 mm bracelet and a 2019 boiler", "bracelet{42 mm}; boiler{2019}"),
        ("A router with a 5G antenna", "router; antenna{5g}"),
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


def test_the_reader_answers_before_anything_is_learned(find):
    aspects = find("A three door wardrobe with a large mirror, cash only", DomainModel.blank())
    assert list(map(drawn, aspects)) == ["wardrobe{door{#three}}", "mirror{large}"]


def test_a_lower_minimum_score_adds_doubtful_aspects_and_changes_none(find, homes, homes_model):
    text, model = " ".join(row["text"] for row in homes[:30]), homes_model.domains["realestate"]
    usual, doubtful = find(text, model), find(text, model, min_score=0)
    assert len(doubtful) > len(usual)
    assert tuple(aspect for aspect in doubtful if aspect.score >= 0.5) == usual


def test_a_long_run_of_modifiers_is_cut_to_the_limit(homes_model):
    odds = np.eye(len(Role))[:, [Role.QUALIFIER] * 90 + [Role.HEAD]]
    [phrase] = decode_phrases(first_reading(["large " * 90 + "garden"]), odds)
    assert len(phrase.roles) == MAX_SIDE_TOKENS + 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Samsung 55" LED TV', 'tv{samsung, 55", led}'),
        ("Sony Blu-ray player", "player{sony, blu-ray}"),
        ("Watch with a blue face and luminous hands", "watch; face{blue}; hands{luminous}"),
        ("Comes with a 2 TB hard drive and a quiet fan", "drive{2 tb, hard}; fan{quiet}"),
    ],
)
def test_a_domain_that_nothing_is_known_of(find, text, expected):
    assert "; ".join(map(drawn, find(text, DomainModel.blank()))) == expected


def test_an_event_names_the_induced_pattern_or_says_that_none_matched(find, homes_model):
    induced = {str(scored.pattern) for scored in homes_model.domains["realestate"].aspects.patterns}
    garden, gazebo = find("A large garden with an octagonal gazebo")
    assert garden.pattern in induced and garden.pattern.endswith("garden>")
    assert gazebo.pattern == "none"


def test_a_fixed_name_is_its_own_thing_in_one_spelling(find):
    aspects = find("A living room, a large room, a sun roof and two sunroofs")
    assert [(aspect.label, aspect.name) for aspect in aspects] == [
        ("ROOM", "living room"),
        ("ROOM", "room"),
        ("ROOF", "sunroof"),
        ("SUNROOF", "sunroof"),
    ]


def test_a_word_has_one_singular_whatever_its_sentence():
    plurals = "tvs=tv shelves=shelf boxes=box glazes=glaze batteries=battery feet=foot en-suites=en-suite"
    pairs = [pair.split("=") for pair in plurals.split()]
    assert [[word, singular(word)] for word, _ in pairs] == pairs
    singulars = ["lens", "gas", "glass", "chassis", "hummus", "canvas", "series"]
    assert list(map(singular, singulars)) == singulars


@pytest.mark.parametrize(
    "text",
    [
        "Vendo coche en buen estado, todo le funciona bien",
        "Bel appartement lumineux avec balcon. Cave.",
        "Schöne helle Wohnung mit Balkon und Garten",
        "Продам квартиру в центре",
        "出售二手车",
    ],
)
def test_text_that_is_not_english_gets_an_empty_event_that_says_so(homes_model, analyser, text):
    [outcome] = Extractor(homes_model.domains["realestate"], analyser, version=1).process([Listing(1, text)])
    assert (outcome.aspects.aspects, outcome.heads) == ((), 0)
    assert "another language" in outcome.aspects.note


def test_of_a_listing_in_two_languages_the_english_is_read(find):
    text = "Sunny flat with a balcony.\nPiso soleado con balcón, muy cerca de la playa y del centro."
    assert list(map(drawn, find(text))) == ["flat{sunny}", "balcony"]
    assert [aspect.label for aspect in find("Casa del Mar villa with a pool")] == ["VILLA", "POOL"]
