"""What must hold after any faults. Each check yields what is wrong."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import msgspec

from aspectmodels import Model
from aspectmodels.core import counts
from aspectmodels.core.counts import LISTINGS
from aspectmodels.core.records import parse_listing
from aspectmodels.facets.supervised.sample import SAMPLE_KEYS, sample_key, trim
from aspectmodels.learning import count_spellings
from aspectmodels.pipeline import Extractor
from aspectmodels.resources.pipelines import create_analyser
from aspectstream import topics
from aspectstream.state.board import Board
from aspectstream.state.control import Snapshot
from aspectstream.state.rows import Row, decode, decode_shard, unpack

INPUTS = (topics.LISTINGS, topics.LABELS)
OUTPUTS = (topics.ASPECTS, topics.VALIDATIONS)
STATE = (topics.LISTINGS_TABLE, topics.COUNTS_TABLE, topics.CONTROL, topics.MODELS)


class Record(NamedTuple):
    key: str
    value: bytes | None
    partition: int
    offset: int
    headers: dict

    @property
    def place(self):
        return b"%d:%d" % (self.partition, self.offset)


@dataclass
class Evidence:
    """`extract(domain, version, listings)` gives what the model that holds that number would emit.

    `removed` is the domain that a fault removed, if any.
    """

    topics: dict[str, list[Record]]
    status: dict
    workers: int
    extract: object
    removed: str | None

    @classmethod
    def gather(cls, cluster, status, workers, removed):
        @cache
        def extractor(domain, version):
            file = cluster.folder / "exported.model"
            cluster.run("model", "export", "--domain", domain, version, "--out", file)
            return Extractor(Model.load(file).domains[domain], create_analyser(), version=version)

        def extract(domain, version, listings):
            return extractor(domain, version).extract(listings)

        records = {
            name: [
                Record(m.key().decode(), m.value(), m.partition(), m.offset(), dict(m.headers() or ()))
                for m in cluster.read(name)
            ]
            for name in (*INPUTS, *OUTPUTS, topics.DOCUMENTS, topics.DEAD_LETTERS, *STATE)
        }
        return cls(records, status, workers, extract, removed)

    def good(self, topic):
        return [record for record in self.topics[topic] if not record.key.startswith("bad")]

    def compacted(self, topic):
        """The values that compaction keeps."""
        last = {(record.partition, record.key): record for record in self.topics[topic]}
        return [record for record in last.values() if record.value]

    def survivors(self, topic):
        last = {record.key: record.value for record in self.good(topic)}
        return [json.loads(value) for value in last.values() if value]

    def table_sums(self):
        rows = {}
        for record in self.topics[topics.LISTINGS_TABLE]:
            row = decode(record.value, Row)
            if record.key not in rows or row.sequence >= rows[record.key].sequence:
                rows[record.key] = row
        sums = defaultdict(dict)
        for row in rows.values():
            if row.live:
                counts.add(sums[row.domain], unpack(row.payload))
        return sums


def report(what, items):
    if items := sorted(items):
        yield f"{what}: {len(items):,}, such as {', '.join(map(str, items[:3]))}"


def differing(ours, theirs):
    return {key for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)}


def every_record_is_answered(evidence):
    good = evidence.good(topics.LISTINGS)
    deletions = Counter(record.key for record in good if record.value is None)
    for topic in OUTPUTS:
        # A refresh would make good, and so hide, an event that was lost.
        first = [event for event in evidence.topics[topic] if event.headers.get("cause") != b"refresh"]
        answered = {(event.key, event.headers.get("source")) for event in first}
        lost = {(record.key, record.place) for record in good if record.value} - answered
        yield from report(f"listings with no event in {topic}", lost)
        tombstones = Counter(event.key for event in evidence.topics[topic] if event.value is None)
        yield from report(f"deletions with no tombstone in {topic}", deletions - tombstones)
    bad = {(r.key, r.value) for topic in INPUTS for r in evidence.topics[topic] if r.key.startswith("bad")}
    letters = {(letter.key, letter.value) for letter in evidence.topics[topics.DEAD_LETTERS]}
    yield from report("bad records with no dead letter", bad - letters)
    yield from report("dead letters for good records", {key for key, _ in letters - bad})


def the_last_event_is_of_the_last_version(evidence):
    last = {record.key: record for record in evidence.good(topics.LISTINGS)}
    places = {id: record.place if record.value else "deleted" for id, record in last.items()}
    for topic in OUTPUTS:
        found = {e.key: e.headers["source"] if e.value else "deleted" for e in evidence.topics[topic]}
        yield from report(
            f"ids whose last event in {topic} is not of their last version", differing(places, found)
        )
    # The header is the worker's own claim; each version's meta is ours.
    events = {event.key: event.value for event in evidence.topics[topics.ASPECTS]}
    sent = {listing["id"]: listing["meta"] for listing in evidence.survivors(topics.LISTINGS)}
    heard = {id: json.loads(value)["meta"] for id, value in events.items() if value}
    yield from report("ids whose last event has another version's content", differing(sent, heard))


def no_document_outlives_its_listing(evidence):
    live = {listing["id"] for listing in evidence.survivors(topics.LISTINGS)}
    documents = {record.key for record in evidence.compacted(topics.DOCUMENTS)}
    yield from report("documents of deleted listings", documents - live)


def a_removed_domain_leaves_nothing(evidence):
    if not (domain := evidence.removed):
        return
    if domain in evidence.status["domains"]:
        yield f"status still shows {domain}"
    for topic in (topics.LISTINGS, topics.DOCUMENTS, topics.ASPECTS, topics.COUNTS_TABLE, topics.MODELS):
        left = {
            record.key
            for record in evidence.compacted(topic)
            if domain.encode() in record.key.encode() + record.value and record.key != f"floor/{domain}"
        }
        yield from report(f"records of {domain} that compaction would keep in {topic}", left)


def without_scores(part):
    """Scores and patterns may lag by a little growth of the corpus."""
    if isinstance(part, dict):
        return {name: without_scores(own) for name, own in part.items() if name not in ("score", "pattern")}
    return list(map(without_scores, part)) if isinstance(part, list) else part


def the_last_events_follow_the_serving_model(evidence):
    last = {event.key: event.value for event in evidence.topics[topics.ASPECTS]}
    listings = list(map(parse_listing, evidence.survivors(topics.LISTINGS)))
    for name, domain in evidence.status["domains"].items():
        events = evidence.extract(name, domain["model"], [own for own in listings if own.domain == name])
        behind = {
            offline["id"]
            for offline in without_scores(json.loads(msgspec.json.encode(events)))
            if (heard := without_scores(json.loads(last.get(offline["id"]) or "{}")))
            if any(heard[part] != offline[part] for part in ("aspects", "facets"))
        }
        yield from report(f"listings of {name} whose last event is not the serving model's", behind)


def counts_equal_an_offline_count(evidence):
    for topic in INPUTS:
        expected = Counter(record["domain"] for record in evidence.survivors(topic))
        found = Counter({name: domain[topic] for name, domain in evidence.status["domains"].items()})
        if found != expected:
            yield f"status counts {dict(found)} {topic}, and an offline count {dict(expected)}"
    offline = defaultdict(dict)
    for listing in map(parse_listing, evidence.survivors(topics.LISTINGS)):
        counts.add(offline[listing.domain], {LISTINGS: 1, **count_spellings(listing)})
        if listing.attributes:
            counts.add(offline[listing.domain], {sample_key(listing.text, listing.attributes): 1})
    sums = evidence.table_sums()
    for domain, expected in offline.items():
        # These need no network, so the check stays quick.
        kinds = {key.partition("\t")[0] for key in (*expected, *SAMPLE_KEYS)}
        found = {key: count for key, count in sums[domain].items() if key.partition("\t")[0] in kinds}
        yield from report(
            f"word counts and sample keys of {domain} that differ from an offline count",
            differing(expected, found),
        )


def frequency_tables_equal_the_listings_table(evidence):
    board = Board()
    for note in evidence.topics[topics.CONTROL]:
        board.apply(note.key.encode(), note.value)
    shards = {(shard.partition, shard.offset): shard.value for shard in evidence.topics[topics.COUNTS_TABLE]}
    tables = defaultdict(dict)
    for name, snapshot in board.all(Snapshot).items():
        partition, domain = name.split("/")
        for offset in snapshot.offsets:
            counts.add(tables[domain], decode_shard(shards[int(partition), offset]))
    for domain, total in evidence.table_sums().items():
        # Each partition sends only its first sample keys, among which are the first of the whole.
        trim(total)
        trim(tables[domain])
        yield from report(
            f"frequencies of {domain} that differ from its rows", differing(total, tables[domain])
        )


def all_workers_serve_one_model(evidence):
    expected = {name: domain["model"] for name, domain in evidence.status["domains"].items()}
    served = [worker["models"] for worker in evidence.status["workers"]]
    if served != [expected] * evidence.workers:
        yield f"{evidence.workers} workers should serve {expected}, and serve {served}"


def status_shows_no_problem(evidence):
    yield from evidence.status["problems"]


def a_version_names_one_model(evidence):
    claims = defaultdict(set)
    for record in evidence.topics[topics.MODELS]:
        if record.key.startswith("version/") and record.value:
            entry = json.loads(record.value)
            claims[entry["domain"], entry["version"]].add(entry["digest"])
    sources = {record.place: record.value for record in evidence.topics[topics.LISTINGS]}
    emitted = defaultdict(lambda: defaultdict(set))
    for record in evidence.topics[topics.ASPECTS]:
        if record.value:
            event = json.loads(record.value)
            version = event["domain"], event["model"]["version"]
            emitted[version][sources[record.headers["source"]]].add(event["event_id"])
    for version, by_listing in emitted.items():
        if any(len(ids) > 1 for ids in by_listing.values()):
            yield f"{version} gave one listing two event ids"
        # A frozen leader may claim a number that is taken. No event may come from the loser.
        if len(claims[version]) > 1:
            listings = [parse_listing(json.loads(value)) for value in by_listing]
            if [{own.event_id} for own in evidence.extract(*version, listings)] != list(by_listing.values()):
                yield f"{version} named two models"


CHECKS = (
    every_record_is_answered,
    the_last_event_is_of_the_last_version,
    no_document_outlives_its_listing,
    a_removed_domain_leaves_nothing,
    the_last_events_follow_the_serving_model,
    counts_equal_an_offline_count,
    frequency_tables_equal_the_listings_table,
    all_workers_serve_one_model,
    status_shows_no_problem,
    a_version_names_one_model,
)
