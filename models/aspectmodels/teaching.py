"""Teaches a domain's model by examples. That needs none of its counts, so it takes seconds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Literal

import msgspec
from msgspec.structs import replace

from aspectmodels import pipeline
from aspectmodels.core.events import Facet
from aspectmodels.core.records import FacetExample
from aspectmodels.facets.examples.learning import learn_examples
from aspectmodels.facets.examples.mentions import Text
from aspectmodels.facets.examples.model import ExampleModel
from aspectmodels.facets.supervised.sample import as_sampled, text_hash
from aspectmodels.storage.model import DomainModel

# Raise this when the same examples would teach otherwise, so that a stored fit is not reused.
METHOD_VERSION = 2

_TEXTS_AT_ONCE = 50


def teach(model: DomainModel, examples: Iterable[FacetExample]) -> DomainModel:
    """The model as these examples would have left it, in any order. They replace those that it had."""
    ordered = sorted(examples, key=lambda own: (text_hash(own.text), str(own.id)))
    plain = replace(model, examples=None)
    if not ordered or model.preset == "paper":
        return plain
    said = METHOD_VERSION, [replace(own, random=False) for own in ordered]
    fingerprint = blake2b(msgspec.json.encode(said), digest_size=12).hexdigest()
    if model.examples and model.examples.fingerprint == fingerprint:
        return model
    by_text: dict[str, list[FacetExample]] = defaultdict(list)
    for example in ordered:
        by_text[example.text].append(example)
    read = list(_read(pipeline.DomainReader(plain), list(by_text)))
    taught = learn_examples(
        [(text, by_text[text.content]) for text, _ in read],
        [untaught for _, untaught in read],
        plain.facet_model(),
        model.overrides,
    )
    # As a reload gives it: a 1 where a float is declared would come back as 1.0, and change the digest.
    stored = msgspec.json.encode(replace(taught, fingerprint=fingerprint), order="deterministic")
    return replace(model, examples=msgspec.json.decode(stored, type=ExampleModel))


def _read(reader: pipeline.DomainReader, texts: Sequence[str]) -> Iterator[tuple[Text, Sequence[Facet]]]:
    """Each with the facets that it gets untaught."""
    for at in range(0, len(texts), _TEXTS_AT_ONCE):
        first = pipeline.findings_of(reading := pipeline.first_reading(texts[at : at + _TEXTS_AT_ONCE]))
        for listing, found in enumerate(reader.read(reading, first=first)):
            parsed = pipeline.parsed_listing(reading, listing, found)
            yield Text(reading, listing, first.phrases), reader.facets.complete(found.induced, parsed, {})


def example_warnings(model: DomainModel) -> list[str]:
    return [
        f"The example {id} has words for {name!r} that are no value of its type, or are a contact detail. "
        "They give no facet: mark other words, or choose another name."
        for id, name in (model.examples.unread if model.examples else ())
    ]


def taught_by(model: DomainModel, text: str) -> Literal["example", "fields"] | None:
    """How this text taught the model, if it did. A model of an earlier release may have had any's fields."""
    if model.examples and text_hash(text) in model.examples.answers:
        return "example"
    fields = model.facets.attributes if model.facets else None
    is_sampled = fields and (not fields.texts or text_hash(as_sampled(text)) in fields.texts)
    return "fields" if is_sampled else None
