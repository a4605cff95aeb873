"""Finds aspects by default: the fitted reader reads a text again, with what the model says of its words.

With an empty model this answers for a new domain.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np

from aspectmodels.aspects.building import build_aspect
from aspectmodels.aspects.cpmi import Words
from aspectmodels.aspects.default.cells import with_cell_values
from aspectmodels.aspects.default.constraining import CONSTRAINING_WORDS, constrain
from aspectmodels.aspects.default.decoding import Decoder, Phrase, probabilities
from aspectmodels.aspects.default.describing import Describer
from aspectmodels.aspects.default.evidence import Witness
from aspectmodels.aspects.default.insisting import Insistence
from aspectmodels.aspects.default.leaning import Leaning
from aspectmodels.aspects.model import AspectModel
from aspectmodels.aspects.status import read_statuses, span_status
from aspectmodels.core.events import NEGATED, Aspect, Status
from aspectmodels.core.overrides import Overrides
from aspectmodels.text.document import Document, Sentence, Token
from aspectmodels.text.reading.reader import TextReader, groups, shipped_reader
from aspectmodels.text.reading.roles import Role

_CACHED_PHRASES = 10_000
# The least score that a head with each status needs. What is nearby, or denied, is often no amenity.
_VOUCHED: Mapping[Status | None, float] = {
    "needed": 0.04,
    "possible": 0.04,
    "faulty": 0.04,
    "absent": 0.25,
    "nearby": 0.25,
}

# Each sentence with its first row, and a phrase with both.
_Rows = Sequence[tuple[int, Sentence]]
_Place = tuple[Sentence, int, Phrase]


class ReaderFinder:
    usual_min_score = 0.5
    needs_tags = False

    def __init__(self, model: AspectModel, overrides: Overrides, reader: TextReader | None = None) -> None:
        self._reader = reader or shipped_reader()
        self._witness = Witness(model)
        self._describe = lru_cache(_CACHED_PHRASES)(Describer(model, self._witness.patterns).describe)
        self._leaning = Leaning(model)
        self._insistence = Insistence(overrides)

    def find(self, documents: Sequence[Document], min_score: float) -> list[list[Aspect]]:
        return [found for group in groups(documents) for found in self._in_group(group, min_score)]

    def is_foreign(self, document: Document) -> bool:
        return bool(document.sentences) and not self._reader.read([document])[0].sentences

    def _in_group(self, documents: Sequence[Document], min_score: float) -> Iterator[list[Aspect]]:
        readings = self._reader.read(documents)
        words = tuple(chain.from_iterable(reading.words for reading in readings))
        tags = tuple(chain.from_iterable(reading.tags for reading in readings))
        states, sizes = np.concatenate([r.states for r in readings]), [len(r.words) for r in readings]
        chances = probabilities(
            self._reader.network.read_again(states, sizes, self._witness.evidence(words, tags))
        )
        for document, reading, offset in zip(documents, readings, accumulate(sizes, initial=0), strict=False):
            whole = slice(offset, offset + len(reading.words))
            self._leaning.apply(reading.words, reading.tags, chances[whole])
            for first, sentence in reading.sentences:
                own = slice(offset + first, offset + first + len(sentence))
                if "CD" in tags[own] or not CONSTRAINING_WORDS.isdisjoint(words[own]):
                    constrain(document.text, sentence, words[own], tags[own], chances[own])
        self._insistence.apply(words, tags, chances)
        decoder = Decoder(chances, words)
        for document, reading, offset in zip(documents, readings, accumulate(sizes, initial=0), strict=False):
            rows = [(offset + first, sentence) for first, sentence in reading.sentences]
            found = _places(decoder, rows, min(min_score, self.usual_min_score))
            _read_statuses(document, [place for place in found if place[2][2] >= self.usual_min_score])
            if document.statuses:
                found = self._with_vouched(document, decoder, rows, tags, found)
            aspects = [
                self._aspect(document, *place, words, tags) for place in found if place[2][2] >= min_score
            ]
            yield with_cell_values(document, aspects)

    def _with_vouched(
        self, document: Document, decoder: Decoder, rows: _Rows, tags: Words, found: list[_Place]
    ) -> list[_Place]:
        """The reader doubts what the item lacks, but a cue that gives a noun a status vouches for it."""
        marked = {start: status for start, _, status in document.statuses or ()}
        cued = [(row, own) for row, own in rows if not marked.keys().isdisjoint([t.start for t in own])]
        places = {(row, phrase[0]): (sentence, row, phrase) for sentence, row, phrase in found}
        for sentence, row, (start, roles, score) in _places(decoder, cued, min(_VOUCHED.values())):
            head = start + roles.index(Role.HEAD)
            least = _VOUCHED.get(marked.get(sentence[head].start), 1)
            if least <= score < self.usual_min_score and tags[row + head] == "NN":
                places[row, start] = sentence, row, (start, roles, self.usual_min_score)
        return [places[at] for at in sorted(places)]

    def _aspect(
        self, document: Document, sentence: Sentence, row: int, phrase: Phrase, words: Words, tags: Words
    ) -> Aspect:
        start, roles, score = phrase
        rows = slice(row + start, row + start + len(roles))
        tree, own_tags, readings = self._describe(words[rows], tags[rows], roles)
        head = sentence[start + tree.last]
        status = span_status(document, head.start, head.end)
        tokens = sentence
        if "CD" in own_tags and any(word[-1] in "x×*" for word in words[rows]):
            tokens = list(map(_without_times, sentence))
        if status in NEGATED:
            # In "Pool: No", the value is the denial.
            tree = tree.with_modifiers(*(part for part in tree.modifiers if part.last < tree.last))
        return build_aspect(document.text, tokens, own_tags, tree, readings, round(score, 3), status, start)


def _places(decoder: Decoder, rows: _Rows, min_score: float) -> list[_Place]:
    return [
        (sentence, row, phrase)
        for row, sentence in rows
        for phrase in decoder.phrases(row, row + len(sentence), min_score)
    ]


def _read_statuses(document: Document, places: Sequence[_Place]) -> None:
    heads, bound = set(), set()
    for sentence, _, (start, roles, _) in places:
        heads.add(sentence[start + roles.index(Role.HEAD)].start)
        if Role.MORE in roles:
            bound.update([sentence[at].start for at, role in enumerate(roles, start) if role == Role.MORE])
    read_statuses(document, heads, bound)


def _without_times(token: Token) -> Token:
    """The count in "2 x chairs" is the 2."""
    number = token.word.rstrip("x×* ")
    if number == token.word or not number.isdigit():
        return token
    return Token(number, number, token.start, token.start + len(number))
