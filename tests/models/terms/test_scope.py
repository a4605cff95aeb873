"""A label decides its own wording and what resembles it. The rest follows all the evidence."""

from collections import Counter

import msgspec
import pytest
from msgspec.structs import replace
from tests.models.terms.tagged import PARTS, REVIEWS, document, label
from tests.models.terms.test_refine import Text

import aspectmodels
from aspectmodels.terms.induction import MIN_SINGLE_LABELS, induce_terms
from aspectmodels.terms.model import Candidate, DomainContext
from aspectmodels.terms.refine import firm_verdicts, refine
from aspectmodels.terms.validator import Validator
from aspectmodels.terms.weighted.uses import MAX_HEAD_START
from aspectmodels.terms.weighted.weak import weak_keys

ORDINARY = ["a wooden/JJ floor", "the floor is warm/JJ", "on the top/JJ floor"]
COUNTS = Counter(
    key
    for text in [*ORDINARY, "a big/JJ park", "you can park/VB here/RB"] * 100
    for key in weak_keys(document(text))
)
CEILING = label("[Floor] to ceiling windows/NNS/window fill/VBP the room", False)
presets = pytest.mark.parametrize("preset", ["paper", "default"])


def unlabelled(parsed):
    """Stands in for the finder: each "floor" is an aspect."""
    text = Text("x")
    text.document = parsed
    return [text.aspect(token.form) for s in parsed.sentences for token in s if token.word == "floor"]


def learned(labels, preset="default", counts=COUNTS):
    return induce_terms(
        counts, labels, ["floor", "park"], preset, find_aspects=lambda parsed: list(map(unlabelled, parsed))
    )


def heads(model, tagged, preset="default"):
    parsed = document(tagged)
    aspects = unlabelled(parsed)
    validations = Validator(model, preset).validate(parsed, aspects)
    firm = firm_verdicts(model, parsed, aspects, validations)
    return [aspect.head.lemma.lower() for aspect in refine(parsed, aspects, *firm)]


def refusals(number):
    return [label(f"the odd{n}/JJ [floor] of thing{n}", False) for n in range(number)]


@presets
def test_one_refusal_decides_what_resembles_it_and_no_more(preset):
    model = learned([CEILING], preset)
    assert heads(model, "Floor to ceiling windows/NNS/window fill/VBP the room", preset) == []
    assert [heads(model, text, preset) for text in ORDINARY] == [["floor"]] * 3


def test_a_collocation_carries_a_label_to_other_sentences():
    assert heads(learned([CEILING]), "with floor to ceiling mirrors/NNS/mirror") == []


@presets
@pytest.mark.parametrize("number", [1, 3, 10, 30])
@pytest.mark.parametrize("others", [[], [label("a marble [floor]", True)]])
def test_a_common_word_outlasts_a_few_dozen_refusals(preset, number, others):
    model = learned([*refusals(number), *others], preset)
    assert [heads(model, text, preset) for text in ORDINARY] == [["floor"]] * 3


def test_enough_varied_refusals_remove_a_word_and_copies_of_one_do_not():
    assert heads(learned(refusals(MAX_HEAD_START + 1)), ORDINARY[0]) == []
    copies = [label(f"[floor] to ceiling thing{n}", False) for n in range(2 * MAX_HEAD_START)]
    assert heads(learned(copies), ORDINARY[0]) == ["floor"]


def test_a_rare_word_goes_with_few_refusals():
    assert heads(learned(refusals(3), counts=Counter(weak_keys(document(ORDINARY[0])))), ORDINARY[1]) == []


@pytest.mark.parametrize("number", [1, 10])
def test_single_refusals_beside_whole_texts_do_not_condemn_a_word(number):
    whole = [*REVIEWS, label("the [floor] is great/JJ")]
    assert heads(learned([*whole, *refusals(number)]), "the floor is poor/JJ") == ["floor"]


def judged(labels, tagged="located/VBN near the park in London/NNP | you can park/VB your car by the floor"):
    parsed = document(tagged)
    return [
        (v.text, v.verdict)
        for v in Validator(learned(labels), "default").validate(parsed, unlabelled(parsed))
    ]


@pytest.mark.parametrize("number", [28, MIN_SINGLE_LABELS])
@pytest.mark.parametrize("listed", [PARTS[:2], PARTS], ids=["few terms", "many terms"])
def test_one_whole_text_beside_single_labels_leaves_other_words_as_they_were(number, listed):
    singles = [label(f"a big/JJ [thing{n}]", n % 7 > 0) for n in range(number)]
    whole = label(" | ".join(f"my/PRP$ boss likes/VBZ the [{part}]" for part in listed))
    assert judged([*singles, whole]) == judged(singles) != []
    assert judged([*singles, whole], f"a new/JJ {listed[0]} | my/PRP$ boss likes/VBZ the {listed[0]}")[
        -1
    ] == (listed[0], "term")


def test_whole_texts_leave_single_labels_their_say():
    singles = [label(f"a kind{n}/JJ [park]", True) for n in range(10)]
    assert learned([*singles, *REVIEWS]).domain == learned(REVIEWS).domain is not None
    assert heads(learned([*singles, *REVIEWS]), "near/IN park/NN") == ["park"]


@pytest.mark.parametrize("number", [1, 30])
def test_labels_on_a_mistagged_noun_make_no_aspect_of_the_verb(number):
    model = learned([label(f"minutes to [park/VB] and thing{n}", True) for n in range(number)])
    assert heads(model, "minutes to park/VB and thing0") == ["park"]
    assert heads(model, "you can park/VB your car") == []


def test_a_few_labels_bring_in_a_noun_that_the_finder_misses():
    labels = [label(f"a kind{n}/JJ [park]", True) for n in range(10)]
    assert heads(learned(labels[:1]), "the quiet/JJ park") == []
    assert heads(learned(labels), "the quiet/JJ park") == ["park"]


@presets
def test_a_model_that_counted_no_uses_keeps_the_word_too(preset):
    model = learned([CEILING], preset)
    floor = replace(model.labelled["floor"], uses={}, collocations={}, strict=False)
    model = replace(model, labelled={"floor": floor})
    assert heads(model, "Floor to ceiling windows/NNS/window fill/VBP the room", preset) == []
    assert heads(model, ORDINARY[0], preset) == ["floor"]


@pytest.mark.parametrize(
    ("stored", "kind"),
    [
        (b'{"positives":1,"negatives":0}', Candidate),
        (b'{"patterns":{},"degrees":{},"discovers":false,"fingerprint":"f"}', DomainContext),
    ],
)
def test_an_earlier_model_keeps_its_bytes(stored, kind):
    assert msgspec.json.encode(msgspec.json.decode(stored, type=kind)) == stored


def test_one_label_leaves_the_floors_of_real_listings(homes, homes_model, find):
    text = "Floor to ceiling windows fill the room"
    refusal = {"domain": "realestate", "text": text, "start": 0, "end": 5, "label": False}
    model = aspectmodels.learn(homes, [refusal])

    def floors(model):
        return sum(a.head.lemma == "floor" for e in aspectmodels.extract(homes, model) for a in e.aspects)

    assert floors(model) >= 0.9 * floors(homes_model) > 0
    assert "floor" not in [aspect.head.lemma for aspect in find(text, model.domains["realestate"])]


def test_a_label_on_a_head_that_spacy_takes_for_an_adjective_teaches_the_noun(homes):
    term = {"id": 1, "text": "A lovely flat with a garden.", "start": 9, "end": 13, "label": True}
    model = aspectmodels.learn(homes, [term | {"domain": "realestate"}])
    texts = "A bright flat on the top floor.", "The garage has a flat roof."
    events = aspectmodels.validate(({"text": text, "domain": "realestate"} for text in texts), model)
    noun, adjective = (own for event in events for own in event.validations if own.term == "flat")
    assert (noun.verdict, noun.basis, noun.hypotheses[0].attributes) == (
        "term",
        "labels",
        ("flat", "pos=NOUN"),
    )
    assert adjective.verdict != "term"
