"""The texts that the network is fitted on, and their labels for each token."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from benchmarks.evaluation import Row, read
from numpy.typing import NDArray

from aspectmodels.aspects.status import read_statuses
from aspectmodels.network.heads import HEADS, NAMES, STATUSES, Role
from aspectmodels.text.document import Document, Sentence, Token
from aspectmodels.text.tokenizer import tokenize
from fitting.notation import read_written
from fitting.spec_sheets import spec_sheets

LABELS = Path(__file__).with_name("labels")
# The heads that labels teach, each with its number of classes.
TASKS = {head: classes for head, classes in HEADS.items() if head != "tags"}
DOMAIN_TOKENS = 65_000
_HELD_OUT_ONE_IN = 25
_MIN_NEW_PAIRS, _MAX_TOKENS = 0.4, 300


@dataclass
class Text:
    """`labels` has a class for each token, for the tasks that this text is labelled for."""

    domain: str
    row: Row
    labels: dict[str, NDArray[np.int64]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.row["text"]

    @property
    def is_review(self) -> bool:
        return self.domain.endswith("-reviews")

    @property
    def is_prose(self) -> bool:
        return self.is_review or self.domain == "senses"

    @property
    def is_held_out(self) -> bool:
        """Nothing is fitted on these, so that settings can be chosen on them."""
        return crc32(self.text.encode()) % _HELD_OUT_ONE_IN == 0

    @cached_property
    def sentences(self) -> list[Sentence]:
        return tokenize(self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence]


def labelled(data: Path) -> list[Text]:
    paths = [*sorted(data.glob("sae/*.jsonl")), *sorted(data.glob("shop/fit/*.jsonl"))]
    texts = [Text(path.stem, row) for path in paths for row in read(path)]
    offsets = read(LABELS / "offsets.jsonl")
    for source in sorted({row["source"] for row in offsets}):
        originals = {row["id"]: row["text"] for row in read(data / source)}
        own = (row for row in offsets if row["source"] == source)
        texts += [Text(_domain(Path(source)), {**row, "text": originals[row["id"]]}) for row in own]
    texts += [
        Text(row["domain"], row) for path in sorted(LABELS.glob("written*.jsonl")) for row in read(path)
    ]
    texts += [
        Text(row["domain"], row) for path in sorted(LABELS.glob("*/*.txt")) for row in read_written(path)
    ]
    barred = _test_texts(data)
    texts = [text for text in texts if text.tokens and _opening(text.text) not in barred]
    fitted = [text.row for text in texts if "facets" in text.row and not text.is_held_out]
    texts += [text for row in spec_sheets(fitted) if not (text := Text("spec-sheets", row)).is_held_out]
    for text in texts:
        if "facets" in text.row:
            text.labels |= _facet_labels(text.tokens, text.row["facets"])
        else:
            text.row["aspects"] = [expanded(a) if isinstance(a, list) else a for a in text.row["aspects"]]
            text.labels["roles"] = roles_of(text.tokens, text.row["aspects"])
        text.labels["statuses"] = _statuses(text)
    return texts


def unlabelled(data: Path) -> dict[str, list[Text]]:
    """Each domain's corpus, in a fixed random order. The labels of SemEval and the senses are not read."""
    corpora: dict[str, list[Text]] = defaultdict(list)
    barred = _test_texts(data)
    for pattern in ("listings/*", "facets/*/*-train", "ate/*-train", "terms/senses-train"):
        for path in sorted(data.glob(f"{pattern}.jsonl")):
            domain = _domain(path) + "-reviews" * (path.parent.name == "ate")
            own = dict.fromkeys(row["text"] for row in read(path))
            corpora[domain] += [Text(domain, {"text": text}) for text in own if _opening(text) not in barred]
    for texts in corpora.values():
        random.Random(0).shuffle(texts)
    return dict(corpora)


def chosen(corpora: Mapping[str, Sequence[Text]], labelled: Sequence[Text]) -> list[Text]:
    """Those that the teacher labels."""
    taken = {text.text for text in labelled}
    return [text for corpus in corpora.values() for text in _varied(corpus) if text.text not in taken]


def _varied(corpus: Sequence[Text]) -> Iterator[Text]:
    """The texts that bring new pairs of words, up to DOMAIN_TOKENS."""
    budget = DOMAIN_TOKENS
    seen: set[tuple[str, str]] = set()
    for text in corpus:
        pairs = set(pairwise(token.word for token in text.tokens))
        if 0 < _MIN_NEW_PAIRS * len(pairs) <= len(pairs - seen) and len(text.tokens) <= _MAX_TOKENS:
            seen |= pairs
            yield text
            if (budget := budget - len(text.tokens)) < 0:
                return


def _test_texts(data: Path) -> set[str]:
    """The corpora hold the texts of `shop/test`, and reposts of them."""
    paths = (*data.glob("shop/test/*.jsonl"), *data.glob("facets/*/*-test.jsonl"))
    return {_opening(row["text"]) for path in paths for row in read(path)}


def _opening(text: str) -> str:
    return re.sub(r"\W+", "", text[:300].lower())[:100]


def _domain(path: Path) -> str:
    return path.stem.removesuffix("-train")


def _covered(tokens: Sequence[Token], start: int, end: int) -> list[int]:
    return [at for at, token in enumerate(tokens) if token.start < end and start < token.end]


def _facet_labels(tokens: Sequence[Token], facets: Sequence[Row]) -> dict[str, NDArray[np.int64]]:
    names, begins = np.zeros((2, len(tokens)), np.int64)
    # Where two share a token, the one that is asked for has it.
    for facet in sorted(facets, key=lambda facet: facet["name"] != "other"):
        for start, end in facet["spans"]:
            covered = _covered(tokens, start, end)
            names[covered], begins[covered[:1]] = NAMES.index(facet["name"]), 1
    return {"names": names, "begins": begins}


def _statuses(text: Text) -> NDArray[np.int64]:
    """By the rules, except where a label gives an aspect's."""
    aspects = text.row.get("aspects", ())
    heads = {aspect["head"]["start"] for aspect in aspects}
    ruled = {
        start: status for start, _, status in read_statuses(Document(text.text, "en", text.sentences), heads)
    }
    found = np.array([STATUSES.index(ruled.get(token.start, "present")) for token in text.tokens])
    for aspect in aspects:
        if "status" in aspect and not text.is_review:
            found[_covered(text.tokens, aspect["start"], aspect["end"])] = STATUSES.index(aspect["status"])
    return found


def expanded(parts: list[list]) -> Row:
    """From the short form of `labels/*.jsonl`: a part is a nested aspect, or "h", "q" or "#" with offsets."""
    modifiers, head = [], {}
    for part in parts:
        if isinstance(part[0], list):
            inner = expanded(part)
            modifiers.append(
                {"type": "qualifier", "start": inner["start"], "end": inner["end"], "aspect": inner}
            )
        elif part[0] == "h":
            head = {"start": part[1], "end": part[2]}
        else:
            kind = "quantifier" if part[0] == "#" else "qualifier"
            modifiers.append({"type": kind, "start": part[1], "end": part[2]})
    start, end = min(p["start"] for p in (head, *modifiers)), max(p["end"] for p in (head, *modifiers))
    return {"start": start, "end": end, "head": head, "modifiers": modifiers}


def roles_of(tokens: Sequence[Token], aspects: Sequence[Row]) -> NDArray[np.int64]:
    roles = np.zeros(len(tokens), np.int64)
    for aspect in aspects:
        if not (head := _covered(tokens, aspect["head"]["start"], aspect["head"]["end"])):
            continue
        for at in _covered(tokens, aspect["start"], aspect["end"]):
            roles[at] = Role.JOINT if at < head[-1] else Role.LINK
        for span, first, more in _parts(aspect):
            for place, at in enumerate(_covered(tokens, span["start"], span["end"])):
                roles[at] = more if place else first
        roles[head[-1]] = Role.HEAD
    return roles


def _parts(aspect: Row) -> Iterator[tuple[Row, Role, Role]]:
    """Each modifier's span, with the role of its first token and of the others."""
    for modifier in aspect["modifiers"]:
        counts = modifier["type"] == "quantifier"
        if modifier["start"] > aspect["head"]["start"]:
            yield modifier, Role.COUNT_VALUE if counts else Role.VALUE, Role.MORE_VALUE
        elif inner := modifier.get("aspect"):
            for part in inner["modifiers"]:
                counts = part["type"] == "quantifier"
                yield part, Role.INNER_COUNT if counts else Role.INNER_QUALIFIER, Role.INNER_MORE
            yield inner["head"], Role.INNER_HEAD, Role.INNER_HEAD
        else:
            yield modifier, Role.COUNT if counts else Role.QUALIFIER, Role.MORE
