"""From a record's bytes to a listing or a label, or to the reason why not."""

import codecs

import orjson
from aiokafka import ConsumerRecord

from aspectmodels.core.errors import BadRecordError
from aspectmodels.core.records import MAX_ID_CHARS, Label, Listing, parse_label, parse_listing
from aspectstream.topics import LISTINGS

# Leaves room for our headers in a message that a default broker takes.
MAX_INPUT_BYTES = 950_000

_REGISTRY_PREFIX_BYTES = 5


def decode_listing(key: bytes | None, value: bytes) -> Listing:
    listing = parse_listing(_json(value), key=_key_text(key))
    _check_size(key, value)
    return listing


def decode_label(key: bytes | None, value: bytes) -> Label:
    label = parse_label(_json(value), key=_key_text(key))
    _check_size(key, value)
    return label


def identify(topic: str, record: ConsumerRecord) -> tuple[bytes, str | None]:
    """The id and domain of a record of `listings` or `labels`. A tombstone has no domain."""
    if record.value is None:
        return _deleted_id(record.key).encode(), None
    decoded = (decode_listing if topic == LISTINGS else decode_label)(record.key, record.value)
    return str(decoded.id).encode(), decoded.domain


def _deleted_id(key: bytes | None) -> str:
    text = (_key_text(key) or "").strip()
    if not text or len(text) > MAX_ID_CHARS or not text.isprintable():
        raise BadRecordError("no_id", "The tombstone names no id. Give it the id to delete as a text key.")
    _check_size(key, b"")
    return text


def _has_registry_prefix(data: bytes) -> bool:
    return len(data) > _REGISTRY_PREFIX_BYTES and data[0] == 0 and not data.startswith(b"\0{\0")


def _json(value: bytes) -> object:
    framed = _has_registry_prefix(value)
    body = value[_REGISTRY_PREFIX_BYTES:] if framed else value.removeprefix(codecs.BOM_UTF8)
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        if (framed and not body.lstrip().startswith(b'{"')) or value.startswith(b"Obj\x01"):
            raise BadRecordError(
                "avro", "The record looks like Avro or Protobuf. Send JSON, plain or by a JSON Schema."
            ) from None
        raise _not_json(body, error) from None


def _not_json(body: bytes, error: orjson.JSONDecodeError) -> BadRecordError:
    try:
        body.decode()
    except UnicodeDecodeError as bad:
        return BadRecordError("not_utf8", f"The record is not UTF-8 at byte {bad.start}. Encode it as UTF-8.")
    if "surrogate" in error.msg:
        return BadRecordError(
            "bad_unicode",
            f"The record holds half a surrogate pair near character {error.pos}, as when an emoji is cut "
            "in two. Cut texts between whole characters.",
        )
    if "depth" in error.msg or "recursion" in error.msg:
        return BadRecordError("too_deep", "The JSON is nested more than 1,024 levels deep. Flatten it.")
    return BadRecordError(
        "bad_json", f"The record is not JSON: {error.msg} at character {error.pos}. Send one JSON object."
    )


def _key_text(key: bytes | None) -> str | None:
    """Plain text, or the JSON string that a JSON serialiser makes of it. A binary key names nothing."""
    if not key:
        return None
    body = key[_REGISTRY_PREFIX_BYTES:] if key[5:6] == b'"' and _has_registry_prefix(key) else key
    try:
        text: str = orjson.loads(body) if body[:1] == body[-1:] == b'"' else body.decode()
    except ValueError:
        return None
    return text if text.strip().isprintable() else None


def _check_size(key: bytes | None, value: bytes) -> None:
    if (size := len(key or b"") + len(value)) > MAX_INPUT_BYTES:
        raise BadRecordError(
            "record_too_large",
            f"The record has {size:,} bytes; the limit is {MAX_INPUT_BYTES:,}. Leave out unused fields.",
        )
