"""Fits the network's weights. Each finished step is kept, so a stopped run goes on from it.

Example: python -m fitting --data DIR --work /tmp/fitting
"""

import logging
from pathlib import Path

import numpy as np
import torch
from benchmarks.evaluation import data_parser

from aspectmodels.network.encoder import WEIGHTS, Encoder
from fitting import corpus, evidence, silver, trainer
from fitting.examples import Lexicon, commonest_words, examples_of
from fitting.quantisation import quantised
from fitting.student import Trunk, second_stage

log = logging.getLogger("fitting")


def fit(data: Path, work: Path) -> None:
    labelled, corpora = corpus.labelled(data), corpus.unlabelled(data)
    texts = [*labelled, *corpus.chosen(corpora, labelled)]
    log.info("%d texts, of which %d are labelled", len(texts), len(labelled))
    examples, ids = examples_of(
        texts, silver.teacher_logits(labelled, texts, work), silver.spacy_tags(texts, work)
    )
    if not (words := work / "words.npy").exists():
        np.save(words, commonest_words(examples, ids))
    word_hashes = np.load(words).tolist()
    lexicon, trunk, second = Lexicon(ids, word_hashes), Trunk(len(word_hashes)), second_stage(evidence.WIDTH)
    trainer.fit_trunk(trunk, lexicon, examples, work / "trunk.pt")
    evidence.gather(Encoder(quantised(trunk, second, word_hashes)), examples, corpora)
    trainer.fit_second(second, trunk, lexicon, examples, work / "second.pt")
    np.savez_compressed(WEIGHTS, **quantised(trunk, second, word_hashes))
    log.info("Wrote %s. Now raise RULES, and measure.", WEIGHTS)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="keeps each finished step, to resume from")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    arguments.work.mkdir(parents=True, exist_ok=True)
    fit(arguments.data, arguments.work)


if __name__ == "__main__":
    main()
