import asyncio

from aspectstream.web.responses import RequestError
from aspectstream.web.turnstile import MAX_WAITING, Turnstile


def test_jobs_run_one_at_a_time_and_a_crowd_is_refused():
    turnstile, steps = Turnstile(rest=0), []

    async def job():
        async with turnstile.turn():
            steps.append("in")
            await asyncio.sleep(0)
            steps.append("out")

    async def crowd():
        results = await asyncio.gather(*(job() for _ in range(MAX_WAITING + 4)), return_exceptions=True)
        await job()
        return results

    refused = [result.status for result in asyncio.run(crowd()) if isinstance(result, RequestError)]
    assert refused == [429] * 3
    assert steps == ["in", "out"] * (MAX_WAITING + 2)
