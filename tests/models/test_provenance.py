"""A model says what tagged its listings, and an event's id what tagged that listing."""

import spacy

import aspectmodels
from aspectmodels.resources.pipelines import locate_pipeline
from aspectmodels.text.analyser import USUAL_TAGGERS

TEXTS = ["A house with a large garden"]


def test_the_usual_pipelines_are_known_by_their_weights(analyser):
    assert {lang: analyser.signature(lang) for lang in USUAL_TAGGERS} == USUAL_TAGGERS


def test_a_pipeline_of_the_same_name_with_other_weights_is_told_apart(tmp_path, caplog):
    nlp = spacy.load(locate_pipeline("en"), exclude=["parser", "ner", "senter"])
    layer = next(layer for layer in nlp.get_pipe("tagger").model.walk() if layer.has_param("b"))
    layer.set_param("b", layer.get_param("b") + 0.01)
    nlp.to_disk(tmp_path)

    usual, other = (aspectmodels.learn(TEXTS, spacy_model=name) for name in (None, str(tmp_path)))
    stored = aspectmodels.Model.from_bytes(other.to_bytes()).domains["default"].tagger
    assert stored.startswith("en_core_web_sm-3.8.0+") and stored != usual.domains["default"].tagger

    (matched,) = aspectmodels.extract(TEXTS, usual)
    assert not caplog.text
    (mismatched,) = aspectmodels.extract(TEXTS, usual, spacy_model=str(tmp_path))
    assert matched.event_id != mismatched.event_id and f"is applied with {stored}" in caplog.text
