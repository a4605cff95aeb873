"""Cuts a run of nouns where the corpus shows that a phrase has ended, though no punctuation does."""

from collections.abc import Iterator, Sequence

from aspectmodels.aspects.model import Grammar
from aspectmodels.text.document import Sentence
from aspectmodels.text.en import english
from aspectmodels.text.en.chunking import noun_phrases
from aspectmodels.text.en.retagging import UNKNOWN_ROLE


def split_phrases(sentence: Sentence, kinds: str, grammar: Grammar) -> Iterator[tuple[int, int]]:
    """Like `noun_phrases`, but "leather couch excellent condition" is two."""
    for first, head in noun_phrases(kinds):
        if head > first:
            head = _true_head(sentence, kinds, first, head, grammar)
            for at in range(first, head - 1):
                if (
                    kinds[at] == "N"
                    and kinds[at + 1] in "JR"
                    and _ends_phrase(sentence, kinds, first, at, grammar)
                ):
                    yield first, at
                    first = at + 1
        yield first, head


def _ends_phrase(sentence: Sentence, kinds: Sequence[str], first: int, at: int, grammar: Grammar) -> bool:
    word, following = sentence[at].word, sentence[at + 1].word
    return (
        grammar.roles.get(word, UNKNOWN_ROLE).head >= 55
        and "C" not in kinds[max(first, at - 2) : at]
        and following not in english.words("compounds")
        and f"{word} {following}" not in grammar.bonds
    )


def _true_head(sentence: Sentence, kinds: str, first: int, head: int, grammar: Grammar) -> int:
    """A model code after the noun is no head ("watch B535K"), nor is a verb ("flat benefits from")."""
    last, before = sentence[head], sentence[head - 1]
    if kinds[head] == "P" and kinds[head - 1] in "NS":
        return head - 1 if any(character.isdigit() for character in last.word) else head
    if kinds[head - 1 : head + 1] == "SN" and f"{last.word}s" in grammar.verbs:
        return head - 1
    if kinds[head - 1 : head + 1] in ("NS", "PS") and "v" in last.classes:
        opened_in_singular = (
            first > 0 and sentence[first - 1].word in ("a", "an", "this") and "C" not in kinds[first:head]
        )
        usual_verb = last.word in grammar.verbs and grammar.roles.get(before.word, UNKNOWN_ROLE).head >= 30
        return head - 1 if opened_in_singular or usual_verb else head
    return head
