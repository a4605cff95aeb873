import random

from hypothesis import given, settings
from hypothesis import strategies as st

from aspectmodels.core.counts import merge
from aspectmodels.facets.supervised.sample import FILLED, sample_key
from aspectstream.state import partition as module
from aspectstream.state.partition import Partition
from aspectstream.state.rows import Row, Stage, decode_shard, pack, unpack
from aspectstream.state.versions import Position


def row(sequence, counts, domain="d", stage=Stage.FINAL, timestamp=0):
    if counts is None:
        return Row(sequence, Position(0, sequence, timestamp), "", Stage.DELETED)
    return Row(sequence, Position(0, sequence, timestamp), domain, stage, pack(counts))


def frequencies(partition, domain="d"):
    return merge(*map(decode_shard, partition.shards(domain)))


COUNTS = st.dictionaries(st.text('ab\t"\\é😀\x01u', min_size=1, max_size=3), st.integers(1, 5), max_size=4)
HISTORY = st.lists(st.tuples(st.sampled_from([b"a", b"b", b"c"]), st.none() | COUNTS, st.sampled_from("de")))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(HISTORY, st.randoms(use_true_random=False))
def test_frequencies_are_the_sum_of_the_last_rows_in_any_order_and_with_repeats(history, chance):
    rows = [(id, row(number, counts, domain)) for number, (id, counts, domain) in enumerate(history)]
    arrivals = rows + chance.sample(rows, len(rows) // 2)
    chance.shuffle(arrivals)
    partition = Partition(counted=True)
    partition.apply(arrivals[: len(rows) // 2])
    frequencies(partition)
    partition.apply(arrivals[len(rows) // 2 :])
    clean = Partition(counted=True)
    clean.apply(dict(rows).items())
    for domain in "de":
        live = [last for last in dict(rows).values() if last.live and last.domain == domain]
        assert frequencies(partition, domain) == merge(*(unpack(last.payload) for last in live))
        assert (partition.tallies[domain].rows if live else domain in partition.tallies) == len(live)
        assert not live or partition.tallies[domain].checksum == clean.tallies[domain].checksum


def test_a_late_write_loses_and_is_noticed():
    partition = Partition(counted=True)
    partition.apply([(b"a", row(9, {"new": 1})), (b"a", row(3, {"old": 1}))])
    assert (frequencies(partition), partition.suspects) == ({"new": 1}, {b"a"})


def test_shards_fit_a_message_and_are_one_moment_of_the_table(monkeypatch):
    monkeypatch.setattr(module, "PENDING_KEYS", 0)
    chance = random.Random(0)
    counts = {chance.randbytes(150).hex(): 1 for _ in range(8000)}
    partition = Partition(counted=True)
    partition.apply([(b"a", row(1, counts))])
    reading = partition.shards("d")
    shards = [next(reading)]
    partition.apply([(b"a", row(2, {"z": 1}))])
    shards += reading
    assert len(shards) > 2 and max(map(len, shards)) <= module.SHARD_BYTES
    assert merge(*map(decode_shard, shards)) == counts
    assert frequencies(partition) == {"z": 1}


def test_memory_holds_a_bounded_part_of_the_counts_and_the_rest_is_not_lost(monkeypatch):
    monkeypatch.setattr(module, "PENDING_KEYS", 50)
    monkeypatch.setattr(module, "WRITE_KEYS", 7)
    partition, last = Partition(counted=True), {}
    for number in range(400):
        id, counts = b"%d" % (number % 150), {"common": 2, f"code {number}": 1}
        last[id] = row(number, counts, "de"[number % 7 == 0])
        partition.apply([(id, last[id])])
        assert partition.pending <= 50
    for domain in "de":
        own = [unpack(held.payload) for held in last.values() if held.domain == domain]
        assert frequencies(partition, domain) == merge(*own)


def test_unfinished_and_old_rows_are_handed_out_once():
    partition = Partition(counted=True)
    stages = [Stage.NO_MODEL, Stage.PROVISIONAL, Stage.FINAL]
    partition.apply((b"%d" % n, row(n, {"k": 1}, stage=stage, timestamp=n)) for n, stage in enumerate(stages))
    assert [id for id, _ in partition.take_unfinished("d", Stage.PROVISIONAL, 10)] == [b"0"]
    assert [id for id, _ in partition.take_unfinished("d", Stage.FINAL, 10)] == [b"1"]
    assert partition.take_older(2, 10) == []
    partition.release_taken()
    assert [id for id, _ in partition.take_older(2, 10)] == [b"0", b"1"]


def test_shards_hold_the_first_sample_keys_and_a_deletion_brings_in_the_next(monkeypatch):
    monkeypatch.setattr(module, "SAMPLE_KEYS", {FILLED: 7, "s\t": 0})
    monkeypatch.setattr(module, "SHARD_TEXTS", 3)
    filled = sorted(sample_key(f"Flat {number}", {"floor": (number,)}) for number in range(20))
    # An earlier release counted these, and nothing reads them.
    plain = [f"s\t{number}\tHouse" for number in range(20)]
    others = dict.fromkeys(["a", "f", "f\n", "fx\ty", "s", "s\n", "😀"], 1)
    partition = Partition(counted=True)
    partition.apply([(b"others", row(1, others)), *((k.encode(), row(1, {k: 1})) for k in filled + plain)])
    assert frequencies(partition) == others | dict.fromkeys(filled[:7], 1)
    partition.apply([(filled[0].encode(), row(2, None)), (plain[2].encode(), row(2, None))])
    assert frequencies(partition) == others | dict.fromkeys(filled[1:8], 1)


def test_the_longest_sample_keys_fit_a_message_and_few_wait_in_memory():
    chance, partition = random.Random(0), Partition(counted=True)
    keys = [
        sample_key("Flat", {f"{n}": (chance.randbytes(150).hex(),) for n in range(60)}) for _ in range(300)
    ]
    for key in keys:
        partition.apply([(key[:20].encode(), row(1, {key: 1}))])
        assert partition.pending <= module.PENDING_ROWS
    assert max(map(len, partition.shards("d"))) <= module.SHARD_BYTES
    assert frequencies(partition) == dict.fromkeys(keys, 1)


def test_the_newest_are_live_rows_of_the_domain_from_any_input_partition():
    def placed(partition, offset, timestamp, domain="d", stage=Stage.FINAL):
        id = b"%d/%d" % (partition, offset)
        return id, Row(offset, Position(partition, offset, timestamp), domain, stage, pack({}))

    partition = Partition(counted=True)
    partition.apply([placed(0, 0, 10), placed(0, 1, 40), placed(5, 0, 20), placed(5, 1, 30)])
    partition.apply([placed(0, 2, 50, "e"), placed(5, 2, 60, "", Stage.DELETED)])
    assert [at.timestamp for at in partition.newest("d", 3)] == [40, 30, 20]
    assert partition.newest("unknown", 3) == []
