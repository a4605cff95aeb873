"""What a text's examples say of each token: the labels that it may have."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from aspectmodels.core.events import Facet
from aspectmodels.core.schema import name_key
from aspectmodels.facets import names
from aspectmodels.facets.decoding import NameScores, decode_spans
from aspectmodels.facets.examples.answers import Settled
from aspectmodels.facets.examples.mentions import MentionReader, Text
from aspectmodels.facets.examples.model import DENIED, Mention, network_label
from aspectmodels.facets.examples.naming import Naming
from aspectmodels.facets.examples.tokens import BEGINS, STANDS, STANDS_LEAD, first_scores, token_pieces
from aspectmodels.facets.pieces import Pieces
from aspectmodels.facets.supervised.tags import Decision, Lesson
from aspectmodels.network.encoder import UNIT
from aspectmodels.network.heads import NAMES
from aspectmodels.network.reader import Reading
from aspectmodels.text.contacts import contact_spans
from aspectmodels.text.en.plurals import singular

# The network's spans are looked at down to this score, since a correction may raise them.
_POSSIBLE = 0.1
_WORDS_OF_A_FEATURE = 3
_FEATURES = [NAMES.index(name) for name in sorted(names.FEATURES)]
_MASK = "@"

Allowed = NDArray[np.bool_]
# Facets' values, each with the keys of the names that its facet goes by.
NamedValues = Sequence[tuple[set[str], object]]


class LessonMaker:
    def __init__(self, reader: MentionReader, naming: Naming, new_labels: Sequence[str]) -> None:
        self.labels = [*NAMES, *new_labels]
        self._reader, self._naming = reader, naming
        self._columns = {label: column for column, label in enumerate(self.labels)}
        self._keys = [naming.keys(label.removesuffix(DENIED)) for label in self.labels]

    def lessons(self, reading: Reading, texts: Sequence[tuple[Settled, Sequence[Facet]]]) -> Iterator[Lesson]:
        """Of this reading's texts, each with the facets that it gets untaught."""
        scores = first_scores(reading, self.labels[len(NAMES) :])
        spans = decode_spans(reading, NameScores.of(reading), _POSSIBLE)
        for settled, untaught in texts:
            batch, rows = reading.batch, reading.batch.rows(settled.text.listing)
            own = (span for span in spans if span.first in rows)
            guesses = [
                Mention(span.label, batch.starts[span.first], batch.ends[span.stop - 1]) for span in own
            ]
            pieces, places = token_pieces(reading, settled.text.listing)
            _mask_contacts(pieces, settled.text.content)
            logits = scores.names[:, rows.start : rows.start + len(places)].T / np.float32(UNIT)
            odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
            begins = (
                Decision(BEGINS, places[row - rows.start], scores.lead[row] / UNIT, is_first)
                for row, is_first in _beginnings(settled).items()
                if row - rows.start < len(places)
            )
            decisions = [*begins, *self._verdicts(settled, untaught, pieces)]
            allowed = self._allowed(settled, guesses, self._disputed(settled, untaught))[: len(places)]
            odds /= odds.sum(axis=1, keepdims=True)
            yield Lesson(pieces, places, odds, allowed, decisions, settled.answer.only is not None)

    def _disputed(self, settled: Settled, untaught: Sequence[Facet]) -> set[str]:
        """The keys of the names for which the examples differ from what the text gets without them."""
        shown = [(self._naming.keys_of(facet), facet.value) for facet in untaught]
        shown = [(keys, value) for keys, value in shown if settled.answer.speaks_for(keys)]
        listed = [(own.keys, own.facet and own.facet.value) for own in settled.listed]
        return _unmatched(shown, listed) | _unmatched(listed, shown)

    def _allowed(self, settled: Settled, guesses: Sequence[Mention], disputed: set[str]) -> Allowed:
        text, _, answer = settled
        is_free = [
            not (label and answer.speaks_for(keys))
            for label, keys in zip(self.labels, self._keys, strict=True)
        ]
        allowed = np.tile(is_free, (len(_words(text)), 1))
        for run in _runs_naming(text, answer.only) if answer.only else ():
            allowed[run, _FEATURES] = False
        values = {(own.facet.name, own.facet.value) for own in settled.listed if own.facet}
        for guess in guesses:
            columns = _FEATURES if guess.label in names.FEATURES else [self._columns[guess.label]]
            facet = self._reader.facet(text, guess)
            keys = self._naming.keys_of(facet) if facet else self._naming.keys(guess.label)
            if answer.only is None and disputed.isdisjoint(keys):
                # The user accepted this name's values, and never saw the other guesses, so none is an error.
                allowed[_tokens(text, guess), columns] = True
            elif facet:
                # An event shows one mention of a value, so an example need not list the others.
                is_listed = (facet.name, facet.value) in values
                allowed[_tokens(text, guess), columns] = is_listed or not answer.speaks_for(keys)
            elif guess.label == "other":
                allowed[_tokens(text, guess), columns] = True
        listed = np.zeros_like(allowed)
        for mention in (mention for own in settled.listed for mention in own.mentions):
            # A name past the limit is not learned, and any label will do for its words.
            column = self._columns.get(network_label(mention.label), slice(None))
            listed[tokens := _tokens(text, mention), column] = True
            for again in _repeats(text, tokens):
                allowed[again, column] = True
        return np.where(listed.any(axis=1, keepdims=True), listed, allowed)

    def _verdicts(self, settled: Settled, untaught: Sequence[Facet], pieces: Pieces) -> Iterator[Decision]:
        """On the facets of a seller's field or a schema."""
        for facet in (own for own in untaught if own.basis != "induced"):
            keys, covered = self._naming.keys_of(facet), pieces.covered(facet.start, facet.end)
            if covered and settled.answer.speaks_for(keys):
                same = [own for own in settled.listed if own.keys & self._naming.keys(facet.name)]
                stands = any(
                    (own.facet and own.facet.value == facet.value)
                    or any(at.start < facet.end and facet.start < at.end for at in own.mentions)
                    for own in same
                )
                yield Decision(facet.name + STANDS, (covered.start, covered.stop), STANDS_LEAD, stands)


def _unmatched(ours: NamedValues, theirs: NamedValues) -> set[str]:
    """The keys of our values that are not among theirs."""
    known = {(key, value) for keys, value in theirs for key in keys}
    return set[str]().union(*(keys for keys, value in ours if all((key, value) not in known for key in keys)))


def _tokens(text: Text, mention: Mention) -> slice:
    rows, first = text.rows(mention.start, mention.end), text.reading.batch.rows(text.listing).start
    return slice(rows.start - first, rows.stop - first)


def _words(text: Text) -> list[str]:
    rows = text.reading.batch.rows(text.listing)
    return text.reading.batch.words[rows.start : rows.stop]


def _repeats(text: Text, tokens: slice) -> Iterator[slice]:
    words = _words(text)
    own = words[tokens]
    firsts = (at for at, word in enumerate(words) if word == own[0]) if own else ()
    return (slice(at, at + len(own)) for at in firsts if words[at : at + len(own)] == own)


def _runs_naming(text: Text, keys: Sequence[str]) -> Iterator[slice]:
    """The words that would be a feature with one of these names."""
    words = _words(text)
    for last, word in enumerate(words):
        for first in range(max(last + 1 - _WORDS_OF_A_FEATURE, 0), last + 1):
            if name_key(" ".join([*words[first:last], singular(word)])) in keys:
                yield slice(first, last + 1)


def _beginnings(settled: Settled) -> dict[int, bool]:
    """For each listed token that directly follows another, whether it begins a new value.

    After unlisted words a value begins anyway. To teach that "Unlocked" does would split "Factory Unlocked".
    """
    spans = (settled.text.rows(at.start, at.end) for own in settled.listed for at in own.mentions)
    is_first = {row: row == rows.start for rows in spans for row in rows}
    return {row: own for row, own in is_first.items() if row - 1 in is_first}


def _mask_contacts(pieces: Pieces, text: str) -> None:
    """So that no weight is for their words."""
    for start, end in contact_spans(text):
        for piece in pieces.covered(start, end):
            pieces.forms[piece] = _MASK
