"""A program written against a release keeps working, and its model files open."""

import json
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest
from tests.e2e.cluster import COMMAND, run_cli

from aspectmodels import Model
from aspectstream.demo.composer import labels, listings


def interface(python):
    script = Path(__file__).with_name("interface.py")
    return set(subprocess.check_output([python, "-P", script], text=True).splitlines())


def test_every_flag_setting_public_name_and_event_field_still_exists(release):
    released = interface(release.python)
    assert {
        "aspectstream replay --to-topic exists",
        "aspectstream tail TOPIC accepts dead-letters",
        "setting port defaults to 6066",
        "extract can do without min_score",
        "Aspect.negated is boolean",
    } <= released
    assert sorted(released - interface(sys.executable)) == []


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_its_model_files_open_whole_and_serve(release, preset, tmp_path):
    for name, records in (("listings", islice(listings(), 200)), ("labels", labels())):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "realestate.toml").write_text('block = ["kitchen"]')
    file, model = tmp_path / "listings.jsonl", tmp_path / "old.model"
    options = "--labels", tmp_path / "labels.jsonl", "--preset", preset, "--overrides", tmp_path
    said = run_cli("learn", file, *options, "--out", model, command=release.command).stderr

    domains = Model.load(model).domains
    assert sorted(domains) == ["bikes", "realestate"]
    assert all(f"digest {domain.digest}" in said for domain in domains.values())

    def found(verb, field):
        lines = run_cli(verb, file, "--model", model).stdout.splitlines()
        return [item for event in map(json.loads, lines) for item in event[field]]

    heads = {aspect["label"] for aspect in found("extract", "aspects")}
    assert {"GARDEN", "FRAME"} <= heads and "KITCHEN" not in heads
    judged = {each["verdict"] for each in found("validate", "validations") if each["basis"] == "labels"}
    assert {"term", "non_term"} <= judged


@pytest.mark.parametrize("labelled", [False, True])
def test_an_event_that_keeps_its_id_keeps_its_content(release, labelled, tmp_path):
    """If this fails, raise RULES or LABEL_RULES in learner.py."""
    for name, records in (("listings", islice(listings(), 200)), ("labels", islice(labels(), 9 * labelled))):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    file, model = tmp_path / "listings.jsonl", tmp_path / "old.model"
    run_cli("learn", file, "--labels", tmp_path / "labels.jsonl", "--out", model, command=release.command)
    for verb in ("extract", "validate"):
        old, new = (
            run_cli(verb, file, "--model", model, command=c).stdout.splitlines()
            for c in (release.command, COMMAND)
        )
        assert len(old) == len(new) == 200
        pairs = [(json.loads(before), json.loads(after)) for before, after in zip(old, new, strict=True)]
        assert all(before == after for before, after in pairs if before["event_id"] == after["event_id"])
