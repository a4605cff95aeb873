import asyncio

from aspectstream.web.rate_limiter import MAX_WAITING, RateLimiter
from aspectstream.web.responses import RequestError


def test_jobs_run_one_at_a_time_and_a_crowd_is_refused():
    limiter, steps = RateLimiter(rest=0), []

    async def job():
        async with limiter.acquire():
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
