"""The texts that the reader is fitted on, and their labels as a role for each token."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from benchmarks.evaluation import Row, read
from msgspec.structs import replace
from numpy.typing import NDArray

from aspectmodels.text.document import Document, Reading, Token
from aspectmodels.text.reading.reader import TextReader, groups
from aspectmodels.text.reading.roles import Role
from aspectmodels.text.tokenizer import tokenize

LABELS = Path(__file__).with_name("labels")
UNSEEN = ("beauty", "computers", "shoes", "toys")
FIRST_SIX = ("furniture", "hotels", "realestate", "restaurants", "shoes", "watches")
# Leaving a domain out leaves its close kin out too.
_LEFT_OUT = {*UNSEEN, "computers-and-accessories", "sunscreen", "toothbrush", "printer-reviews"}


@dataclass
class Text:
    """`roles` has a row of probabilities for each token. The first round fits on none that is `left_out`."""

    domain: str
    document: Document
    left_out: bool
    row: Row
    roles: NDArray[np.float16] | None = None

    @property
    def is_review(self) -> bool:
        return self.domain.endswith("-reviews")

    @property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.document.sentences for token in sentence]


def unlabelled(data: Path) -> dict[str, list[Text]]:
    """Each domain's corpus, in a fixed random order."""
    corpora: dict[str, list[Text]] = defaultdict(list)
    for path in (*sorted(data.glob("listings/*.jsonl")), *sorted(data.glob("facets/*/*-train.jsonl"))):
        domain = _domain(path)
        corpora[domain] += [_text(domain, row) for row in read(path)]
    for texts in corpora.values():
        random.Random(0).shuffle(texts)
    return dict(corpora)


def labelled(data: Path) -> list[Text]:
    texts = []
    for path in sorted(data.glob("sae/*.jsonl")):
        # A third of the first six domains' texts measures a domain that the reader knows.
        texts += [
            _text(path.stem, row, measured=path.stem in FIRST_SIX and place % 3 == 0)
            for place, row in enumerate(read(path))
        ]
    offsets = read(LABELS / "offsets.jsonl")
    for source in sorted({row["source"] for row in offsets}):
        originals = {row["id"]: row["text"] for row in read(data / source)}
        texts += [
            _text(_domain(Path(source)), {**row, "text": originals[row["id"]]})
            for row in offsets
            if row["source"] == source
        ]
    for path in sorted(LABELS.glob("written*.jsonl")):
        texts += [_text(row["domain"], {**row, "source": path.stem}) for row in read(path)]
    for text in texts:
        aspects = [expanded(aspect) if isinstance(aspect, list) else aspect for aspect in text.row["aspects"]]
        text.row["aspects"] = aspects
        text.roles = np.eye(len(Role), dtype=np.float16)[roles_of(text.tokens, aspects)]
    return [text for text in texts if text.document.sentences]


def readings(texts: Sequence[Text], reader: TextReader) -> Iterator[Reading]:
    """Of copies, since a document keeps its first reading, and students differ."""
    for group in groups([text.document for text in texts]):
        yield from reader.read([replace(document) for document in group])


def expanded(parts: list[list]) -> Row:
    """From the short form of `labels/`: each part is a nested aspect, or "h", "q" or "#" with its offsets."""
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


def roles_of(tokens: Sequence[Token], aspects: Sequence[Row]) -> list[Role]:
    def covered(span: Row) -> list[int]:
        return [at for at, t in enumerate(tokens) if t.start < span["end"] and span["start"] < t.end]

    roles = [Role.OUTSIDE] * len(tokens)
    for aspect in aspects:
        if not (head := covered(aspect["head"])):
            continue
        for at in covered(aspect):
            roles[at] = Role.JOINT if at < head[-1] else Role.LINK
        for span, first, more in _parts(aspect):
            for place, at in enumerate(covered(span)):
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


def _domain(path: Path) -> str:
    return path.stem.removesuffix("-train")


def _text(domain: str, row: Row, measured: bool = False) -> Text:
    document = Document(row["text"], "en", tokenize(row["text"]))
    return Text(domain, document, measured or domain in _LEFT_OUT, row)
