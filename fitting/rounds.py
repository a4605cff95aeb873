"""The steps of fitting. Each is kept in a folder when it is done, and is not done again."""

import pickle
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from benchmarks.evaluation import print_table, scorer

from aspectmodels.text.en.language import english_sentences
from aspectmodels.text.reading.network import WEIGHTS, Network
from aspectmodels.text.reading.reader import TextReader
from fitting.corpus import FIRST_SIX, UNSEEN, Text, labelled, unlabelled
from fitting.lessons import Course
from fitting.measuring import Measure
from fitting.student import Student
from fitting.teacher import Teacher

# How much of each corpus the teacher labels. The sellers' files repeat the domains of three others.
TOKENS_A_DOMAIN = 45_000
FEWER_TOKENS = dict.fromkeys(("dining", "rentals", "stays"), 15_000)
MIN_NEW_PAIRS = 0.45
# In an epoch, the student sees a labelled text this many times.
REPEATS = 2
FIRST_EPOCHS, SECOND_EPOCHS = 2, 14
MIN_SCORES = (0.1, 0.3, 0.5, 0.7, 0.9)
SIZES = (0, 10, 30, 100, 300, 1000, None)


class Rounds:
    """The `final` round goes on from the first round's teacher, with the texts that were left out."""

    def __init__(self, data: Path, work: Path) -> None:
        self._data, self._work = data, work
        self._labelled = labelled(data)

    @cached_property
    def _corpora(self) -> dict[str, list[Text]]:
        return unlabelled(self._data)

    def teacher(self, final: bool) -> Teacher:
        torch.manual_seed(0)
        path = self._path("teacher", final, ".pt")
        teacher = self.teacher(False) if final and not path.exists() else Teacher()
        if path.exists():
            teacher.model.load_state_dict(torch.load(path))
            return teacher
        texts = [text for text in self._labelled if text.row.get("source") != "written-for-student"]
        if final:
            teacher.fit([text for text in texts if text.left_out], epochs=2, rate=3e-5)
        else:
            teacher.fit([text for text in texts if not text.left_out], epochs=3, rate=7e-5)
        torch.save(teacher.model.state_dict(), path)
        return teacher

    def taught(self, final: bool) -> list[Text]:
        """The unlabelled texts that this round's teacher labels."""
        known = {text.document.text for text in self._labelled}
        texts = [
            text
            for domain, corpus in self._corpora.items()
            if corpus[0].left_out == final
            for text in _varied(corpus, FEWER_TOKENS.get(domain, TOKENS_A_DOMAIN))
            if text.row.get("text") not in known
        ]
        if not (path := self._path("taught", final, ".pickle")).exists():
            self.teacher(final).label(texts)
            path.write_bytes(pickle.dumps({text.document.text: text.roles for text in texts}))
        roles = pickle.loads(path.read_bytes())
        for text in texts:
            text.roles = roles.get(text.document.text)
        return [text for text in texts if text.roles is not None]

    def student(self, final: bool) -> Student:
        torch.manual_seed(0)
        student, path = Student(), self._path("student", final, ".pt")
        if path.exists():
            student.load_state_dict(torch.load(path))
            return student
        known = [text for text in self._labelled if final or not text.left_out]
        course = Course([*known, *self.taught(False), *(self.taught(True) if final else ())], self._corpora)
        lessons = [
            lesson for lesson in course.lessons for _ in range(REPEATS if "aspects" in lesson.text.row else 1)
        ]
        course.teach(student, lessons, FIRST_EPOCHS, rate=4e-3)
        course.gather_evidence(student)
        course.teach(student, lessons, SECOND_EPOCHS, rate=3e-3)
        torch.save(student.state_dict(), path)
        return student

    def measure(self, student: Student) -> None:
        reader = TextReader(Network(student.whole_numbers()))
        f1 = Measure(scorer(self._data), reader, self._labelled, self._corpora).mean
        groups, header = (UNSEEN, FIRST_SIX), ("", "left out", "first six")
        views = ("heads", "simplified", "full", "trees")
        rows = [[view, *(f1(group, view=view) for group in groups)] for view in views]
        print_table("F1", header, [*rows, *([domain, f1([domain]), ""] for domain in UNSEEN)])
        rows = [[f"{size} listings", *(f1(group, size=size) for group in groups)] for size in SIZES]
        rows.append(["no patterns", *(f1(group, patterns=False) for group in groups)])
        print_table("Full F1 by what is learned; None is all", header, rows)
        rows = [
            [str(at), *(f1(UNSEEN, "heads", m, min_score=at) for m in ("p", "r", "f1"))] for at in MIN_SCORES
        ]
        print_table("Heads of the left-out domains", ("minimum score", "precision", "recall", "F1"), rows)

    def ship(self, student: Student) -> None:
        np.savez_compressed(WEIGHTS, **student.whole_numbers())
        print(f"Wrote {WEIGHTS}. Raise RULES in learner.py if the old weights were released.")

    def _path(self, step: str, final: bool, suffix: str) -> Path:
        return self._work / f"{step}-{'final' if final else 'first'}{suffix}"


def _varied(corpus: Sequence[Text], budget: int) -> Iterator[Text]:
    """English texts that bring new pairs of words, up to so many tokens."""
    seen: set[tuple[str, str]] = set()
    for text in corpus:
        pairs = set(pairwise(token.word for token in text.tokens))
        is_new = 0 < MIN_NEW_PAIRS * len(pairs) <= len(pairs - seen)
        if is_new and len(pairs) < 250 and all(english_sentences(text.document.sentences)):
            seen |= pairs
            yield text
            if (budget := budget - len(text.tokens)) < 0:
                return
