"""The item's brand, model, code, type and the like, from the opening of its listing.

A span model that was fitted on many kinds of goods finds them, told how the domain uses each word.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from zlib import decompress

import msgspec
from msgspec.structs import replace

from aspectmodels.facets.given.fields import Mentions, commonest
from aspectmodels.facets.induced.advert import Advert, Claim
from aspectmodels.facets.induced.lore import Lore
from aspectmodels.facets.induced.seeds import SEEDS, seed_value
from aspectmodels.facets.spans.pieces import BREAK, PLACES, REACH, ROLES, Pieces, pieces_of, rarity
from aspectmodels.facets.spans.scoring import Choice, SpanScorer, SpanWeights
from aspectmodels.facets.values import key_of, spelling
from aspectmodels.text.en import english
from aspectmodels.text.en.plurals import singular

OPENING_CHARS = 220
WEIGHTS = files("aspectmodels.facets.induced").joinpath("kinds.bin")
NAMES = ("brand", "model")
# Any listing may have these. The others count only in a domain that often has them.
GENERAL = frozenset({*NAMES, "code", "type", "colour", "material"})

_SEEDED = {word: f"S{facet}" for words, (facet, _) in SEEDS.items() for word in words.split()}
_MIN_LISTINGS, _ENOUGH_LISTINGS = 3, 20
_KNOWN_BRAND_SCORE = 0.6
_ITEM_SHARE = 0.3
# The chance that a kind needs: in a domain that mostly has it, in one that is not known, and in one that seldom has.
_LEAST, _USUAL, _SURE = 0.25, 0.45, 0.75


@cache
def shipped_kinds() -> SpanScorer:
    return SpanScorer(msgspec.msgpack.decode(decompress(WEIGHTS.read_bytes()), type=SpanWeights))


def opening(advert: Advert) -> Pieces:
    return pieces_of(advert.document, advert.outermost, OPENING_CHARS)


def informed(pieces: Pieces, openings: Mapping[str, str]) -> Pieces:
    """Add what the domain says of each word, and of its bonds to the words around it."""
    known = [openings.get(word, "___") for word in pieces.words]
    bonds = [openings.get(f"{word} {following}", "__") for word, following in pairwise([*pieces.words, ""])]
    pieces.context += [
        [
            f"t{place}{rarity(form)}" if place < "pe" else ""
            for place, form in zip(pieces.context[PLACES], pieces.forms, strict=True)
        ],
        [_SEEDED.get(word, "") for word in pieces.words],
        ["d" + own[0] for own in known],
        [f"m{own[0]}{role}" if role else "" for own, role in zip(known, pieces.context[ROLES], strict=True)],
        ["o" + own for own in known],
        ["n" + own for own in (*known[1:], "")],
        ["b" + bond for bond in bonds],
        ["c" + bond for bond in ("", *bonds[:-1])],
    ]
    return pieces


def learn_openings(texts: Sequence[Pieces]) -> dict[str, str]:
    """For a word, how common it is, how often it opens a text, and how often it has a capital."""
    listings, first, capital, paired = (
        Counter[str](),
        Counter[str](),
        Counter[str](),
        Counter[tuple[str, str]](),
    )
    for pieces in texts:
        forms = dict(zip(reversed(pieces.words), reversed(pieces.forms), strict=True))
        listings.update(forms.keys())
        first[pieces.words[REACH]] += 1
        capital.update(word for word, form in forms.items() if form[0].isupper())
        paired.update(set(pairwise(pieces.words)))
    traits = {
        word: _grade(count / len(texts), 0.02, 0.08, 0.3)
        + _grade(first[word] / count, 0.1, 0.6)
        + _grade(capital[word] / count, 0.5, 0.9)
        for word, count in listings.items()
        if count >= _MIN_LISTINGS and word != BREAK
    }
    for (word, following), count in paired.items():
        if count >= _MIN_LISTINGS and BREAK not in (word, following):
            shares = (count / listings[own] for own in (word, following))
            traits[f"{word} {following}"] = "".join(_grade(share, 0.3, 0.8) for share in shares)
    return traits


def _grade(share: float, *steps: float) -> str:
    return str(sum(share >= step for step in steps))


def find_kinds(adverts: Sequence[Advert], texts: Sequence[Pieces], scorer: SpanScorer) -> None:
    """Fill in each advert's `kinds`, with the words as they are written."""
    for advert, pieces, found in zip(adverts, texts, scorer.choose(texts), strict=True):
        advert.kinds = {}
        for kind, (first, last, chance) in sorted(
            ((kind, _best(pieces, choices)) for kind, choices in found.items()),
            key=lambda own: (-own[1].chance, own[0]),
        ):
            start, end = pieces.starts[first], pieces.ends[last]
            is_taken = any(start < other.end and other.start < end for other in advert.kinds.values())
            if chance >= _LEAST and not is_taken and advert.holds(start, end):
                standing = "general" if kind in GENERAL else "common"
                advert.kinds[kind] = Claim(
                    kind, advert.document.text[start:end], start, end, chance, standing
                )


def _best(pieces: Pieces, choices: Sequence[Choice]) -> Choice:
    """The likeliest words. Their other mentions vouch for them, and so by half does a span a little off."""
    chances: dict[str, Choice] = {}
    for choice in choices:
        key = pieces.key(choice.first, choice.last)
        held = chances.get(key)
        chances[key] = held._replace(chance=held.chance + choice.chance) if held else choice
    best = max(chances.values(), key=lambda choice: choice.chance)
    near = (
        c.chance for c in chances.values() if c is not best and c.first <= best.last and best.first <= c.last
    )
    return best._replace(chance=min(1.0, best.chance + sum(near) / 2))


def settle_kinds(advert: Advert, pieces: Pieces, lore: Lore) -> None:
    """Keep what is likely enough in this domain, or is known here."""
    advert.kinds = {
        kind: claim
        for kind, claim in advert.kinds.items()
        if claim.score >= lore.least.get(kind, _USUAL)
        or (kind == "type" and _noun(claim) in lore.items)
        or (
            kind == "model"
            and "brand" in advert.kinds
            and claim.score >= _USUAL
            and lore.least.get("brand", 0) < 1
        )
    }
    _add_known_brand(advert, pieces, lore.brands)


def _noun(claim: Claim) -> str:
    return singular(str(claim.value).split()[-1].lower())


def _add_known_brand(advert: Advert, pieces: Pieces, brands: frozenset[str]) -> None:
    """Where the fitted model is unsure, a name that is nearly always the brand in this domain."""
    if "brand" in advert.kinds or not brands:
        return
    for first, word in enumerate(pieces.words):
        if word in brands or f"{word} ..." in brands:
            for last in range(first + 3, first - 1, -1):
                if pieces.key(first, last) in brands and last < len(pieces.words):
                    start, end = pieces.starts[first], pieces.ends[last]
                    if pieces.words[first - 1] not in ("for", "with", "fits") and not advert.is_named(start):
                        text = advert.document.text[start:end]
                        advert.kinds["brand"] = Claim(
                            "brand", text, start, end, _KNOWN_BRAND_SCORE, "general"
                        )
                    return


def kind_claims(advert: Advert, lore: Lore) -> Iterable[Claim]:
    return [
        replace(claim, value=kind_value(kind, str(claim.value), lore)) for kind, claim in advert.kinds.items()
    ]


def kind_value(kind: str, text: str, lore: Lore) -> str:
    plain = spelling(text)
    if kind in NAMES:
        return " ".join(lore.spellings.get(word.lower()) or _capitalised(word) for word in plain.split())
    if kind == "type":
        *before, last = plain.split()
        pair = " ".join([*before[-1:], singular(last)])
        return pair if pair in lore.types else singular(last)
    return plain.upper() if kind == "code" else seed_value(kind, plain) or plain


def _capitalised(word: str) -> str:
    return word.upper() if len(word) <= 3 and english.zipf(word) < 4.5 else word[0].upper() + word[1:]


def learn_names(adverts: Sequence[Advert], texts: Sequence[Pieces], lore: Lore) -> Lore:
    """The domain's kinds, its brands, the spelling of its names, and the words for its items."""
    least = _least_chances(adverts)
    written: dict[str, list[str]] = defaultdict(list)
    as_brand, as_type, as_head, types = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    for advert in adverts:
        found = {kind: claim for kind, claim in advert.kinds.items() if claim.score >= _USUAL}
        for word in (word for kind in NAMES if kind in found for word in str(found[kind].value).split()):
            written[word.lower()].append(word)
        if "brand" in found and least.get("brand", 0) < 1:
            as_brand[key_of(str(found["brand"].value))] += 1
        nouns = {_noun(found["type"])} if "type" in found else set()
        as_type.update(nouns)
        types.update(" ".join([*str(found["type"].value).lower().split()[-2:-1], noun]) for noun in nouns)
        as_head.update(nouns | {a.head.lemma for a in advert.aspects if a.end <= OPENING_CHARS})
    mentions = Mentions({"brand": [key for key, count in as_brand.items() if count >= 2]})
    mentioned = Counter(key for pieces in texts for key in {key for _, key, _, _ in mentions(pieces)})
    brands = {key for key in mentioned if as_brand[key] >= 0.6 * mentioned[key]}
    items = {word for word, count in as_type.items() if count >= max(2, _ITEM_SHARE * as_head[word])}
    heads = {aspect.head.lemma for advert in adverts for aspect in advert.aspects}
    return replace(
        lore,
        least=least,
        spellings={word: _usual(own) for word, own in written.items() if len(own) >= 2},
        brands=frozenset(brands | {f"{key.split()[0]} ..." for key in brands if " " in key}),
        types=frozenset(
            pair
            for pair, count in types.items()
            if " " in pair
            and count >= max(3, 0.003 * len(adverts))
            and not seed_value("material", pair.split()[0])
        ),
        items=frozenset(items & heads),
    )


def _least_chances(adverts: Sequence[Advert]) -> dict[str, float]:
    """Where few listings clearly have a brand, a doubtful one is likelier a street."""
    if len(adverts) < _ENOUGH_LISTINGS:
        return {}
    sure = Counter(kind for advert in adverts for kind, claim in advert.kinds.items() if claim.score >= _SURE)
    shares = {kind: sure[kind] / len(adverts) for kind in shipped_kinds().names}
    return {
        kind: _LEAST if share >= 0.3 else _USUAL if share >= 0.1 else _SURE if share >= 0.02 else 2.0
        for kind, share in shares.items()
    }


def _usual(spellings: Sequence[str]) -> str:
    """Sellers shout, or write all in lower case, more often than a name does."""
    mixed = [own for own in spellings if not own.isupper() and not own.islower()]
    return commonest(mixed if 3 * len(mixed) >= len(spellings) else spellings) or ""
