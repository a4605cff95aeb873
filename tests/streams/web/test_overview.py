import asyncio
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from aspectstream.cluster.status import WorkerStatus, summarise
from aspectstream.metrics import LATENCY_BOUNDS
from aspectstream.settings import Settings
from aspectstream.state.board import Board
from aspectstream.state.catalogue import Catalogue
from aspectstream.state.control import Activity, Heartbeat
from aspectstream.web import overview
from aspectstream.web.overview import Monitor, Sample, measure, percentile, trends
from aspectstream.web.responses import RequestError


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
        (90, lambda _: {"listings": 0, "lag": 5, "reread": 300}, []),
        (90, lambda time: {"listings": 0, "lag": 5, "time": time + 100 * (time > 80)}, []),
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


class Watched:
    """A cluster of one worker, and a clock that moves only while the monitor sleeps."""

    settings = Settings()

    def __init__(self, monkeypatch):
        self.board, self.now, self.monitor = Board(), 1000, Monitor(self, "me")
        self._monkeypatch = monkeypatch
        monkeypatch.setattr(
            overview, "time", SimpleNamespace(time=lambda: self.now, monotonic=lambda: self.now)
        )

    async def until(self, condition):
        if not condition():
            raise TimeoutError

    async def status(self):
        return summarise(self.board, Catalogue(), {}, "")

    def run(self, seconds, *, heard):
        """While it is heard, the worker takes 10 listings a second and reads 5 again."""

        async def sleep(pause):
            self.now += pause
            if self.now >= end:
                raise asyncio.CancelledError
            beat()

        def beat():
            done = Activity(10 * self.now, reread=5 * self.now)
            note = Heartbeat("me", "running", True, [], 0, self.now, self.now + 10, {}, {}, {}, None, done)
            self.board.put("me", note)
            self.board.set_age(Heartbeat, "me", 0 if heard else 99)

        end = self.now + seconds
        self._monkeypatch.setattr(overview, "asyncio", SimpleNamespace(sleep=sleep, timeout=asyncio.timeout))
        beat()
        with pytest.raises(asyncio.CancelledError):
            asyncio.run(self.monitor.run())
        return self.monitor.overview()


def test_a_worker_that_has_not_heard_itself_yet_does_not_say_that_none_runs(monkeypatch):
    cluster = Watched(monkeypatch)
    with pytest.raises(RequestError, match="not read the cluster's status yet"):
        cluster.run(4, heard=False)
    assert cluster.run(2, heard=True).problems == []


def test_an_outage_makes_the_figures_old_and_leaves_a_gap(monkeypatch):
    cluster = Watched(monkeypatch)
    assert cluster.run(6, heard=True).current
    during = cluster.run(20, heard=False)
    assert (during.current, during.age, during.time) == (False, 22, 1026)
    assert ["Kafka does not answer" in problem.message for problem in during.problems] == [True]
    after = cluster.run(4, heard=True)
    assert [(each.time, each.listings, each.reread) for each in after.history] == [
        (time, 10, 5) for time in (1002, 1004, 1028)
    ]
    assert after.current
    cluster.now += 5
    assert not cluster.monitor.overview().current
