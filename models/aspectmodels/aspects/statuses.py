"""Status by default. The rules read the sentences that the network doubts, and it adds what it is sure of."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from aspectmodels.aspects.decoding import USUAL_SCORE, Phrase
from aspectmodels.aspects.status import has_marks, read_statuses
from aspectmodels.network.encoder import UNIT, Scores, best_class
from aspectmodels.network.heads import COLUMNS, STATUSES, Role
from aspectmodels.network.reader import Reading
from aspectmodels.text.document import Document

# How far another status leads "present" where a token is in doubt, and where it surely has that status.
DOUBT, SURE = -4 * UNIT, 2 * UNIT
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
            # Where the rules found a cue, they have also settled how far it reaches.
            openings = [sentence[0].start for sentence in document.sentences]
            ruled = {bisect_right(openings, start) for start, _, _ in statuses}
            added = ((batch.starts[row], batch.ends[row], STATUSES[self._sure[row]]) for row in sure)
            free = (own for own in added if bisect_right(openings, own[0]) not in ruled)
            document.statuses = sorted([*statuses, *free])
        return document if document.statuses else None
