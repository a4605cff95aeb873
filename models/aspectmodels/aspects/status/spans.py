"""The status of any stretch of a document."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from operator import attrgetter

from aspectmodels.aspects.status import layout
from aspectmodels.aspects.status.clause import Clause
from aspectmodels.aspects.status.cues import TELLING, cues
from aspectmodels.aspects.status.rules.nearby import ways
from aspectmodels.aspects.status.rules.table import scopes
from aspectmodels.core.events import Status
from aspectmodels.text.document import Document, Sentence, Token
from aspectmodels.text.en import english
from aspectmodels.text.pairs import pairs

_ALMOST = english.groups("grammar")["almost"]
_DIRECTIONS = frozenset({"from", "to", "within", "walk", "drive", "stroll", "ride"})
_OF_NOTE = TELLING | layout.NO
_ANSWER_TOKENS = 4
_WORD, _TAG = attrgetter("word"), attrgetter("tag")


def span_status(document: Document, start: int, end: int) -> Status:
    """By character offsets. It is that of the last word, which in a phrase is the head.

    "New" is absent from "like new", unless the span holds both words.
    """
    statuses = read_statuses(document) if document.statuses is None else document.statuses
    at = bisect_left(statuses, (end,)) - 1 if statuses else -1
    if at >= 0 and statuses[at][1] >= end:
        return statuses[at][2]
    text = document.text
    if text[end - 3 : end].lower() == "new" and text[start:end].lower() in ("new", "brand new"):
        before = text[max(0, start - 16) : start].lower().replace("-", " ").split()
        return "absent" if before and before[-1] in _ALMOST else "present"
    return "present"


def read_statuses(
    document: Document, heads: Container[int] = (), bound: Container[int] = (), doubtful: Sequence[bool] = ()
) -> list[tuple[int, int, Status]]:
    """Reads the document once, and keeps in it each token that is not present.

    A finder tells where its aspects' `heads` start, and the words that are `bound` to the one before.
    If it says which sentences are `doubtful`, cues count in those alone.
    """
    found: dict[int, tuple[int, int, Status]] = {}
    for tokens, status in _Reader(document, heads, bound).marked(doubtful):
        for token in tokens:
            # The first cue stands: "no broken parts" are absent.
            found.setdefault(token.start, (token.start, token.end, status))
    document.statuses = sorted(found.values())
    return document.statuses


class _Reader:
    def __init__(self, document: Document, heads: Container[int], bound: Container[int]) -> None:
        self._document, self._heads, self._bound = document, heads, bound

    def marked(self, doubtful: Sequence[bool]) -> Iterator[tuple[Sequence[Token], Status]]:
        document = self._document
        answers: set[int] | None = None
        for index, sentence in enumerate(document.sentences):
            # A heading or an answer is short, and gives its status to other sentences.
            if doubtful and not doubtful[index] and len(sentence) > _ANSWER_TOKENS:
                continue
            words, tags = _words_and_tags(sentence)
            has_measure = "MEASURE" in tags
            if not has_measure and _OF_NOTE.isdisjoint(words):
                continue
            own = [] if TELLING.isdisjoint(words) else list(cues(words))
            is_short = len(words) <= _ANSWER_TOKENS
            if answers is None and ((own and is_short) or _may_answer(words)):
                answers = set()
                for pair in pairs(document):
                    if status := layout.answer(pair):
                        answers.add(pair.value[0].start)
                        yield pair.key, status
            if answers:
                own = [cue for cue in own if sentence[cue.first].start not in answers]
            if has_measure and not _DIRECTIONS.isdisjoint(words):
                own += ways(sentence)
            if not own:
                continue
            for status, span in scopes(self._clause(sentence), own):
                yield sentence[span.start : span.stop], status
            if is_short:
                for at, status in layout.under_heading(document.text, document.sentences, index):
                    yield self._listed(document.sentences[at]), status
        for at, follows in layout.crossed(document):
            sentence = document.sentences[at]
            yield self._last(sentence) if follows else self._listed(sentence), "absent"

    def _listed(self, sentence: Sentence) -> Sentence:
        return sentence[: self._clause(sentence).list_after(0, wide=True).stop]

    def _last(self, sentence: Sentence) -> Sentence:
        span = self._clause(sentence).subject_before(len(sentence))
        return sentence[span.start : span.stop] or sentence[-1:]

    def _clause(self, sentence: Sentence) -> Clause:
        return Clause(sentence, *_words_and_tags(sentence), self._heads, self._bound)


def _words_and_tags(sentence: Sentence) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(map(_WORD, sentence)), tuple(map(_TAG, sentence))


def _may_answer(words: Sequence[str]) -> bool:
    """Whether a "no" stands where a value would. Finding the pairs costs more than asking."""
    if layout.NO.isdisjoint(words):
        return False
    return any(
        word in layout.NO and (at == 0 or not words[at - 1].isalnum()) for at, word in enumerate(words)
    )
