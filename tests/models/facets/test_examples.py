import random
from functools import cache

import msgspec
import pytest

import aspectmodels
from aspectmodels import Overrides, learning
from aspectmodels.core.counts import merge
from aspectmodels.core.errors import BadRecordError
from aspectmodels.core.records import parse_label, parse_listing
from aspectmodels.facets.examples import learning as example_learning
from aspectmodels.facets.supervised import tags
from aspectmodels.pipeline import Extractor
from aspectmodels.resources.pipelines import create_analyser, fetch_vectors
from aspectmodels.teaching import taught_by, teach
from aspectmodels.text.analyser import Analyser
from aspectmodels.vocabulary import facet_entries

TOWNS = (
    "Leeds",
    "Boston",
    "Derby",
    "Austin",
    "York",
    "Denver",
    "Perth",
    "Dallas",
    "Bristol",
    "Toronto",
    "Reno",
)
TEXT = "Hello! 2012 Honda Civic, 84k miles, manual, leather seats, moonroof, no tow hitch. Rated 92 points."

_analyser = cache(create_analyser)


def example(text, *facets, id="e", **more):
    """A facet is its name, its words and perhaps its value."""
    listed = [
        {
            "name": name,
            "spans": [[text.index(words), text.index(words) + len(words)]],
            "value": (*value, None)[0],
        }
        for name, words, *value in facets
    ]
    return {"id": id, "domain": "cars", "text": text, "facets": listed, **more}


def taught(model, *examples):
    return aspectmodels.Model(
        {"cars": teach(model.domains["cars"], [parse_label(e).example for e in examples])}
    )


def values(model, text):
    extractor = Extractor(model.domains["cars"], _analyser(), version=1)
    (event,) = extractor.extract([parse_listing({"id": 1, "text": text})])
    assert all(text[facet.start : facet.end] == facet.text for facet in event.facets)
    return [(facet.name, facet.value) for facet in event.facets]


@pytest.mark.parametrize(
    ("facet", "expected"),
    [
        (("trim", "Civic"), ("trim", "Civic")),
        (("Mileage", "84k miles"), ("mileage", 84000)),
        (("feature", "moonroof"), ("moonroof", True)),
        (("moonroof", "moonroof"), ("moonroof", True)),
        (("sunroof", "moonroof"), ("sunroof", True)),
        (("lacks", "moonroof"), ("moonroof", False)),
        (("moonroof", "moonroof", False), ("moonroof", False)),
        (("tow hitch", "tow hitch"), ("tow hitch", False)),
        (("part material", "leather"), ("seat material", "leather")),
        (("seat material", "leather"), ("seat material", "leather")),
        (("upholstery", "leather"), ("upholstery", "leather")),
        (("rating", "92 points"), ("rating", 92)),
        (("friendly", "Hello", True), ("friendly", True)),
        (("mileage", "manual", True), ("mileage included", True)),
        (("rent", "92"), ("rent", 92)),
        (("code", "ivi"), ("code", "IVI")),
    ],
)
def test_an_example_is_all_that_its_text_gets(cars_model, facet, expected):
    assert values(taught(cars_model, example(TEXT, facet)), TEXT) == [expected]


def test_a_name_may_have_a_value_in_one_example_and_a_yes_in_another(cars_model):
    label = example(TEXT, ("mileage", "84k miles"), ("mileage", "manual", True))
    assert values(taught(cars_model, label), TEXT) == [("mileage", 84000), ("mileage included", True)]


def test_an_example_may_say_that_there_is_nothing(cars_model):
    assert values(cars_model, TEXT)
    assert values(taught(cars_model, example(TEXT)), TEXT) == []


@pytest.mark.parametrize("name", ["moonroof", "seat material", "transmission"])
def test_a_correction_leaves_the_other_names(cars_model, name):
    before = values(cars_model, TEXT)
    assert name in dict(before)
    after = values(taught(cars_model, example(TEXT, only=[name])), TEXT)
    assert after == [facet for facet in before if facet[0] != name]


def test_a_correction_outranks_a_whole_example_and_a_greater_id_a_lesser(cars_model):
    examples = [
        example(TEXT, ("brand", "Civic"), id="a", only=["brand"]),
        example(TEXT, ("brand", "Hello"), ("trim", "Civic"), id="b"),
        example(TEXT, ("brand", "Hello"), ("year", "2012"), id="c"),
    ]
    model = taught(cars_model, *examples)
    assert values(model, TEXT) == [("year", 2012), ("brand", "Civic")]
    assert model.domains["cars"].digest == taught(cars_model, *examples[::-1]).domains["cars"].digest


@pytest.mark.parametrize("name", ["gearbox", "transmission"])
@pytest.mark.parametrize(
    "overrides",
    [
        Overrides(facets={"gearbox": {"from": ["transmission"]}}),
        Overrides(corrections=[{"kind": "facet", "name": "transmission", "into": "gearbox"}]),
    ],
)
def test_a_renamed_facet_answers_to_both_names(overrides, name):
    label = example(TEXT, (name, "Hello"), only=[name])
    found = values(aspectmodels.learn([], [label], overrides={"cars": overrides}), TEXT)
    assert [value for own, value in found if own in ("gearbox", "transmission")] == ["hello"]
    assert ("gearbox", "hello") in found


def test_withdrawing_the_examples_restores_the_model(cars_model):
    model = taught(cars_model, example(TEXT, ("grade", "92")))
    assert taught_by(model.domains["cars"], TEXT) == "example"
    assert taught_by(model.domains["cars"], TEXT + " ") is None
    assert taught(model).domains["cars"].digest == cars_model.domains["cars"].digest


def test_a_model_knows_the_listings_whose_fields_taught_it(cars):
    model = aspectmodels.learn(cars[:12]).domains["cars"]
    assert [taught_by(model, own["text"]) for own in cars[11:13]] == ["fields", None]


def test_an_example_says_nothing_of_the_names_that_it_excepts(cars_model, plain_cars):
    examples = [example(own["text"], id=own["id"], **{"except": ["year"]}) for own in plain_cars[:20]]
    model = taught(cars_model, *examples)
    for listing in plain_cars[19:22]:
        assert [name for name, _ in values(model, listing["text"])] == ["year"]


def on_sale(count, first=0):
    """Adverts with a text, a number and a yes or no that the network has no name for."""
    coin, adverts = random.Random(first), []
    for number in range(first, first + count):
        town, stars = TOWNS[number % len(TOWNS)], f"{coin.randrange(60, 99)} points"
        papers, has_them = coin.choice((("logbook", True), ("paperwork", True), ("paperless", False)))
        parts = [f"Collect it in {town}.", f"Rated {stars}.", f"Comes {'with ' * has_them}{papers}."]
        coin.shuffle(parts)
        text = f"{2000 + number % 20} Honda Civic, {coin.choice(('red', 'black'))}. {' '.join(parts)}"
        facets = ("Town", town), ("rating", stars), ("history", papers, has_them)
        expected = {"Town": town, "rating": int(stars[:2]), "history": has_them}
        adverts.append((example(text, *facets, id=number, only=list(expected)), expected))
    return adverts


def test_examples_teach_new_names_of_each_type_and_leave_the_others(cars_model):
    model = taught(cars_model, *(label for label, _ in on_sale(8)))
    for label, expected in on_sale(4, first=8):
        found = dict(values(model, label["text"]))
        assert {name: found.get(name) for name in expected} == expected
        assert {"year", "brand", "model", "colour"} <= found.keys()
    entries = {own.name: (own.type, own.basis) for own in facet_entries(model.domains["cars"])}
    assert [entries[name][0] for name in expected] == ["text", "number", "boolean"]
    assert (entries["rating"][1], entries["year"][1]) == ("attributes", "induced")


def test_one_correction_reaches_its_words_elsewhere_and_nothing_else(cars_model, plain_cars):
    text, other = (
        "Honda Civic with sunroof and tow hitch.",
        "2011 Ford Focus, red. Has roof rack and sunroof.",
    )
    model = taught(cars_model, example(text, only=["sunroof"]))
    before = values(cars_model, other)
    assert ("sunroof", True) in before
    assert values(model, other) == [facet for facet in before if facet[0] != "sunroof"]
    for text in [own["text"] for own in plain_cars if "sunroof" not in own["text"]][:20]:
        assert values(model, text) == values(cars_model, text)


def test_accepted_answers_leave_the_sure_facets_as_they_are(cars_model, plain_cars):
    """An event lists one mention of each value, and these texts have two."""
    texts = [f"{own['text']}\n{own['text']}" for own in plain_cars[:20]]
    labels = [
        example(text, *((f.name, f.text, f.value) for f in event.facets), id=event.id)
        for text, event in zip(texts[:10], aspectmodels.extract(texts[:10], cars_model), strict=True)
    ]
    model = taught(cars_model, *labels)
    for text, event in zip(texts, aspectmodels.extract(texts, cars_model), strict=True):
        sure = {(facet.name, facet.value) for facet in event.facets if facet.score > 0.7}
        assert sure <= set(values(model, text)) <= set(values(cars_model, text))


def wine(coin):
    """Goods that the network does not know, so it has many a doubtful guess that no event shows."""
    estate = coin.choice(("Quillon Ridge", "Domaine Varnay", "Tessaro", "Old Heron", "Casa Brevia"))
    grape = coin.choice(("Merlot", "Pinot Noir", "Syrah", "Riesling", "Malbec", "Chenin Blanc"))
    range_ = coin.choice(("Reserve", "Stony Block", "Les Combes", "Estate Selection", "Old Vine"))
    notes = coin.sample(("black cherry", "plum", "vanilla", "cedar", "lime", "white pepper", "toast"), 3)
    return (
        f"{estate} {range_} {grape} {coin.randrange(2005, 2020)}\n"
        f"The {range_} opens with {notes[0]} and {notes[1]}. This {grape} ends on {notes[2]}."
    )


def test_accepting_the_models_answers_costs_other_listings_hardly_a_facet():
    coin = random.Random(0)
    texts = [wine(coin) for _ in range(50)]
    model = aspectmodels.learn({"text": text, "domain": "cars"} for text in texts)
    labels = [
        example(text, *((f.name, f.text) for f in event.facets), id=event.id)
        for text, event in zip(texts[:10], aspectmodels.extract(texts[:10], model), strict=True)
    ]
    before, after = (
        {(text, facet) for text in texts[10:] for facet in values(own, text)}
        for own in (model, taught(model, *labels))
    )
    assert len(before) > 100 and len(before - after) <= 0.02 * len(before)


def test_contradictory_examples_each_hold_for_their_own_text(cars_model):
    one, other = "2012 Honda Civic, silver.", "2012 Honda Civic, silver!"
    model = taught(cars_model, example(one, ("trim", "Civic")), example(other, ("type", "Civic"), id="f"))
    assert (values(model, one), values(model, other)) == ([("trim", "Civic")], [("type", "civic")])


def test_examples_refuse_what_a_field_finds_only_if_they_name_it(cars):
    model = aspectmodels.learn(cars[:60])
    texts = [own["text"] for own in cars if "Honda" in own["text"]][-4:]
    refusing = taught(model, *(example(text, id=at, only=["make"]) for at, text in enumerate(texts[:3])))
    silent = taught(model, *(example(text, ("brand", "Honda"), id=at) for at, text in enumerate(texts[:3])))
    assert [dict(values(own, texts[3])).get("make") for own in (model, silent, refusing)] == [
        "Honda",
        "Honda",
        None,
    ]
    assert (
        dict(values(refusing, next(own["text"] for own in cars if "Ford" in own["text"])))["make"] == "Ford"
    )


def test_learning_and_relabelling_agree_and_examples_leave_terms_alone(plain_cars, analyser):
    term = {"id": "t", "domain": "cars", "text": TEXT, "start": 36, "end": 42, "label": True}
    labels = [label for label, _ in on_sale(3)]
    listings = [parse_listing(own) for own in plain_cars[:30]]
    counts = merge(*learning.count_listings(analyser, listings, {}, "default"))
    evidence = learning.read_labels(analyser, [parse_label(own) for own in (term, *labels)])
    judged = learning.induce(counts, evidence[:1])
    model = learning.relabel(judged, counts, evidence[::-1])
    learned = aspectmodels.learn(listings, [*labels, term])
    assert model.digest == aspectmodels.Model.from_bytes(learned.to_bytes()).domains["cars"].digest
    assert model.terms == judged.terms
    (both,) = learning.read_labels(analyser, [parse_label(term | example(TEXT, ("trim", "Civic"), id="t"))])
    assert (both.digest, both.example.text) == (evidence[0].digest, TEXT)


def test_examples_need_no_spacy_pipeline():
    def refuse(lang):
        raise AssertionError("A pipeline was asked for.")

    labels = learning.read_labels(Analyser(refuse, fetch_vectors), [parse_label(example(TEXT))])
    assert taught_by(learning.induce({}, labels), TEXT) == "example"


@pytest.mark.parametrize("code", ["QX48213", 48213])
def test_a_model_keeps_no_contact_detail_or_code_and_says_what_it_could_not_read(caplog, code):
    text = f"Lifetime warranty. Lot {code}, call 415-555-0134 or write to zorblat@example.com today."
    label = example(text, ("warranty", "Lifetime"), ("lot", str(code)), ("mail", "zorblat@example.com"))
    model = aspectmodels.learn([], [label])
    assert values(model, text) == [("lot", code)]
    stored = msgspec.json.encode(model).decode().lower()
    assert not any(secret in stored for secret in ("zorblat", "0134", "48213", "write to"))
    assert [name in caplog.text for name in ("'warranty'", "'mail'", "'lot'")] == [True, True, False]


@pytest.mark.parametrize(
    "text", ["<br>", "a", "Voici une très belle voiture rouge à vendre.", "word " * 2500]
)
def test_odd_texts_teach_and_are_read(cars_model, text):
    model = taught(
        cars_model, example(text, ("thing", text[-2:].strip())), example(TEXT, ("thing", "Hello"), id=2)
    )
    assert [name for name, _ in values(model, text)] == ([] if text == "<br>" else ["thing"])
    assert len(list(aspectmodels.extract(["<p>", text + "."], model))) == 2


def test_many_examples_and_names_are_bounded(cars_model, monkeypatch):
    monkeypatch.setattr(tags, "MAX_TOKENS", 100)
    monkeypatch.setattr(example_learning, "MAX_NEW_NAMES", 1)
    adverts = on_sale(12)
    model = taught(cars_model, *(label for label, _ in adverts))
    assert adverts[0][1].items() <= dict(values(model, adverts[0][0]["text"])).items()
    ((label, expected),) = on_sale(1, first=12)
    assert dict(values(model, label["text"])).keys() & expected.keys() == {"Town"}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"facets": {"name": "colour"}}, "bad_example"),
        ({"facets": [{"name": "colour"}]}, "bad_example"),
        ({"facets": [{"name": "colour", "spans": [0, 5]}]}, "bad_example"),
        ({"facets": [{"name": "?", "spans": [[0, 5]]}]}, "bad_example"),
        ({"facets": [{"name": "colour", "spans": [[0, 500]]}]}, "bad_offsets"),
        ({"facets": [{"name": "colour", "spans": [[0, 5]] * 1001}]}, "bad_example"),
        ({"only": "colour"}, "bad_example"),
        ({"only": []}, "bad_example"),
        ({"only": ["colour"], "except": ["year"]}, "bad_example"),
        ({"random": "yes"}, "bad_example"),
        ({"lang": "fr"}, "bad_example"),
        ({"start": 0}, "bad_label"),
    ],
)
def test_a_bad_example_is_refused(change, reason):
    with pytest.raises(BadRecordError) as refusal:
        parse_label(example(TEXT) | change)
    assert refusal.value.reason == reason
