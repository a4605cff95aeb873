"""Fits the reader's weights, in two rounds: with four domains left out, which it measures, and then on all.

Example: python -m fitting --data DIR --work /tmp/fitting
"""

import logging
from pathlib import Path

import torch
from benchmarks.evaluation import data_parser

from fitting.rounds import Rounds


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="keeps each finished step, to resume from")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("fitting").setLevel(logging.INFO)
    torch.set_num_threads(arguments.threads)
    arguments.work.mkdir(parents=True, exist_ok=True)
    rounds = Rounds(arguments.data, arguments.work)
    rounds.measure(rounds.student(final=False))
    rounds.ship(rounds.student(final=True))


if __name__ == "__main__":
    main()
