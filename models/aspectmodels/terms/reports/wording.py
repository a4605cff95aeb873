"""Attributes, hypotheses and verdicts in words, for people who know the domain and not the method."""

from aspectmodels.core.events import Basis, Hypothesis, Validation
from aspectmodels.terms.attributes import EDGE

# By the Penn tags, which weak examples cut to two letters, and the universal ones.
_WORD_CLASSES = {
    tag: name
    for tags, name in {
        "NN NOUN": "a noun",
        "NNS": "a plural noun",
        "NNP PROPN": "a name",
        "NNPS": "a plural name",
        "JJ ADJ": "an adjective",
        "JJR": 'an adjective like "larger"',
        "JJS": 'an adjective like "largest"',
        "VB VERB": "a verb",
        "VBP": "a verb in the present",
        "VBZ": "a verb in -s",
        "VBD": "a verb in the past",
        "VBG": "a verb in -ing",
        "VBN": 'a verb like "fitted"',
        "MD AUX": 'a verb like "can"',
        "RB ADV": "an adverb",
        "RBR": 'an adverb like "more"',
        "RBS": 'an adverb like "most"',
        "DT DET": 'a word like "the"',
        "PD PDT": 'a word like "all"',
        "PRP$ WP$": 'a word like "your"',
        "PR PRP PRON": "a pronoun",
        "WD WDT WP WR WRB": 'a word like "which"',
        "IN ADP": "a preposition",
        "RP PART": 'a word like "up"',
        "TO": '"to"',
        "EX": '"there"',
        "PO POS": '"\'s"',
        "CC CCONJ": 'a word like "and"',
        "SCONJ": 'a word like "if"',
        "CD NUM LS": "a number",
        "UH INTJ": "an exclamation",
        "HY HYPH": "a hyphen",
        ",": "a comma",
        ".": "a full stop",
        ":": "a colon or dash",
        "-L -LRB-": "an opening bracket",
        "-R -RRB-": "a closing bracket",
        "`` ''": "a quotation mark",
        "PUNCT NF NFP": "punctuation",
        "SY SYM $": "a symbol",
    }.items()
    for tag in tags.split()
}
# The tagger confuses these classes, so none is stated as a fact.
_GUESSED_TAGS = ("NN", "NOUN", "PROPN", "JJ", "ADJ", "VB", "VERB", "RB", "ADV")
_SHAPES = {
    "x": "in lower case",
    "X": "capitalised",
    "A": "in capitals",
    "m": "in mixed case",
    "9": "in digits",
    "c": "in letters, digits or signs",
    ".": "as punctuation",
}
_ASPECT_ROLES = {
    "term": "found as an aspect's term",
    "whole": "found as a whole aspect",
    "part": "found as the end of an aspect",
    "modifier": "found as an aspect's modifier",
    "none": "in no aspect",
}

_READINGS = {
    "before": 'after "{}"',
    "after": 'before "{}"',
    "before2": 'with "{}" two words back',
    "after2": 'with "{}" two words on',
    "near": 'near "{}"',
    "stem": 'with a word in "{}-"',
    "verb-before": 'after "{}" (taken for a verb)',
    "verb-after": 'before "{}" (taken for a verb)',
    "noun-before": 'after "{}" (taken for a noun)',
    "noun-after": 'before "{}" (taken for a noun)',
    "form": 'written "{}"',
    "phrase": 'labelled in "{}"',
    "candidate": 'named "{}"',
    "first": 'starting with "{}"',
    "head": 'ending with "{}"',
    "holds": 'holding "{}"',
    "prefix": 'with a last word in "{}-"',
    "suffix": 'ending in "-{}"',
    "aspect-score": "with a score of {}",
}
_CLASS_READINGS = {
    "tag": "ending with {}",
    "first-pos": "starting with {}",
    "tag-before": "after {}",
    "tag-after": "before {}",
    "pos-before": "after {}",
    "pos-after": "before {}",
    "tag-before2": "with {} two words back",
    "tag-after2": "with {} two words on",
    "tags": "made of {}",
}
_SHAPE_READINGS = {
    "shape": "written {}",
    "edge-shape": "itself written {}",
    "shape-before": "after a word written {}",
    "shape-after": "before a word written {}",
}
_DEGREE_READINGS = {
    "degree": "labels {} call it a term",
    "degree-without-first": "labels {} call it a term without its first word",
    "degree-without-last": "labels {} call it a term without its last word",
    "head-degree": "labels {} put its last word in a term",
    "first-degree": "labels {} put its first word in a term",
    "inner-degree": "labels {} put one of its inner words in a term",
    "degree-before": "labels {} put the word before it in a term",
    "degree-after": "labels {} put the word after it in a term",
    "degree-listed-before": "labels {} put the noun listed before it in a term",
    "degree-listed-after": "labels {} put the noun listed after it in a term",
    "first-opens-terms": "labels {} start a term with its first word",
    "head-ends-terms": "labels {} end a term with its last word",
    "before-opens-terms": "labels {} start a term with the word before it",
    "after-ends-terms": "labels {} end a term with the word after it",
}
_RARITY_READINGS = {"rarity": "ending with {}", "first-rarity": "starting with {}"}
_RARITIES = ("a very common word", "a common word", "an uncommon word", "a rare word", "a very rare word")
_WHOLE = {
    "candidate=any": "before anything else is known",
    "pos=NOUN": "taken for a noun",
    "words=1": "of one word",
    "words=2+": "of several words",
    **{f"aspect={role}": reading for role, reading in _ASPECT_ROLES.items()},
}

_SOURCES: dict[Basis, str] = {
    "labels": "The examples are labels.",
    "domain": "The examples are labels of other words.",
    "weak": "The examples are unlabelled uses in the listings, so it changes no aspect.",
}


def describe(attribute: str) -> str:
    """An attribute in words. A bare lemma comes back as it is."""
    kind, _, value = attribute.partition("=")
    if not value or attribute in _WHOLE:
        return _WHOLE.get(attribute, attribute)
    if value == EDGE:
        side = "start" if "before" in kind else "end"
        return f"near the {side} of a sentence" if kind.endswith("2") else f"at the {side} of a sentence"
    if kind == "collocation":
        return _collocation(value)
    if kind == "pos":
        return f"taken by the tagger, perhaps wrongly, for {_word_class(value)}"
    if kind in _CLASS_READINGS:
        return _CLASS_READINGS[kind].format(", then ".join(map(_tagged, value.split())))
    if kind in _SHAPE_READINGS:
        return _SHAPE_READINGS[kind].format(", then ".join(_SHAPES.get(each, each) for each in value))
    if kind in _DEGREE_READINGS:
        often, _, examples = value.partition("/")
        reading = _DEGREE_READINGS[kind].format(often if examples else "do not yet")
        return f"where {reading} ({examples} seen)" if examples else f"where {reading}"
    if kind in _RARITY_READINGS and value.isdigit():
        return _RARITY_READINGS[kind].format(_RARITIES[min(int(value) // 3, len(_RARITIES) - 1)])
    return _READINGS[kind].format(value) if kind in _READINGS else attribute


def _word_class(tag: str) -> str:
    return _WORD_CLASSES.get(tag, "an unusual word")


def _tagged(tag: str) -> str:
    return f"a word taken for {_word_class(tag)}" if tag.startswith(_GUESSED_TAGS) else _word_class(tag)


def _collocation(words: str) -> str:
    before, _, after = (part.strip() for part in words.partition("_"))
    lemmas = before or after
    # Two lemmas in a row, as in "garden be", are seldom what a seller wrote.
    quoted = f'a form of "{lemmas}"' if " " in lemmas else f'"{lemmas}"'
    if not before:
        return f"before {quoted}"
    return f"after {quoted} and before {_tagged('NOUN')}" if after else f"after {quoted}"


def reason(hypothesis: Hypothesis, term: str) -> str:
    """What an occurrence of `term` shares with the hypothesis's examples."""
    attributes = list(hypothesis.attributes)
    # Weak examples are those of a candidate's last word.
    word = next((word for word in (term, term.rpartition(" ")[2]) if word in attributes), None)
    if word:
        attributes.remove(word)
    traits = [reading for each in attributes if (reading := describe(each)) != each]
    if lemmas := [f'"{each}"' for each in attributes if describe(each) == each]:
        traits.append(f"in a sentence with {', '.join(lemmas)}")
    subject = f'"{word}"' if word else "Any candidate"
    return f"{subject} {', '.join(traits) or 'in any sentence'}"


def explanation(validation: Validation, lang: str) -> str:
    """How the hypotheses come to the verdict, as `decide` has it, or why there are none."""
    hypotheses, verdict = validation.hypotheses, validation.verdict
    if not hypotheses:
        return f"{_silence(validation.basis, lang)} A label would settle it."
    if hypotheses[0].weight is None:
        rule = {
            "term": "All the reasons are for a term.",
            "non_term": "All the reasons are against a term.",
            "undetermined": "There are reasons on both sides, and the paper preset does not weigh them.",
        }
    else:
        rule = {
            "term": "The sum is above 0, so it is a term.",
            "non_term": "The sum is below 0, so it is not a term.",
            "undetermined": "The reasons cancel out, so it is undetermined.",
        }
    return f"{rule[verdict]} {_SOURCES[validation.basis]}"


def _silence(basis: Basis, lang: str) -> str:
    if basis != "none":
        return "There are labels, but this sentence has none of what tells their examples apart."
    if lang != "en":
        return "No label covers this use of the word, and in this language only labels decide."
    return (
        "No label covers this use of the word, and the listings alone give no evidence on it, "
        "as is usual for a word that describes another."
    )
