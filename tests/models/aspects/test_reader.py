"""The network's aspects: their quality, and the trees that it makes of roles."""

import json
from pathlib import Path

import pytest
from fitting.corpus import expanded, roles_of
from hypothesis import given
from hypothesis import strategies as st
from msgspec import to_builtins
from msgspec.structs import replace

import aspectmodels
from aspectmodels.aspects.decoding import tree_of
from aspectmodels.network.heads import Role
from aspectmodels.text.tokenizer import tokenize

# Model-written and model-labelled, in four domains that the reader was never fitted on.
LABELLED = list(map(json.loads, Path(__file__).with_name("labelled.jsonl").read_text().splitlines()))
FLOOR = 88


def links(aspects):
    """Every head, and every modifier with its type and its head."""
    for aspect in aspects:
        head = aspect["head"]["start"], aspect["head"]["end"]
        yield head
        for modifier in aspect["modifiers"]:
            yield head, modifier["type"], modifier["start"], modifier["end"]
            yield from links([modifier["aspect"]] if modifier.get("aspect") else [])


def test_f1_on_domains_that_it_was_not_fitted_on_stays_above_the_floor():
    fitted = (Path(__file__).parents[3] / "fitting" / "labels").glob("written*.jsonl")
    domains = {json.loads(line)["domain"] for path in fitted for line in path.read_text().splitlines()}
    assert domains and domains.isdisjoint(row["domain"] for row in LABELLED)
    listings = [{"id": at, "domain": row["domain"], "text": row["text"]} for at, row in enumerate(LABELLED)]
    events = aspectmodels.extract(listings, aspectmodels.learn(listings))
    found = {(event.id, link) for event in events for link in links(to_builtins(event.aspects))}
    gold = {(at, link) for at, row in enumerate(LABELLED) for link in links(map(expanded, row["aspects"]))}
    assert 200 * len(found & gold) / (len(found) + len(gold)) >= FLOOR


@pytest.mark.parametrize("part", ["patterns", "evidence"])
def test_what_the_stream_learns_is_evidence_for_the_score(find, homes, homes_model, part):
    model = homes_model.domains["realestate"]
    emptied = {"patterns": (), "evidence": replace(model.aspects.evidence, words={}, pairs={})}
    without = replace(model, aspects=replace(model.aspects, **{part: emptied[part]}))
    text = "\n".join(home["text"] for home in homes[:10])
    assert [a.score for a in find(text, without)] != [a.score for a in find(text)]


def test_roles_give_back_the_tree_that_they_came_from():
    text = "bright, two double bedroom mid terrace house is very quiet"
    aspect = [
        ["q", 0, 6],
        [["#", 8, 11], ["q", 12, 18], ["h", 19, 26]],
        ["q", 27, 38],
        ["h", 39, 44],
        ["q", 48, 58],
    ]
    tree = tree_of(tuple(roles_of(tokenize(text)[0], [expanded(aspect)])))
    assert (tree.first, tree.last) == (0, 7)
    assert [(p.first, p.last, len(p.modifiers)) for p in tree.modifiers] == [
        (0, 0, 0),
        (2, 4, 2),
        (5, 6, 0),
        (9, 10, 0),
    ]


@given(
    st.lists(st.sampled_from(list(Role)[Role.JOINT : Role.LINK]), max_size=8),
    st.lists(st.sampled_from(list(Role)[Role.LINK :]), max_size=4),
)
def test_any_roles_give_a_tree_whose_parts_do_not_overlap(before, after):
    roles = (*before, Role.HEAD, *after)
    tree = tree_of(roles)
    covered = [at for part in tree.modifiers for at in range(part.first, part.last + 1)]
    assert covered == sorted(set(covered)) and tree.last == len(before) and tree.last not in covered
    assert {at for at, role in enumerate(roles) if role not in (Role.HEAD, Role.JOINT, Role.LINK)} <= set(
        covered
    )
