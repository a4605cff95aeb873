"""Whether a listing says that a feature is absent."""

from collections.abc import Sequence

from aspectmodels.text.document import Sentence, Token
from aspectmodels.text.en import english

_CUES = english.groups("negation")
_NOT = _CUES["not"]
_ALL_CUES = _NOT.union(*(_CUES[kind] for kind in ("denies", "denies-with-of", "absent", "no-value")))
_LEMMAS = english.table("inflections")
_POS = {"NN": "NOUN", "NNP": "PROPN", "JJ": "ADJ"}
_ARTICLES = ("a", "an", "any", "the")
# "No shortage of storage" promises storage.
_DOUBLE_NEGATIVES = ("shortage", "lack", "end")


def may_negate(words: Sequence[str]) -> bool:
    return not _ALL_CUES.isdisjoint(words)


def with_lemmas(sentence: Sentence, tags: Sequence[str]) -> Sentence:
    """As much of a tagger's work as is needed here, from the reader's tags."""
    return [
        Token(t.form, t.word, t.start, t.end, tag, _POS.get(tag, ""), _LEMMAS.get(t.word, t.word))
        for t, tag in zip(sentence, tags, strict=True)
    ]


def is_negated(sentence: Sentence, tags: Sequence[str], first: int, head: int) -> bool:
    """Whether the words just before or just after the phrase deny it."""
    return _denied_before(sentence, tags, first) or _denied_after(sentence, tags, head)


def inherits_negation(sentence: Sentence, denied_head: int, first: int, head: int) -> bool:
    """Whether a phrase continues a denied one: "no lift, garden or garage", "no use of the kitchen".

    A comma alone does not, since "no chain, large garden" lists two facts.
    """
    between = [token.word for token in sentence[denied_head + 1 : first]]
    joint = " ".join(word for word in between if word not in _ARTICLES)
    denied = sentence[denied_head].word
    if joint == "of":
        return denied not in _DOUBLE_NEGATIVES
    if joint == "to":
        return denied == "access"
    if joint in ("and", "&"):
        return first == head and len(between) == 1
    if joint == ",":
        for token in sentence[head + 1 : head + 12]:
            if token.word != "," and token.pos not in ("NOUN", "PROPN", "ADJ"):
                return token.word in ("or", "nor")
    return joint in ("or", ", or", "/", "nor")


def _denied_before(sentence: Sentence, tags: Sequence[str], first: int) -> bool:
    if sentence[first].word in ("0", "zero", "missing"):
        return True
    at = first - 1
    while at >= max(0, first - 4) and sentence[at].word in _CUES["passed-over"]:
        at -= 1
    if at < 0:
        return False
    word = sentence[at].word
    before = [token.word for token in sentence[max(0, at - 2) : at]]
    if word in _DOUBLE_NEGATIVES and before[-1:] == ["no"]:
        return False
    if word in _CUES["denies"]:
        # "No 5", and "no better view than this".
        return tags[first] != "JJR" and not (word == "no" and sentence[first].word.isdigit())
    if word in _NOT or (word in _CUES["denies-with-of"] and sentence[at + 1].word == "of"):
        return True
    denied_verb = not _NOT.isdisjoint(before) or before == ["no", "longer"]
    return denied_verb and sentence[at].lemma in _CUES["having"] and before[-1] not in ("only", "just")


def _denied_after(sentence: Sentence, tags: Sequence[str], head: int) -> bool:
    following = zip(sentence[head + 1 : head + 7], tags[head + 1 : head + 7], strict=True)
    words = [
        token.word
        for token, tag in following
        if token.lemma not in ("be", "will", "(") and (tag != "RB" or token.word in _NOT)
    ] + [".", ".", "."]
    if words[0] in (":", "-", "–", "=", "?"):
        if words[1] in _CUES["no-value"] and not words[2].isalnum():
            return True
        del words[0]
    if words[0] in _CUES["absent"]:
        # "Chair missing a leg" has no leg, but is a chair.
        return words[0] != "missing" or not words[1].isalnum()
    return words[0] in _NOT and words[1] in _CUES["on-offer"]
