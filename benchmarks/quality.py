"""Quality: both presets beside spaCy's noun chunks, and then term validation.

Example: python -m benchmarks.quality --data DIR
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

import msgspec
from benchmarks import label_curve, term_quality
from benchmarks.evaluation import Row, data_parser, noun_chunks, print_table, read, scorer

from aspectmodels import learner
from aspectmodels.aspects.paper.induction import induce_patterns
from aspectmodels.aspects.phrases import counted_phrases
from aspectmodels.batches import batched
from aspectmodels.core import counts
from aspectmodels.core.counts import Counts
from aspectmodels.core.presets import Preset
from aspectmodels.core.records import parse_listing
from aspectmodels.extractor import Extractor
from aspectmodels.facets.sample import SAMPLE_KEYS
from aspectmodels.model import DomainModel
from aspectmodels.pipelines import create_analyser
from aspectmodels.text.orthography import learn_orthography

DOMAINS = ("furniture", "hotels", "realestate", "restaurants", "shoes", "watches")
# The shipped weights are fitted on all of sae. `python -m fitting` measures the default without these.
LEFT_OUT = ("beauty", "computers", "shoes", "toys")
REVIEWS = ("laptops", "restaurants")
VIEWS = ("heads", "simplified", "full", "trees")
PRESETS: tuple[Preset, ...] = ("paper", "default")
SYSTEMS = ("noun chunks", *PRESETS)
PERCENTAGES = (1, 10, 100)
ADDED = 3000


class Quality:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.score = scorer(data)
        self.analyser = create_analyser()
        self.gold = {
            domain: read(data / "sae" / f"{domain}.jsonl") for domain in sorted({*LEFT_OUT, *DOMAINS})
        }
        self.models: dict[tuple[str, Preset], DomainModel] = {}
        self.ground_models: dict[str, DomainModel] = {}

    def count(self, rows: list[Row], preset: Preset) -> Counts:
        listings = [parse_listing(row) for row in rows]
        orthography = learn_orthography(counts.merge(*map(learner.count_spellings, listings)))
        total: Counts = {}
        for batch in batched(listings):
            counts.add(
                total, counts.merge(*learner.count_listings(self.analyser, batch, orthography, preset))
            )
        return total

    def model(self, domain: str, preset: Preset, percentage: int = 100) -> DomainModel:
        if percentage == 100 and (domain, preset) in self.models:
            return self.models[domain, preset]
        if not (path := self.data / "listings" / f"{domain}.jsonl").exists():
            return DomainModel.blank(preset)
        rows = read(path)
        total = self.count(rows[: len(rows) * percentage // 100], preset)
        model = learner.induce(without_sample(total), preset=preset)
        if percentage == 100:
            self.models[domain, preset] = model
            if preset == "paper":
                ground = induce_patterns(counted_phrases(total), 0, model.overrides, generalised=False)
                self.ground_models[domain] = msgspec.structs.replace(model, aspects=ground)
        return model

    def extract(self, rows: list[Row], model: DomainModel) -> list[Row]:
        extractor = Extractor(model, self.analyser, version=1)
        encoded = msgspec.json.encode(extractor.extract([parse_listing(row) for row in rows]))
        events: list[Row] = msgspec.json.decode(encoded)
        return events

    def sae(self, domain: str, model: DomainModel) -> Row:
        scores: Row = self.score.sae(self.gold[domain], self.extract(self.gold[domain], model))
        return scores

    def headline(self) -> None:
        sae: dict[str, dict[str, Row]] = defaultdict(dict)
        for domain, gold in self.gold.items():
            events, _ = noun_chunks(self.data, self.data / "sae" / f"{domain}.jsonl")
            sae["noun chunks"][domain] = self.score.sae(gold, events)
            for preset in PRESETS:
                sae[preset][domain] = self.sae(domain, self.model(domain, preset))
        rows: list[list[object]] = [
            [f"sae, {title}, {view}", *(_mean((sae[s][d] for d in domains), view) for s in SYSTEMS)]
            for title, domains in (("four domains", LEFT_OUT), ("first six", DOMAINS))
            for view in VIEWS
        ]
        rows += [[f"SemEval-14 {domain}", *self.reviews(domain)] for domain in REVIEWS]
        rows.append(["cases passed", *self.cases()])
        print_table("F1, with no labels. The default was fitted on sae", ("", *SYSTEMS), rows)
        by_domain = [
            [domain, *(" / ".join(str(sae[s][domain][view]["f1"]) for view in VIEWS) for s in SYSTEMS)]
            for domain in self.gold
        ]
        print_table(f"sae by domain: {' / '.join(VIEWS)}", ("", *SYSTEMS), by_domain)

    def reviews(self, domain: str) -> list[float]:
        train, test = (self.data / "ate" / f"semeval14-{domain}-{part}.jsonl" for part in ("train", "test"))
        gold = read(test)
        models = (learner.induce(without_sample(self.count(read(train), p)), preset=p) for p in PRESETS)
        outputs = [noun_chunks(self.data, test)[0], *(self.extract(gold, model) for model in models)]
        return [self.score.ate(gold, events)["f1"] for events in outputs]

    def cases(self) -> list[str]:
        path = self.data / "cases.jsonl"
        gold = read(path)
        outputs = [noun_chunks(self.data, path)[0]]
        for preset in PRESETS:
            outputs.append([self.extract([row], self.model(row["domain"], preset))[0] for row in gold])
        return ["{passed} of {of}".format(**self.score.cases(gold, events)) for events in outputs]

    def readings(self) -> None:
        """Facets carry some of these, so the models are learned with them."""
        gold, events = read(self.data / "readings.jsonl"), []
        for domain in sorted({row["domain"] for row in gold}):
            path = self.data / "listings" / f"{domain}.jsonl"
            model = (
                learner.induce(self.count(read(path), "default")) if path.exists() else DomainModel.blank()
            )
            events += self.extract([row for row in gold if row["domain"] == domain], model)
        print("\nReadings:", self.score.readings(gold, events))

    def steering(self) -> None:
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
                for event in self.extract(others, learner.induce(without_sample(total)))
                for aspect in event["aspects"]
            }

        before = found(counted := self.count(base, "default"))
        changes = [
            [name, len(before ^ found(counts.merge(counted, self.count(added, "default"))))]
            for name, added in additions.items()
        ]
        print_table(f"Of {len(before):,} aspects, those changed by {ADDED:,} more", ("", "changed"), changes)

    def generalisation(self) -> None:
        full = {domain: self.model(domain, "paper") for domain in DOMAINS}
        rows = []
        for name, models in (("ground", self.ground_models), ("generalised", full)):
            scores = [self.sae(domain, models[domain]) for domain in DOMAINS]
            rows.append([name, _mean(scores, "full", "r"), *(_mean(scores, view) for view in VIEWS)])
        print_table("The gain from generalisation, paper preset", ("patterns", "full recall", *VIEWS), rows)

    def corpus_size(self) -> None:
        rows = []
        for percentage in PERCENTAGES:
            scores = [self.sae(domain, self.model(domain, "paper", percentage)) for domain in DOMAINS]
            rows.append([f"{percentage}%", _mean(scores, "heads"), _mean(scores, "full")])
        print_table("The paper preset by the share of each corpus", ("corpus", "heads", "full"), rows)

    def terms(self) -> None:
        print("\nTerm validation, and aspects learned with labels\n")
        term_quality.main(["--data", str(self.data)])
        label_curve.main(["--data", str(self.data)])


def without_sample(total: Counts) -> Counts:
    """Aspects do not depend on facets, which take long to induce."""
    return {key: count for key, count in total.items() if not key.startswith(tuple(SAMPLE_KEYS))}


def _mean(scores: Iterable[Row], view: str, measure: str = "f1") -> float:
    return float(mean(score[view][measure] for score in scores))


def main() -> None:
    parts = ("headline", "readings", "steering", "generalisation", "corpus_size", "terms")
    parser = data_parser(__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="print only this part")
    arguments = parser.parse_args()
    quality = Quality(arguments.data)
    for part in arguments.only or parts:
        getattr(quality, part)()


if __name__ == "__main__":
    main()
