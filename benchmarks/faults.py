"""The long fault run, and the time of a takeover.

python -m benchmarks.faults [--seeds 20] [--records 20000] [--jobs 2] [--fix-off]
python -m benchmarks.faults --takeover
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition
from tests.e2e.cluster import Cluster, wait_for
from tests.faults import harness

from aspectstream.demo.composer import listings
from aspectstream.local.broker import LocalBroker
from aspectstream.local.processes import free_port

PROBES = 64


def one_seed(options, seed):
    folder, started = Path(tempfile.mkdtemp(prefix=f"faults-{seed}-")), time.monotonic()
    result = harness.run(seed, options.records, harness.plan(seed), folder, rebalance_fix=not options.fix_off)
    verdict = f"FAILED, logs in {folder}" if result.problems else "ok"
    lines = [f"seed {seed}: {result.records:,} records, {time.monotonic() - started:.0f} s, {verdict}"]
    lines += [*result.problems, *(f"a worker gave up. {remedy}" for remedy in result.gave_up)]
    print("\n  ".join(lines), flush=True)
    if not result.problems:
        shutil.rmtree(folder)
    return result.records, bool(result.problems)


def long_run(options):
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with ProcessPoolExecutor(options.jobs) as pool:
        records, failed = map(sum, zip(*pool.map(partial(one_seed, options), seeds), strict=True))
    faults = Counter(fault for seed in seeds for fault in harness.plan(seed))
    print(", ".join(f"{fault} x{count}" for fault, count in sorted(faults.items())))
    print(
        f"{len(seeds) - failed} of {len(seeds)} seeds passed: {records:,} records, {faults.total()} faults."
    )
    return bool(failed)


def takeover(options):
    """With default settings: from kill -9 of one of two workers, to events from every partition."""
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalBroker(Path(folder, "kafka"), free_port()) as broker,
        Cluster(broker.address, Path(folder)) as cluster,
    ):
        older = cluster.start_worker()
        cluster.produce("listings", islice(listings(), options.records))
        cluster.run("induce", timeout=1200)
        for attempt in range(3):
            newer = cluster.start_worker()
            wait_for(lambda: all(worker["partitions"] for worker in cluster.wait_drained()["workers"]))
            print(f"takeover at {options.records:,} listings: {_time_probes(cluster, older, attempt):.1f} s")
            older = newer


def _time_probes(cluster, victim, attempt):
    topic = cluster.prefix + "aspects"
    consumer = Consumer({**cluster.client_config, "group.id": "probes", "fetch.wait.max.ms": 10})
    partitions = [TopicPartition(topic, n) for n in consumer.list_topics(topic).topics[topic].partitions]
    consumer.assign(
        [TopicPartition(topic, p.partition, consumer.get_watermark_offsets(p)[1]) for p in partitions]
    )
    awaited = {f"probe-{attempt}-{number}" for number in range(PROBES)}

    def answered():
        awaited.difference_update(event.key().decode() for event in consumer.consume(500, 0.02))
        return not awaited

    victim.kill()
    killed = time.monotonic()
    cluster.produce("listings", [{"id": id, "text": "Steel frame", "domain": "bikes"} for id in awaited])
    wait_for(answered, "the takeover", interval=0)
    seconds = time.monotonic() - killed
    consumer.close()
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--records", type=int, default=20_000, help="at least this many for each seed")
    parser.add_argument("--jobs", type=int, default=1, help="seeds at a time, each on its own broker")
    parser.add_argument("--fix-off", action="store_true", help="lose records at a rebalance, as Faust does")
    parser.add_argument("--takeover", action="store_true", help="time a takeover instead")
    arguments = parser.parse_args()
    sys.exit(takeover(arguments) if arguments.takeover else long_run(arguments))
