from msgspec.structs import replace

from aspectstream.state.catalogue import (
    Catalogue,
    Version,
    floor_message,
    pin_message,
    removal_messages,
    version_message,
)


def entry(number, key=None):
    return Version(
        key=key or f"k{number}",
        domain="d",
        version=number,
        created=0,
        origin="induction",
        digest="",
        listings=1,
        labels=0,
        provisional=False,
        size=0,
        sha256="",
        chunks=[0],
    )


def read(*messages):
    catalogue = Catalogue()
    for message in messages:
        catalogue.apply(message.key, message.value)
    return catalogue


def test_the_first_writer_of_a_number_wins_even_after_it_is_pruned():
    first, rival, late = entry(1), entry(1, "rival"), entry(1, "late")
    log = [version_message(first), version_message(rival), version_message(entry(2))]
    assert read(*log).versions("d") == [first, entry(2)]
    catalogue = read(*log, *removal_messages(first), version_message(late))
    assert catalogue.versions("d") == [entry(2)]
    assert (set(catalogue.losers), catalogue.next_number("d")) == ({"rival", "late"}, 3)


def test_a_repeated_entry_is_not_its_own_rival():
    catalogue = read(version_message(entry(1)), version_message(entry(1)))
    assert (catalogue.versions("d"), catalogue.losers) == ([entry(1)], {})


def test_a_pin_goes_first_until_it_is_lifted():
    log = [*(version_message(entry(number)) for number in (1, 2, 3)), pin_message("d", 2)]
    assert [found.version for found in read(*log).preferred("d")] == [2, 3, 1]
    assert [found.version for found in read(*log, pin_message("d", None)).preferred("d")] == [3, 2, 1]


def test_rubbish_is_passed_over():
    catalogue = read(version_message(entry(1)))
    for key, value in ((None, b"x"), (b"version/x", b"\xff"), (b"version/y", b"{}"), (b"pin/d", b"[]")):
        catalogue.apply(key, value)
    assert (catalogue.versions("d"), catalogue.pins) == ([entry(1)], {})


def test_a_run_of_labels_pushes_out_no_other_version():
    origins = ["induction", "import", "request", *["labels"] * 11]
    entries = [replace(entry(number), origin=origin) for number, origin in enumerate(origins, 1)]
    catalogue = read(*map(version_message, entries), pin_message("d", 5))
    kept = {entry.version for entry in entries} - {entry.version for entry in catalogue.expendable("d", 2)}
    assert kept == {2, 3, 5, 13, 14}


def test_a_removed_domain_never_uses_a_number_again():
    removal = [floor_message("d", 2), *removal_messages(entry(1))]
    catalogue = read(version_message(entry(1)), *removal, version_message(entry(2, "late")))
    assert (catalogue.domains(), catalogue.next_number("d")) == (set(), 3)
