import pytest

from aspectmodels.core.errors import AspectError
from aspectmodels.pipelines import create_analyser, locate_pipeline
from aspectmodels.text.analyser import load_pipeline
from aspectmodels.text.tagging import window_network, window_tagger
from aspectmodels.text.tagging.tagger import PipelineTagger
from aspectmodels.text.tokenizer import tokenize


@pytest.fixture(scope="module")
def nlp():
    return load_pipeline(locate_pipeline("en"))


def tagged(tagger, texts):
    sentences = [sentence for text in texts for sentence in tokenize(text)]
    tagger.tag(sentences)
    return [token for sentence in sentences for token in sentence]


ODD_WORDS = (
    "Anybody who's got 2 geese won't favour the colour of its leaves, and neither will I. "
    "X marks NN; he'd been better/worse at 9:30 (US$ 5) coz they're e-mailing somethin' in naïve ÜBER-fonts…"
)


def test_at_full_depth_the_quick_tagger_gives_spacys_own_tags_and_lemmas(nlp, homes, monkeypatch):
    texts = [ODD_WORDS, *(home["text"] for home in homes[:100])]
    monkeypatch.setattr(window_network, "CLEAR_LEADS", {})
    assert window_tagger.is_supported(nlp)
    assert tagged(window_tagger.WindowTagger(nlp), texts) == tagged(PipelineTagger(nlp), texts)


def test_stopping_early_changes_under_one_tag_in_a_hundred(nlp, homes):
    texts = [ODD_WORDS, *(home["text"] for home in homes[:300])]
    quick, full = tagged(window_tagger.WindowTagger(nlp), texts), tagged(PipelineTagger(nlp), texts)
    assert sum(ours != theirs for ours, theirs in zip(quick, full, strict=True)) < len(full) / 100


def test_tags_do_not_depend_on_the_batch_or_on_full_caches(nlp, homes, monkeypatch):
    texts = [home["text"] for home in homes[:40]]
    together = tagged(window_tagger.WindowTagger(nlp), texts)
    monkeypatch.setattr(window_tagger, "CACHED_WORDS", 30)
    monkeypatch.setattr(window_tagger, "CACHED_SENTENCES", 3)
    tagger = window_tagger.WindowTagger(nlp)
    assert [token for text in texts for token in tagged(tagger, [text])] == together


@pytest.mark.parametrize("kind", [window_tagger.WindowTagger, PipelineTagger])
def test_new_product_codes_do_not_stay_in_spacys_vocabulary(nlp, kind):
    tagger = kind(nlp)
    tagged(tagger, ["Selling model QX0 with cases"])
    before = len(nlp.vocab.strings)
    tagged(tagger, [f"Selling model QX{number} with cases" for number in range(300)])
    assert len(nlp.vocab.strings) < before + 30


def test_french_has_its_own_lemmas(analyser):
    [document] = analyser.analyse(["Les chevaux mangent l'herbe."], "fr")
    assert [(token.lemma, token.pos) for token in document.sentences[0]][1:3] == [
        ("cheval", "NOUN"),
        ("manger", "VERB"),
    ]


def test_a_pipeline_that_is_not_there_names_the_flag():
    with pytest.raises(AspectError, match=r"no_such_pipeline.*--spacy-model"):
        create_analyser("no_such_pipeline").analyse(["a flat"], "en")
