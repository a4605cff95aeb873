"""The stream's speed, latency, memory and recovery, on a local Apache Kafka. Linux, 2 cores or more.

    python -m benchmarks.stream --data DIR [--baseline noun_chunks.py] [--only throughput latency ...]

DIR holds listings/realestate.jsonl and listings/lodging.jsonl. A worker, with its induction
subprocess, has one core; the broker and this script share another. It takes about eight minutes.
"""

import argparse
import asyncio
import logging
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import asynccontextmanager
from itertools import count, islice
from pathlib import Path

import orjson
import psutil

from aspectstream import kafka
from aspectstream.cluster import Cluster
from aspectstream.local.broker import LocalBroker
from aspectstream.local.processes import free_port, spawn, stop
from aspectstream.preflight import prepare_topics
from aspectstream.settings import Settings
from aspectstream.transfer import Message

WORKER_CORE, OTHER_CORE = sorted(os.sched_getaffinity(0))[:2]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
BASELINE_LISTINGS = 1500
LATENCY_SECONDS = 10
DEADLINE_SECONDS = 900


class Installation:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.workers = cluster, folder, []

    async def start(self, core=WORKER_CORE):
        """Return the seconds from joining the group to running, which leaves out loading spaCy."""
        settings = self.cluster.settings
        flags = ["--broker", settings.broker, "--prefix", settings.prefix, "--port", str(free_port())]
        command = ["taskset", "-c", str(core), sys.executable, "-m", "aspectstream", "worker", *flags]
        self.workers.append(worker := spawn(command, self.folder / "workers.log", os.environ | ONE_THREAD))

        def state(status):
            return next((beat.state for beat in status.workers if f"-{worker.pid}-" in beat.id), "starting")

        await self.until(lambda status: state(status) != "starting")
        started = time.perf_counter()
        await self.until(lambda status: state(status) == "running")
        return time.perf_counter() - started

    async def restart(self):
        stop(self.workers.pop())
        return await self.start()

    async def until(self, condition):
        async with asyncio.timeout(DEADLINE_SECONDS):
            while not condition(await self.cluster.status()):
                if any(worker.poll() is not None for worker in self.workers):
                    sys.exit(f"A worker has died:\n{(self.folder / 'workers.log').read_text()[-4000:]}")
                await asyncio.sleep(0.1)

    async def publish(self, listings):
        await self.cluster.send(Message(kafka.LISTINGS, x["id"].encode(), orjson.dumps(x)) for x in listings)

    async def stream(self, listings):
        """Return the seconds and the workers' CPU seconds until every event is out."""
        cpu, started = self.cpu(), time.perf_counter()
        await self.publish(listings)
        await self.until(lambda status: status.lag == 0)
        return time.perf_counter() - started, self.cpu() - cpu

    async def replay(self):
        started = time.perf_counter()
        await self.cluster.start_replay()
        await self.until(lambda status: not status.replay.running)
        assert self.cluster.replay().phase == "done", self.cluster.replay().error
        return time.perf_counter() - started

    def cpu(self):
        parents = [psutil.Process(worker.pid) for worker in self.workers]
        processes = parents + [child for parent in parents for child in parent.children()]
        return sum(sum(process.cpu_times()[:4]) for process in processes)

    def memory(self):
        return psutil.Process(self.workers[0].pid).memory_info().rss


class Bench:
    def __init__(self, broker, folder, data, baseline, limit):
        self.broker, self.folder, self.data, self.baseline = broker, folder, data, baseline
        self.limit = limit
        self.realestate = self.read("realestate")
        self.capacity = None

    def read(self, domain):
        lines = (self.data / "listings" / f"{domain}.jsonl").read_bytes().splitlines()
        return [orjson.loads(line) for line in lines[: self.limit]]

    @asynccontextmanager
    async def installation(self, cores=(WORKER_CORE,)):
        settings = Settings(broker=self.broker, prefix=f"b{uuid.uuid4().hex[:6]}-")
        await prepare_topics(settings)
        async with Cluster.open(settings) as cluster:
            site = Installation(cluster, self.folder)
            try:
                for core in cores:
                    await site.start(core)
                await site.until(lambda status: all(beat.partitions for beat in status.workers))
                # Start-up is left out, and the induction subprocess is still loading its code.
                await asyncio.sleep(3)
                yield site
            finally:
                for worker in site.workers:
                    stop(worker)

    def baseline_rate(self, listings):
        from aspectmodels.text.pipelines import locate_pipeline

        path = self.folder / "baseline.jsonl"
        path.write_bytes(b"\n".join(map(orjson.dumps, listings[:BASELINE_LISTINGS])))
        command = [
            "taskset",
            "-c",
            str(WORKER_CORE),
            sys.executable,
            self.baseline,
            path,
            locate_pipeline("en"),
        ]
        done = subprocess.run(
            command, env=os.environ | ONE_THREAD, capture_output=True, text=True, check=True
        )
        return float(re.search(r"(\d+) listings/s", done.stderr)[1])

    async def throughput(self):
        for name, listings in (("realestate", self.realestate), ("lodging", self.read("lodging"))):
            baseline = self.baseline_rate(listings)
            async with self.installation() as site:
                seconds, cpu = await site.stream(listings)
                versions = site.cluster.catalogue.next_number(name) - 1
            rate = len(listings) / seconds
            self.capacity = self.capacity or rate
            show(
                f"one worker, {len(listings):,} {name}",
                f"{rate:,.0f} listings/s, {rate / baseline:.1f}x the baseline's {baseline:.0f}; "
                f"{cpu / len(listings) * 1000:.2f} CPU ms a listing; {versions} inductions",
            )

    async def workers(self):
        costs = []
        for cores in ((WORKER_CORE,), (WORKER_CORE, OTHER_CORE)):
            async with self.installation(cores) as site:
                seconds, cpu = await site.stream(self.realestate)
                costs.append(cpu / len(self.realestate))
                rate = len(self.realestate) / seconds
                show(
                    f"{len(cores)} worker(s)",
                    f"{rate:,.0f} listings/s, {costs[-1] * 1000:.2f} CPU ms a listing",
                )
        show("two workers against one", f"{costs[1] / costs[0] - 1:+.0%} CPU a listing")

    async def latency(self):
        async with self.installation() as site:
            seconds, _ = await site.stream(self.realestate)
            rate = (self.capacity or len(self.realestate) / seconds) / 2
            await site.cluster.induce()
            for inducing in (False, True):
                # A new process, so that nothing it has seen can answer from a cache.
                await site.restart()
                await asyncio.sleep(3)
                listings = list(islice(copies(self.realestate, inducing), int(rate * LATENCY_SECONDS)))
                delays = await self._delays(site, listings, rate, inducing)
                cuts = statistics.quantiles(delays, n=100)
                show(
                    f"latency at {rate:,.0f} listings/s" + (", during inductions" if inducing else ""),
                    f"p50 {cuts[49] * 1000:.0f} ms, p99 {cuts[98] * 1000:.0f} ms",
                )
            show("from a label to a serving model", f"{await self._label_delay(site):.1f} s")

    async def _label_delay(self, site):
        def serving(status):
            return site.cluster.version("realestate", status.domains["realestate"].model)

        started = time.perf_counter()
        label = {
            "id": "x",
            "domain": "realestate",
            "text": "A park nearby",
            "start": 2,
            "end": 6,
            "label": True,
        }
        await site.cluster.publish_label(label)
        await site.until(lambda status: serving(status).labels)
        return time.perf_counter() - started

    async def _delays(self, site, listings, rate, inducing):
        """From when each listing was due to be sent until its aspect event is read."""
        due, delays, sends = {}, [], []

        async def send():
            started = time.perf_counter()
            while len(due) < len(listings):
                await asyncio.sleep(0.005)
                ready = listings[len(due) : int((time.perf_counter() - started) * rate) + 1]
                for listing in ready:
                    due[listing["id"].encode()] = started + len(due) / rate
                sends.append(asyncio.create_task(site.publish(ready)))

        async def induce():
            while inducing:
                await site.cluster.induce()

        async with kafka.consumer(site.cluster.settings) as reader:
            await kafka.assign_all(reader, kafka.topic(site.cluster.settings, kafka.ASPECTS))
            await reader.seek_to_end()
            sends += [asyncio.create_task(send())]
            inductions = asyncio.create_task(induce())
            while len(delays) < len(listings):
                for records in (await reader.getmany(timeout_ms=100)).values():
                    delays += [time.perf_counter() - due[r.key] for r in records if r.key in due]
            inductions.cancel()
        await asyncio.gather(*sends)
        return delays

    async def scaling(self):
        figures = []
        for size in (len(self.realestate) // 10, len(self.realestate)):
            async with self.installation() as site:
                await site.stream(self.realestate[:size])
                figures.append((await site.restart(), await site.replay()))
            show(f"{size:,} listings", "recovery {:.1f} s, replay {:.1f} s".format(*figures[-1]))
        ratios = (large / small for small, large in zip(*figures, strict=True))
        show("10x the listings", "recovery {:.1f}x, replay {:.1f}x".format(*ratios))

    async def memory(self):
        async with self.installation() as site:
            await site.stream(self.realestate)
            before, more = site.memory(), 3 * len(self.realestate)
            await site.stream(islice(copies(self.realestate), more))
            show(
                f"memory, {len(self.realestate):,} to {len(self.realestate) + more:,} listings",
                f"{before / 1e6:.0f} to {site.memory() / 1e6:.0f} MB: "
                f"{(site.memory() - before) / more / 1000:.2f} kB a listing",
            )
            show(f"recovery of {len(self.realestate) + more:,} listings", f"{await site.restart():.1f} s")

    async def updates(self):
        updates = (
            {"id": f"u{n % 2000}", "text": f"Steel frame road bike with disc brakes, model {code(n)}."}
            for n in count()
        )
        async with self.installation() as site:
            levels = []
            for _ in range(5):
                await site.stream(islice(updates, 40_000))
                levels.append(f"{site.memory() / 1e6:.0f}")
            show("memory after each 40,000 of 200,000 updates", ", ".join(levels) + " MB")


def code(number):
    return f"XQ{number:X}{number % 89}B"


def copies(listings, series=0):
    """Further listings without end: the same texts, each with an id and a product code of its own."""
    for number in count():
        listing = listings[number % len(listings)]
        yield listing | {"id": f"copy{series:d}-{number}", "text": f"{listing['text']} Ref {code(number)}."}


def show(what, figure):
    print(f"{what:<48}{figure}", flush=True)


def main():
    parts = ("throughput", "workers", "latency", "scaling", "memory", "updates")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--baseline", type=Path, help="default: DIR/../tools/noun_chunks.py")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--listings", type=int, help="only so many of each file, for a quick look")
    options = parser.parse_args()
    baseline = options.baseline or options.data / ".." / "tools" / "noun_chunks.py"
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    os.sched_setaffinity(0, {OTHER_CORE})
    with tempfile.TemporaryDirectory() as folder, LocalBroker(Path(folder, "kafka"), free_port()) as broker:
        bench = Bench(broker.address, Path(folder), options.data, baseline, options.listings)
        for part in options.only:
            asyncio.run(getattr(bench, part)())


if __name__ == "__main__":
    main()
