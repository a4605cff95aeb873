import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from aspectstream.metrics import LATENCY_BOUNDS, MAX_DOMAIN_LABELS, OTHER_DOMAINS, Metrics


def series(metrics, name):
    families = text_string_to_metric_families(metrics.exposition(ready=True).decode())
    samples = [sample for family in families for sample in family.samples]
    return {tuple(s.labels.values()): s.value for s in samples if s.name == f"aspectstream_{name}"}


def test_outcomes_start_at_zero_and_the_summary_agrees_with_them():
    metrics = Metrics()
    metrics.count_records("listings", "processed", 5)
    metrics.count_records("listings", "deleted")
    metrics.count_dead_letter("labels", "bad_offsets")
    records = series(metrics, "records_total")
    assert len(records) == 8
    assert {labels: count for labels, count in records.items() if count} == {
        ("listings", "processed"): 5,
        ("listings", "deleted"): 1,
        ("labels", "dead_letter"): 1,
    }
    activity = metrics.activity()
    assert (activity.listings, activity.labels, activity.dead_letters) == (6, 0, 1)


def test_a_flood_of_domains_makes_a_bounded_number_of_series():
    metrics = Metrics()
    for number in range(500):
        metrics.count_analysis(f"d{number}", listings=1, without_aspects=0, heads=2, unknown_heads=1)
        metrics.set_model(f"d{number}", 1, time.time())
    listings = series(metrics, "analysed_listings_total")
    assert len(listings) == MAX_DOMAIN_LABELS + 1
    assert listings[(OTHER_DOMAINS,)] == 500 - MAX_DOMAIN_LABELS
    assert len(series(metrics, "model_version")) == MAX_DOMAIN_LABELS


def test_a_domain_name_stays_text():
    metrics, name = Metrics(), 'a"} 1 \\n é'
    metrics.set_model(name, 3, time.time())
    assert series(metrics, "model_version") == {(name,): 3}


def test_a_model_ages_between_scrapes(monkeypatch):
    metrics = Metrics()
    metrics.set_model("bikes", 1, created=1000)
    monkeypatch.setattr(time, "time", lambda: 1090)
    assert series(metrics, "model_age_seconds") == {("bikes",): 90}


def test_lag_of_a_partition_that_moved_away_is_forgotten():
    metrics = Metrics()
    metrics.set_lag({("listings", 0): 4, ("listings", 1): 9})
    metrics.set_lag({("listings", 1): 2})
    assert series(metrics, "lag_records") == {("1", "listings"): 2}


@pytest.mark.parametrize(
    ("age", "bucket"), [(-5, 0), (1, LATENCY_BOUNDS.index(1)), (9999, len(LATENCY_BOUNDS))]
)
def test_latency_lands_in_the_same_bucket_for_prometheus_and_the_dashboard(monkeypatch, age, bucket):
    monkeypatch.setattr(time, "time", lambda: 10_000)
    metrics = Metrics()
    metrics.observe_latencies([10_000 - age])
    assert metrics.activity().latency.index(1) == bucket
    assert list(series(metrics, "latency_seconds_bucket").values()).index(1) == bucket
