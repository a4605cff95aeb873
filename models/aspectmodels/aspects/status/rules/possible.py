"""What the item lacks, and could have."""

from aspectmodels.aspects.status.clause import (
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

_ARTICLES = ("a", "an", "another")


def potential_for(clause: Clause, cue: Cue) -> range:
    return _things(clause, cue, cue.end)


def _things(clause: Clause, cue: Cue, at: int) -> range:
    """Late in a sentence, a comma goes back to its own list: "a hall with room for a desk, a kitchen and"."""
    things = clause.list_after(at, wide=True)
    words = clause.words[things.start : things.stop]
    if ends := [at for at, word in enumerate(words) if word in ("existing", "subject")]:
        return range(things.start, things.start + ends[0])
    is_own = cue.first < 3 or "," not in words or "or" in words
    return things if is_own else range(things.start, things.start + words.index(","))


def room_for(clause: Clause, cue: Cue) -> range:
    """For one more thing. Not in "a living room for guests", nor in "room for comfort"."""
    before = clause.word(cue.first - 1)
    is_spare = not before.isalnum() or before in WORDS["enough"]
    is_thing = clause.word(cue.end) in _ARTICLES
    if not is_thing and clause.word(cue.first) == "space" and before in ("", "with"):
        is_thing = clause.part(cue.end) == NOUN and not clause.is_plural(clause.phrase_after(cue.end) - 1)
    return _things(clause, cue, cue.end) if is_spare and is_thing else NOTHING


def to_add(clause: Clause, cue: Cue) -> range:
    """ "Scope to convert the loft into a bedroom" has a loft."""
    at = cue.end + (clause.word(cue.end) in ("easily", "further", "also"))
    if clause.word(at) == "be":
        at += 1 + (clause.word(at + 1) == "easily")
        if clause.word(at) not in WORDS["changed"]:
            return NOTHING
        # "Can be used as a router" says what the item is for, and only a named part could be something else.
        if clause.word(at) == "used" and not any(map(clause.is_head, range(cue.first))):
            return NOTHING
    elif cue.kind == "could":
        # "A rug can add warmth".
        is_own_work = clause.word(cue.first - 1) in WORDS["person"] and clause.word(at) != "create"
        is_offer = clause.word(cue.first) == "could" or is_own_work
        if not is_offer or clause.word(at) not in WORDS["adding"] or clause.word(at) in ("put", "make"):
            return NOTHING
    elif clause.word(at) not in WORDS["adding"] | WORDS["changing"]:
        return NOTHING
    if clause.words[at : at + 2] == ("used", "to") or clause.word(at + 1) == "subject":
        return NOTHING
    is_change = clause.word(at) in WORDS["changing"] | WORDS["changed"]
    at += 1 + (clause.word(at + 1) == "in")
    if is_change:
        at = clause.phrase_after(at) + (clause.word(at) == "it")
        if clause.word(at) not in ("into", "to", "as"):
            return NOTHING
        at += 1 + (clause.word(at + 1) in WORDS["adding"] or clause.word(at + 1) in ("provide", "form"))
    return _things(clause, cue, at) if clause.word(at) not in ("the", "your") else NOTHING


def potential(clause: Clause, cue: Cue) -> range:
    """ "A potential third bedroom" and "extension possible", but not "the best possible sound"."""
    before = clause.word(cue.first - 1)
    if not clause.word(cue.end).isalnum() and before not in ("as", "if"):
        is_said = clause.word(cue.first) == "possible" and not clause.follows(cue.first, WORDS["best"], 4)
        subject = clause.subject_before(cue.first)
        return subject if is_said and clause.part(subject.start - 1) != PREPOSITION else NOTHING
    if clause.part(cue.first - 1) in (NOUN, MODIFIER, VERB, PREPOSITION) or before in ("as", "all", "the"):
        return NOTHING
    thing = range(cue.end, clause.phrase_after(cue.end)) if clause.part(cue.end) != DETERMINER else NOTHING
    # "A potential building plot" is a plot.
    return thing[:-1] if len(thing) > 1 and clause.word(thing[-1]) in WORDS["ground"] else thing


def can_be_added(clause: Clause, cue: Cue) -> range:
    """What "can be installed on a wall" is there already."""
    is_placed = clause.word(cue.end - 1) in ("installed", "fitted") and clause.word(cue.end).isalnum()
    return NOTHING if is_placed else clause.subject_before(cue.first)
