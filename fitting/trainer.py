"""Fits the student's trunk, and then its second stage, an epoch at a time."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from aspectmodels.network.encoder import UNIT, ZERO
from aspectmodels.network.heads import COLUMNS
from fitting.corpus import TASKS
from fitting.examples import NO_TAG, Example, Lexicon, batches
from fitting.muon import Muon
from fitting.student import Trunk, TwoLayers

TRUNK_EPOCHS, SECOND_EPOCHS = 13, 2
TRUNK_RATE, SECOND_RATE = 2e-3, 1e-3
# A labelled text is shown so many times in an epoch, and a short one more often: most are hard cases.
LABELLED_REPEATS, SHORT_REPEATS, SHORT_TOKENS = 2, 6, 24
_LOSS_WEIGHTS = {"roles": 1.0, "statuses": 0.3, "names": 1.5, "begins": 0.5, "tags": 1.0}

Score = Callable[[Sequence[Example], np.random.Generator | None], Tensor]

log = logging.getLogger(__name__)


def fit_trunk(trunk: Trunk, lexicon: Lexicon, examples: Sequence[Example], saved: Path) -> None:
    def score(batch: Sequence[Example], coin: np.random.Generator | None) -> Tensor:
        return trunk.heads(_states(trunk, lexicon, batch, coin))

    _fit(trunk, score, examples, TRUNK_EPOCHS, TRUNK_RATE, saved)


def fit_second(
    second: TwoLayers, trunk: Trunk, lexicon: Lexicon, examples: Sequence[Example], saved: Path
) -> None:
    """The trunk stays as it is, so the evidence is of the counts that it will give."""

    def score(batch: Sequence[Example], coin: np.random.Generator | None) -> Tensor:
        with torch.no_grad():
            states = _states(trunk, lexicon, batch, coin)
            first = trunk.heads(states)[:, : COLUMNS["tags"].start]
        evidence = (torch.from_numpy(np.concatenate([own.evidence for own in batch])).float() - ZERO) / UNIT
        return first + second(torch.cat([states, evidence], 1))

    _fit(second, score, examples, SECOND_EPOCHS, SECOND_RATE, saved)


def _states(
    trunk: Trunk, lexicon: Lexicon, batch: Sequence[Example], coin: np.random.Generator | None
) -> Tensor:
    inputs = lexicon.inputs(batch, coin)
    return trunk.encode(
        trunk.embed(inputs.pieces, inputs.features).index_select(0, inputs.words), inputs.layout
    )


def _fit(
    model: nn.Module, score: Score, examples: Sequence[Example], epochs: int, rate: float, saved: Path
) -> None:
    hidden = [
        own.weight for name, own in model.named_modules() if isinstance(own, nn.Linear) and name != "heads"
    ]
    others = [weight for weight in model.parameters() if all(weight is not own for own in hidden)]
    optimisers = (
        Muon(hidden, rate),
        torch.optim.AdamW(others, rate, (0.9, 0.99), weight_decay=0.03, fused=True),
    )
    first = resume(saved, model, *optimisers)
    shown = [
        own
        for own in examples
        if not own.text.is_held_out
        for _ in range(
            (SHORT_REPEATS if len(own.ids) < SHORT_TOKENS else LABELLED_REPEATS) if own.text.labels else 1
        )
    ]
    for epoch in range(first, epochs):
        coin, own_batches = np.random.default_rng(epoch), list(batches(shown, epoch))
        for step, batch in enumerate(own_batches):
            done = (epoch + step / len(own_batches)) / epochs
            _loss(score(batch, coin), batch).backward()
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(100 * done + 0.02, 1, 1.25 * (1 - done))
                optimiser.step()
                optimiser.zero_grad()
        save(saved, epoch, model, *optimisers)
        log.info("%s, epoch %d. Held out: %s", saved.stem, epoch, _held_out(score, examples))


def resume(saved: Path, *parts: nn.Module | torch.optim.Optimizer) -> int:
    """The epoch to go on from."""
    if not saved.exists():
        return 0
    epoch, states = torch.load(saved)
    for part, state in zip(parts, states, strict=True):
        part.load_state_dict(state)
    return epoch + 1


def save(saved: Path, epoch: int, *parts: nn.Module | torch.optim.Optimizer) -> None:
    torch.save((epoch, [part.state_dict() for part in parts]), draft := saved.with_suffix(".draft"))
    draft.replace(saved)


def _loss(scores: Tensor, batch: Sequence[Example]) -> Tensor:
    targets = torch.from_numpy(np.concatenate([example.targets for example in batch])).float()
    by_head = scores.split([*TASKS.values(), scores.shape[1] - targets.shape[1]], 1)
    loss = torch.zeros(())
    for task, own in zip(TASKS, by_head, strict=False):
        loss -= _LOSS_WEIGHTS[task] * (own.log_softmax(1) * targets[:, COLUMNS[task]]).sum()
    if by_head[-1].numel():
        tags = torch.from_numpy(np.concatenate([example.tags for example in batch]))
        loss += _LOSS_WEIGHTS["tags"] * nn.functional.cross_entropy(by_head[-1], tags, reduction="sum")
    return loss / len(scores)


@torch.no_grad()
def _held_out(score: Score, examples: Sequence[Example]) -> dict[str, float]:
    """Each task's F1 over tokens, and the share of tags that are spaCy's."""
    found = {}
    for task in TASKS:
        own = [example for example in examples if example.text.is_held_out and task in example.text.labels]
        given = score(own, None)[:, COLUMNS[task]].argmax(1).numpy()
        found[task] = token_f1(np.concatenate([example.text.labels[task] for example in own]), given)
    own = [example for example in examples if example.text.is_held_out and example.tags.max() > NO_TAG]
    if (scores := score(own, None)[:, COLUMNS["tags"]]).numel():
        tags = np.concatenate([example.tags for example in own])
        found["tags"] = round(100 * float((scores.argmax(1).numpy() == tags)[tags != NO_TAG].mean()), 1)
    return found


def token_f1(wanted: np.ndarray, given: np.ndarray) -> float:
    """Class 0 is a token that is none of the others."""
    return round(
        200 * int(((wanted == given) & (wanted > 0)).sum()) / int((wanted > 0).sum() + (given > 0).sum()), 1
    )
