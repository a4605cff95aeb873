"""The review queue: occurrences in a sample of listings, those first whose label would change most."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from aspectmodels.core.events import Aspect, Validation, with_nested
from aspectstream.web.analysis import Analysis, Analyst
from aspectstream.web.label_book import LabelBook
from aspectstream.web.mentions import Mention, MentionSampler
from aspectstream.web.passages import EarlierQuotations, quote
from aspectstream.web.recent import Recent

MAX_ITEMS = 300
_READINGS_KEPT = 4
# The extractor passed over such a word, so few labels would make an aspect of it.
_OUTSIDE_SHARE = 0.25

Role = Literal["aspect", "modifier", "outside"]


class Item(Struct, frozen=True):
    """`id` depends only on the occurrence, so a second label with it corrects the first.

    `doubt` estimates the chance that a label changes the events here. The candidate has the same
    `role` in so many of the sample's `listings`.
    """

    id: str
    lang: str
    text: str
    validation: Validation
    labelled: bool
    role: Role
    doubt: float
    listings: int = 1


class Queue(Struct, frozen=True):
    """Of the occurrences in `listings` sampled, so many are `unlabelled`. `terms` are their candidates."""

    version: int
    items: list[Item]
    listings: int
    unlabelled: int
    terms: list[str]


def at_stake(validation: Validation, headed: Aspect | None, covered: bool) -> tuple[Role, float]:
    """An occurrence's role and doubt. It may have `headed` an aspect, or be `covered` by one."""
    if headed:
        return "aspect", 1 - (validation.score if validation.verdict == "non_term" else headed.score)
    return ("modifier", 0.0) if covered else ("outside", validation.score * _OUTSIDE_SHARE)


def items_of(mention: Mention, analysis: Analysis, label_ids: Container[str]) -> Iterator[Item]:
    heads = {aspect.head.end: aspect for aspect in with_nested(analysis.aspects)}
    covered = {at for aspect in analysis.aspects for at in range(aspect.start, aspect.end)}
    earlier = EarlierQuotations(mention.text)
    for each in analysis.validations:
        start, end = mention.offset + each.start, mention.offset + each.end
        shown = quote(mention.text, start, end)
        ids = [own.label_id(analysis.domain) for own in (shown, *earlier.of(each.term, start, end))]
        stored = next((id for id in ids if id in label_ids), None)
        role, doubt = at_stake(each, heads.get(each.end), each.end - 1 in covered)
        validation = replace(each, start=shown.start, end=shown.end)
        yield Item(
            stored or ids[0], analysis.lang, shown.text, validation, bool(stored), role, round(doubt, 3)
        )


def weightiest_first(by_listing: Iterable[Sequence[Item]]) -> list[Item]:
    """By the aspects that a label may change: its doubt, times the listings that use the word alike.

    Each further label of a candidate teaches less, so the candidates take turns.
    """
    alike: Counter[tuple[str, Role]] = Counter()
    unique: dict[str, Item] = {}
    for items in by_listing:
        alike.update({(item.validation.term, item.role) for item in items})
        unique |= {item.id: item for item in items}
    counted = [replace(item, listings=alike[item.validation.term, item.role]) for item in unique.values()]
    turns: Counter[str] = Counter()

    def rank(item: Item) -> tuple[bool, float, int, int]:
        turns[item.validation.term] += 1
        turn = turns[item.validation.term]
        return item.labelled, -item.doubt * item.listings / turn**2, turn, -item.listings

    # `sorted` asks for the keys in order, so the turns go to labels given, and then to the greatest stakes.
    return sorted(
        sorted(counted, key=lambda item: (not item.labelled, -item.doubt * item.listings)), key=rank
    )


class Review:
    def __init__(self, mentions: MentionSampler, analyst: Analyst, book: LabelBook) -> None:
        self._mentions = mentions
        self._analyst = analyst
        self._book = book
        self._kept: Recent[tuple[str, str | None], tuple[list[Mention], list[Analysis]]] = Recent(
            _READINGS_KEPT
        )

    async def queue(self, domain: str, term: str | None, version: int) -> Queue:
        mentions = await self._mentions.sample(domain, [term] if term else [])
        read, analyses = self._kept.get((domain, term), ([], []))
        if read != mentions or {analysis.model.version for analysis in analyses} != {version}:
            analyses = await self._analyst.analyse([mention.listing for mention in mentions])
        self._kept.keep((domain, term), (mentions, analyses))
        labels, _ = await self._book.read()
        ranked = weightiest_first(
            list(items_of(mention, _only(term, analysis), labels))
            for mention, analysis in zip(mentions, analyses, strict=True)
        )
        waiting = sum(not item.labelled for item in ranked)
        return Queue(
            min((analysis.model.version for analysis in analyses), default=version),
            ranked[: min(waiting, MAX_ITEMS)] + ranked[waiting:][:MAX_ITEMS],
            len(mentions),
            waiting,
            sorted({item.validation.term for item in ranked}),
        )


def _only(term: str | None, analysis: Analysis) -> Analysis:
    return replace(analysis, validations=[each for each in analysis.validations if term in (None, each.term)])
