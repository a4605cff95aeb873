"""Documents and labels from words tagged in the test, as word/TAG or word/TAG/lemma."""

from aspectmodels.core.records import Label, Occurrence
from aspectmodels.terms.induction import induce_terms
from aspectmodels.terms.labels.evidence import label_evidence
from aspectmodels.terms.validator import Validator
from aspectmodels.text.document import Document, Token

POS = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "IN": "ADP", "CD": "NUM", "CC": "CCONJ"}
KNOWN = {
    **dict.fromkeys(("a", "the", "this", "no"), "DT"),
    **dict.fromkeys(("in", "of", "on", "with", "by", "near"), "IN"),
    "your": "PRP$",
    "to": "TO",
    "and": "CC",
    "can": "MD",
    "you": "PRP",
    "is": "VBZ",
    ".": ".",
}


def document(tagged, lang="en"):
    """A word with no tag is a noun, unless it is a known function word. "|" ends a sentence."""
    text, sentences = "", []
    for part in tagged.split(" | "):
        sentences.append([])
        for item in part.split():
            form, tag, lemma, *_ = *item.strip("[]").split("/"), "", ""
            word = form.lower()
            tag = tag or KNOWN.get(word, "NN")
            token = Token(
                form, word, len(text), len(text) + len(form), tag, POS.get(tag[:2], "X"), lemma or word
            )
            sentences[-1].append(token)
            text += form + " "
    return Document(text, lang, sentences)


def label(tagged, is_term=None, *, name=None, term=None, group=None):
    """Judges the words in [brackets]. With no `is_term`, they are all the terms of the text."""
    parsed = document(tagged)
    tokens = zip(tagged.replace(" | ", " ").split(), [t for s in parsed.sentences for t in s], strict=True)
    occurrences = []
    for item, token in tokens:
        if item.startswith("["):
            start = token.start
        if item.endswith("]"):
            occurrences.append(Occurrence(start, token.end, is_term is not False, term))
    record = Label(name or tagged, parsed.text, tuple(occurrences), is_term is None, document=group)
    return label_evidence(record, parsed)


def verdicts(labels, tagged, preset="default", *, counts=None, induced=()):
    model = induce_terms(counts or {}, labels, induced, preset)
    return Validator(model, preset).validate(document(tagged), ())


BANKS = [
    label("the [bank] raised/VBD/raise interest rates/NNS/rate", True),
    label("a [bank] cut/VBD its/PRP$ rate", True),
    label("the [banks/NNS/bank] lend/VBP money", True),
    label("money in the [bank]", True),
    label("the river [bank] is muddy/JJ", False),
    label("a grassy/JJ [bank] of the river", False),
    label("fish/VB on the [bank] of a lake", False),
]

PARTS = [
    "screen",
    "keyboard",
    "battery",
    "speaker",
    "webcam",
    "fan",
    "hinge",
    "charger",
    "trackpad",
    "port",
    "case",
    "cable",
    "processor",
    "disk",
    "driver",
    "display",
    "button",
    "lid",
    "memory",
    "mouse",
    "microphone",
    "adapter",
]
PEOPLE = ["sister", "friend", "boss", "father", "teacher", "cousin"]
REVIEWS = [
    *(label(f"the [{part}] is great/JJ") for part in PARTS),
    *(label(f"my/PRP$ {PEOPLE[n % 6]} hates/VBZ/hate the [{part}]") for n, part in enumerate(PARTS)),
    *(label(f"the [{part} quality] is poor/JJ") for part in PARTS[:8]),
]
