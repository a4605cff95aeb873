from types import SimpleNamespace

from aspectstream.agents.refresh_schedule import RefreshSchedule
from aspectstream.state.catalogue import Provenance
from aspectstream.state.control import RowTally


def version(listings, labels=0, origin="induction"):
    basis = Provenance(counts=listings, labels=labels, changes=listings)
    return SimpleNamespace(listings=listings, basis=basis, origin=origin, held=False)


def rounds(seconds, world, start=5000):
    """When rounds begin, after one for `start` listings. `world` gives each second's model, size and pin."""
    schedule, checked, begun = RefreshSchedule(), None, []
    for now in range(-100, seconds):
        entry, listings, pinned = world(now) if now >= 0 else (version(start), start, False)
        schedule.observe(now, entry, RowTally(checksum=listings), pinned=pinned, stale=entry != checked)
        if schedule.begin(now, listings):
            checked = entry
            begun.append(now)
    assert begun[0] == -100
    return begun[1:]


def test_a_domain_that_is_fresh_has_no_round():
    assert rounds(5000, lambda now: (version(5000), 5000 + now, False)) == []


def test_a_stream_that_goes_quiet_has_one_round_under_its_last_model():
    def world(now):
        return version(5400 if now >= 40 else 5200 if now >= 10 else 5000), min(5000 + 20 * now, 5400), False

    assert rounds(1000, world) == [42]


def test_a_model_that_no_other_follows_has_its_round_after_a_minute():
    assert rounds(1000, lambda now: (version(5200), 5400, False)) == [60]


def test_rounds_follow_a_growing_corpus_and_not_its_versions():
    def growing(every):
        return lambda now: (version(5000 + 100 * (now - now % every)), 5000 + 100 * now, False)

    for every in (1, 10, 30):
        read = sum(5000 + 100 * now for now in rounds(3000, growing(every)))
        assert 305_000 / 2 < read < 305_000 * 2


def test_a_trickle_has_a_round_now_and_then():
    assert rounds(1300, lambda now: (version(5001 + now // 30 * 30), 5002 + now, False)) == [600, 1256]


def test_a_label_or_a_pin_does_not_wait_for_a_busy_stream_to_rest():
    assert rounds(100, lambda now: (version(5000, 1, "labels"), 5000 + now, False)) == [2]
    assert rounds(100, lambda now: (version(4900), 5000 + now, True)) == [2]


def test_a_recount_waits_neither_for_a_calm_nor_for_the_model_that_waits_for_it():
    schedule, begun = RefreshSchedule(), []
    for now in range(10):
        tally = RowTally(checksum=6000 + now)
        schedule.observe(now, version(5000), tally, pinned=False, stale=True, recount=not begun)
        begun += [now] * schedule.begin(now, 20_000)
    assert begun == [2]


def test_a_session_of_labels_has_a_few_rounds_and_one_after_the_last():
    def world(now):
        return version(5000, 1 + min(now // 10, 50), "labels"), 5000, False

    assert rounds(1000, world) == [2, 14, 28, 516]


def test_a_large_domain_waits_for_longer_calms():
    def hourly_labels(size):
        return rounds(30_000, lambda now: (version(size, 1 + now // 3600, "labels"), size, False), size)

    small, large = hourly_labels(5000), hourly_labels(2_000_000)
    assert max(now % 3600 for now in small) == 2 and max(now % 3600 for now in large) > 200
