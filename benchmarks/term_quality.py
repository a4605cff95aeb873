"""The quality of term validation beside a logistic regression, and of aspects learned with labels.

python -m benchmarks.term_quality --data DIR [--cross-validate]

DIR holds terms/ and ate/, and the scorer is DIR/../tools/score.py.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from benchmarks.evaluation import Row, data_parser, print_table, read, scorer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import aspectmodels
from aspectmodels.core.presets import Preset
from aspectmodels.core.records import parse_label
from aspectmodels.learning import read_labels
from aspectmodels.resources.pipelines import create_analyser
from aspectmodels.terms.attributes import paper_attributes
from aspectmodels.terms.labels.evidence import LabelEvidence
from aspectmodels.terms.reports.evaluation import cross_validate, macro_f1
from aspectmodels.text.analyser import Analyser

Rows = list[Row]

PRESETS: tuple[Preset, ...] = ("paper", "default")
TERM_SETS = ("senses", "acter-fr")


def plain(events: Iterable[object]) -> Rows:
    return [msgspec.json.decode(msgspec.json.encode(event)) for event in events]


def by_domain(analyser: Analyser, rows: Rows) -> dict[str, list[LabelEvidence]]:
    labels = [parse_label(row) for row in rows]
    domains = defaultdict(list)
    for label, evidence in zip(labels, read_labels(analyser, labels), strict=True):
        domains[label.domain].append(evidence)
    return domains


def baseline_features(label: LabelEvidence) -> dict[str, int]:
    """The sentence's lemmas, and the words and tags up to two places from the term."""
    passage, (term, start, end, _) = label.passage, label.judgements[0]
    features = set(paper_attributes(passage, term, start, end))
    for place, at in enumerate((start - 2, start - 1, end - 1, end, end + 1)):
        if 0 <= at < len(passage.words):
            features |= {f"word {place} {passage.words[at]}", f"tag {place} {passage.tags[at]}"}
    return dict.fromkeys(features, 1)


def logistic_regression(analyser: Analyser, train: Rows, test: Rows) -> Rows:
    """Term events from one class-balanced classifier for each candidate."""
    sets: dict[tuple[str, str], tuple[Rows, Rows]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((train, test)):
        for row, label in zip(rows, read_labels(analyser, [parse_label(r) for r in rows]), strict=True):
            sets[row["domain"], row["term"]][side].append(row | {"features": baseline_features(label)})
    events = []
    for known, unknown in sets.values():
        classifier = make_pipeline(
            DictVectorizer(), LogisticRegression(class_weight="balanced", max_iter=1000)
        )
        classifier.fit([row["features"] for row in known], [row["label"] for row in known])
        for row, is_term in zip(unknown, classifier.predict([r["features"] for r in unknown]), strict=True):
            verdict = {"start": row["start"], "end": row["end"], "verdict": "term" if is_term else "non_term"}
            events.append({"id": row["id"], "validations": [verdict]})
    return events


def validation_rows(data: Path) -> Iterator[list[str]]:
    analyser = create_analyser()
    for name in TERM_SETS:
        train, test = (read(data / "terms" / f"{name}-{part}.jsonl") for part in ("train", "test"))
        models = (aspectmodels.learn((), train, preset=preset) for preset in PRESETS)
        paper, default = (plain(aspectmodels.validate(test, model)) for model in models)
        scores = [
            scorer(data).terms(test, e) for e in (paper, logistic_regression(analyser, train, test), default)
        ]
        yield [name, *(f"{score['macro_f1']} ({score['decided']:.0f}%)" for score in scores)]


def aspect_rows(data: Path) -> Iterator[list[str]]:
    for name in ("laptops", "restaurants"):
        train, test = (read(data / "ate" / f"semeval14-{name}-{part}.jsonl") for part in ("train", "test"))
        sources: tuple[tuple[Rows, Rows], ...] = (
            (train, []),
            (train, train[:100]),
            (train, train),
            ([], train),
        )
        models = (aspectmodels.learn(listings, labels) for listings, labels in sources)
        yield [name, *(scorer(data).ate(test, plain(aspectmodels.extract(test, m)))["f1"] for m in models)]


def cross_validation_rows(data: Path) -> Iterator[list[str]]:
    analyser = create_analyser()
    for name in ("senses-train", "acter-fr-train", "termith-fr"):
        domains = by_domain(analyser, read(data / "terms" / f"{name}.jsonl"))
        for preset in PRESETS:
            results = [cross_validate(labels, preset) for labels in domains.values()]
            f1 = macro_f1([candidate for result in results for candidate in result.candidates]) or 0
            total = sum(r.occurrences for r in results)
            decided = sum(r.occurrences * r.decided for r in results)
            right = sum(r.occurrences * r.decided * r.accuracy_when_decided for r in results)
            yield [name, preset, f"{100 * f1:.1f}", f"{decided / total:.0%}", f"{right / decided:.0%}"]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--cross-validate", action="store_true", help="use the training files only")
    options = parser.parse_args(arguments)
    if options.cross_validate:
        header = "Labels", "Preset", "Macro F1", "Decided", "Right when decided"
        print_table("Cross-validation by document", header, cross_validation_rows(options.data))
        return
    print_table(
        "Term validation: macro F1 (share decided)",
        ("Test set", "paper", "logistic regression", "default"),
        validation_rows(options.data),
    )
    print_table(
        "SemEval-2014 aspect terms: F1",
        ("Test set", "no labels", "100 labelled", "all labelled", "labels alone"),
        aspect_rows(options.data),
    )


if __name__ == "__main__":
    main()
