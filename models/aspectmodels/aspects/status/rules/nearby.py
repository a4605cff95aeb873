"""What is near the item, and no part of it."""

from collections.abc import Iterator

from aspectmodels.aspects.status.clause import MODIFIER, NOTHING, NOUN, VERB, WORDS, Clause
from aspectmodels.aspects.status.cues import Cue
from aspectmodels.text.document import Sentence, Token
from aspectmodels.text.quantities import read_quantity

# The least of each unit that is a way to somewhere else, and not across the room.
_LEAST_WAY = {"mi": 0, "km": 0, "min": 0, "h": 0, "m": 20, "yd": 20, "ft": 50}
_WAY_WORDS = WORDS["way"] | WORDS["travel"]


def ways(sentence: Sentence) -> Iterator[Cue]:
    """Distances are cues too."""
    return (Cue("way", at, at + 1) for at, token in enumerate(sentence) if token.tag and _is_way(token))


def _is_way(token: Token) -> bool:
    quantity = read_quantity(token.form, token.tag) if token.tag == "MEASURE" else None
    if quantity is None or quantity.unit not in _LEAST_WAY or quantity.kind == "dimensions":
        return False
    farthest = max(quantity.value) if isinstance(quantity.value, tuple) else quantity.value
    return farthest >= _LEAST_WAY[quantity.unit]


def way(clause: Clause, cue: Cue) -> range:
    """ "500 m from the beach", and "the beach is a 5 minute walk"."""
    end = cue.end
    while clause.word(end) in WORDS["travel"]:
        end += 1
    is_within = clause.follows(cue.first, {"within"}, 3)
    if clause.word(end) in ("from", "to") or (is_within and clause.word(end) == "of"):
        return place_after(clause, Cue(cue.kind, cue.first, end + 1))
    is_travelled = not {"walk", "drive", "stroll", "ride"}.isdisjoint(clause.words[cue.end : end])
    return _place_before(clause, cue.first) if is_travelled else NOTHING


def place_after(clause: Clause, cue: Cue) -> range:
    """Not in "a walk to remember", nor in "close to 900 sq ft"."""
    if clause.part(cue.end) == VERB or clause.tag(cue.end) in ("MEASURE", "PRICE"):
        return NOTHING
    if _is_the_item(clause, range(cue.end, clause.phrase_after(cue.end))):
        # "The station is a mile from the house".
        return _place_before(clause, cue.first)
    return clause.list_after(cue.end, wide=True, examples=True)


def _place_before(clause: Clause, at: int) -> range:
    """Over the words of the way: "the beach is just a short walk away"."""
    while clause.word(at - 1) in _WAY_WORDS or clause.tag(at - 1) in ("CD", "MEASURE"):
        at -= 1
    subject = clause.subject_before(at)
    return NOTHING if _is_the_item(clause, subject, bare=True) else subject


def _is_the_item(clause: Clause, phrase: range, *, bare: bool = False) -> bool:
    is_definite = bare or clause.word(phrase.start) in ("the", "our", "your", "this")
    is_pronoun = clause.word(phrase.start) in ("our", "this", "here", "us", "my") and not phrase
    return is_pronoun or (bool(phrase) and is_definite and clause.word(phrase[-1]) in WORDS["premises"])


def beside(clause: Clause, cue: Cue) -> range:
    """Of where the item is, and not of "a lamp next to the bed"."""
    before = clause.word(cue.first - 1)
    is_placed = before in ("", ",") or before in WORDS["placed"] or before in WORDS["premises"] - {"room"}
    return place_after(clause, cue) if is_placed else NOTHING


def away(clause: Clause, cue: Cue) -> range:
    if cue.first == 0 or not (
        clause.word(cue.first - 1) in _WAY_WORDS or _is_way(clause.tokens[cue.first - 1])
    ):
        return NOTHING
    if clause.word(cue.end) == "from":
        return place_after(clause, Cue(cue.kind, cue.first, cue.end + 1))
    return _place_before(clause, cue.first)


def nearby(clause: Clause, cue: Cue) -> range:
    """ "Shops nearby", "nearby shops" and "nearby are shops"."""
    at = cue.end
    if clause.word(at) in ("to", "of", "from"):
        return place_after(clause, Cue(cue.kind, cue.first, at + 1))
    opens = cue.first == 0 and clause.word(at) in ("are", "is", ":")
    describes = clause.word(cue.first) == "nearby" and clause.part(at) in (NOUN, MODIFIER)
    if opens or (describes and not clause.is_head(cue.first - 1)):
        return clause.list_after(at + opens, wide=True, examples=True)
    return _place_before(clause, cue.first)
