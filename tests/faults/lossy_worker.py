"""A worker that loses what is queued soon after each rebalance, as Faust's own recovery does.

With LOSE_SILENTLY set, the alarm that would stop it is off too.
"""

import asyncio
import os
import sys

from aspectstream.cli.main import main
from aspectstream.engine import app as application
from aspectstream.worker import Worker

COMMAND = [sys.executable, "-P", __file__]


async def empty_queues_late(app):
    consumer = app.consumer
    for _ in range(5000):
        await asyncio.sleep(0.001)
        # A record or two may be duplicates or labels, whose loss shows in no listing.
        if any(not batch.taken and len(batch.records) >= 5 for batch in consumer.waiting.values()):
            break
    app.flow_control.clear()
    # A batch that is still on its way to a queue would escape that.
    for batch in consumer.waiting.values():
        if not batch.taken:
            batch.records, batch.starts, batch.ends = [], {}, {}
    consumer.waiting = {}


async def lose_then_hold(worker, tenure, hold=Worker._hold):
    await empty_queues_late(worker._app)
    await hold(worker, tenure)


if __name__ == "__main__":
    Worker._hold = lose_then_hold
    if "LOSE_SILENTLY" in os.environ:
        application._check_none_skipped = lambda batch: None
    main()
