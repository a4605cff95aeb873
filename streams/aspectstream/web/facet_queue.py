"""The review queue for facets. Listings drawn at random take turns with those that would teach most."""

import heapq
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from msgspec import Struct

from aspectmodels.core.events import Facet, ModelRef
from aspectmodels.core.presets import ASPECT_LANGUAGE
from aspectmodels.core.records import Listing
from aspectstream.web.analysis import Analyst
from aspectstream.web.examples import example_id
from aspectstream.web.label_book import LabelBook, StoredLabel
from aspectstream.web.recent import Recent
from aspectstream.web.samples import Samples

ITEMS_OF_A_KIND = 2
# A new model reads only the most promising again. Examples seldom make another listing more doubtful.
_SHORTLIST = 25
_COMPARED_EXAMPLES = 200
_DOMAINS_KEPT = 4
_WORD = re.compile(r"\w+")


class Question(Struct, frozen=True):
    """`id` is that of the example to be, and `listing` the listing's."""

    id: str
    listing: str
    text: str
    model: ModelRef
    facets: tuple[Facet, ...]
    random: bool


class Questions(Struct, frozen=True):
    """The domain has so many texts `reviewed` in whole, `random` ones among them. So many are `left`."""

    items: list[Question]
    reviewed: int
    random: int
    left: int


def is_drawn(id: str) -> bool:
    """Half of all texts are never picked for their doubt, or only easy ones would be left to draw."""
    return id.rpartition("-")[2] < "8"


def most_telling(doubts: Mapping[str, float], reviewed: Sequence[str], count: int) -> list[str]:
    """The texts of the greatest doubt, less the share of their words that a reviewed one has."""
    known = [_words(text) for text in reviewed]

    def worth(text: str) -> float:
        words = _words(text)
        return doubts[text] * (1 - max((len(words & own) / len(words | own) for own in known), default=0))

    return heapq.nlargest(count, doubts, key=worth)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) or {text}


class FacetQueue:
    def __init__(self, samples: Samples, analyst: Analyst, book: LabelBook) -> None:
        self._samples = samples
        self._analyst = analyst
        self._book = book
        self._doubts: Recent[str, dict[str, float]] = Recent(_DOMAINS_KEPT)

    async def questions(self, domain: str, skipped: Container[str]) -> Questions:
        sample = await self._samples.listings(domain)
        done = _reviews((await self._book.read())[0].values(), domain)
        seen = {label.text for label in done}
        by_id = {example_id(domain, own.text): own for own in sample if own.lang == ASPECT_LANGUAGE}
        # An id is a hash, so this order is a shuffle that every worker shares.
        left = {id: own for id, own in sorted(by_id.items()) if own.text not in seen and id not in skipped}
        drawn = [own for id, own in left.items() if is_drawn(id)][:ITEMS_OF_A_KIND]
        others = [own for id, own in left.items() if not is_drawn(id)]
        picked = await self._picked(domain, others, [label.text for label in done[-_COMPARED_EXAMPLES:]])
        random = sum(label.random for label in done)
        turns = zip_longest(drawn, picked) if 2 * random <= len(done) else zip_longest(picked, drawn)
        analyses = await self._analyst.analyse(list(filter(None, chain.from_iterable(turns))))
        items = [
            Question(
                id := example_id(domain, own.text), str(own.id), own.text, own.model, own.facets, is_drawn(id)
            )
            for own in analyses
        ]
        return Questions(items, len(done), random, len(left))

    async def _picked(self, domain: str, listings: Sequence[Listing], reviewed: list[str]) -> list[Listing]:
        by_text, earlier = {own.text: own for own in listings}, self._doubts.get(domain, {})
        doubts = {text: earlier[text] for text in by_text if text in earlier}
        due = [*most_telling(doubts, reviewed, _SHORTLIST), *(own for own in by_text if own not in doubts)]
        fresh = dict(zip(due, await self._analyst.doubts(domain, [by_text[own] for own in due]), strict=True))
        self._doubts.keep(domain, doubts | fresh)
        picked: list[str] = []
        while fresh and len(picked) < ITEMS_OF_A_KIND:
            picked += most_telling(fresh, [*reviewed, *picked], 1)
            del fresh[picked[-1]]
        return [by_text[text] for text in picked]


def _reviews(labels: Iterable[StoredLabel], domain: str) -> list[StoredLabel]:
    return [own for own in labels if own.domain == domain and own.facets is not None and own.only is None]
