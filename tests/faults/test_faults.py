"""A short fault run. The long one is benchmarks/faults.py."""

import json
from dataclasses import replace
from typing import get_args

import pytest
from tests.e2e.cluster import FORKED
from tests.faults import checks, harness

from aspectstream import faults, topics
from aspectstream.state.rows import encode_shard


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    plan = ["terminate", "replay", "remove_domain", "crash outputs-acked", "restart_broker", "freeze sending"]
    return harness.run(1, 1_500, plan, tmp_path_factory.mktemp("faults"), trickle=1, command=FORKED)


def test_nothing_is_lost_or_counted_twice(result):
    assert result.problems == []
    assert result.records >= 1_500 and result.evidence.topics[topics.DEAD_LETTERS]


@pytest.mark.release_check
def test_the_loss_is_reported_when_the_rebalance_fix_is_off(tmp_path):
    problems = harness.run(1, 600, ["join"], tmp_path, rebalance_fix=False).problems
    assert any(problem.startswith("listings with no event") for problem in problems), problems


def test_the_long_run_crashes_at_every_step():
    crashed = {fault.split()[1] for seed in range(5) for fault in harness.plan(seed) if "crash" in fault}
    assert crashed == set(get_args(faults.Point)) - {"replay-checkpoint"}


def test_reading_the_inputs_again_can_hide_only_the_first_fault_and_each_kind_also_comes_later():
    rereading = {"replay", "cancel_replay", "expire_offsets"}
    plans = [harness.plan(seed) for seed in range(20)]
    later = {fault for plan in plans for fault in plan[3:]}
    assert later == {fault for plan in plans for fault in plan} - rereading


def lose_an_id(records):
    return [record for record in records if record.key != records[0].key]


def reorder(records):
    return records[::-1]


def blank_a_shard(records):
    return [*records[:-1], records[-1]._replace(value=encode_shard(b'{"n": 1}'))]


def emit_under_another_model(records):
    record = next(record for record in records if record.value)
    return [record._replace(value=json.dumps(json.loads(record.value) | {"event_id": "other"})), *records]


def end_on_another_answer(records):
    last = {record.key: record for record in records}.values()
    record = next(record for record in last if record.value and json.loads(record.value)["aspects"])
    return [*records, record._replace(value=json.dumps(json.loads(record.value) | {"aspects": []}))]


def answer_only_by_refreshes(records):
    return [record._replace(headers=record.headers | {"cause": b"refresh"}) for record in records]


def lose_the_tombstones(records):
    return [record for record in records if record.value]


def misplace_the_tombstones(records):
    return [record if record.value else record._replace(partition=record.partition + 1) for record in records]


@pytest.mark.parametrize(
    ("check", "topic", "damage"),
    [
        (checks.every_record_is_answered, topics.VALIDATIONS, lose_an_id),
        (checks.every_record_is_answered, topics.DEAD_LETTERS, lose_an_id),
        (checks.the_last_event_is_of_the_last_version, topics.ASPECTS, reorder),
        (checks.every_record_is_answered, topics.ASPECTS, answer_only_by_refreshes),
        (checks.the_last_events_follow_the_serving_model, topics.ASPECTS, end_on_another_answer),
        (checks.no_document_outlives_its_listing, topics.DOCUMENTS, lose_the_tombstones),
        (checks.a_removed_domain_leaves_nothing, topics.LISTINGS, misplace_the_tombstones),
        (checks.a_removed_domain_leaves_nothing, topics.MODELS, lose_the_tombstones),
        (checks.counts_equal_an_offline_count, topics.LISTINGS_TABLE, lambda records: records[:100]),
        (checks.frequency_tables_equal_the_listings_table, topics.COUNTS_TABLE, blank_a_shard),
        (checks.a_version_names_one_model, topics.ASPECTS, emit_under_another_model),
    ],
)
def test_each_check_notices_its_damage(result, check, topic, damage):
    held = result.evidence.topics
    assert list(check(replace(result.evidence, topics=held | {topic: damage(held[topic])})))


def test_a_worker_on_an_old_model_is_noticed(result):
    first, *others = result.evidence.status["workers"]
    status = result.evidence.status | {"workers": [first | {"models": {}}, *others]}
    assert list(checks.all_workers_serve_one_model(replace(result.evidence, status=status)))


def test_a_problem_in_the_status_is_noticed(result):
    status = result.evidence.status | {"problems": ["The last replay failed."]}
    assert list(checks.status_shows_no_problem(replace(result.evidence, status=status)))
