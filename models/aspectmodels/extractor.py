"""Applies one domain's model to listings. The stream and the offline commands both go through here."""

from collections.abc import Sequence
from hashlib import blake2b

import msgspec
from msgspec import Struct

from aspectmodels.aspects.methods import aspect_finder
from aspectmodels.aspects.phrases import PHRASE, head_of
from aspectmodels.core.counts import Counts
from aspectmodels.core.events import SCHEMA, Aspect, AspectEvent, ModelRef, TermEvent, Validation
from aspectmodels.core.records import Listing
from aspectmodels.learner import ASPECT_LANGUAGE, LABEL_RULES, RULES, analyse_records, count_document
from aspectmodels.model import DomainModel
from aspectmodels.refine import apply_verdicts
from aspectmodels.terms.validator import Validator
from aspectmodels.text.analyser import USUAL_TAGGERS, Analyser
from aspectmodels.text.document import Document


class Outcome(Struct, frozen=True):
    """One listing's contribution and events. Of its `heads`, the model never saw `unknown_heads`."""

    counts: Counts
    aspects: AspectEvent
    terms: TermEvent
    heads: int
    unknown_heads: int


class Extractor:
    def __init__(
        self, model: DomainModel, analyser: Analyser, *, version: int, min_score: float | None = None
    ) -> None:
        self._model = model
        self._analyser = analyser
        self._reference = ModelRef(version, model.provisional)
        self._finder = aspect_finder(model.preset, model.aspects)
        self._blocked = frozenset(word.lower() for word in model.overrides.block)
        self._min_score = self._finder.usual_min_score if min_score is None else min_score
        self._validator = Validator(model.terms, model.preset)
        self._identity = f"{model.digest}/{version}/{self._min_score}"
        if (rules := (RULES, LABEL_RULES if model.terms.labelled else 1)) != (1, 1):
            self._identity += f"/{rules}"

    def mismatch(self) -> str | None:
        """How the model was learned otherwise than it is applied, as the rest of a sentence about it."""
        model = self._model
        if model.aspects.words and model.tagger != (tagger := self._analyser.signature(ASPECT_LANGUAGE)):
            return f"was learned with the pipeline {model.tagger}, and is applied with {tagger}"
        if model.listings and model.rules != RULES:
            return "was learned by a release that reads text otherwise"
        return None

    def process(self, listings: Sequence[Listing]) -> list[Outcome]:
        """Counts and both events, from one tagging."""
        outcomes = []
        for listing, document in self._documents(listings):
            aspects, validations = self._judge(document, validate=True)
            counts = count_document(document, self._model.preset)
            heads = [head_of(key) for key in counts if key[0] == PHRASE]
            event_id = self._event_id(listing)
            outcomes.append(
                Outcome(
                    counts,
                    self._aspect_event(listing, event_id, aspects),
                    self._term_event(listing, event_id, validations),
                    len(heads),
                    sum(head not in self._model.aspects.heads for head in heads),
                )
            )
        return outcomes

    def extract(self, listings: Sequence[Listing]) -> list[AspectEvent]:
        return [
            self._aspect_event(listing, self._event_id(listing), self._judge(document, validate=False)[0])
            for listing, document in self._documents(listings)
        ]

    def validate(self, listings: Sequence[Listing]) -> list[TermEvent]:
        return [
            self._term_event(listing, self._event_id(listing), self._judge(document, validate=True)[1])
            for listing, document in self._documents(listings)
        ]

    def _documents(self, listings: Sequence[Listing]) -> list[tuple[Listing, Document]]:
        documents = analyse_records(self._analyser, listings, self._model.orthography, self._model.preset)
        return list(zip(listings, documents, strict=True))

    def _judge(self, document: Document, *, validate: bool) -> tuple[list[Aspect], list[Validation]]:
        covered = document.lang == ASPECT_LANGUAGE
        # A raised minimum applies last, so that it changes no verdict.
        floor = min(self._min_score, self._finder.usual_min_score)
        aspects = self._finder.find(document, floor) if covered else []
        refine = covered and bool(self._model.terms.labelled)
        validations = self._validator.validate(document, aspects) if validate or refine else []
        if refine:
            aspects = apply_verdicts(self._model.terms, document, aspects, validations)
        if self._min_score > floor:
            aspects = [aspect for aspect in aspects if aspect.score >= self._min_score]
        if self._blocked:
            # Labels, and patterns with a tag for a head, can bring a blocked word back.
            aspects = [a for a in aspects if self._blocked.isdisjoint((a.head.lemma, a.head.text.lower()))]
        return aspects, validations

    def _event_id(self, listing: Listing) -> str:
        tagger = self._analyser.signature(listing.lang)
        identity = (
            self._identity if tagger == USUAL_TAGGERS.get(listing.lang) else f"{self._identity}/{tagger}"
        )
        content = msgspec.json.encode((identity, listing), order="deterministic")
        return blake2b(content, digest_size=16).hexdigest()

    def _aspect_event(self, listing: Listing, event_id: str, aspects: Sequence[Aspect]) -> AspectEvent:
        note = None
        if listing.lang != ASPECT_LANGUAGE:
            note = f'Aspects are extracted from English only; "{listing.lang}" gets term validations.'
        return AspectEvent(
            SCHEMA,
            f"a-{event_id}",
            listing.id,
            listing.domain,
            listing.meta,
            self._reference,
            tuple(aspects),
            note,
        )

    def _term_event(self, listing: Listing, event_id: str, validations: Sequence[Validation]) -> TermEvent:
        return TermEvent(
            SCHEMA, f"t-{event_id}", listing.id, listing.domain, self._reference, tuple(validations)
        )
