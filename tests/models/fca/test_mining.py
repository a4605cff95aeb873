"""The miner against the `concepts` package, and its measures against their definitions."""

import random
from itertools import combinations

import concepts as oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectmodels.fca.close_by_one import concepts
from aspectmodels.fca.context import FormalContext
from aspectmodels.fca.generators import minimal_generators
from aspectmodels.fca.hypotheses import HypothesisIndex, minimal_hypotheses
from aspectmodels.fca.stability import EXACT_UP_TO, stability

row = st.frozensets(st.sampled_from("abcdefg"), min_size=1)
rows = st.lists(row, min_size=1, max_size=8)
law = settings(max_examples=150, deadline=None, derandomize=True)


def lattice(objects):
    attributes = sorted(frozenset.union(*objects))
    cells = [[name in own for name in attributes] for own in objects]
    context = oracle.Context([str(n) for n in range(len(objects))], attributes, cells)
    return [(sorted(map(int, extent)), sorted(intent)) for extent, intent in context.lattice]


def subsets(items):
    return [chosen for size in range(len(items) + 1) for chosen in combinations(items, size)]


def stability_by_definition(extent):
    intent = frozenset.intersection(*extent)
    return sum(frozenset.intersection(*part) == intent for part in subsets(extent)[1:]) / 2 ** len(extent)


def random_rows(seed, count, width, density):
    coin = random.Random(seed)
    return [frozenset(str(n) for n in range(width) if coin.random() < density) for _ in range(count)]


@law
@given(rows)
def test_the_miner_finds_each_concept_once(objects):
    context = FormalContext(objects)
    assert sorted((e, context.names(i)) for e, i in concepts(context)) == sorted(lattice(objects))


@law
@given(rows, rows)
def test_minimal_hypotheses_meet_their_definition(positives, negatives):
    expected = set()
    for sign, own, other in (("+", positives, negatives), ("-", negatives, positives)):
        hypotheses = {
            frozenset(intent): len(extent)
            for extent, intent in lattice(own)
            if extent and not any(example.issuperset(intent) for example in other)
        }
        expected |= {(sign, h, n) for h, n in hypotheses.items() if not any(less < h for less in hypotheses)}
    found, truncated = minimal_hypotheses(positives, negatives)
    assert {(h.sign, frozenset(h.attributes), h.support) for h in found} == expected
    assert (len(found), truncated) == (len(expected), False)


@law
@given(rows, rows, row)
def test_the_index_finds_the_hypotheses_that_an_example_contains(positives, negatives, example):
    found, _ = minimal_hypotheses(positives, negatives)
    assert list(HypothesisIndex(found).contained_in(example)) == [
        h for h in found if example >= set(h.attributes)
    ]


def test_with_one_class_its_shared_attributes_are_the_hypothesis():
    [hypothesis], _ = minimal_hypotheses([{"bank", "rate"}, {"bank", "loan"}], [])
    assert (hypothesis.attributes, hypothesis.support) == (("bank",), 2)


def test_an_empty_intent_is_no_hypothesis():
    found, _ = minimal_hypotheses([{"rate"}, {"loan"}], [])
    assert [hypothesis.attributes for hypothesis in found] == [("loan",), ("rate",)]


@law
@given(rows)
def test_stability_is_exact_for_small_extents(extent):
    assert stability(extent) == round(stability_by_definition(extent), 4)


@pytest.mark.parametrize("density", [0.3, 0.6, 0.9])
def test_stability_of_a_larger_extent_is_a_close_lower_bound(density):
    extent = random_rows(1, EXACT_UP_TO + 1, 8, density)
    exact = round(stability_by_definition(extent), 4)
    assert exact / 2 <= stability(extent) <= exact


@pytest.mark.parametrize(("lacking", "expected"), [(1, 0.5), (3, 0.875), (100, 1.0)])
def test_stability_of_a_large_extent_turns_on_the_objects_that_lack_an_attribute(lacking, expected):
    assert stability([{"a", "b", n} for n in range(500)] + [{"a"}] * lacking) == expected


@law
@given(rows)
def test_minimal_generators_meet_their_definition(objects):
    context, intent = FormalContext(objects), sorted(objects[0])
    generators = [part for part in subsets(intent) if context.extent(part) == context.extent(intent)]
    minimal = [part for part in generators if not any(set(less) < set(part) for less in generators)]
    assert minimal_generators(context, intent, 1000) == minimal
    assert minimal_generators(context, intent, 1) == minimal[:1]


@pytest.mark.parametrize("budget", [{"max_steps": 20_000}, {"max_hypotheses": 30}])
def test_a_budget_says_so_and_keeps_the_best_supported(budget):
    positives, negatives = random_rows(1, 60, 16, 0.4), random_rows(2, 60, 16, 0.4)
    whole, whole_cut = minimal_hypotheses(positives, negatives)
    part, cut = minimal_hypotheses(positives, negatives, **budget)
    assert (whole_cut, cut) == (False, True)
    for sign in "+-":
        kept, every = ({h for h in found if h.sign == sign} for found in (part, whole))
        assert kept < every
        assert min(h.support for h in kept) >= max(h.support for h in every - kept)


def test_an_exponential_lattice_with_no_hypothesis_ends_at_the_budget():
    everything = {str(n) for n in range(40)}
    found, cut = minimal_hypotheses([everything - {n} for n in everything], [everything], max_steps=100_000)
    assert cut
    assert [hypothesis.sign for hypothesis in found] == ["-"]
