import asyncio

import pytest

from aspectmodels.core.errors import AspectError
from aspectstream.cluster import client
from aspectstream.cluster.dismissal import dismiss
from aspectstream.cluster.status import summarise
from aspectstream.leader.tidying import STALE_SECONDS, note_losses
from aspectstream.settings import Settings
from aspectstream.state.board import Board, post
from aspectstream.state.catalogue import Catalogue
from aspectstream.state.control import (
    REPLAY,
    Activity,
    Heartbeat,
    Outdated,
    Replay,
    Report,
    RowTally,
    WorkerLoss,
)
from aspectstream.topics import LABELS, LISTINGS, LISTINGS_WORK


class Installation(client.Cluster):
    """Its board and topics are in memory. `meanwhile` happens after the topics are first measured."""

    def __init__(self, sent=0, ordered=0):
        self.use(Settings())
        self.board, self.catalogue, self.shapes = Board(), Catalogue(), {}
        self.ends = {(LISTINGS, 0): sent, (LISTINGS_WORK, 0): ordered, (LISTINGS_WORK, 1): 0}
        self.meanwhile = lambda: None

    async def sync(self):
        pass

    listen = sync

    async def extents(self, *_):
        measured = {place: (0, end) for place, end in self.ends.items()}
        self.meanwhile()
        return measured

    async def send(self, messages):
        for message in messages:
            self.board.apply(message.key, message.value)

    def beat(self, id, started, time, partitions=(), silent=0):
        note = Heartbeat(
            id, "running", False, [*partitions], started, time, time + 10, {}, {}, {}, None, Activity()
        )
        self.board.put(id, note)
        self.board.set_age(Heartbeat, id, silent)

    def report(self, topic, position, **domains):
        self.board.put(f"{topic}/0", Report(position, domains))

    def now(self):
        return asyncio.run(self.status())

    def lost(self):
        return {worker.id: worker.successor for worker in self.now().lost}

    def tidy(self):
        asyncio.run(self.send(note_losses(self.board)))


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(client, "HANDOVER_SECONDS", 0)


@pytest.mark.parametrize(("reported", "ordered_by_then"), [(920, 920), (380, 920), (380, 600)])
def test_a_record_that_intake_has_passed_on_but_not_reported_waits_only_once(reported, ordered_by_then):
    def go_on():
        cluster.report(LISTINGS, reported)
        cluster.ends[LISTINGS_WORK, 0] = ordered_by_then

    cluster = Installation(sent=920, ordered=380)
    cluster.meanwhile = go_on
    status = cluster.now()
    assert status.lag == sum(partition.lag for partition in status.partitions) == 920


@pytest.mark.parametrize(("ordered", "lag"), [(0, 920), (380, 920), (920, 920), (950, 950)])
def test_a_listing_to_emit_again_waits_only_once_with_its_order(ordered, lag):
    board, tally = Board(), RowTally([920, 0, 0, 0])
    board.put(f"{LISTINGS_WORK}/0", Report(920, {"homes": tally}))
    assert summarise(board, Catalogue(), {(LISTINGS_WORK, 0): (0, 920 + ordered)}, "").lag == lag


def test_a_silent_worker_stays_lost_after_its_heartbeat_goes_until_it_is_heard_again():
    cluster = Installation()
    cluster.beat("a", 0, 100, [0])
    cluster.beat("b", 0, 94, [1], silent=6)
    assert ([worker.silent for worker in cluster.now().workers], cluster.now().unowned) == ([0, 6], [])
    cluster.beat("b", 0, 80, [1], silent=20)
    assert (cluster.lost(), cluster.now().unowned) == ({"b": None}, [1])
    cluster.tidy()
    assert (list(cluster.board.all(Heartbeat)), cluster.lost()) == (["a"], {"b": None})
    cluster.beat("b", 0, 101, [1])
    assert cluster.lost() == {}
    cluster.tidy()
    assert cluster.board.all(WorkerLoss) == {}


def test_a_newcomer_makes_up_for_one_loss_and_a_dismissal_brings_none_back():
    cluster = Installation()
    for id, started, time in [("a", 0, 10), ("b", 1, 11), ("c", 20, 30)]:
        cluster.board.put(id, WorkerLoss(started, time))
    cluster.beat("old", 2, 100)
    assert cluster.lost() == {"a": "c", "b": None, "c": None}
    asyncio.run(dismiss(cluster, "c"))
    assert cluster.lost() == {"b": None}
    cluster.board.set_age(WorkerLoss, "b", STALE_SECONDS + 1)
    cluster.tidy()
    assert cluster.lost() == {}
    with pytest.raises(AspectError, match="No lost worker"):
        asyncio.run(dismiss(cluster, "old"))


def test_outdated_counts_are_warned_of_with_the_remedy_for_each_kind_until_none_is_left():
    def report(*outdated):
        for number, own in enumerate(outdated):
            note = Report(0, {"homes": RowTally([0, 0, 0, 2000])}, outdated={"homes": own} if own else {})
            asyncio.run(cluster.send([post(f"{LISTINGS_WORK}/{number}", note)]))
        return cluster.now()

    cluster = Installation()
    cluster.beat("a", 0, 100)
    status = report(Outdated(pending=1200, unreachable=1), Outdated(stalled=30, unreachable=2))
    pending, stalled, unreachable = status.warnings
    assert status.problems[-3:] == status.warnings and status.domains["homes"].outdated == 1233
    assert "1,200 of the listings of 'homes'. The refresh is counting" in pending
    assert "30 of the listings of 'homes'. Run `aspectstream replay`" in stalled
    assert "3 of the listings of 'homes'. Their records are gone" in unreachable
    assert report(None, None).warnings == []


def test_listings_that_no_correction_reaches_are_a_problem_until_they_are_sent_again():
    cluster, homes = Installation(), {"homes": RowTally([0, 0, 0, 2000])}
    cluster.beat("a", 0, 100)
    cluster.ends[LABELS, 0] = 0
    for number in (0, 1):
        cluster.board.put(f"{LISTINGS_WORK}/{number}", Report(0, homes, unreachable={"homes": 600}))
    status = cluster.now()
    (problem,) = status.problems
    assert "do not reach 1,200 of the 4,000 listings of 'homes'" in problem and not status.warnings
    for number in (0, 1):
        cluster.board.put(f"{LISTINGS_WORK}/{number}", Report(0, homes))
    assert cluster.now().problems == []


def test_a_dismissal_holds_for_one_replay():
    cluster = Installation()
    cluster.beat("a", 0, 100)
    cluster.board.put(REPLAY, Replay("1", 0, phase="failed", error="No room."))
    assert cluster.now().problems == ["The last replay failed: No room."]
    asyncio.run(dismiss(cluster, "1"))
    assert (cluster.now().problems, cluster.now().replay.dismissed) == ([], True)
    cluster.board.put(REPLAY, Replay("2", 0, phase="failed", error="Still none."))
    assert cluster.now().problems == ["The last replay failed: Still none."]
