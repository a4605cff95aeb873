"""The second stage's inputs: each domain is learned as the product would, with the trunk that was fitted."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from aspectmodels.aspects import evidence as of_aspects
from aspectmodels.aspects.induction import induce_vocabulary
from aspectmodels.aspects.model import Evidence
from aspectmodels.core.overrides import Overrides
from aspectmodels.facets import evidence as of_facets
from aspectmodels.facets.induction import induce_facets
from aspectmodels.network.encoder import Encoder
from aspectmodels.network.reader import Reader
from aspectmodels.pipeline import DomainReader, reading_keys
from aspectmodels.resources.pipelines import create_analyser
from aspectmodels.storage.model import DomainModel
from aspectmodels.text.tokenizer import tokenize_batch
from fitting.corpus import Text
from fitting.examples import Example

WIDTH = of_aspects.WIDTH + of_facets.WIDTH
# A text is shown with the counts of none of its domain's texts, of a few, or of many, in these shares.
CORPUS_SIZES = {0: 0.15, 40: 0.1, 300: 0.2, 1500: 0.55}
_TEXTS_AT_ONCE = 100

log = logging.getLogger(__name__)


def gather(encoder: Encoder, examples: Sequence[Example], corpora: Mapping[str, Sequence[Text]]) -> None:
    """A domain with no corpus is counted from its examples."""
    reader, analyser, coin = Reader(encoder), create_analyser(), random.Random(0)
    by_domain = defaultdict(list)
    for example in examples:
        by_domain[example.text.domain].append(example)
    for domain, own in by_domain.items():
        corpus = [text.text for text in corpora.get(domain) or [example.text for example in own]]
        sizes = coin.choices(list(CORPUS_SIZES), list(CORPUS_SIZES.values()), k=len(own))
        counts, counted = Counter[str](), 0
        for size in CORPUS_SIZES:
            if counted < min(size, len(corpus)) or not size:
                for at in range(counted, min(size, len(corpus)), _TEXTS_AT_ONCE):
                    reading = reader.read(tokenize_batch(corpus[at : min(at + _TEXTS_AT_ONCE, size)]))
                    counts.update(key for keys in reading_keys(reading, analyser) for key in keys)
                counted = min(size, len(corpus))
                informed = DomainReader(_model(counts, counted, own[0].text.is_review))
            shown = [example for example, chosen in zip(own, sizes, strict=True) if chosen == size]
            for at in range(0, len(shown), _TEXTS_AT_ONCE):
                group = shown[at : at + _TEXTS_AT_ONCE]
                reading = reader.read(tokenize_batch([example.text.text for example in group]))
                found = np.hstack(informed.evidence(reading))
                for listing, example in enumerate(group):
                    example.evidence = found[
                        reading.batch.rows(listing).start : reading.batch.rows(listing).stop
                    ]
    log.info("Learned %d domains", len(by_domain))


def _model(counts: Mapping[str, int], listings: int, is_of_reviews: bool) -> DomainModel:
    """Written reviews are too few for their counts to show what they are."""
    aspects = induce_vocabulary(counts, Overrides())
    facets = induce_facets(counts, listings, (aspects.evidence or Evidence()).words, Overrides())
    evaluative = 1.0 if is_of_reviews else aspects.evaluative
    return replace(DomainModel.blank(), aspects=replace(aspects, evaluative=evaluative), facets=facets)
