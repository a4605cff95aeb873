"""Status by default. The rules read the sentences that the network doubts, and it adds what it is sure of."""

from collections.abc import Sequence

import numpy as np

from aspectmodels.aspects.decoding import USUAL_SCORE, Phrase
from aspectmodels.aspects.status import has_marks, read_statuses
from aspectmodels.aspects.status.cues import cues
from aspectmodels.network.encoder import UNIT, Scores, best_class
from aspectmodels.network.heads import COLUMNS, STATUSES, Role
from aspectmodels.network.reader import Reading
from aspectmodels.text.document import Document

# How far another status leads "present" where a token is in doubt, and where it surely has that status.
DOUBT, SURE = -6 * UNIT, 2 * UNIT
_MORE = int(Role.MORE)


class StatusReader:
    """For one batch."""

    def __init__(self, reading: Reading, scores: Scores) -> None:
        self._reading, statuses = reading, scores[COLUMNS["statuses"]]
        lead = statuses[1:].max(axis=0) - statuses[0]
        firsts = np.array(reading.batch.sentences[:-1], np.intp)
        self._doubtful: list[bool] = np.logical_or.reduceat(lead > DOUBT, firsts).tolist()
        rows = np.flatnonzero(lead > SURE)
        self._sure = dict(zip(rows.tolist(), best_class(statuses[:, rows]).tolist(), strict=True))

    def read(self, listing: int, phrases: Sequence[Phrase]) -> Document | None:
        """The listing's document, with its statuses. None if all is present."""
        batch = self._reading.batch
        doubtful = self._doubtful[batch.listings[listing] : batch.listings[listing + 1]]
        if not (any(doubtful) or has_marks(batch.texts[listing])):
            return None
        likely = [phrase for phrase in phrases if phrase.score >= USUAL_SCORE]
        heads = {batch.starts[phrase.head] for phrase in likely}
        bound = {
            batch.starts[row]
            for phrase in likely
            if _MORE in phrase.roles
            for row, role in enumerate(phrase.roles, phrase.start)
            if role == _MORE
        }
        document = self._reading.document(listing)
        statuses = read_statuses(document, heads, bound, doubtful)
        if sure := [phrase.head for phrase in likely if phrase.head in self._sure]:
            ruled = {start for start, _, _ in statuses}
            free = (row for row in sure if batch.starts[row] not in ruled and not self._has_cue(row))
            added = ((batch.starts[row], batch.ends[row], STATUSES[self._sure[row]]) for row in free)
            document.statuses = sorted([*statuses, *added])
        return document if document.statuses else None

    def _has_cue(self, row: int) -> bool:
        """In this row's sentence. The rules have then settled how far it reaches."""
        sentence = self._reading.batch.sentence_of(row)
        return any(cues(tuple(self._reading.batch.words[sentence.start : sentence.stop])))
