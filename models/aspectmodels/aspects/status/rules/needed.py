"""What the item needs, and so lacks."""

from aspectmodels.aspects.status.clause import MODIFIER, NOTHING, NOUN, WORDS, Clause
from aspectmodels.aspects.status.cues import Cue

# What needs "a new home", or "a truck", lacks no part.
_NO_PARTS = (WORDS["premises"] - {"door"}) | WORDS["hauling"]


def needs(clause: Clause, cue: Cue) -> range:
    """Of the item, and not of people: "everything you need", "all your storage needs"."""
    opening = cue.first
    while clause.part(opening - 1) in (NOUN, MODIFIER):
        opening -= 1
    word, before = clause.word(cue.first), clause.word(cue.first - 1)
    is_noun = clause.word(opening - 1) in WORDS["possessive"] or (word == "need" and before in ("the", "a"))
    is_noun = is_noun or (word == "needs" and before.endswith("ing") and not clause.is_head(cue.first - 1))
    if is_noun or clause.is_supposed(cue.first) or clause.follows(cue.first, WORDS["denial"], 3):
        return NOTHING
    if clause.follows(cue.first, WORDS["seeker"], 6) or (word == "need" and cue.first == 0):
        return NOTHING
    after = clause.list_after(cue.end, wide=True)
    if not after or _is_included(clause, after.stop) or not _NO_PARTS.isdisjoint(_nouns(clause, after)):
        return NOTHING
    # What a lease "requires" is a term of the deal, and "a van to move it" is the buyer's affair.
    is_doubtful = (
        cue.kind == "requires"
        or word == "needing"
        or (word == "need" and before not in WORDS["auxiliary"] and not clause.is_head(cue.first - 1))
        or clause.follows(cue.first, WORDS["person"], 3)
        or clause.word(after.stop) == "to"
        or (clause.word(after.stop) == "for" and clause.word(after.stop + 1).endswith("ing"))
    )
    if clause.word(after.stop) == "from" and clause.is_plural(after[-1]):
        # In "needs paint and benefits from a garden", that is a verb.
        after = after[:-1]
    return after if not is_doubtful or _is_renewal(clause, after) else NOTHING


def is_needed(clause: Clause, cue: Cue) -> range:
    """Not in "all the tools needed"."""
    before = clause.subject_before(cue.first)
    if clause.is_supposed(cue.first) or not before or clause.word(before.start) in ("all", "the", "every"):
        return NOTHING
    is_all_said = cue.kind == "needed" and before.start == 0 and clause.word(cue.end) in ("", ".", "!")
    is_wanted = is_all_said or _is_renewal(clause, before)
    return before if is_wanted and not _is_included(clause, cue.end) else NOTHING


def _nouns(clause: Clause, span: range) -> list[str]:
    """The last word of each phrase, in the singular."""
    return [clause.word(at).removesuffix("s") for at in span if clause.part(at + 1) != NOUN or at == span[-1]]


def _is_included(clause: Clause, at: int) -> bool:
    following = clause.words[at : at + 4]
    return following[:1] in (("(",), (",",)) and "included" in following and "not" not in following


def _is_renewal(clause: Clause, span: range) -> bool:
    words = clause.words[span.start : span.stop]
    return any(
        word in WORDS["renewal"] and clause.word(at - 1) != "of" for at, word in enumerate(words, span.start)
    )
