"""Which words are English, by the dictionary inside a spaCy pipeline."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from spacy.language import Language


class Dictionary:
    def __init__(self, nlp: Language) -> None:
        lookups = getattr(dict(nlp.pipeline).get("lemmatizer"), "lookups", None)
        classes: list[_WordClass] = []
        if nlp.lang == "en" and lookups and lookups.has_table("lemma_index"):
            index, rules, irregular = map(lookups.get_table, ("lemma_index", "lemma_rules", "lemma_exc"))
            for name in ("noun", "verb", "adj", "adv"):
                # spaCy's lemmatizer searches these as lists, which takes most of its time.
                index[name] = lemmas = frozenset(index.get(name, ()))
                classes.append(_WordClass(lemmas, rules.get(name, ()), irregular.get(name, {})))
        # Whether a lower-case word is a form of any that it lists.
        self.holds = lru_cache(20_000)(lambda word: any(own.holds(word) for own in classes))


class _WordClass(NamedTuple):
    lemmas: frozenset[str]
    endings: Iterable[list[str]]
    irregular: Mapping[str, object]

    def holds(self, word: str) -> bool:
        stems = (word.removesuffix(old) + new for old, new in self.endings if word.endswith(old))
        return word in self.lemmas or word in self.irregular or not self.lemmas.isdisjoint(stems)
