"""What the item lacks."""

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


def no(clause: Clause, cue: Cue) -> range:
    """Not in "No 5", nor in "no finer view". A "no pets home" is a home."""
    following = clause.word(cue.end)
    if following.isdigit() or following == ":" or clause.tag(cue.end) == "JJR":
        return NOTHING
    if clause.is_bound(cue.end):
        # "A no smoking house" is a house.
        return range(cue.end, cue.end + 1)
    denied = clause.list_after(cue.end, wide=False)
    is_a_place = (
        len(denied) > 1 and clause.word(denied[-1]) in WORDS["dwelling"] and clause.part(denied[-2]) == NOUN
    )
    return denied[:-1] if is_a_place else denied


def zero(clause: Clause, cue: Cue) -> range:
    """Not in "zero gravity chair"."""
    counts = clause.is_head(cue.end) or clause.is_plural(cue.end)
    stands_alone = clause.word(cue.first - 1) not in (".", "/", "-", ":", "#")
    return range(cue.end, cue.end + 1) if counts and stands_alone else NOTHING


def without(clause: Clause, cue: Cue) -> range:
    """Not in "without losing warmth", nor in "no room is complete without a rug"."""
    is_doing = clause.word(cue.end).endswith("ing") and not clause.is_head(cue.end)
    if is_doing and clause.tag(cue.end)[:2] != "NN":
        return NOTHING
    if clause.follows(cue.first, WORDS["denial"] | {"complete"}, 3):
        return NOTHING
    is_list = clause.word(cue.first) not in ("without", "w/o") or clause.word(cue.end) == ":"
    return clause.list_after(cue.end, wide=is_list)


def missing(clause: Clause, cue: Cue) -> range:
    """ "Chair missing a leg" lacks a leg, as does "one leg is missing"."""
    if clause.follows(cue.first, WORDS["denial"], 2) or clause.is_supposed(cue.first):
        return NOTHING
    after = clause.list_after(cue.end, wide=True)
    return after or (clause.subject_before(cue.first) if clause.word(cue.first) != "minus" else NOTHING)


def negation(clause: Clause, cue: Cue) -> range:
    """ "Not" denies what is not had, or else the next word only: "never worn boots" are boots."""
    at, is_had = cue.end, False
    while clause.word(at) in WORDS["having"] or (
        clause.word(at) in WORDS["adverb"] and clause.part(at) != DETERMINER
    ):
        is_had = is_had or clause.word(at) in WORDS["having"]
        at += 1
    verb = clause.word(at - 1)
    if is_had and clause.word(at) in ("with", "in") and verb not in ("use", "get"):
        at += 1
    elif clause.part(at) == PREPOSITION or clause.is_supposed(cue.first):
        return range(cue.end, at + (clause.word(at) == "near"))
    elif not is_had or verb in ("be", "been"):
        is_thing = clause.part(at) == DETERMINER or clause.is_head(at) or clause.tag(at) == "CD"
        if not is_thing or clause.word(at) in ("the", "all", "your", "many"):
            return range(cue.end, min(at + 1, len(clause.words)))
    if "JJR" in (clause.tag(at), clause.tag(at + 1)) or clause.word(at + 1) == "better":
        return NOTHING
    return range(cue.end, clause.list_after(at, wide=verb.startswith("includ")).stop)


def exception(clause: Clause, cue: Cue) -> range:
    """To what is included. An exception to a denial is there: "no marks except a scratch"."""
    before = clause.words[: cue.end]
    is_included = not WORDS["including"].isdisjoint(before) or "everything" in before[-5:]
    if not is_included or not WORDS["denial"].isdisjoint(before):
        return NOTHING
    return clause.list_after(cue.end, wide=True)


def free(clause: Clause, cue: Cue) -> range:
    """ "Accident free" and "a smoke and pet free home", but not "pool free parking"."""
    at = cue.first - 1 - (clause.word(cue.first - 1) == "-")
    word, following = clause.word(at), clause.word(cue.end)
    if clause.part(at) not in (NOUN, VERB) or word in WORDS["charged"] or word in WORDS["copula"]:
        return NOTHING
    if following in WORDS["charged"] or following in ("to", "on", "standing") or clause.is_plural(at):
        return NOTHING
    if clause.part(cue.end) in (NOUN, MODIFIER) and clause.is_head(at) and not clause.is_bound(cue.first):
        return NOTHING
    is_pair = clause.part(at - 1) == CONJUNCTION and clause.part(at - 2) == NOUN
    is_pair = is_pair and (not clause.is_head(at - 2) or clause.word(at - 3) in WORDS["copula"])
    return range(at - 2 * is_pair, at + 1)


def not_included(clause: Clause, cue: Cue) -> range:
    """It follows its subject, unless it is a heading: "Not included: cables"."""
    if clause.word(cue.end) == ":" and not clause.is_head(cue.first - 1):
        return clause.list_after(cue.end, wide=True)
    return clause.subject_before(cue.first) or range(cue.first + 1, cue.end)
