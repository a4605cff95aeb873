"""The teacher: a transformer, fine-tuned on the labels. It is too slow to ship, and labels the rest."""

import logging
import random
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from fitting.corpus import TASKS, Text

NAME = "intfloat/e5-small-v2"
EPOCHS, RATE, FROZEN_LAYERS = 4, 1.6e-4, 2
WINDOW_PIECES, BATCH_PIECES = 220, 800
_LOSS_WEIGHTS = {"roles": 1.0, "statuses": 0.3, "names": 1.0, "begins": 0.5}
# The pretrained model has no case and no layout, so each piece is told these.
_CASES, _GAPS = 5, 5

log = logging.getLogger(__name__)


class _Window(NamedTuple):
    """The tokens of `text` from `first` on. `places` has the first and last piece of each."""

    text: Text
    first: int
    pieces: Tensor
    places: Tensor


class _ByteLinear(nn.Module):
    """With a scale for each row of its inputs, and for each column of its weights."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weights, self._bias = layer.weight.detach(), layer.bias.detach()
        self._scales = weights.abs().amax(1) / 127
        self._weights = (weights.T / self._scales).round().to(torch.int8).contiguous()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        sizes = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp(1e-6) / 127
        sums = torch._int_mm((rows * (1 / sizes)).round_().to(torch.int8), self._weights).float().mul_(sizes)
        return torch.addcmul(self._bias, sums, self._scales, out=sums).view(*inputs.shape[:-1], -1)


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self._tokenizer = AutoTokenizer.from_pretrained(NAME)
        self._split = cache(
            lambda word: self._tokenizer.backend_tokenizer.encode(word, add_special_tokens=False).ids
        )
        self.body = AutoModel.from_pretrained(NAME, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0)
        self.body.embeddings.requires_grad_(False)
        self.body.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        width = self.body.config.hidden_size
        self.layout = nn.Embedding(_CASES + _GAPS + 2, width)
        self.heads = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * width, sum(TASKS.values())))
        nn.init.zeros_(self.layout.weight)

    def optimiser(self) -> torch.optim.Optimizer:
        body = [weight for weight in self.body.parameters() if weight.requires_grad]
        new = [*self.layout.parameters(), *self.heads.parameters()]
        groups = [{"params": body, "peak": RATE}, {"params": new, "peak": 12 * RATE}]
        return torch.optim.AdamW(groups, RATE, betas=(0.9, 0.98), fused=True)

    def fit_epoch(self, texts: Sequence[Text], epoch: int, optimiser: torch.optim.Optimizer) -> None:
        coin = random.Random(epoch)
        batches = _batches([window for text in texts for window in self._windows(text, coin)], coin)
        self.train()
        for step, batch in enumerate(batches):
            done = (epoch + step / len(batches)) / EPOCHS
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(50 * done + 0.02, 1, 2 * (1 - done))
            scores, loss = self._scores(batch), torch.zeros(())
            for task, own in zip(TASKS, scores.split(list(TASKS.values()), 1), strict=True):
                wanted = torch.from_numpy(np.concatenate([_labels(window, task) for window in batch]))
                loss += (
                    _LOSS_WEIGHTS[task] * functional.cross_entropy(own, wanted, reduction="sum") / len(own)
                )
            loss.backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            if not step % 100:
                log.info(
                    "Teacher: epoch %d, step %d of %d, loss %.3f", epoch, step, len(batches), loss.item()
                )

    def quantise(self) -> None:
        """After this it labels about twice as fast, and learns no more."""
        for module in list(self.body.encoder.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, _ByteLinear(child))

    @torch.no_grad()
    def label(self, texts: Sequence[Text]) -> list[NDArray[np.float16]]:
        """For each text, a row of logits a token, with the TASKS side by side."""
        self.eval()
        found = {id(text): np.zeros((len(text.tokens), sum(TASKS.values())), np.float16) for text in texts}
        for batch in _batches([window for text in texts for window in self._windows(text)], random.Random(0)):
            scores = self._scores(batch).split([len(window.places) for window in batch])
            for window, own in zip(batch, scores, strict=True):
                found[id(window.text)][window.first : window.first + len(own)] = own.numpy()
        return [found[id(text)] for text in texts]

    def _scores(self, batch: Sequence[_Window]) -> Tensor:
        pieces = pad_sequence([window.pieces for window in batch], True)
        ids, mask = pieces[..., 0], (pieces[..., 0] > 0)[:, None, None]
        states = self.body.embeddings(ids)
        for depth, layer in enumerate(self.body.encoder.layer):
            if depth == FROZEN_LAYERS:
                states = functional.dropout(states + self.layout(pieces[..., 1:]).sum(2), 0.1, self.training)
            states = layer(states, mask)
            states = states[0] if isinstance(states, tuple) else states
        places = torch.cat([window.places + row * ids.shape[1] for row, window in enumerate(batch)])
        return self.heads(states.flatten(0, 1)[places].flatten(1))

    def _windows(self, text: Text, coin: random.Random | None = None) -> Iterator[_Window]:
        """With a `coin`, some words are masked and some texts lose their case, as practice for new goods."""
        tokenizer, kind = self._tokenizer, _CASES + _GAPS + text.is_review
        is_lowered = bool(coin and coin.random() < 0.08)
        opening = tokenizer.cls_token_id, 0, _CASES, kind
        pieces, places, first, end, last = [opening], [], 0, 0, "."

        def window() -> _Window:
            closing = tokenizer.sep_token_id, 0, _CASES, kind
            return _Window(text, first, torch.tensor([*pieces, closing]), torch.tensor(places))

        for sentence in text.sentences:
            for place, token in enumerate(sentence):
                if len(pieces) > WINDOW_PIECES - 40 * (not place):
                    yield window()
                    pieces, places, first = [opening], [], first + len(places)
                between = text.text[end : token.start]
                gap = 4 if not place and between.strip(" ") else 3 if not place else min(len(between), 2)
                if gap == 4 and last not in ".!?:,":
                    pieces.append((self._split(".")[0], 0, _CASES + gap, kind))
                own = self._split(token.word) or [tokenizer.unk_token_id]
                own = own if len(own) <= 8 else own[:5] + own[-3:]
                if coin and len(token.word) > 3 and token.word.isalpha() and coin.random() < 0.03:
                    own = [tokenizer.mask_token_id]
                case = _case(token.word if is_lowered else token.form)
                places.append((len(pieces), len(pieces) + len(own) - 1))
                pieces += [(piece, case, _CASES + gap * (not at), kind) for at, piece in enumerate(own)]
                end, last = token.end, token.word
        if places:
            yield window()


def _case(form: str) -> int:
    return (
        1 if form.islower() else 2 if form.istitle() else 3 if form.isupper() else 4 * (form != form.lower())
    )


def _labels(window: _Window, task: str) -> NDArray[np.int64]:
    if task not in window.text.labels:
        return np.full(len(window.places), -100)
    return window.text.labels[task][window.first : window.first + len(window.places)]


def _batches(windows: Sequence[_Window], coin: random.Random) -> list[list[_Window]]:
    """Windows of like length go together, so that little is padding."""
    batches: list[list[_Window]] = [[]]
    longest = 0
    for window in sorted(windows, key=lambda window: len(window.pieces) * coin.uniform(1, 1.06)):
        longest = max(longest, len(window.pieces))
        if batches[-1] and (len(batches[-1]) + 1) * longest > BATCH_PIECES:
            batches.append([])
        batches[-1].append(window)
    coin.shuffle(batches)
    return batches
