"""The terminologist's commands, on the real English and French pipelines."""

import csv
import io
import json

import pytest
from typer.testing import CliRunner

import aspectmodels
from aspectmodels import AspectError
from aspectstream.cli.main import app

SENTENCES = [
    ("The bank raised its rates.", True),
    ("A bank cut the rates again.", True),
    ("Rates at this bank are low.", True),
    ("The river bank is muddy.", False),
    ("We sat on the bank of a river.", False),
    ("A river flooded its bank.", False),
]
FRENCH = [
    ("Le cheval marche au pas dans le manège.", True),
    ("Il faut travailler au pas avant le trot.", True),
    ("Le cavalier ne tire pas sur les rênes.", False),
    ("Elle ne veut pas de selle neuve.", False),
]


def labels(sentences, word, **fields):
    for number, (text, is_term) in enumerate(sentences):
        start = text.index(word)
        yield {
            "id": number,
            "text": text,
            "start": start,
            "end": start + len(word),
            "label": is_term,
            **fields,
        }


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def terms(*args):
    return CliRunner().invoke(app, ["terms", *map(str, args)], catch_exceptions=False)


@pytest.fixture
def banks(tmp_path):
    return write(tmp_path / "banks.jsonl", labels(SENTENCES, "bank"))


def test_list_prints_a_table_and_names_contradictory_labels(tmp_path):
    done = terms("list", write(tmp_path / "l.jsonl", labels([*SENTENCES, (SENTENCES[0][0], False)], "bank")))
    header, row = (line.split() for line in done.stdout.splitlines())
    assert header[:7] == ["domain", "term", "basis", "frequency", "positives", "degree", "category"]
    assert row[:7] == ["default", "bank", "labels", "7", "3", "0.4286", "ambiguous"]
    assert "The labels 0, 6 disagree on 'bank'" in done.stderr


def test_show_gives_hypotheses_with_their_generators(banks):
    rows = json.loads(terms("show", "Bank", banks, "--format", "json").stdout)
    assert [(row["class"], row["support"], row["attributes"], row["generators"]) for row in rows] == [
        ("T+", 3, ["bank", "rate"], [["rate"]]),
        ("T-", 3, ["bank", "river"], [["river"]]),
    ]


def test_a_model_shows_its_weights_and_its_csv_holds_no_formula(tmp_path):
    aspectmodels.learn((), labels(SENTENCES, "bank", term="=bank")).save(tmp_path / "m")
    done = terms("show", "=bank", "--model", tmp_path / "m", "--top", 3, "--format", "csv")
    *_, plus, _, _, minus = csv.DictReader(io.StringIO(done.stdout.lstrip("\ufeff")))
    assert float(plus["weight"]) > 0 > float(minus["weight"])
    assert (plus["attributes"], minus["attributes"]) == ("'=bank, rate", "'=bank, river")


def test_evaluate_reports_each_class_and_the_total(banks):
    done = terms("evaluate", banks, "--preset", "paper", "--format", "json")
    assert [(row["class"], row["examples"], row["f1"]) for row in json.loads(done.stdout)] == [
        ("T+", 3, 1.0),
        ("T-", 3, 1.0),
    ]
    assert "6 folds, 6 occurrences, 100.0% decided" in done.stderr


def test_french_is_validated():
    model = aspectmodels.learn((), labels(FRENCH, "pas", lang="fr"))
    texts = ["La jument revient au pas dans la carrière.", "Je ne vois pas le juge."]
    events = aspectmodels.validate([{"text": text, "lang": "fr"} for text in texts], model)
    assert [[v.verdict for v in event.validations] for event in events] == [["term"], ["non_term"]]


def test_mistakes_name_their_remedy(banks):
    with pytest.raises(AspectError, match="or a model with --model"):
        terms("list")
    with pytest.raises(AspectError, match="no candidate 'loan'"):
        terms("show", "loan", banks)
