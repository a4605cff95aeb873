import pytest
from msgspec.structs import replace

from aspectstream.cluster.status import WorkerStatus
from aspectstream.metrics import LATENCY_BOUNDS
from aspectstream.state.control import Activity
from aspectstream.web.overview import Sample, measure, percentile, trends


def buckets(counts):
    return tuple(counts.get(bound, 0) for bound in (*LATENCY_BOUNDS, None))


def beat(worker, time, listings, latency):
    empty = dict.fromkeys(WorkerStatus.__struct_fields__)
    return WorkerStatus(
        **empty | {"id": worker, "time": time, "activity": Activity(listings, 0, 0, buckets(latency))}
    )


def test_percentiles_interpolate_within_a_bucket():
    counts = buckets({0.1: 90, 1: 10})
    assert [percentile(counts, share) for share in (0.45, 0.9, 0.95)] == [0.075, 0.1, 0.75]
    assert percentile(buckets({}), 0.5) is None
    assert percentile(buckets({None: 1}), 0.5) == LATENCY_BOUNDS[-1]


def test_workers_add_up_whatever_their_clocks_and_a_newcomer_makes_no_spike():
    before = [beat("a", 10, 100, {5: 100}), beat("b", 500, 0, {}), beat("a", 11, 150, {5: 100})]
    after = [beat("a", 12, 300, {5: 100, 0.1: 200}), beat("b", 504, 40, {0.1: 40}), beat("c", 12, 9999, {})]
    sample = measure(0, 7, before, after)
    assert (sample.listings, sample.lag, sample.p50) == (110, 7, 0.075)


@pytest.mark.parametrize(
    ("seconds", "change", "expected"),
    [
        (90, lambda _: {}, []),
        (90, lambda _: {"listings": 0}, []),
        (90, lambda _: {"listings": 0, "lag": 5}, ["none was processed"]),
        (20, lambda _: {"listings": 0, "lag": 5}, []),
        (90, lambda time: {"lag": 100 * time}, ["falling behind"]),
        (90, lambda time: {"lag": 100_000 - 100 * time}, []),
        (90, lambda _: {"dead_letters": 25}, ["20% of the last minute's"]),
        (90, lambda time: {"dead_letters": 500 * (time < 20)}, []),
    ],
)
def test_trends_name_what_is_wrong(seconds, change, expected):
    history = [replace(Sample(t, 0, 100, 0, 0, None, None, None), **change(t)) for t in range(0, seconds, 2)]
    for problem, words in zip(trends(history), expected, strict=True):
        assert words in problem.message
