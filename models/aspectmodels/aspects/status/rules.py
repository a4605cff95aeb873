"""For each kind of cue, the status that it gives and the words that take it."""

from collections.abc import Callable, Iterator, Mapping

from aspectmodels.aspects.status.clause import (
    CONJUNCTION,
    DETERMINER,
    MODIFIER,
    NOTHING,
    NOUN,
    PREPOSITION,
    VERB,
    WORDS,
    Clause,
)
from aspectmodels.aspects.status.cues import Cue
from aspectmodels.core.events import Status
from aspectmodels.text.document import Token
from aspectmodels.text.quantities import read_quantity

Reach = tuple[Status, range]
_NO_REACH: Reach = ("present", NOTHING)
_DENIALS = frozenset({"no", "not", "n't", "never", "nothing", "without", "none"})
# The least of each unit that is a way to somewhere else, and not across the room.
_LEAST_WAY = {"mi": 0, "km": 0, "min": 0, "h": 0, "m": 20, "yd": 20, "ft": 50}


def reach(clause: Clause, cue: Cue) -> Reach:
    return _RULES[cue.kind](clause, cue)


def distances(clause: Clause) -> Iterator[Reach]:
    """ "500 m from the beach", and "the beach is a 5 minute walk"."""
    for at, token in enumerate(clause.tokens):
        if is_way(token):
            end = at + 1
            while clause.word(end) in WORDS["travel"]:
                end += 1
            is_within = clause.word(end) == "of" and "within" in clause.words[max(0, at - 3) : at]
            if clause.word(end) in ("from", "to") or is_within:
                yield _place_after(clause, Cue("near", at, end + 1))
            elif not {"walk", "drive", "stroll", "ride"}.isdisjoint(clause.words[at:end]):
                yield _place_before(clause, at)


def is_way(token: Token) -> bool:
    quantity = read_quantity(token.form, token.tag) if token.tag == "MEASURE" else None
    if quantity is None or quantity.unit not in _LEAST_WAY or quantity.kind == "dimensions":
        return False
    return (max(quantity.value) if isinstance(quantity.value, tuple) else quantity.value) >= _LEAST_WAY[
        quantity.unit
    ]


def _said_before(clause: Clause, cue: Cue, words: frozenset[str], within: int = 4) -> bool:
    return not words.isdisjoint(clause.words[max(0, cue.first - within) : cue.first])


def _is_supposed(clause: Clause, cue: Cue) -> bool:
    """In a question, or after "if" with no comma since."""
    opening = max((at for at in range(cue.first) if clause.words[at] == ","), default=0)
    return clause.words[-1] == "?" or _said_before(clause, cue, WORDS["condition"], cue.first - opening)


def _no(clause: Clause, cue: Cue) -> Reach:
    following = clause.word(cue.end)
    if following.isdigit() or following == ":" or clause.tags[cue.end : cue.end + 1] == ("JJR",):
        return _NO_REACH
    if clause.is_bound(cue.end):
        # "A no smoking house" is a house.
        return "absent", range(cue.end, cue.end + 1)
    return "absent", clause.list_after(cue.end, wide=False)


def _zero(clause: Clause, cue: Cue) -> Reach:
    """Not in "zero gravity chair"."""
    counts = clause.is_head(cue.end) or clause.is_plural(cue.end)
    stands_alone = cue.first == 0 or clause.word(cue.first - 1) not in (".", "/", "-", ":", "#")
    return ("absent", range(cue.end, cue.end + 1)) if counts and stands_alone else _NO_REACH


def _without(clause: Clause, cue: Cue) -> Reach:
    """Not in "without sacrificing comfort", nor in "never without power"."""
    is_doing = clause.word(cue.end).endswith("ing") and not clause.is_head(cue.end)
    if is_doing and clause.word(cue.end) != "using" and clause.tags[cue.end][:2] != "NN":
        return _NO_REACH
    if _said_before(clause, cue, _DENIALS | {"complete"}, 3):
        return _NO_REACH
    is_list = clause.word(cue.first) not in ("without", "w/o") or clause.word(cue.end) == ":"
    return "absent", clause.list_after(cue.end, wide=is_list)


def _missing(clause: Clause, cue: Cue) -> Reach:
    """ "Chair missing a leg" lacks a leg, as does "one leg is missing"."""
    if _said_before(clause, cue, _DENIALS, 2) or _is_supposed(clause, cue):
        return _NO_REACH
    after = clause.list_after(cue.end, wide=True)
    return "absent", after or (
        clause.subject_before(cue.first) if clause.word(cue.first) == "missing" else NOTHING
    )


def _not(clause: Clause, cue: Cue) -> Reach:
    """It denies what is not had, or else the next word only: "never worn boots" are boots."""
    at, is_had = cue.end, False
    while clause.word(at) in WORDS["having"] or (
        clause.word(at) in WORDS["adverb"] and clause.part(at) != DETERMINER
    ):
        is_had = is_had or clause.word(at) in WORDS["having"]
        at += 1
    verb = clause.word(at - 1)
    if is_had and clause.word(at) in ("with", "in") and verb not in ("use", "sold", "get"):
        at += 1
    elif clause.part(at) == PREPOSITION or _is_supposed(clause, cue):
        return "absent", range(cue.end, at)
    elif not is_had or verb in ("be", "been"):
        is_thing = clause.part(at) == DETERMINER or clause.is_head(at) or clause.tags[at : at + 1] == ("CD",)
        if not is_thing or clause.word(at) in ("the", "all", "your", "many"):
            return "absent", range(cue.end, min(at + 1, len(clause.words)))
    return "absent", range(cue.end, clause.list_after(at, wide=is_had and verb.startswith("includ")).stop)


def _except(clause: Clause, cue: Cue) -> Reach:
    """An exception to what is included is absent, and to what works is faulty. To a denial, it is there."""
    before = clause.words[: cue.first]
    if not _DENIALS.isdisjoint(before):
        return _NO_REACH
    if not WORDS["working"].isdisjoint(before):
        return "faulty", clause.list_after(cue.end, wide=True)
    is_included = not WORDS["including"].isdisjoint(before) or "everything" in before[-4:]
    return ("absent", clause.list_after(cue.end, wide=True)) if is_included else _NO_REACH


def _free(clause: Clause, cue: Cue) -> Reach:
    """ "Accident free" and "a smoke and pet free home", but not "pool free parking"."""
    at = cue.first - 1 - (clause.word(cue.first - 1) == "-")
    word, following = clause.word(at), clause.word(cue.end)
    if clause.part(at) not in (NOUN, VERB) or word in WORDS["charged"] or word in WORDS["copula"]:
        return _NO_REACH
    if following in WORDS["charged"] or following in ("to", "on", "standing") or clause.is_plural(at):
        return _NO_REACH
    if clause.part(cue.end) in (NOUN, MODIFIER) and clause.is_head(at) and not clause.is_bound(cue.first):
        return _NO_REACH
    is_pair = (
        clause.part(at - 1) == CONJUNCTION and clause.part(at - 2) == NOUN and not clause.is_head(at - 2)
    )
    return "absent", range(at - 2 * is_pair, at + 1)


def _needs(clause: Clause, cue: Cue) -> Reach:
    """Of the item, and not of people: "everything you need", "all your storage needs"."""
    opening = cue.first
    while clause.part(opening - 1) in (NOUN, MODIFIER):
        opening -= 1
    is_noun = clause.word(opening - 1) in WORDS["possessive"] - {"its", "my", "our"}
    is_noun = is_noun or (
        clause.word(cue.first - 1) in ("the", "a", "and", "of") and clause.word(cue.first) == "need"
    )
    after = clause.list_after(cue.end, wide=True)
    is_renewal = not WORDS["renewal"].isdisjoint(clause.words[after.start : after.stop])
    if is_noun or _is_supposed(clause, cue) or _said_before(clause, cue, _DENIALS, 2):
        return _NO_REACH
    is_personal = _said_before(clause, cue, WORDS["person"], 3) or (
        cue.first == 0 and clause.word(0) == "need"
    )
    # What a deposit "requires" is a term of the deal, and `negated` would deny it.
    if (is_personal or cue.kind == "requires") and not is_renewal:
        return _NO_REACH
    return "needed", after


def _needed(clause: Clause, cue: Cue) -> Reach:
    before = clause.subject_before(cue.first)
    is_renewal = not WORDS["renewal"].isdisjoint(clause.words[before.start : before.stop])
    is_done = clause.part(cue.end) == PREPOSITION or _is_supposed(clause, cue)
    return ("needed", before) if is_renewal or (cue.kind == "needed" and not is_done) else _NO_REACH


def _room(clause: Clause, cue: Cue) -> Reach:
    """Not in "a living room for guests"."""
    is_spare = (
        cue.first == 0 or clause.word(cue.first - 1) in WORDS["enough"] or clause.word(cue.first - 1) == ","
    )
    is_thing = clause.word(cue.end) in ("a", "an", "another") or clause.part(cue.end) == NOUN
    is_doing = clause.word(cue.end).endswith("ing") and clause.part(cue.end + 1) != NOUN
    if not is_spare or not is_thing or is_doing or clause.word(cue.end) in WORDS["person"]:
        return _NO_REACH
    return _possible(clause, cue)


def _possible(clause: Clause, cue: Cue) -> Reach:
    denied = _said_before(clause, cue, _DENIALS, 2)
    return "absent" if denied else "possible", clause.list_after(cue.end, wide=True)


def _to_add(clause: Clause, cue: Cue) -> Reach:
    """ "Scope to convert the loft into a bedroom" has a loft."""
    at = cue.end + (clause.word(cue.end) in ("easily", "further", "also"))
    if clause.word(at) == "be" and clause.word(at + 1) in WORDS["becoming"]:
        at += 1
    elif clause.word(at) not in WORDS["adding"] or (
        cue.kind == "could" and clause.word(at) not in ("add", "build")
    ):
        return _NO_REACH
    changes = clause.word(at) in ("convert", "extend", "turn", "develop", "make", *WORDS["becoming"])
    at += 1 + (clause.word(at + 1) == "in")
    if changes:
        at = clause.phrase_after(at) + (clause.word(at) == "it")
        if clause.word(at) not in ("into", "to", "as"):
            return _NO_REACH
        at += 1 + (clause.word(at + 1) in WORDS["adding"] or clause.word(at + 1) in ("provide", "form"))
    return _possible(clause, Cue(cue.kind, cue.first, at))


def _potential(clause: Clause, cue: Cue) -> Reach:
    """ "A potential third bedroom", but not "the best possible sound"."""
    if clause.part(cue.first - 1) in (NOUN, MODIFIER, VERB) or clause.word(cue.first - 1) in (
        "as",
        "every",
        "all",
    ):
        return _NO_REACH
    end = clause.phrase_after(cue.end)
    return ("possible", range(cue.end, end)) if clause.part(cue.end) != DETERMINER else _NO_REACH


def _fault(clause: Clause, cue: Cue) -> Reach:
    """Before a noun as well as after it. What is "for damaged hair" has no fault."""
    end = clause.phrase_after(cue.end) if clause.part(cue.end) != DETERMINER else cue.end
    if end == cue.end or clause.word(cue.first - 1) in WORDS["copula"] or clause.is_head(cue.first - 1):
        return _faulty(clause, cue)
    opening = cue.first
    while clause.part(opening - 1) in (MODIFIER, CONJUNCTION) or clause.word(opening - 1) == ",":
        opening -= 1
    opener = clause.word(opening - 1)
    is_object = clause.part(opening - 1) in (PREPOSITION, VERB) and opener not in (
        "with",
        "has",
        "have",
        "to",
    )
    return _NO_REACH if is_object or _is_supposed(clause, cue) else ("faulty", range(cue.end, end))


def _faulty(clause: Clause, cue: Cue) -> Reach:
    if _is_supposed(clause, cue) or clause.word(cue.end) in ("with", "for", "until", "you", "as"):
        return _NO_REACH
    if clause.word(cue.first) in ("not", "non") and clause.word(cue.first - 1) in ("", ",", "a", "with"):
        return "faulty", range(cue.end, clause.phrase_after(cue.end))
    # "Does not charge a fee", and "can be damaged".
    takes_object = clause.part(cue.end) == DETERMINER and clause.word(cue.end - 1) not in ("a", "holds")
    if takes_object or clause.word(cue.first - 1) == "be":
        return _NO_REACH
    return "faulty", clause.subject_before(cue.first)


def _place_after(clause: Clause, cue: Cue) -> Reach:
    """Not in "a walk to remember", nor in "close to 900 sq ft"."""
    at = cue.end
    if clause.part(at) == VERB or clause.tags[at : at + 1] in (("MEASURE",), ("PRICE",)):
        return _NO_REACH
    after = clause.list_after(at, wide=True)
    is_whence = clause.word(at - 1) == "from" and cue.kind == "near" and _has_place_before(clause, cue.first)
    return _place_before(clause, cue.first) if is_whence else ("nearby", after)


def _has_place_before(clause: Clause, at: int) -> bool:
    """In "shops are 5 minutes from the flat", the flat is the item."""
    before = _place_before(clause, at)[1]
    return bool(before) and clause.is_plural(before[-1]) and "are" in clause.words[before.stop : at]


def _place_before(clause: Clause, at: int) -> Reach:
    """Over the words of the way: "the beach is just a short walk away"."""
    way = WORDS["travel"] | _WAY_WORDS
    while at > 0 and (clause.word(at - 1) in way or clause.tags[at - 1] in ("CD", "MEASURE")):
        at -= 1
    return "nearby", clause.subject_before(at)


def _beside(clause: Clause, cue: Cue) -> Reach:
    """Of where the item is, and not of "a lamp next to the bed"."""
    is_placed = (
        cue.first == 0 or clause.word(cue.first - 1) in WORDS["placed"] or clause.word(cue.first - 1) == ","
    )
    return _place_after(clause, cue) if is_placed else _NO_REACH


def _away(clause: Clause, cue: Cue) -> Reach:
    if clause.word(cue.first - 1) not in _WAY_WORDS | WORDS["travel"] and not is_way(
        clause.tokens[cue.first - 1]
    ):
        return _NO_REACH
    if clause.word(cue.end) == "from":
        return _place_after(clause, Cue("near", cue.first, cue.end + 1))
    return _place_before(clause, cue.first)


def _nearby(clause: Clause, cue: Cue) -> Reach:
    """ "Shops nearby", "nearby shops" and "nearby are shops"."""
    at = cue.end
    if clause.word(at) in ("to", "of", "from"):
        return _place_after(clause, Cue("near", cue.first, at + 1))
    opens = cue.first == 0 and clause.word(at) in ("are", "is", ":")
    if opens or (
        clause.word(cue.first) == "nearby"
        and clause.part(at) in (NOUN, MODIFIER)
        and not clause.is_head(cue.first - 1)
    ):
        return "nearby", clause.list_after(at + opens, wide=True)
    return _place_before(clause, cue.first)


def _after(status: Status) -> Callable[[Clause, Cue], Reach]:
    """For a cue that follows its subject. As a heading, it comes first: "Not included: cables"."""

    def rule(clause: Clause, cue: Cue) -> Reach:
        before = clause.subject_before(cue.first)
        if clause.word(cue.end) == ":" and not clause.is_head(cue.first - 1):
            return status, clause.list_after(cue.end, wide=True)
        return (status, before) if before else (status, range(cue.first + 1, cue.end))

    return rule


_WAY_WORDS = WORDS["way"]
_RULES: Mapping[str, Callable[[Clause, Cue], Reach]] = {
    "idiom": lambda clause, cue: _NO_REACH,
    "no": _no,
    "zero": _zero,
    "without": _without,
    "missing": _missing,
    "not": _not,
    "except": _except,
    "free": _free,
    "absent": _after("absent"),
    "needs": _needs,
    "requires": _needs,
    "needed": _needed,
    "required": _needed,
    "possible": _possible,
    "room": _room,
    "to-add": _to_add,
    "could": _to_add,
    "potential": _potential,
    "addable": _after("possible"),
    "fault": _fault,
    "faulty": _faulty,
    "near": _place_after,
    "beside": _beside,
    "away": _away,
    "nearby": _nearby,
}
