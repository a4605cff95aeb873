"""Finds aspects by default: the fitted reader reads a text again, with what the model says of its words.

With an empty model this answers for a new domain.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np

from aspectmodels.aspects.building import build_aspect
from aspectmodels.aspects.cpmi import Words
from aspectmodels.aspects.default.constraining import CONSTRAINING_WORDS, constrain
from aspectmodels.aspects.default.decoding import Decoder, Phrase, probabilities
from aspectmodels.aspects.default.describing import Describer
from aspectmodels.aspects.default.evidence import Witness
from aspectmodels.aspects.default.insisting import Insistence
from aspectmodels.aspects.model import AspectModel
from aspectmodels.aspects.status import read_statuses, span_status
from aspectmodels.core.events import NEGATED, Aspect
from aspectmodels.core.overrides import Overrides
from aspectmodels.text.document import Document, Sentence, Token
from aspectmodels.text.reading.reader import TextReader, groups, shipped_reader
from aspectmodels.text.reading.roles import Role

_CACHED_PHRASES = 10_000


class ReaderFinder:
    usual_min_score = 0.5
    needs_tags = False

    def __init__(self, model: AspectModel, overrides: Overrides, reader: TextReader | None = None) -> None:
        self._reader = reader or shipped_reader()
        self._witness = Witness(model)
        self._describe = lru_cache(_CACHED_PHRASES)(Describer(model, self._witness.patterns).describe)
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
            for first, sentence in reading.sentences:
                rows = slice(offset + first, offset + first + len(sentence))
                if "CD" in tags[rows] or not CONSTRAINING_WORDS.isdisjoint(words[rows]):
                    constrain(document.text, sentence, words[rows], tags[rows], chances[rows])
        self._insistence.apply(words, tags, chances)
        decoder = Decoder(chances, words)
        for document, reading, offset in zip(documents, readings, accumulate(sizes, initial=0), strict=False):
            found = [
                (sentence, row, phrase)
                for first, sentence in reading.sentences
                for row in [offset + first]
                for phrase in decoder.phrases(row, row + len(sentence), min_score)
            ]
            _read_statuses(
                document, [(s, phrase) for s, _, phrase in found if phrase[2] >= self.usual_min_score]
            )
            yield [self._aspect(document, *place, words, tags) for place in found]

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


def _read_statuses(document: Document, phrases: Sequence[tuple[Sentence, Phrase]]) -> None:
    heads, bound = set(), set()
    for sentence, (start, roles, _) in phrases:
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
