"""The word classes that an English word can have, from the dictionary inside a spaCy pipeline."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from spacy.language import Language

NOUN, VERB, ADJECTIVE, ADVERB = "nvar"
_CLASSES = {"noun": NOUN, "verb": VERB, "adj": ADJECTIVE, "adv": ADVERB}


class Dictionary:
    def __init__(self, nlp: Language) -> None:
        lookups = getattr(dict(nlp.pipeline).get("lemmatizer"), "lookups", None)
        self._classes: list[_WordClass] = []
        if nlp.lang == "en" and lookups and lookups.has_table("lemma_index"):
            index, rules, irregular = map(lookups.get_table, ("lemma_index", "lemma_rules", "lemma_exc"))
            for name, letter in _CLASSES.items():
                # spaCy's lemmatizer searches these as lists, which takes most of its time.
                index[name] = lemmas = frozenset(index.get(name, ()))
                self._classes.append(_WordClass(letter, lemmas, rules.get(name, ()), irregular.get(name, {})))

    def classes(self, word: str) -> str:
        """A letter for each class of which the lower-case word is a form; none if it is unknown."""
        return "".join([kind.letter for kind in self._classes if kind.holds(word)])


class _WordClass(NamedTuple):
    letter: str
    lemmas: frozenset[str]
    endings: Iterable[list[str]]
    irregular: Mapping[str, object]

    def holds(self, word: str) -> bool:
        if word in self.lemmas or word in self.irregular:
            return True
        for old, new in self.endings:
            if word.endswith(old) and word[: len(word) - len(old)] + new in self.lemmas:
                return True
        return False
