"""`model show` and `model diff` on files, which need no Kafka."""

import csv
import io
import json

import pytest
from tests.e2e.cluster import run_cli

from aspectmodels import learn

HOMES = ["A flat with two large bedrooms and a modern kitchen.", "Three bedrooms and a fitted kitchen."] * 10


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, texts in (("old", HOMES), ("new", HOMES + ["It has a large private garden."] * 10)):
        learn([{"id": n, "text": text, "domain": "=homes"} for n, text in enumerate(texts)], jobs=1).save(
            folder / name
        )
    return folder / "old", folder / "new"


def test_show_ranks_heads_in_every_format(files):
    heads = json.loads(run_cli("model", "show", files[0], "--format", "json").stdout)["=homes"]
    assert [head["label"] for head in heads][:2] == ["BEDROOM", "KITCHEN"]
    rows = list(
        csv.DictReader(
            io.StringIO(run_cli("model", "show", files[0], "--format", "csv").stdout.lstrip("\ufeff"))
        )
    )
    assert (rows[0]["domain"], rows[0]["label"], rows[0]["count"]) == ("'=homes", "BEDROOM", "20")
    table = run_cli("model", "show", files[0], "--top", 1).stdout
    assert "BEDROOM" in table and "large (10)" in table and "KITCHEN" not in table


def test_diff_names_what_was_gained_and_lost(files):
    assert "+ GARDEN" in run_cli("model", "diff", *files).stdout
    assert "'=homes,head,lost,GARDEN" in run_cli("model", "diff", *files[::-1], "--format", "csv").stdout


def test_a_wrong_domain_or_file_names_the_remedy(files):
    assert "It has: =homes" in run_cli("model", "show", files[0], "--domain", "cars", check=False).stderr
    assert "not an aspectstream model" in run_cli("model", "show", __file__, check=False).stderr
