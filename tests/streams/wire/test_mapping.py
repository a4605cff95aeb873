"""Records in the user's own shape, Debezium's among them."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.streams.wire.records import change, decode, refusal, wrapped

import aspectmodels
from aspectmodels.core.errors import BadRecordError
from aspectmodels.core.events import TextField
from aspectmodels.core.records import Listing, parse_listing
from aspectstream.wire.debezium import UNAVAILABLE
from aspectstream.wire.publishing import message

PRODUCT = {
    "sku": "p-1",
    "title": "Oak table 🪑",
    "details": {"body": "Two drawers", "bullets": ["Solid", None, " ", "Waxed"], "locale": "en_GB"},
    "taxonomy": [{"name": "furniture"}, {"name": "tables"}],
    "specs": {"colour": "brown", "legs": 4},
    "specifics": [{"name": "Wood", "value": "oak"}, {"name": "Wood", "values": ["ash"]}],
    "price": {"amount": 120},
}
ROW = {"product_id": 7, "sku": "p-7", "title": "Oak table"}
DEBEZIUM = {"envelope": "debezium", "text_field": ("title",)}


def test_every_field_is_found_by_its_path():
    listing = decode(
        None,
        PRODUCT,
        id_field="sku",
        text_field=("title", "subtitle", "details.body", "details.bullets"),
        domain_field="taxonomy.0.name",
        lang_field="details.locale",
        attribute_field=("specs", "specifics", "price.amount", "brand"),
        meta_field=("price.amount", "taxonomy.name", "stock"),
    ).record
    assert listing == Listing(
        "p-1",
        "Oak table 🪑\nTwo drawers\nSolid\nWaxed",
        "furniture",
        "en",
        {"price.amount": 120, "taxonomy.name": ["furniture", "tables"], "stock": None},
        {"Wood": ("oak", "ash"), "amount": (120,), "colour": ("brown",), "legs": (4,)},
        (),
        (TextField("title", 0, 11), TextField("details.body", 12, 23), TextField("details.bullets", 24, 35)),
    )


def test_both_events_say_where_each_field_lies_also_after_publish():
    listing = decode(b"p-1", PRODUCT, text_field=("title", "details.body")).record
    assert decode(*message(listing)).record == listing
    model = aspectmodels.learn([listing])
    for verb in (aspectmodels.extract, aspectmodels.validate):
        (event,) = verb([listing], model)
        parts = {part.name: listing.text[part.start : part.end] for part in event.text_fields}
        assert parts == {"title": "Oak table 🪑", "details.body": "Two drawers"}


@pytest.mark.parametrize("given", ["x", [1], [{"name": "a", "start": 0, "end": 9}], [{"name": "a"}]])
def test_text_fields_that_do_not_fit_refuse_no_listing(given):
    assert parse_listing({"id": 1, "text": "flat", "text_fields": given}) == Listing(1, "flat")


def test_a_path_reaches_into_a_json_column_and_a_name_with_a_dot():
    for record in ({"details": json.dumps({"body": "Oak"})}, {"details.body": "Oak"}):
        assert decode(b"1", record, text_field=("details.body",)).record.text == "Oak"


def test_two_attributes_with_one_last_name_keep_their_paths():
    record = {"text": "Bike", "frame": {"colour": "red"}, "saddle": {"colour": "black"}}
    listing = decode(b"1", record, attribute_field=("frame.colour", "saddle.colour")).record
    assert listing.attributes == {"frame.colour": ("red",), "saddle.colour": ("black",)}


def test_labels_are_not_mapped():
    label = {"id": "x", "text": "a flat", "start": 2, "end": 6, "label": True, "sku": "s"}
    assert decode(None, label, "labels", id_field="sku", **DEBEZIUM).record.id == "x"
    assert decode(b"y", {"id": "x", "__deleted": True}, "labels") == (b"x", None, None)


@pytest.mark.parametrize(
    "key", [b"p-1", {"sku": "p-1"}, wrapped({"SKU": "p-1", "shop": 3}), b"Struct{sku=p-1}"]
)
def test_a_key_names_the_id_by_the_last_name_of_its_path(key):
    assert decode(key, None, id_field="item.sku") == (b"p-1", None, None)


def test_a_key_with_another_id_deletes_nothing():
    assert '"sku"' in refusal({"id": 7}, None, id_field="sku").message


@pytest.mark.parametrize("wrap", [dict, wrapped])
@pytest.mark.parametrize("op", ["r", "c", "u"])
def test_a_snapshot_a_create_and_an_update_are_the_row_under_its_primary_key(wrap, op):
    entry = decode(
        wrap({"product_id": 7}), wrap(change(op, after=ROW)), version_field="source.lsn", **DEBEZIUM
    )
    assert entry == (b"7", Listing(7, "Oak table"), 99)


@pytest.mark.parametrize("id_field", [None, "product_id", "after.product_id"])
@pytest.mark.parametrize(
    "value",
    [
        change("d", {"product_id": 7, "title": ""}),
        wrapped(change("d")),
        None,
        wrapped(None),
        {"product_id": 7, "title": None, "__deleted": "true"},
        wrapped(ROW | {"__deleted": True}),
        ROW | {"__op": "d"},
    ],
)
def test_each_form_of_a_delete(id_field, value):
    assert decode(wrapped({"product_id": 7}), value, id_field=id_field, **DEBEZIUM) == (b"7", None, None)


def test_a_flattened_row_that_is_not_deleted_is_a_listing():
    assert decode({"product_id": 7}, ROW | {"__deleted": "false"}, **DEBEZIUM).record.text == "Oak table"


def test_an_id_outside_the_key_needs_the_whole_row_in_a_delete():
    assert decode({"product_id": 7}, change("d", ROW), id_field="sku", **DEBEZIUM).id == b"p-7"
    for blank in ("", 0, None):
        error = refusal({"product_id": 7}, change("d", {"sku": blank}), id_field="sku", **DEBEZIUM)
        assert error.reason == "no_id" and "REPLICA IDENTITY FULL" in error.message


def test_a_key_of_several_columns_keeps_shops_apart():
    values = (change("c", after=ROW | {"id": 7}), None)
    assert {decode({"shop": "uk", "id": 7}, value, **DEBEZIUM).id for value in values} == {b"uk:7"}


@pytest.mark.parametrize("id_field", [None, "_id"])
@pytest.mark.parametrize(("own", "id"), [({"$oid": "5f1"}, b"5f1"), ("abc", b"abc"), (1004, b"1004")])
def test_a_mongodb_document(id_field, own, id):
    key, after = {"id": json.dumps(own)}, json.dumps({"_id": own, "title": "Oak table"})
    for value in (change("c", after=after), change("d"), None):
        assert decode(key, value, id_field=id_field, **DEBEZIUM).id == id


def test_a_text_that_postgresql_left_out_is_never_taken_for_the_text():
    update = change("u", after=ROW | {"title": UNAVAILABLE, "description": UNAVAILABLE})
    for mapping in (DEBEZIUM, {"envelope": "debezium"}):
        assert refusal({"product_id": 7}, update, **mapping).reason == "unavailable_value"
    assert decode({"product_id": 7}, update | {"before": ROW}, **DEBEZIUM).record.text == "Oak table"
    assert decode({"product_id": 7}, update, envelope="debezium", text_field=("sku",)).record.text == "p-7"


@pytest.mark.parametrize(
    ("value", "mapping", "reason", "remedy"),
    [
        (change("c", after=ROW), {}, "no_text", "--envelope debezium"),
        (change("c", after=ROW), {"text_field": ("title",)}, "no_text", "--envelope debezium"),
        ({"op": "t", "source": {}}, DEBEZIUM, "bad_envelope", "truncated"),
        (change("u"), DEBEZIUM, "bad_envelope", '"after"'),
        ({"blurb": "Oak table"}, {}, "no_text", "--text-field"),
        (ROW, {"text_field": ("body", "details.body")}, "no_text", '"body" or "details.body"'),
        (b"\0\0\0\0\x07\x02a", {}, "avro", "--schema-registry"),
    ],
)
def test_a_refusal_names_the_flag(value, mapping, reason, remedy):
    error = refusal(b"7", value, **mapping)
    assert error.reason == reason and remedy in error.message


NAMES = st.sampled_from(["a", "b", "0", "op", "after", "before", "id", "name", "value", "$oid", "text"])
LEAVES = st.none() | st.booleans() | st.integers() | st.sampled_from(["c", "d", "", '{"a": 1}', "[", '"'])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=12,
)
PATHS = st.lists(NAMES, min_size=1, max_size=3).map(".".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.dictionaries(NAMES, VALUES), st.dictionaries(NAMES, VALUES), st.none() | PATHS, PATHS, PATHS)
def test_any_record_under_any_paths_is_decoded_or_refused(key, value, id, text, other):
    paths = {"text_field": (text,), "attribute_field": (other,), "meta_field": (other,), "id_field": id}
    with suppress(BadRecordError):
        assert decode(key, value, envelope="debezium", **paths).id
