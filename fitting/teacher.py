"""The teacher: RoBERTa, fine-tuned on the labelled texts. It is too slow to ship, and labels the rest."""

import logging
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForTokenClassification, AutoTokenizer

from aspectmodels.text.reading.roles import Role
from fitting.corpus import Text

NAME = "FacebookAI/roberta-base"
# The top layers add little to tagging, and the bottom ones need no change.
LAYERS, FROZEN = 10, 2
WINDOW_TOKENS = 110
BATCH_PIECES = 700

log = logging.getLogger(__name__)


class _Window(NamedTuple):
    """The tokens of `text` from `first` on. `places` has the last piece of each."""

    text: Text
    first: int
    pieces: torch.Tensor
    places: list[int]


class Teacher:
    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(NAME)
        self.model = AutoModelForTokenClassification.from_pretrained(
            NAME,
            num_labels=len(Role),
            num_hidden_layers=LAYERS,
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",
        )
        self.model.roberta.embeddings.requires_grad_(False)
        self.model.roberta.encoder.layer[:FROZEN].requires_grad_(False)

    def fit(self, texts: Sequence[Text], epochs: int, rate: float) -> None:
        windows, coin = [window for text in texts for window in self._windows(text)], random.Random(0)
        batches = [batch for _ in range(epochs) for batch in _batches(windows, coin)]
        body = [weight for weight in self.model.roberta.parameters() if weight.requires_grad]
        groups = [{"params": body}, {"params": self.model.classifier.parameters(), "lr": 10 * rate}]
        optimiser = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 30, 1 - step / len(batches))
        )
        self.model.train()
        for step, batch in enumerate(batches):
            wanted = np.concatenate([w.text.roles[w.first : w.first + len(w.places)] for w in batch])
            loss = torch.nn.functional.cross_entropy(self._scores(batch), torch.tensor(wanted).float())
            loss.backward()
            torch.nn.utils.clip_grad_norm_(body, 2.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            if not step % 25:
                log.info("Teacher: step %d of %d, loss %.3f", step, len(batches), loss.item())

    def label(self, texts: Sequence[Text]) -> None:
        """Fill in `roles`."""
        self.model.eval()
        for text in texts:
            text.roles = np.zeros((len(text.tokens), len(Role)), np.float16)
        windows = [window for text in texts for window in self._windows(text)]
        # One scope for all batches keeps the weights' short copies.
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            for batch in _batches(windows, random.Random(0)):
                found = self._scores(batch).softmax(-1).split([len(w.places) for w in batch])
                for window, roles in zip(batch, found, strict=True):
                    window.text.roles[window.first : window.first + len(roles)] = roles.numpy()

    def _scores(self, batch: Sequence[_Window]) -> torch.Tensor:
        padding = self._tokenizer.pad_token_id
        pieces = pad_sequence([window.pieces for window in batch], True, padding)
        with torch.autocast("cpu", torch.bfloat16):
            scores = self.model(pieces, attention_mask=pieces != padding).logits
        return torch.cat([row[window.places] for row, window in zip(scores, batch, strict=True)]).float()

    def _windows(self, text: Text) -> Iterator[_Window]:
        first, words = 0, []
        end = -1
        for sentence in text.document.sentences:
            if words and len(words) + len(sentence) > WINDOW_TOKENS:
                yield self._window(text, first, words)
                first, words = first + len(words), []
            for place, token in enumerate(sentence):
                # Shouted words fall into many pieces, and long ones tell nothing more.
                form = token.form.title() if token.form.isupper() and len(token.form) > 3 else token.form
                gap = text.document.text[end : token.start]
                opens = not place or (len(gap) > 1 and gap.isspace() and words[-1][-1] not in ":,")
                breaks = words and opens and words[-1][-1] not in ".!?"
                glued = token.start == end and not form[0].isalnum()
                words.append("\n" * bool(breaks) + " " * (not glued) + form[:24])
                end = token.end
        if words:
            yield self._window(text, first, words)

    def _window(self, text: Text, first: int, words: list[str]) -> _Window:
        pieces, places = [self._tokenizer.bos_token_id], []
        for own in self._tokenizer(words, add_special_tokens=False)["input_ids"]:
            pieces += own[: 2 if len(pieces) > 100 + 2 * len(places) else 6]
            places.append(len(pieces) - 1)
        return _Window(text, first, torch.tensor([*pieces, self._tokenizer.eos_token_id]), places)


def _batches(windows: Sequence[_Window], coin: random.Random) -> list[list[_Window]]:
    """Windows of like length go together, so that little is padding."""
    batches: list[list[_Window]] = [[]]
    for window in sorted(windows, key=lambda window: len(window.pieces) * coin.uniform(1, 1.06)):
        if batches[-1] and (len(batches[-1]) + 1) * len(window.pieces) > BATCH_PIECES:
            batches.append([])
        batches[-1].append(window)
    coin.shuffle(batches)
    return batches
