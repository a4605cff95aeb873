import asyncio

import pytest

from aspectmodels.core.errors import AspectError
from aspectstream.leader.inducer import Inducer, Job
from aspectstream.state.rows import encode_shard


def test_a_bad_job_and_a_dead_process_are_reported_and_the_next_job_runs():
    good = Job("induce", "d", "default", [encode_shard(b'{"n": 2}'), encode_shard(b'{"n": 3}')])

    async def scenario():
        inducer = Inducer()
        try:
            process = await inducer.start()
            running = asyncio.create_task(inducer.run(good))
            await asyncio.sleep(0)
            process.kill()
            with pytest.raises(AspectError, match="died"):
                await running
            with pytest.raises(AspectError, match="cannot read"):
                await inducer.run(Job("induce", "d", "default", [b"rubbish"]))
            assert (await inducer.run(good)).model.listings == 5
        finally:
            await inducer.stop()

    asyncio.run(scenario())
