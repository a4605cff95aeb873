"""Aspects: both presets beside spaCy's noun chunks, what the stream adds, and then term validation.

Example: python -m benchmarks.quality --data DIR
"""

import random
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks import label_curve, term_quality
from benchmarks.evaluation import Row, counted, data_parser, extracted, noun_chunks, print_table, read, scorer
from fitting.corpus import LABELS, Text
from fitting.notation import read_written
from msgspec.structs import replace

from aspectmodels import learning
from aspectmodels.aspects import statuses
from aspectmodels.aspects.paper.induction import induce_patterns
from aspectmodels.aspects.phrases import counted_phrases
from aspectmodels.core import counts
from aspectmodels.core.counts import Counts
from aspectmodels.core.presets import Preset
from aspectmodels.storage.model import DomainModel

# The shipped weights are fitted on all of `sae`, so only the paper preset is measured on these.
FITTED = ("furniture", "hotels", "realestate", "restaurants", "shoes", "watches")
REVIEWS = ("laptops", "restaurants")
VIEWS = ("heads", "simplified", "full", "trees")
PRESETS: tuple[Preset, ...] = ("paper", "default")
SIZES = (0, 30, 300, None)
MIN_SCORES = (0.1, 0.3, 0.5, 0.7, 0.9)
ADDED = 3000
STATUS_SOURCES = {
    "the rules alone": {"DOUBT": -(2**14), "SURE": 2**14},
    "the network alone": {"SURE": 0, "read_statuses": lambda *_: [], "cues": lambda _: []},
    "both": {"SURE": statuses.SURE},
}


class Quality:
    def __init__(self, data: Path) -> None:
        self.data, self.score = data, scorer(data)
        self.unseen = sorted(data.glob("unseen/sae/*.jsonl"))
        self.model = cache(self._model)

    def _model(self, listings: Path, preset: Preset = "default", size: int | None = None) -> DomainModel:
        rows = read(listings)[:size] if listings.exists() else []
        return learning.induce(counted(rows, preset), preset=preset) if rows else DomainModel.blank(preset)

    def sae(self, gold: Path, model: DomainModel, min_score: float | None = None) -> Row:
        return self.score.sae(rows := read(gold), extracted(rows, model, min_score))

    def headline(self) -> None:
        scores = [[self.score.sae(read(gold), noun_chunks(self.data, gold)[0]) for gold in self.unseen]]
        scores += [
            [self.sae(gold, self.model(_corpus(gold), own)) for gold in self.unseen] for own in PRESETS
        ]
        rows: list[list[object]] = [[view, *(_mean(own, view) for own in scores)] for view in VIEWS]
        rows += [
            [f"{gold.stem}, full", *(own[at]["full"]["f1"] for own in scores)]
            for at, gold in enumerate(self.unseen)
        ]
        rows += [[f"SemEval-14 {domain}", *self._reviews(domain)] for domain in REVIEWS]
        print_table("F1 with no labels, on unseen goods and reviews", ("", "noun chunks", *PRESETS), rows)

    def _reviews(self, domain: str) -> list[float]:
        train, test = (self.data / "ate" / f"semeval14-{domain}-{part}.jsonl" for part in ("train", "test"))
        gold = read(test)
        outputs = [noun_chunks(self.data, test)[0], *(extracted(gold, self.model(train, p)) for p in PRESETS)]
        return [self.score.ate(gold, events)["f1"] for events in outputs]

    def cases(self) -> None:
        for name in ("cases", "readings"):
            gold, events = read(self.data / f"{name}.jsonl"), []
            for domain in sorted({row["domain"] for row in gold}):
                model = self.model(self.data / "listings" / f"{domain}.jsonl")
                events += extracted([row for row in gold if row["domain"] == domain], model)
            print(f"\n{name}:", getattr(self.score, name)(gold, events))

    def status(self) -> None:
        """On the written texts that are held out of fitting, over the aspects whose heads are found."""
        texts = [row for path in sorted(LABELS.glob("aspects/*.txt")) for row in read_written(path)]
        gold = [{"id": at, **row} for at, row in enumerate(texts) if Text("", row).is_held_out]
        rows = []
        for name, margins in STATUS_SOURCES.items():
            with patch.multiple(statuses, **margins):
                events = extracted(gold, DomainModel.blank())
            wanted, given = set(), set()
            for row, event in zip(gold, events, strict=True):
                labelled = {aspect["head"]["start"]: aspect["status"] for aspect in row["aspects"]}
                for aspect in event["aspects"]:
                    if (start := aspect["head"]["start"]) in labelled:
                        wanted.add((row["id"], start, labelled[start]))
                        given.add((row["id"], start, aspect["status"]))
            wanted, given = ({own for own in side if own[2] != "present"} for side in (wanted, given))
            rows.append([name, len(wanted), *self.score.prf(wanted, given).values()])
        print_table("Statuses other than present", ("", "labels", "precision", "recall", "F1"), rows)

    def ablation(self) -> None:
        rows = []
        for size in SIZES:
            scores = [self.sae(gold, self.model(_corpus(gold), "default", size)) for gold in self.unseen]
            rows.append(["all" if size is None else size, _mean(scores, "full")])
        whole = {gold: self.model(_corpus(gold)) for gold in self.unseen}
        bare = [
            self.sae(gold, replace(m, aspects=replace(m.aspects, patterns=()))) for gold, m in whole.items()
        ]
        print_table(
            "What the stream adds", ("listings", "full F1"), [*rows, ["no patterns", _mean(bare, "full")]]
        )
        by_score = {own: [self.sae(gold, whole[gold], own) for gold in self.unseen] for own in MIN_SCORES}
        rows = [
            [str(own), *(_mean(by_score[own], "heads", m) for m in ("p", "r", "f1"))] for own in MIN_SCORES
        ]
        print_table("Heads by minimum score", ("", "precision", "recall", "F1"), rows)

    def copies(self) -> None:
        rows = read(self.data / "listings" / "lodging.jsonl")
        base, real, others = rows[:ADDED], rows[ADDED : 2 * ADDED], rows[2 * ADDED : 2 * ADDED + 300]
        advert = max(rows[-20:], key=lambda row: len(row["text"]))["text"]
        coin = random.Random(0)

        def reworded() -> str:
            return " ".join(word for word in advert.split() if coin.random() > 0.03)

        additions = {
            "real listings": real,
            "copies with a new number": [{"id": n, "text": f"Unit {n}. {advert}"} for n in range(ADDED)],
            "copies that each lack 3% of the words": [{"id": n, "text": reworded()} for n in range(ADDED)],
        }

        def found(total: Counts) -> set[tuple[object, ...]]:
            return {
                (event["id"], aspect["label"], aspect["start"], *(m["end"] for m in aspect["modifiers"]))
                for event in extracted(others, learning.induce(total))
                for aspect in event["aspects"]
            }

        before = found(total := counted(base))
        changes = [
            [name, len(before ^ found(counts.merge(total, counted(own))))] for name, own in additions.items()
        ]
        print_table(f"Of {len(before):,} aspects, those changed by {ADDED:,} more", ("", "changed"), changes)

    def generalisation(self) -> None:
        scores: dict[str, list[Row]] = {"ground": [], "generalised": []}
        for gold in (self.data / "sae" / f"{domain}.jsonl" for domain in FITTED):
            model = learning.induce(total := counted(read(_corpus(gold)), "paper"), preset="paper")
            ground = induce_patterns(counted_phrases(total), 0, model.overrides, generalised=False)
            scores["ground"].append(self.sae(gold, replace(model, aspects=ground)))
            scores["generalised"].append(self.sae(gold, model))
        rows = [
            [name, _mean(own, "full", "r"), *(_mean(own, v) for v in VIEWS)] for name, own in scores.items()
        ]
        print_table("The gain from generalisation, paper preset", ("patterns", "full recall", *VIEWS), rows)

    def terms(self) -> None:
        print("\nTerm validation, and aspects learned with labels\n")
        term_quality.main(["--data", str(self.data)])
        label_curve.main(["--data", str(self.data)])


def _corpus(gold: Path) -> Path:
    return gold.parents[1] / "listings" / gold.name


def _mean(scores: Iterable[Row], view: str, measure: str = "f1") -> float:
    return float(mean(score[view][measure] for score in scores))


def main() -> None:
    parts = ("headline", "cases", "status", "ablation", "copies", "generalisation", "terms")
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="print only this part")
    arguments = parser.parse_args()
    quality = Quality(arguments.data)
    for part in arguments.only or parts:
        getattr(quality, part)()


if __name__ == "__main__":
    main()
