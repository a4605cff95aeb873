import copy
import os
import random
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from tests.models.terms.tagged import BANKS, REVIEWS, document, label, verdicts

from aspectmodels.core.records import Label, Occurrence
from aspectmodels.terms import induction
from aspectmodels.terms.induction import induce_terms
from aspectmodels.terms.labels.evidence import LabelEvidence, label_evidence
from aspectmodels.terms.model import TermModel
from aspectmodels.terms.reports.summary import candidates, warnings

PARKS = [label("a local/JJ [park]", True), label("you can [park/VB] here/RB", False)]
presets = pytest.mark.parametrize("preset", ["paper", "default"])


def induce(labels, preset="default", previous=None):
    return induce_terms({}, labels, ["bank", "sister"], preset, previous)


@presets
def test_the_order_of_labels_does_not_change_a_byte(preset):
    labels = [*BANKS, *PARKS, *REVIEWS]
    shuffled = random.Random(0).sample(labels, len(labels))
    assert msgspec.json.encode(induce(shuffled, preset)) == msgspec.json.encode(induce(labels, preset))


def encoded_models():
    return msgspec.json.encode(
        [induce([*BANKS, *REVIEWS], p) for p in ("paper", "default")] + [induce(BANKS)]
    )


def test_another_process_with_other_hashes_mines_the_same_bytes():
    script = "from tests.models.terms.test_induction import *; sys.stdout.buffer.write(encoded_models())"
    other = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[3],
        env={**os.environ, "PYTHONHASHSEED": "7"},
        capture_output=True,
        check=True,
    )
    assert other.stdout == encoded_models()


@presets
@pytest.mark.parametrize("others", [PARKS, REVIEWS])
def test_mining_again_equals_mining_from_scratch(preset, others):
    corrected = label("money in the [bank]", False)
    model = induce([*BANKS, *others], preset)
    for labels in ([*BANKS[:3], corrected, *BANKS[4:], *others], [*BANKS[1:], *others], others, BANKS, []):
        model = induce(labels, preset, model)
        assert model == induce(labels, preset)


def test_a_model_of_the_other_preset_is_not_reused():
    assert induce(BANKS, "paper", induce(BANKS)) == induce(BANKS, "paper")


@presets
def test_only_the_touched_candidate_is_mined_again(preset):
    before = induce([*BANKS, *PARKS], preset)
    after = induce([*BANKS[1:], *PARKS], preset, before)
    assert after.labelled["park"] is before.labelled["park"]
    assert after.labelled["bank"].positives == before.labelled["bank"].positives - 1


def test_the_domain_wide_context_is_kept_while_the_labels_stay():
    before = induce(REVIEWS)
    assert before.domain is not None
    assert induce(REVIEWS, previous=before).domain is before.domain


def test_a_few_single_labels_on_many_candidates_make_no_domain_wide_context():
    assert induce([label(f"the [word{n}]", n % 2 == 0) for n in range(40)]).domain is None


@presets
def test_the_model_and_the_evidence_survive_json(preset):
    labels = [*BANKS, *REVIEWS]
    untouched = copy.deepcopy(labels)
    model = induce(labels, preset)
    stored = msgspec.json.decode(msgspec.json.encode(labels), type=list[LabelEvidence])
    assert labels == untouched
    assert induce(stored, preset) == model == msgspec.json.decode(msgspec.json.encode(model), type=TermModel)


def test_evidence_of_the_first_format_is_read():
    stored = (
        '{"id":"x1","group":null,"exhaustive":false,"lang":"en","text":"The banks","sentences":'
        '[[["The",0,3,"DT","DET","the"],["banks",4,9,"NNS","NOUN","bank"]]],'
        '"occurrences":[[4,9,true,null]],"format":1}'
    )
    assert msgspec.json.decode(stored, type=LabelEvidence).judgements == [("bank", 1, 2, True)]


def test_evidence_keeps_only_the_labelled_sentence():
    evidence = label("sunny/JJ day | the [bank] is shut/JJ | go/VB home", True)
    assert (evidence.text, evidence.judgements) == ("the bank is shut", [("bank", 1, 2, True)])


def test_a_label_that_covers_no_token_is_harmless():
    parsed = document("the bank")
    evidence = label_evidence(Label(1, parsed.text + "<br>", (Occurrence(9, 13),)), parsed)
    assert induce([evidence]).labelled == {}


@presets
def test_a_whole_text_makes_unlisted_candidates_negative(preset):
    model = induce([label("my/PRP$ sister likes/VBZ the [screen]"), label("a screen and a cat")], preset)
    counted = {term: (own.positives, own.negatives) for term, own in model.labelled.items()}
    assert counted == {"screen": (1, 1), "sister": (0, 1)}


@presets
def test_contradictory_labels_are_reported_and_break_nothing(preset):
    labels = [*BANKS, label("the blood [bank]", True, name="a"), label("the blood [bank]", False, name="b")]
    [summary] = candidates(induce(labels, preset))
    assert summary.contradictions == (("a", "b"),)
    assert verdicts(labels, "a muddy/JJ river bank", preset)[0].verdict == "non_term"


def test_the_model_says_when_a_budget_bit(monkeypatch):
    mine = induction.minimal_hypotheses
    monkeypatch.setattr(induction, "minimal_hypotheses", lambda *rows: mine(*rows, max_hypotheses=1))
    [warning] = warnings(candidates(induce(BANKS, "paper")))
    assert warning.startswith("Mining 'bank' hit its budget")
