"""From a record's bytes to a listing or a label, or to the reason why not."""

import codecs
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
import orjson
from aiokafka import ConsumerRecord

from aspectmodels.core.errors import BadRecordError
from aspectmodels.core.records import MAX_ID_CHARS, Label, Listing, parse_label, parse_listing
from aspectstream.state.versions import Revision
from aspectstream.topics import LISTINGS

# Leaves room for our headers in a message that a default broker takes.
MAX_INPUT_BYTES = 950_000

_REGISTRY_PREFIX_BYTES = 5
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_STRUCTURE = re.compile(rb'\{\s*".*\}|\[\s*["\d].*\]|Struct\{.*\}', re.DOTALL)
# As Kafka Connect's StringConverter writes a key of one field.
_STRUCT_WITH_ID = re.compile(r"Struct\{id=([^,]+)\}", re.IGNORECASE)


def decode_listing(key: bytes | None, value: bytes) -> Listing:
    listing = parse_listing(_json(value), key=_key_text(key))
    _check_size(key, value)
    return listing


def decode_label(key: bytes | None, value: bytes) -> Label:
    label = parse_label(_json(value), key=_key_text(key))
    _check_size(key, value)
    return label


class Identity(NamedTuple):
    """A tombstone has no domain."""

    id: bytes
    domain: str | None
    revision: Revision | None = None


def identify(topic: str, record: ConsumerRecord, version_field: str | None = None) -> Identity:
    """Of a record of `listings` or `labels`."""
    if record.value is None:
        return Identity(_deleted_id(record.key).encode(), None)
    fields = _json(record.value)
    decoded = (parse_listing if topic == LISTINGS else parse_label)(fields, key=_key_text(record.key))
    _check_size(record.key, record.value)
    revision = _revision(fields, version_field) if version_field else None
    return Identity(str(decoded.id).encode(), decoded.domain, revision)


def key_of(id: str | int) -> bytes:
    """The key that names this id. One that could be taken for a wrapped id is quoted."""
    plain = str(id).encode()
    return plain if _key_text(plain) == str(id) else orjson.dumps(id)


def is_structure(id: bytes) -> bool:
    """Whether this is the text of a key with fields, of which none was the id."""
    return bool(_STRUCTURE.fullmatch(id))


def _revision(fields: object, path: str) -> Revision | None:
    for name in path.split("."):
        fields = fields.get(name) if isinstance(fields, dict) else None
    if fields is None or fields == "":
        return None
    with suppress(ValueError, OverflowError):
        if isinstance(fields, str) and not _NUMBER.fullmatch(fields := fields.strip()):
            moment = datetime.fromisoformat(fields)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        number = (float if "." in fields else int)(fields) if isinstance(fields, str) else fields
        if isinstance(number, int | float) and not isinstance(number, bool) and abs(number) < 2**63:
            return number
    raise BadRecordError(
        "bad_version",
        f'"{path}" cannot order versions. Send a number of up to 18 digits, or a time in ISO 8601.',
    )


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
    # msgspec keeps whole numbers past 64 bits, which orjson rounds. orjson says better what is wrong.
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(body)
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
    """Plain text, or the id that a serialiser or Kafka Connect has wrapped. A binary key names nothing."""
    if not key:
        return None
    body = key[_REGISTRY_PREFIX_BYTES:] if key[5:6] in (b'"', b"{") and _has_registry_prefix(key) else key
    try:
        text: str = orjson.loads(body) if body[:1] == body[-1:] == b'"' else _unwrapped(body.decode())
    except ValueError:
        return None
    return text if text.strip().isprintable() else None


def _unwrapped(key: str) -> str:
    if struct := _STRUCT_WITH_ID.fullmatch(key):
        return struct[1]
    if not key.lstrip().startswith("{"):
        return key
    try:
        content = msgspec.json.decode(key)
    except (ValueError, RecursionError):
        return key
    if content.keys() == {"schema", "payload"}:
        content = content["payload"]
    if isinstance(content, dict):
        content = content.get("id", next((content[name] for name in content if name.lower() == "id"), None))
    if isinstance(content, float) and content.is_integer() and abs(content) < 2**53:
        content = int(content)
    return str(content) if type(content) in (str, int) else key


def _check_size(key: bytes | None, value: bytes) -> None:
    if (size := len(key or b"") + len(value)) > MAX_INPUT_BYTES:
        raise BadRecordError(
            "record_too_large",
            f"The record has {size:,} bytes; the limit is {MAX_INPUT_BYTES:,}. Leave out unused fields.",
        )
