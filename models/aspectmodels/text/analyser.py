"""Texts to tagged documents: tokenize, count spellings, recase, tag."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from aspectmodels.core.errors import AspectError
from aspectmodels.core.presets import Preset
from aspectmodels.text.document import Document
from aspectmodels.text.orthography import recase, spelling_keys
from aspectmodels.text.tokenizer import tokenize

if TYPE_CHECKING:
    from spacy.language import Language

    from aspectmodels.text.tagging.tagger import Tagger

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
        self._taggers: dict[str, Tagger] = {}
        self._signatures: dict[str, str] = {}

    def analyse(
        self,
        texts: Sequence[str],
        lang: str,
        orthography: Mapping[str, str] = _NO_ORTHOGRAPHY,
        preset: Preset = "default",
    ) -> list[Document]:
        documents = []
        for text in texts:
            sentences = tokenize(text, lang)
            # The orthography is that of the domain's English, where aspects are learned.
            documents.append(
                Document(text, lang, sentences, spelling_keys(sentences) if lang == "en" else [])
            )
            if lang == "en":
                for sentence in sentences:
                    recase(sentence, orthography, preset)
        self._tagger(lang).tag([sentence for document in documents for sentence in document.sentences])
        return documents

    def untagged(self, text: str, lang: str) -> Document:
        """All that the fitted reader needs."""
        self._tagger(lang)
        return Document(text, lang, tokenize(text, lang))

    def signature(self, lang: str) -> str:
        """The name and a digest of the weights of the language's pipeline, which this loads."""
        self._tagger(lang)
        return self._signatures[lang]

    def _tagger(self, lang: str) -> "Tagger":
        if lang == "en" and self._fetch_vectors:
            self._fetch_vectors()
            self._fetch_vectors = None
        if self._spacy_model is not None:
            self._adopt(load_pipeline(self._spacy_model))
            self._spacy_model = None
        if lang not in self._taggers:
            self._adopt(load_pipeline(self._locate(lang)))
        return self._taggers[lang]

    def _adopt(self, nlp: "Language") -> None:
        from aspectmodels.text.tagging import tagger, window_tagger

        self._signatures[str(nlp.lang)] = _signature(nlp)
        quick = window_tagger.is_supported(nlp)
        self._taggers[str(nlp.lang)] = (
            window_tagger.WindowTagger(nlp) if quick else tagger.PipelineTagger(nlp)
        )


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
