"""Whether a listing says that a feature is absent."""

from collections.abc import Sequence

from aspectmodels.text.document import Sentence

_DENIES_NEXT = frozenset(
    {"no", "without", "w/o", "neither", "nor", "zero", "0", "sans", "excluding", "excl", "minus"}
)
_DENYING_VERBS = frozenset({"lack", "lacks", "lacking", "missing", "excludes"})
_NOT = frozenset({"not", "n't", "never", "cannot", "dont", "doesnt", "isnt", "arent", "cant"})
_POSSESSES = frozenset(
    {
        "have",
        "include",
        "offer",
        "provide",
        "come",
        "allow",
        "accept",
        "permit",
        "supply",
        "feature",
        "get",
        "equip",
        "be",
    }
)
_ON_OFFER = frozenset(
    {
        "included",
        "available",
        "allowed",
        "provided",
        "permitted",
        "supplied",
        "accepted",
        "offered",
        "present",
        "fitted",
    }
)
_ABSENT = frozenset({"unavailable", "excluded", "prohibited", "forbidden", "missing", "absent"})
_NO_VALUE = frozenset({"no", "none", "n", "0", "false", "nil"})
_PASSED_OVER = frozenset(
    {"a", "an", "any", "the", "its", "their", "your", "own", "more", "other", "with", "of", "even"}
)


def is_negated(sentence: Sentence, tags: Sequence[str], first: int, head: int) -> bool:
    """Whether the words just before or just after the phrase deny it."""
    return _denied_before(sentence, tags, first) or _denied_after(sentence, tags, head)


def inherits_negation(sentence: Sentence, previous_head: int, first: int, head: int) -> bool:
    """Whether a phrase continues a denied list: "no pets or smoking", "no lift, garden or garage".

    A comma alone does not, since "no chain, large garden" lists two facts.
    """
    joint = [
        token.word for token in sentence[previous_head + 1 : first] if token.word not in ("a", "an", "any")
    ]
    if joint in (["or"], [",", "or"], ["/"], ["nor"]):
        return True
    if joint != [","]:
        return False
    for token in sentence[head + 1 : head + 12]:
        if token.word in ("or", "nor"):
            return True
        if token.word != "," and token.pos not in ("NOUN", "PROPN", "ADJ"):
            break
    return False


def _denied_before(sentence: Sentence, tags: Sequence[str], first: int) -> bool:
    if sentence[first].word in ("0", "zero", "missing") or sentence[first].word.startswith("no-"):
        return sentence[first].word[:3] != "no-" or tags[first].startswith("NN")
    at = first - 1
    while at >= max(0, first - 4) and sentence[at].word in _PASSED_OVER:
        at -= 1
    if at < 0:
        return False
    word = sentence[at].word
    if word in _DENIES_NEXT:
        # "No 5", and "no better view than this".
        return tags[first] != "JJR" and not (word == "no" and tags[first] == "CD")
    if word in _DENYING_VERBS or (word in ("free", "devoid", "absence") and sentence[at + 1].word == "of"):
        return True
    if word in _NOT:
        return True
    verb_phrase = [token.word for token in sentence[max(0, at - 3) : at]]
    denied = not _NOT.isdisjoint(verb_phrase[-2:]) or verb_phrase[-2:] == ["no", "longer"]
    return denied and sentence[at].lemma in _POSSESSES and verb_phrase[-1] not in ("only", "just")


def _denied_after(sentence: Sentence, tags: Sequence[str], head: int) -> bool:
    following = sentence[head + 1 : head + 7]
    if not following:
        return False
    words = [
        token.word
        for token, tag in zip(following, tags[head + 1 : head + 7], strict=True)
        if token.lemma not in ("be", "will") and (tag != "RB" or token.word in _NOT) and token.word != "("
    ] + [".", ".", "."]
    if words[0] in (":", "-", "=", "?"):
        if words[1] in _NO_VALUE and not words[2].isalnum():
            return True
        del words[0]
    return words[0] in _ABSENT or (words[0] in _NOT and words[1] in _ON_OFFER)
