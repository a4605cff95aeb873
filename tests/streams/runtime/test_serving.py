import asyncio
import threading
from types import SimpleNamespace

from aspectstream.metrics import Metrics
from aspectstream.runtime.serving import Serving
from aspectstream.settings import Settings


def test_brief_work_holds_the_event_loop_until_it_ends_or_outlasts_the_limit(monkeypatch):
    serving = Serving(SimpleNamespace(settings=Settings()), Metrics(), {})

    async def loop_turns_during(work_seconds, limit_seconds):
        monkeypatch.setattr("aspectstream.runtime.serving.BRIEF_SECONDS", limit_seconds)
        turned = threading.Event()
        asyncio.get_running_loop().call_soon(turned.set)
        return await serving.run(turned.wait, work_seconds, brief=True)

    assert not asyncio.run(loop_turns_during(work_seconds=0.05, limit_seconds=60))
    assert asyncio.run(loop_turns_during(work_seconds=60, limit_seconds=0.05))
