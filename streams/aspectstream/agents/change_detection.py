"""Whether a listing's events under a new model differ enough from its last ones to be emitted."""

import re
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from aspectmodels.pipeline import Outcome
from aspectstream.state.rows import OutputDigest

# Ten more listings among 2,000 shift a score in 40% of the events, and anything else in under 1%.
# So scores and patterns alone count as a change only once the corpus has grown or shrunk by this share.
SCORE_GROWTH = 0.05

# Inside a JSON string these quotes would be escaped, so only our own fields match.
_SCORE_FIELDS = re.compile(rb'"score":[^,}]*|"pattern":"(?:[^"\\]+|\\.)*+"')


def output_digest(outcome: Outcome, document: bytes, listings: int) -> OutputDigest:
    """The model's number is left out, and so is the evidence for each verdict."""
    event = outcome.aspects
    content = msgspec.json.encode(replace(event, event_id="", model=replace(event.model, version=0)))
    verdicts = [(each.term, each.start, each.end, each.verdict) for each in outcome.terms.validations]
    unscored = _SCORE_FIELDS.sub(b"", content) + msgspec.json.encode(verdicts) + document
    return OutputDigest(
        blake2b(unscored, digest_size=8).digest(), blake2b(content, digest_size=4).digest(), listings
    )


def has_changed(last: OutputDigest | None, now: OutputDigest | None) -> bool:
    if last is None or now is None or last.without_scores != now.without_scores:
        return True
    has_grown = abs(now.listings - last.listings) >= SCORE_GROWTH * last.listings
    return has_grown and last.with_scores != now.with_scores
