"""Settles the kinds by what the domain shows: which it has at all, its brands, and its words for the item."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from aspectmodels.facets.given.fields import Mentions, commonest
from aspectmodels.facets.induced.advert import OPENING_CHARS, WORDS, Advert, Claim
from aspectmodels.facets.induced.kinds import LEAST_CHANCE, shipped_kinds
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.induced.seeds import SEEDS, seed_value
from aspectmodels.facets.spans.pieces import Pieces
from aspectmodels.facets.values import key_of, spelling
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular

_NAMES = ("brand", "model")
# The chance that a kind needs in a domain that often has it, seldom, and never.
_USUAL, _SURE, _NEVER = 0.45, 0.75, 2.0
_KNOWN_SCORE = 0.6
_BRAND_SHARE, _ITEM_SHARE = 0.5, 0.3
_ENOUGH_LISTINGS = 20
_FITTING = frozenset({"for", "with", "fits"})


class ItemNamer:
    def __init__(self, lore: Lore) -> None:
        self._lore = lore
        self._brands = Mentions({"brand": lore.brands})

    def settle(self, advert: Advert, pieces: Pieces) -> None:
        """Keep the kinds that are likely enough here. A known brand or item stands in for a doubtful one."""
        lore, found = self._lore, advert.kinds
        advert.kinds = {kind: own for kind, own in found.items() if own.score >= lore.least.get(kind, _USUAL)}
        if brand := self._brand(advert, pieces, advert.kinds.pop("brand", None)):
            advert.kinds["brand"] = brand
        if "brand" in advert.kinds and "model" in found and found["model"].score >= _USUAL:
            advert.kinds["model"] = found["model"]
        advert.kinds.pop("type", None)
        if chosen := self._type(advert, found.get("type")):
            self._after_brand(advert, self._in_full(advert, chosen))

    def _after_brand(self, advert: Advert, claim: Claim) -> None:
        """A type holds no brand. Where most listings have a model and no type, the rest is a model."""
        brand, least = advert.kinds.get("brand"), self._lore.least
        if not brand or not claim.start < brand.end <= claim.end:
            advert.kinds["type"] = claim
        elif rest := advert.document.text[brand.end : claim.end].lstrip():
            kind = "model" if least.get("model", _USUAL) < least.get("type", _USUAL) else "type"
            advert.kinds.setdefault(kind, replace(claim, name=kind, value=rest, start=claim.end - len(rest)))

    def _brand(self, advert: Advert, pieces: Pieces, found: Claim | None) -> Claim | None:
        """A known brand cuts a longer guess short. Where brands are rare, only "by" vouches for a new one."""
        text = advert.document.text
        for _, _, first, last in sorted(self._brands(pieces), key=lambda own: (own[2], -own[3]))[:1]:
            start, end = pieces.starts[first], pieces.ends[last]
            known = Claim("brand", text[start:end], start, end, _KNOWN_SCORE, "general")
            if found and start < found.end and found.start < end:
                return replace(known, score=max(found.score, _KNOWN_SCORE))
            if not found and pieces.words[first - 1] not in _FITTING and not advert.is_named(start):
                return known
        is_rare = self._lore.least.get("brand") == _SURE
        return found if found and (not is_rare or text[: found.start].lower().endswith("by ")) else None

    def _in_full(self, advert: Advert, claim: Claim) -> Claim:
        """A band is a wedding band, where that is a fixed name or a usual type."""
        aspect = advert.heads.get(claim.end)
        if not aspect or " " in str(claim.value) or aspect.start >= claim.start:
            return claim
        text = advert.document.text
        before = text[aspect.start : claim.start].split()[-1]
        pair = f"{before.lower()} {_noun(claim)}"
        start = text.rindex(before, 0, claim.start)
        if (pair in self._lore.types or pair == aspect.name) and not advert.is_named(start):
            return replace(claim, value=text[start : claim.end], start=start)
        return claim

    def _type(self, advert: Advert, found: Claim | None) -> Claim | None:
        items = self._lore.items
        if found and found.score < _SURE and _is_an_extra(advert, found.start):
            found = None
        if found and (_noun(found) in items or found.score >= (_SURE if items else _USUAL)):
            return found
        for aspect in advert.outermost:
            head = aspect.head
            is_item = head.lemma in items and aspect.status == "present" and not advert.is_named(head.start)
            if is_item and head.end <= OPENING_CHARS and not _is_an_extra(advert, aspect.start):
                start = head.start if aspect.term.text.count(" ") > 2 else aspect.term.start
                text = advert.document.text[start : head.end]
                return Claim("type", text, start, head.end, _KNOWN_SCORE, "general")
        return (
            found
            if found and found.score >= _USUAL and found.end in advert.heads and len(items) > 15
            else None
        )


def _is_an_extra(advert: Advert, start: int) -> bool:
    """As the monitor is in "iMac with 24 inch monitor"."""
    before = advert.document.text[max(start - 16, 0) : start].lower().split()[-2:]
    return not {"with", "w/", "and", "includes", "including", "+"}.isdisjoint(before)


def _noun(claim: Claim) -> str:
    return singular(str(claim.value).split()[-1].lower())


def kind_claims(advert: Advert, lore: Lore) -> Iterator[Claim]:
    for kind, claim in advert.kinds.items():
        value = kind_value(kind, str(claim.value), lore)
        # The aspect has the usual spelling: "apt" is an apartment, and "love seat" a loveseat.
        if kind == "type" and " " not in value and (aspect := advert.heads.get(claim.end)):
            value = aspect.label.lower()
        yield replace(claim, value=value)


def kind_value(kind: str, text: str, lore: Lore) -> str:
    plain = spelling(text)
    if kind in _NAMES:
        return " ".join(lore.spellings.get(word.lower()) or _capitalised(word) for word in plain.split())
    if kind == "type":
        *before, last = plain.split()
        pair = " ".join([*before[-1:], singular(last)])
        return pair if pair in lore.types else singular(last)
    return plain.upper() if kind == "code" else seed_value(kind, plain) or plain


def _capitalised(word: str) -> str:
    return word.upper() if len(word) <= 3 and english.zipf(word) < 4.5 else word[0].upper() + word[1:]


def learn_items(adverts: Sequence[Advert], texts: Sequence[Pieces], lore: Lore) -> Lore:
    least = _least_chances(adverts)
    likely = [{kind: own for kind, own in advert.kinds.items() if own.score >= _USUAL} for advert in adverts]
    written: dict[str, list[str]] = defaultdict(list)
    for name in (str(found[kind].value) for found in likely for kind in _NAMES if kind in found):
        for word in name.split():
            written[word.lower()].append(word)
    items, types = _types(adverts)
    brands = _brands(adverts, texts) if least.get("brand") != _NEVER else frozenset()
    return replace(
        lore,
        least=least,
        spellings={word: _usual(own) for word, own in written.items() if len(own) >= 2},
        brands=brands,
        items=items,
        types=types,
    )


def _least_chances(adverts: Sequence[Advert]) -> dict[str, float]:
    """Where few listings clearly have a brand, a doubtful one is likelier a street."""
    if len(adverts) < _ENOUGH_LISTINGS:
        return {}
    sure = Counter(kind for advert in adverts for kind, claim in advert.kinds.items() if claim.score >= _SURE)
    shares = {kind: sure[kind] / len(adverts) for kind in shipped_kinds().names}
    return {
        kind: LEAST_CHANCE if share >= 0.3 else _USUAL if share >= 0.1 else _SURE if share >= 0.02 else _NEVER
        for kind, share in shares.items()
    }


def _brands(adverts: Sequence[Advert], texts: Sequence[Pieces]) -> frozenset[str]:
    """The names that are often taken for the brand, less those that only add to a commoner one."""
    found: dict[str, float] = defaultdict(float)
    for claim in (advert.kinds["brand"] for advert in adverts if "brand" in advert.kinds):
        found[key_of(str(claim.value))] += min(1, claim.score / _USUAL)
    mentions = Mentions({"brand": [key for key, weight in found.items() if weight >= 2]})
    mentioned = Counter(key for pieces in texts for key in {key for _, key, _, _ in mentions(pieces)})

    def weight(key: str) -> float:
        return sum(own for longer, own in found.items() if f"{longer} ".startswith(f"{key} "))

    known = {key for key, count in mentioned.items() if weight(key) >= _BRAND_SHARE * count}
    return frozenset(
        key
        for key in known
        if not any(key.startswith(f"{short} ") and mentioned[short] >= 2 * mentioned[key] for short in known)
        and not any(
            longer.startswith(f"{key} ") and mentioned[key] < 2 * mentioned[longer] for longer in known
        )
    )


def _types(adverts: Sequence[Advert]) -> tuple[frozenset[str], frozenset[str]]:
    """The heads that are often the type when an opening has them, and the pairs of words that end in one."""
    as_type, as_head, pairs = Counter[str](), Counter[str](), Counter[str]()
    for advert in adverts:
        heads = {aspect.head.lemma for aspect in advert.aspects if aspect.head.end <= OPENING_CHARS}
        as_head.update(heads)
        if (claim := advert.kinds.get("type")) and (noun := _noun(claim)) in heads:
            as_type[noun] += 1
            pairs.update(
                f"{word} {noun}" for word in str(claim.value).lower().split()[-2:-1] if word not in SEEDS
            )
    least = max(2, 0.002 * len(adverts))
    items = {noun for noun, count in as_type.items() if count >= max(least, _ITEM_SHARE * as_head[noun])}
    types = frozenset(pair for pair, count in pairs.items() if count > least)
    return frozenset(items - WORDS["item-words"] - WORDS["abstract"]), types


def _usual(spellings: Sequence[str]) -> str:
    """Sellers shout, or write all in lower case, more often than a name does."""
    mixed = [own for own in spellings if not own.isupper() and not own.islower()]
    return commonest(mixed if 3 * len(mixed) >= len(spellings) else spellings) or ""
