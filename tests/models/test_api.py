import gc
import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.models.tagged import drawn, spans
from tests.models.text.test_tokenizer import noisy_text

import aspectmodels
from aspectmodels import AspectError, BadRecordError, batches, learning
from aspectmodels.core import counts
from aspectmodels.core.records import Listing, parse_listing
from aspectmodels.pipeline import Extractor
from aspectmodels.vocabulary import diff, vocabulary

tables = st.dictionaries(st.sampled_from("abcde"), st.integers(1, 9))


@given(tables, tables)
def test_add_then_subtract_is_the_identity_and_merging_commutes(first, second):
    total = dict(first)
    counts.add(total, second)
    assert total == counts.merge(second, first)
    counts.add(total, second, -1)
    assert total == first


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_neither_order_nor_retracted_listings_change_the_model(homes, analyser, preset):
    kept = homes[:120]
    learned = aspectmodels.learn(kept, preset=preset).domains["realestate"]
    listings = [parse_listing(home) for home in homes[:150]]
    parts = learning.count_listings(analyser, listings, learned.orthography, preset)
    total = counts.merge(*random.Random(1).sample(parts, len(parts)))
    counts.add(total, counts.merge(*parts[120:]), -1)
    assert learning.induce(total, preset=preset).digest == learned.digest
    assert learning.induce(counts.merge(*parts), preset=preset).digest != learned.digest


def test_the_stream_counts_what_learn_counts(homes, homes_model, analyser):
    model = homes_model.domains["realestate"]
    listings = [parse_listing(home) for home in homes[:50]]
    outcomes = Extractor(model, analyser, version=1).process(listings)
    assert [o.counts for o in outcomes] == learning.count_listings(
        analyser, listings, model.orthography, "default"
    )


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_induction_and_extraction_leave_nothing_for_the_garbage_collector(homes, analyser, preset):
    labels = [
        {"domain": "realestate", "text": "A small garden", "start": 8, "end": 14, "label": True},
        {"domain": "realestate", "text": "They garden daily", "start": 5, "end": 11, "label": False},
    ]
    model = aspectmodels.learn(homes[:200], labels, preset=preset).domains["realestate"]
    listings = [parse_listing(home) for home in homes[:200]]
    Extractor(model, analyser, version=1).process(listings)  # libraries make cycles as they load their data
    gc.collect()
    gc.disable()
    try:
        outcomes = Extractor(model, analyser, version=1).process(listings)
        assert gc.collect() == 0
        learning.induce(counts.merge(*(outcome.counts for outcome in outcomes)), preset=preset)
        assert gc.collect() == 0
    finally:
        gc.enable()
    assert any(v.basis == "labels" for outcome in outcomes for v in outcome.terms.validations)


def test_several_processes_give_the_same_model_and_events(homes, homes_model, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_RECORDS", 20)
    assert aspectmodels.learn(reversed(homes), jobs=2).to_bytes() == homes_model.to_bytes()
    assert list(aspectmodels.extract(homes, homes_model, jobs=2)) == list(
        aspectmodels.extract(homes, homes_model)
    )


def test_calls_from_several_threads_share_one_pipeline_and_give_the_same_events(homes, monkeypatch):
    models = [aspectmodels.learn(homes[:20], preset=preset) for preset in ("default", "paper")] * 4
    monkeypatch.delattr("spacy.load")

    def events(model):
        return [*aspectmodels.extract(homes[20:40], model), *aspectmodels.validate(homes[20:40], model)]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(events, models)) == list(map(events, models[:2])) * 4


@pytest.fixture(scope="module")
def extractors(homes, homes_model, analyser):
    paper = aspectmodels.learn(homes[:200], preset="paper")
    return [
        Extractor(m.domains["realestate"], analyser, version=1, min_score=0) for m in (homes_model, paper)
    ]


@settings(max_examples=250, derandomize=True, deadline=None)
@given(
    st.lists(
        noisy_text | st.sampled_from(["no", "the garden is", "Colour:", "large", "2 bed flat"]), max_size=5
    )
)
def test_every_span_slices_to_its_text_and_any_counts_induce(extractors, pieces):
    text = " ".join(pieces)
    for extractor, preset in zip(extractors, ("default", "paper"), strict=True):
        [outcome] = extractor.process([Listing(1, text)])
        for span in (*spans(outcome.aspects.aspects), *outcome.terms.validations):
            assert text[span.start : span.end] == span.text != ""
        assert learning.induce(outcome.counts, preset=preset).listings == 1


def test_three_lines_of_python():
    model = aspectmodels.learn(["A two bedroom house with a large garden."])
    [event] = aspectmodels.extract(["Three bedroom house"], model)
    assert list(map(drawn, event.aspects)) == ["house{bedroom{#three}}"]
    [event] = aspectmodels.validate(
        ["A garden, a garden and a house"], aspectmodels.learn(["A garden", "The garden"])
    )
    assert [validation.term for validation in event.validations] == ["garden", "garden"]


def test_each_domain_has_its_own_model_and_the_last_version_of_an_id_counts():
    model = aspectmodels.learn(
        [
            {"id": 1, "text": "A large garden", "domain": "homes"},
            {"id": 2, "text": "A steel frame", "domain": "bikes"},
            {"id": "1", "description": "A sunny balcony", "domain": "homes"},
        ]
    )
    assert {name: (m.listings, list(m.aspects.heads)) for name, m in model.domains.items()} == {
        "bikes": (1, ["frame"]),
        "homes": (1, ["balcony"]),
    }
    [event] = aspectmodels.extract([{"id": 3, "text": "A sail", "domain": "boats", "meta": {"a": 1}}], model)
    assert (event.model.provisional, event.meta, event.aspects[0].label) == (True, {"a": 1}, "SAIL")


def test_an_event_id_depends_on_the_listing_and_the_model_only(homes_model, analyser):
    def event_id(listing, version=1):
        return (
            Extractor(homes_model.domains["realestate"], analyser, version=version)
            .extract([listing])[0]
            .event_id
        )

    listing = Listing("a", "A garden", meta={"x": 1, "y": 2})
    assert event_id(listing) == event_id(Listing("a", "A garden", meta={"y": 2, "x": 1}))
    changed = [
        msgspec.structs.replace(listing, **change)
        for change in ({"id": "b"}, {"text": "A shed"}, {"meta": 1})
    ]
    assert len({event_id(listing), event_id(listing, 2), *map(event_id, changed)}) == 5


def test_a_language_without_aspects_gets_an_empty_event_that_says_why(homes_model, analyser):
    extractor = Extractor(homes_model.domains["realestate"], analyser, version=1)
    french, english = extractor.extract([Listing(1, "Un grand jardin", lang="fr"), Listing(2, "A garden")])
    assert (french.aspects, english.note) == ((), None)
    assert "English only" in french.note


def test_the_vocabulary_is_ranked_and_a_diff_names_what_changed(homes_model):
    entries = vocabulary(homes_model.domains["realestate"])
    assert [entry.count for entry in entries] == sorted((entry.count for entry in entries), reverse=True)
    bedroom = next(entry for entry in entries if entry.label == "BEDROOM")
    assert {2, 3} <= {value.value for value in bedroom.values}
    assert "<{CD}, bedroom>" in [pattern.text for pattern in bedroom.patterns]
    old, new = (
        aspectmodels.learn([f"A garden with a {thing}"] * 2).domains["default"] for thing in ("shed", "pond")
    )
    changes = ["POND", "SHED", "<{}, pond>", "<{}, shed>", "pond (boolean)", "shed (boolean)"]
    assert msgspec.structs.astuple(diff(old, new)) == tuple((change,) for change in changes)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: aspectmodels.learn([]), AspectError, "at least one listing"),
        (lambda: aspectmodels.learn("a flat"), AspectError, "as a list"),
        (lambda: aspectmodels.learn(["a flat"], preset="best"), AspectError, '"default" or "paper"'),
        (
            lambda: aspectmodels.learn(["a flat", {"id": 1}]),
            BadRecordError,
            "Listing 1: The record has no text",
        ),
        (lambda: aspectmodels.extract([], aspectmodels.Model({}), min_score=50), AspectError, "from 0 to 1"),
    ],
)
def test_mistakes_name_their_remedy(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_the_example_in_the_docs_prints_what_they_show(capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    code, output = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out == output


def test_processing_without_counts_gives_the_same_events(homes_model, analyser):
    extractor = Extractor(homes_model.domains["realestate"], analyser, version=1)
    listings = [Listing(1, "A bright flat with a large garden. Park your car in the garage.")]
    [whole], [bare] = extractor.process(listings), extractor.process(listings, counted=False)
    assert whole.counts
    assert (bare.counts, bare.heads, bare.unknown_heads) == ({}, 0, 0)
    assert (bare.aspects, bare.terms) == (whole.aspects, whole.terms)
