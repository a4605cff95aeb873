"""The quality of term validation beside a logistic regression, and of aspects learned with labels.

python benchmarks/term_quality.py --data DIR [--cross-validate]

DIR holds terms/ and ate/, and the scorer is DIR/../tools/score.py.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import aspectmodels
from aspectmodels.learner import read_labels
from aspectmodels.presets import Preset
from aspectmodels.records import parse_label
from aspectmodels.terms.attributes import paper_attributes
from aspectmodels.terms.evaluation import cross_validate, macro_f1
from aspectmodels.terms.evidence import LabelEvidence
from aspectmodels.text.analyser import Analyser

Rows = list[dict[str, Any]]

PRESETS: tuple[Preset, ...] = ("paper", "default")
TERM_SETS = ("senses", "acter-fr")


def read(path: Path) -> Rows:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def score(data: Path, task: str, gold: Path, events: Iterable[object]) -> dict[str, float]:
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        file.writelines(msgspec.json.encode(event) + b"\n" for event in events)
        file.flush()
        command = [
            sys.executable,
            str(data.resolve().parent / "tools" / "score.py"),
            task,
            str(gold),
            file.name,
        ]
        return dict(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))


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


def validation_table(data: Path) -> None:
    print("| Macro F1 (share decided) | paper | logistic regression | default |\n|---|--:|--:|--:|")
    analyser = Analyser()
    for name in TERM_SETS:
        gold = data / "terms" / f"{name}-test.jsonl"
        train, test = read(data / "terms" / f"{name}-train.jsonl"), read(gold)
        paper, default = (
            aspectmodels.validate(test, aspectmodels.learn((), train, preset=p)) for p in PRESETS
        )
        scores = [
            score(data, "terms", gold, e)
            for e in (paper, logistic_regression(analyser, train, test), default)
        ]
        print(f"| {name} |", *(f"{s['macro_f1']} ({s['decided']:.0f}%) |" for s in scores), flush=True)


def aspect_table(data: Path) -> None:
    print(
        "| SemEval-2014 F1 | no labels | 100 labelled | all labelled | labels alone |\n|---|--:|--:|--:|--:|"
    )
    for name in ("laptops", "restaurants"):
        gold = data / "ate" / f"semeval14-{name}-test.jsonl"
        train, test = read(data / "ate" / f"semeval14-{name}-train.jsonl"), read(gold)
        models = (
            aspectmodels.learn(*s) for s in ((train, []), (train, train[:100]), (train, train), ([], train))
        )
        scores = [score(data, "ate", gold, aspectmodels.extract(test, model)) for model in models]
        print(f"| {name} |", *(f"{s['f1']} |" for s in scores), flush=True)


def cross_validation_table(data: Path) -> None:
    print("| By document: macro F1 (decided, rightly) | paper | default |\n|---|--:|--:|")
    analyser = Analyser()
    for name in ("senses-train", "acter-fr-train", "termith-fr"):
        domains = by_domain(analyser, read(data / "terms" / f"{name}.jsonl"))
        cells = []
        for preset in PRESETS:
            results = [cross_validate(labels, preset) for labels in domains.values()]
            f1 = macro_f1([candidate for result in results for candidate in result.candidates]) or 0
            total = sum(r.occurrences for r in results)
            decided = sum(r.occurrences * r.decided for r in results)
            right = sum(r.occurrences * r.decided * r.accuracy_when_decided for r in results)
            cells.append(f"{100 * f1:.1f} ({decided / total:.0%}, {right / decided:.0%}) |")
        print(f"| {name} |", *cells, flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--cross-validate", action="store_true", help="use the training files, not the test files"
    )
    options = parser.parse_args(arguments)
    if options.cross_validate:
        cross_validation_table(options.data)
    else:
        validation_table(options.data)
        print()
        aspect_table(options.data)


if __name__ == "__main__":
    main()
