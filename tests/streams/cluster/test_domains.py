import json

from tests.streams.agents.stream import Record, Stream

from aspectmodels.core.records import Label, Listing, at_depth, parse_listing
from aspectstream import topics
from aspectstream.cluster.domains import DomainRouter, domain_warnings
from aspectstream.settings import Settings
from aspectstream.state.board import Board
from aspectstream.state.catalogue import Catalogue
from aspectstream.state.control import Report, RowTally
from aspectstream.state.work import Op
from aspectstream.wire.publishing import message


def router(live, opening=None, overrides=(), **settings):
    board = Board()
    tallies = {name: RowTally([0, 0, 0, rows]) for name, rows in live.items()}
    board.put(f"{topics.LISTINGS_WORK}/0", Report(0, tallies))
    return DomainRouter(Settings(**settings), board, Catalogue(), None, opening, overrides)


def placed(own, *names):
    admitted = [own.admit(Listing(1, "A lamp", name)) for name in names]
    return [getattr(listing, "reason", None) or listing.domain for listing in admitted]


def test_past_the_limit_a_domain_is_shared_or_refused():
    assert placed(router({"a": 1, "_shared": 9}, max_domains=2), *"bcABd") == [
        "b",
        "_shared",
        "a",
        "b",
        "_shared",
    ]
    refusing = router({"a": 1}, max_domains=1, domain_overflow="refuse")
    assert placed(refusing, *"bA") == ["too_many_domains", "a"]


def test_a_domain_with_overrides_is_never_shared():
    assert placed(router({"a": 1}, overrides={"cars"}, max_domains=1), "Cars", "Vans") == ["Cars", "_shared"]


def test_of_two_stored_spellings_the_larger_takes_the_records_and_each_keeps_its_name():
    live = {"Cars": 1, "cars": 50}
    assert placed(router(live), "Cars", "CARS") == ["cars", "cars"]
    assert [router(live).named(name) for name in ("Cars", "CARS", "vans")] == ["Cars", "cars", "vans"]
    (warning,) = domain_warnings(live)
    assert warning.startswith("'Cars' is another spelling of 'cars'")


def test_a_workers_listings_and_labels_open_one_spelling():
    opening = set()
    of_listings = router({}, opening)
    assert placed(of_listings, "Cars") == ["Cars"]
    assert router({}, opening).admit(Label(1, "A car", (), domain="cars")).domain == "Cars"
    router({"Cars": 1}, opening)
    assert not opening


def test_a_path_is_cut_once_whoever_cuts_it():
    listing = Listing(1, "A speaker", "Audio/Video > Speakers > Small")
    published = parse_listing(json.loads(message(at_depth(listing, 1))[1]))
    names = [router({}, domain_depth=depth).route(published).domain for depth in (None, 1, 2)]
    assert names == ["Audio/Video", "Audio/Video", "Audio/Video > Speakers"]
    reviewed = Label(1, "A speaker", (), domain="Audio/Video")
    assert router({"Audio/Video": 1}, domain_depth=1).domain_of(reviewed) == "Audio/Video"


def test_a_replay_of_the_shared_domain_covers_what_now_has_room():
    own = router({"a": 1, "_shared": 1})
    covered = [own.covers("_shared", Listing(1, "A lamp", name)) for name in "Ab"]
    assert covered == [False, True] and own.covers("b", Listing(1, "A lamp", "B"))


def test_the_refresh_moves_a_listing_and_its_counts_to_its_new_domain():
    stream, record = Stream(), Record(0, 0, 0, "lamp")
    stream.fields = {"domain": ["Home", "Lighting"]}
    assert list(stream.do(Op.LIVE, record).table.tallies) == ["Home > Lighting"]
    stream.context.settings = Settings(domain_depth=1)
    assert list(stream.do(Op.AGAIN, record, refresh="now").table.tallies) == ["Home"]
    assert stream.outcome == "lamp"
