"""A seeded stream of listings, updates, deletions, duplicates, labels and bad records."""

import json
import random
import re
import threading
import time

from confluent_kafka import Producer

from aspectstream.demo.composer import DOMAINS, labels, listings

SHARES = {"new": 72, "update": 15, "deletion": 5, "duplicate": 5, "bad": 2, "label": 1}
FILLED_SHARE = 0.2
BAD_VALUES = (b'{"id": ', b"[1]", b'{"id": "x"}', b"\xff\xfe", b'{"id": "x", "text": "a", "lang": "tlh"}')
# So many records are stamped up to ten minutes early or late, as by a backfill or a wrong clock.
SKEWED_SHARE = 0.2
SKEW_MS = 600_000
TRICKLE_SECONDS = 0.1
DOOMED = "kites"


def doomed_listings():
    """Of a domain that a fault may remove."""
    return [{"id": f"d-{n}", "text": f"A red kite, {n} cm", "domain": DOOMED, "meta": n} for n in range(40)]


def records(seed):
    """(topic, key, value) without end. A bad record's key starts with "bad"."""
    rng = random.Random(seed)
    sample, judged = listings(seed), list(labels())
    ids, current = [], {}
    for number, fresh in enumerate(sample):
        (kind,) = rng.choices(list(SHARES), list(SHARES.values()))
        if kind == "bad":
            yield rng.choice(("listings", "labels")), f"bad-{number}", rng.choice(BAD_VALUES)
        elif kind == "label":
            label = rng.choice(judged)
            value = rng.choice((label, label, label | {"label": not label["label"]}, None))
            yield "labels", label["id"], value and json.dumps(value)
        else:
            if kind == "new" or not ids:
                ids.append(id := f"l-{number}")
            else:
                # Recent ids put two versions in one batch; old ones put a fault between them.
                id = rng.choice(rng.choice((ids, ids[-20:])))
            if kind == "deletion":
                current[id] = None
            elif kind != "duplicate" or id not in current:
                text = re.split(r"(?<=[.!\n])", fresh["text"])[0]
                listing = {"id": id, "text": text, "domain": rng.choice(DOMAINS), "meta": number}
                if rng.random() < FILLED_SHARE:
                    listing["attributes"] = {"opening": text.split()[:2], "words": len(text.split())}
                current[id] = json.dumps(listing)
            yield "listings", id, current[id]


class Feeder:
    """Keeps a trickle flowing from a thread, through broker restarts too, and adds bursts on demand."""

    def __init__(self, cluster, seed, trickle):
        self.sent = 0
        self._at_a_time = trickle
        self._prefix = cluster.prefix
        self._records = records(seed)
        self._clock = random.Random(seed)
        self._producer = Producer({**cluster.client_config, "enable.idempotence": True, "log_level": 0})
        self._failures = []
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._trickle)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, failure, *_):
        self._done.set()
        self._thread.join()
        if not failure:
            self.flush()

    def flush(self):
        assert self._producer.flush(120) == 0 and not self._failures, self._failures[:3]

    def burst(self, count):
        with self._lock:
            for _ in range(count):
                topic, key, value = next(self._records)
                skew = self._clock.randint(-SKEW_MS, SKEW_MS) * (self._clock.random() < SKEWED_SHARE)
                stamp = int(time.time() * 1000) + skew
                self._producer.produce(
                    self._prefix + topic, value, key, timestamp=stamp, on_delivery=self._delivered
                )
                self.sent += 1
            self._producer.poll(0)

    def _trickle(self):
        while not self._done.wait(TRICKLE_SECONDS):
            self.burst(self._at_a_time)

    def _delivered(self, error, _):
        if error:
            self._failures.append(error)
