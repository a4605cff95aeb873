"""What the item has, but damaged or not working."""

from aspectmodels.aspects.status.clause import DETERMINER, MODIFIER, NOTHING, NOUN, WORDS, Clause
from aspectmodels.aspects.status.cues import Cue


def adjective(clause: Clause, cue: Cue) -> range:
    """It may come before its noun, if it opens the phrase. What is "for damaged hair" has no fault."""
    end = clause.phrase_after(cue.end) if clause.part(cue.end) in (NOUN, MODIFIER) else cue.end
    if end == cue.end or clause.word(cue.first - 1) in WORDS["copula"] or clause.is_head(cue.first - 1):
        return predicate(clause, cue)
    at = cue.first - 1 - (clause.word(cue.first - 1) in ("slightly", "badly", "small"))
    opener = clause.word(at)
    is_listed = not opener.isalnum() and clause.part(at - 1) != MODIFIER
    is_owned = clause.part(at) == DETERMINER or clause.tag(at) == "CD" or opener in ("has", "have", "but")
    # Much is sold "with cracked pepper", but one part breaks.
    is_part = opener in ("with", "and") and not clause.is_plural(end - 1) and clause.words[-1] != ":"
    is_other = clause.word(at - 1) in ("for", "on", "from", "your") or opener == "your"
    if (is_listed or is_owned or is_part) and not is_other and not clause.is_supposed(cue.first):
        return range(cue.end, end)
    return NOTHING


def predicate(clause: Clause, cue: Cue) -> range:
    if clause.is_supposed(cue.first) or clause.word(cue.end) in WORDS["not-a-fault"]:
        return NOTHING
    if clause.word(cue.first) == "not" and clause.word(cue.first - 1) in ("", ",", "a", "with"):
        return range(cue.end, clause.phrase_after(cue.end))
    # "Does not charge a fee", "has dead bolts" and "can be damaged".
    goes_on = clause.part(cue.end) == NOUN and not clause.is_head(cue.first - 1)
    goes_on = goes_on or clause.part(cue.end) == DETERMINER
    if clause.word(cue.first - 1) == "be" or (goes_on and clause.word(cue.end - 1) not in ("a", "holds")):
        return NOTHING
    return clause.subject_before(cue.first)


def fault_in(clause: Clause, cue: Cue) -> range:
    """ "A crack in the lid"."""
    is_denied = clause.follows(cue.first, WORDS["denial"], 6) or clause.is_supposed(cue.first)
    return NOTHING if is_denied else clause.list_after(cue.end, wide=cue.kind == "except")


def is_exception(clause: Clause, cue: Cue) -> bool:
    """ "Everything works except the camera"."""
    return not WORDS["working"].isdisjoint(clause.words[: cue.first]) and clause.word(cue.end) != "a"
