"""One listing and one model give one answer: on any processor, from any caller, in any batch."""

import random
import socket
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx.numpy_helper import to_array

from aspectmodels.core.records import Listing
from aspectmodels.network import reader
from aspectmodels.network.encoder import WEIGHTS, ZERO, shipped_encoder
from aspectmodels.pipeline import Extractor, first_reading
from aspectmodels.text.batch import Gap
from aspectmodels.text.tokenizer import tokenize, tokenize_batch

NOISE = (
    *(
        "<br>",
        "<b>",
        "</li><li>",
        "<td>",
        "&nbsp;",
        "&amp;",
        "\r\n",
        "  ",
        "\t",
        "!!!",
        "...",
        ":",
        " - ",
        "/",
    ),
    *(
        "❌",
        "✅",
        "®",
        "no ",
        "2WD ",
        "16g ",
        "$1,200/mo ",
        '12" x 14" ',
        "3 x ",
        "N/A",
        "sí, muy bien ",
        "二手",
    ),
)


@pytest.fixture(scope="module")
def messy(homes):
    """Cut, shouted and littered, with some that hold no token at all."""
    coin, texts = random.Random(0), ["<br>", "🙂", "4", "no"]
    for home in homes[:120]:
        words = home["text"].split(" ")[coin.randrange(3) :]
        words = [word.upper() if coin.random() < 0.1 else word for word in words]
        text = "".join(word + (coin.choice(NOISE) if coin.random() < 0.2 else " ") for word in words)
        texts.append(text[: coin.randrange(len(text) // 2, len(text) + 1)])
    coin.shuffle(texts)
    return [Listing(at, text, lang="fr" if at % 40 == 7 else "en") for at, text in enumerate(texts)]


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 8_000_000


def test_onnx_runtime_starts_no_telemetry(tmp_path):
    """With telemetry it leaves a device's id and a session file. The proxy lets nothing out if this fails."""
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "TMPDIR"), str(tmp_path))
    code = "from aspectmodels.network.encoder import shipped_encoder; shipped_encoder()"
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        proxy = {"https_proxy": f"http://127.0.0.1:{unanswered.getsockname()[1]}"}
        subprocess.run([sys.executable, "-c", code], env=folders | proxy, check=True)
    assert list(tmp_path.iterdir()) == []


def in_whole_numbers(graph, inputs, states=None):
    """What the graph's layers must give, by NumPy's 64-bit integers."""
    constants = {own.name: to_array(own) for own in graph.initializer}
    for node in graph.node:
        if node.op_type == "QLinearAdd":
            return (inputs + states - ZERO).clip(0, 255)
        if node.op_type in ("QLinearConv", "QGemm"):
            _, zero, weights, scales, _, *above, bias = (constants[name] for name in node.input[1:])
            assert abs(weights).max() < 64
            matrix = weights[:, :, 0].T if above else weights
            sums = (inputs.astype(np.int64) - int(zero)) @ matrix.astype(np.int64) + bias
            inputs = sums.astype(np.float32) * scales
            inputs = (np.rint(inputs) + int(above[1])).clip(0, 255) if above else inputs
    return inputs


def test_this_processor_computes_every_layer_exactly():
    layers, coin = shipped_encoder()._layers, np.random.default_rng(0)
    with np.load(WEIGHTS) as weights:
        graphs = {name: onnx.load_from_string(weights[name].tobytes()).graph for name in layers}

    def some_bytes(wanted):
        """Usual ones, and the largest, which would saturate."""
        shape = 300, wanted.type.tensor_type.shape.dim[1].dim_value
        rows = np.vstack([coin.normal(ZERO, 20, shape), coin.choice([0, 255], shape)])
        return rows.clip(0, 255).astype(np.uint8)

    assert len(graphs) > 5
    for name, graph in graphs.items():
        given = {wanted.name: some_bytes(wanted) for wanted in graph.input}
        assert np.array_equal(layers[name](**given), in_whole_numbers(graph, **given)), name


def test_neither_the_caller_nor_the_batch_changes_an_event(messy, homes_model, analyser):
    extractor = Extractor(homes_model.domains["realestate"], analyser, version=1)
    together = extractor.process(messy)
    assert sum(len(outcome.aspects.facets) for outcome in together) > len(messy)
    assert [extractor.process([listing])[0] for listing in reversed(messy)] == together[::-1]
    assert extractor.extract(messy[::-1])[::-1] == [outcome.aspects for outcome in together]
    assert extractor.validate(messy[1::2]) == [outcome.terms for outcome in together[1::2]]


def test_a_full_word_table_changes_no_score(messy, monkeypatch):
    monkeypatch.setattr(reader, "TABLE_WORDS", 50)
    small, texts = reader.Reader(shipped_encoder()), [listing.text for listing in messy]
    scores = np.hstack([small.read(tokenize_batch([text])).scores for text in texts])
    assert np.array_equal(scores, first_reading(texts).scores)


@pytest.mark.parametrize(
    ("text", "word", "tag"),
    [
        ("A lovely flat with a garden.", "flat", "NN"),
        ("Two bedroom flat", "flat", "NN"),
        ("The shed has a flat roof.", "flat", "JJ"),
        ("Park your car in the garage.", "park", "VB"),
    ],
)
def test_an_aspects_head_is_tagged_as_a_noun_and_other_words_are_not(text, word, tag):
    reading = first_reading([text])
    assert reading.tags[reading.batch.words.index(word)] == tag


def test_inline_markup_changes_no_score(homes_model):
    plain = "Colour: red. Oak table, 120 cm  wide & very heavy"
    marked = (
        "<b>Colour</b>: <span style='a b'>red</span>. Oak&nbsp;table, <i>120 cm</i>  wide &amp; very heavy"
    )
    assert np.array_equal(first_reading([marked]).scores, first_reading([plain]).scores)


def test_a_batch_has_each_texts_own_tokens_and_gaps(messy):
    batch = tokenize_batch([listing.text for listing in messy])
    assert [batch.tokens(at) for at in range(len(messy))] == [tokenize(listing.text) for listing in messy]
    gaps = tokenize_batch(["\nRed,  oak table. New\nCheap", "Bed"]).gaps.tolist()
    assert gaps == [Gap.TEXT, Gap.NONE, Gap.WIDE, Gap.SPACE, Gap.NONE, Gap.SENTENCE, Gap.LINE, Gap.TEXT]


def test_the_tags_are_mostly_spacys(homes, analyser):
    texts = [home["text"] for home in homes[:100]]
    reading = first_reading(texts)
    theirs = [
        token.tag for document in analyser.analyse(texts, "en") for own in document.sentences for token in own
    ]
    assert sum(ours == own for ours, own in zip(reading.tags, theirs, strict=True)) > 0.85 * len(theirs)
