import asyncio
import threading
from types import SimpleNamespace

from aspectstream.metrics import Metrics
from aspectstream.serving import Serving
from aspectstream.settings import Settings


def test_brief_work_stays_on_the_loop_unless_the_analyser_is_in_use():
    serving = Serving(SimpleNamespace(settings=Settings()), Metrics(), {})
    began, may_end, order = threading.Event(), threading.Event(), []

    def long():
        began.set()
        may_end.wait(30)
        order.append("long")

    async def main():
        assert await serving.run(threading.get_ident, brief=True) == threading.get_ident()
        assert await serving.run(threading.get_ident) != threading.get_ident()
        abandoned = asyncio.create_task(serving.run(long))
        await asyncio.to_thread(began.wait)
        # As when a client hangs up: the thread goes on.
        abandoned.cancel()
        waiting = asyncio.create_task(serving.run(order.append, "brief", brief=True))
        await asyncio.sleep(0)
        may_end.set()
        await waiting

    asyncio.run(main())
    assert order == ["long", "brief"]
