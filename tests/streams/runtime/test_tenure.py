import asyncio
from types import SimpleNamespace

import pytest
from aiokafka import TopicPartition

from aspectstream.runtime import tenure as module
from aspectstream.runtime.tenure import SLICE_BYTES, SLICE_RECORDS, Batch, Fenced, Tenure

A, B = TopicPartition("t", 0), TopicPartition("t", 1)


def test_slices_are_bounded_and_the_last_commits_past_trailing_markers():
    sizes = [1] * (SLICE_RECORDS + 1) + [SLICE_BYTES, 1]
    records = [
        SimpleNamespace(topic="t", partition=0, offset=n, value=b"x" * size) for n, size in enumerate(sizes)
    ]
    slices = list(Batch(None, records, ends={A: 999, B: 5}).slices())
    assert [len(piece) for piece, _ in slices] == [SLICE_RECORDS, 2, 1]
    assert [ends for _, ends in slices] == [{A: SLICE_RECORDS}, {A: SLICE_RECORDS + 2}, {A: 999, B: 5}]


def test_ownership_is_checked_again_only_when_the_lease_has_run_out(monkeypatch):
    clock, commits = SimpleNamespace(now=1000.0, fenced=False), []
    monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: clock.now))

    async def commit(offsets):
        if clock.fenced:
            raise Fenced
        commits.append(offsets)

    async def scenario():
        tenure = Tenure({A: 0}, commit, lease=5, epochs={})
        await tenure.commit({A: 3})
        await tenure.confirm()
        assert commits == [{A: 3}]
        clock.now += 6
        await tenure.confirm()
        assert commits == [{A: 3}, {A: 3}]
        clock.now, clock.fenced = clock.now + 6, True
        with pytest.raises(Fenced):
            await tenure.confirm()
        assert not tenure.active

    asyncio.run(scenario())


def test_the_end_waits_for_the_slice_in_hand():
    async def scenario():
        tenure = Tenure({}, None, lease=5, epochs={})
        async with tenure.working():
            ending = asyncio.create_task(tenure.end())
            await asyncio.sleep(0)
            assert not tenure.active and not ending.done()
        await ending

    asyncio.run(scenario())
