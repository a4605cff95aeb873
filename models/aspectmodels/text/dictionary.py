"""The word classes that an English word can have, from the dictionary inside a spaCy pipeline."""

from collections.abc import Iterable, Mapping

from spacy.language import Language

NOUN, VERB, ADJECTIVE, ADVERB = "nvar"
_CLASSES = {"noun": NOUN, "verb": VERB, "adj": ADJECTIVE, "adv": ADVERB}


class Dictionary:
    def __init__(self, nlp: Language) -> None:
        lookups = getattr(dict(nlp.pipeline).get("lemmatizer"), "lookups", None)
        self._lemmas: dict[str, frozenset[str]] = {}
        if nlp.lang == "en" and lookups and lookups.has_table("lemma_index"):
            index, self._rules, self._irregular = map(
                lookups.get_table, ("lemma_index", "lemma_rules", "lemma_exc")
            )
            self._lemmas = {name: frozenset(index.get(name, ())) for name in _CLASSES}
            # spaCy's lemmatizer searches these as lists, which takes most of its time.
            for name, lemmas in self._lemmas.items():
                index[name] = lemmas

    def classes(self, word: str) -> str:
        """A letter for each class of which the lower-case word is a form; none if it is unknown."""
        return "".join(
            _CLASSES[name]
            for name, lemmas in self._lemmas.items()
            if word in lemmas
            or _inflects(word, lemmas, self._rules.get(name, ()), self._irregular.get(name, {}))
        )


def _inflects(
    word: str, lemmas: frozenset[str], rules: Iterable[list[str]], irregular: Mapping[str, object]
) -> bool:
    return word in irregular or any(
        word.endswith(old) and word[: len(word) - len(old)] + new in lemmas for old, new in rules
    )
