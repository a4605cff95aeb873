"""All that needs spaCy: lemmas and a dictionary, and tags for what the network does not tag."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from threading import Lock
from types import MappingProxyType
from typing import TYPE_CHECKING

from aspectmodels.core.errors import AspectError
from aspectmodels.core.presets import Preset
from aspectmodels.text.document import Document, Sentence
from aspectmodels.text.orthography import recase
from aspectmodels.text.tokenizer import tokenize_batch

if TYPE_CHECKING:
    from spacy.language import Language

# The signatures that models and event ids leave unsaid. They are part of both formats: never change them.
USUAL_TAGGERS = {"en": "en_core_web_sm-3.8.0+7a72760d0c7e", "fr": "fr_core_news_md-3.8.0+483d75b47d43"}

_NO_ORTHOGRAPHY: Mapping[str, str] = MappingProxyType({})


class Analyser:
    """Loads each language's pipeline on first use. `spacy_model` serves the language that it is of,
    and `locate` gives the name or folder of any other's.
    `fetch_vectors` brings the rest of what English needs.

    Not thread-safe: use it from one thread at a time.
    """

    def __init__(
        self, locate: Callable[[str], str], fetch_vectors: Callable[[], None], spacy_model: str | None = None
    ) -> None:
        self._locate = locate
        self._fetch_vectors: Callable[[], None] | None = fetch_vectors
        self._spacy_model = spacy_model
        self._pipelines: dict[str, _Pipeline] = {}

    def analyse(
        self,
        texts: Sequence[str],
        lang: str,
        orthography: Mapping[str, str] = _NO_ORTHOGRAPHY,
        preset: Preset = "default",
    ) -> list[Document]:
        """Tagged by spaCy, once their case is restored."""
        batch = tokenize_batch(texts, lang)
        documents = [Document(text, lang, batch.tokens(listing)) for listing, text in enumerate(texts)]
        # The orthography is that of the domain's English, where aspects are learned.
        for document in documents if lang == "en" else ():
            for sentence in document.sentences:
                recase(sentence, orthography, preset)
        pipeline = self._pipeline(lang)
        with pipeline.lock:
            pipeline.tagger.tag(_sentences(documents))
        return documents

    def lemmatise(self, documents: Sequence[Document]) -> None:
        """English ones that have their tags."""
        pipeline = self._pipeline("en")
        with pipeline.lock:
            pipeline.lemmatiser.lemmatise(_sentences(documents))

    def is_word(self, word: str) -> bool:
        return self._pipeline("en").dictionary.holds(word)

    def is_chosen(self, lang: str) -> bool:
        """Whether the user chose this language's pipeline, whose own tags are then wanted."""
        return self._pipeline(lang).is_chosen

    def signature(self, lang: str) -> str:
        """The name and a digest of the weights of the language's pipeline, which this loads."""
        return self._pipeline(lang).signature

    def fetch_vectors(self) -> None:
        if self._fetch_vectors:
            self._fetch_vectors()
            self._fetch_vectors = None

    def _pipeline(self, lang: str) -> "_Pipeline":
        if lang == "en":
            self.fetch_vectors()
        if self._spacy_model is not None:
            nlp = load_pipeline(self._spacy_model)
            self._pipelines[str(nlp.lang)], self._spacy_model = _Pipeline(nlp, is_chosen=True), None
        if lang not in self._pipelines:
            self._pipelines[lang] = _usual_pipeline(self._locate(lang))
        return self._pipelines[lang]


class _Pipeline:
    def __init__(self, nlp: "Language", is_chosen: bool) -> None:
        # These import spaCy, which takes a second that most commands do not need.
        from aspectmodels.text.en.dictionary import Dictionary
        from aspectmodels.text.tagging.lemmas import Lemmatiser
        from aspectmodels.text.tagging.tagger import PipelineTagger

        # Tagging ends by freeing the words that the vocabulary gained meanwhile, whoever added them.
        self.lock = Lock()
        self.signature = _signature(nlp)
        # The usual pipeline gives the same events from any folder, since their ids name it alone.
        self.is_chosen = is_chosen and self.signature not in USUAL_TAGGERS.values()
        self.tagger, self.lemmatiser, self.dictionary = PipelineTagger(nlp), Lemmatiser(nlp), Dictionary(nlp)


@cache
def _usual_pipeline(name: str) -> _Pipeline:
    """Loading takes far longer than a small call of the library, so all analysers share one."""
    return _Pipeline(load_pipeline(name), is_chosen=False)


def _sentences(documents: Sequence[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document.sentences]


def _signature(nlp: "Language") -> str:
    weights = blake2b(digest_size=6)
    for _, component in nlp.pipeline:
        for layer in model.walk() if (model := getattr(component, "model", None)) else ():
            for name in filter(layer.has_param, layer.param_names):
                weights.update(layer.get_param(name).tobytes())
    return f"{nlp.lang}_{nlp.meta['name']}-{nlp.meta['version']}+{weights.hexdigest()}"


def load_pipeline(name: str | Path) -> "Language":
    import spacy
    from thinc.api import NumpyOps, set_current_ops
    from threadpoolctl import threadpool_limits

    # NumPy's BLAS is three times as fast as spaCy's own, and one thread a process scales best.
    set_current_ops(NumpyOps(use_blis=False))
    threadpool_limits(1, user_api="blas")
    try:
        return spacy.load(name, exclude=["parser", "ner", "senter"])
    except (OSError, ValueError) as error:
        raise AspectError(
            f"The spaCy pipeline {name} cannot be loaded ({error}). "
            "Give --spacy-model an installed package's name, or a folder that holds config.cfg."
        ) from error
