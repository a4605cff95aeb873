"""From examples to the model that answers for their texts, and corrects the reading of all others."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from aspectmodels.core.events import Facet, FacetValue
from aspectmodels.core.overrides import Overrides
from aspectmodels.facets import names
from aspectmodels.facets.examples.answers import Examples, Settled, Settler
from aspectmodels.facets.examples.lessons import LessonMaker
from aspectmodels.facets.examples.mentions import MentionReader
from aspectmodels.facets.examples.model import ExampleModel
from aspectmodels.facets.examples.naming import Naming
from aspectmodels.facets.examples.tokens import BEGINS
from aspectmodels.facets.induction import define
from aspectmodels.facets.model import Definition, FacetModel
from aspectmodels.facets.supervised import tags
from aspectmodels.facets.supervised.sample import text_hash

# So many new names are learned, the commonest first. Any other stands only in its own examples' texts.
MAX_NEW_NAMES = 60
_DIGITS_OF_A_CODE = 4


def learn_examples(
    examples: Examples, untaught: Sequence[Sequence[Facet]], model: FacetModel, overrides: Overrides
) -> ExampleModel:
    """`untaught` has the facets that each text gets with no examples."""
    settler, naming = Settler(model, overrides, examples), Naming(model, overrides)
    settled = [settler.settle(*own) for own in examples]
    reader = MentionReader(model.known(), settler.fields)
    listed = [value for own in settled for value in own.listed]
    uses = Counter(value.mentions[0].label for value in listed)
    new_labels = sorted(filter(reader.is_new, uses), key=lambda label: (-uses[label], label))
    maker = LessonMaker(reader, naming, new_labels[:MAX_NEW_NAMES])
    # Examples that never use a field's name must not switch that field off.
    named = set[str]().union(*(own.keys for own in listed), *(own.answer.only or () for own in settled))
    doubted = [
        [facet for facet in own if facet.basis == "induced" or naming.keys(facet.name) & named]
        for own in untaught
    ]
    unread = {(own.example, own.mentions[0].label) for own in listed if not own.facet}
    return ExampleModel(
        "",
        {text_hash(own.text.content): own.answer for own in settled},
        settler.fields,
        _definitions(settled, model, naming),
        tags.fit(_lessons(maker, settled, doubted), maker.labels),
        tuple(sorted(own for own in unread if own[1] != "other")),
    )


def _lessons(
    maker: LessonMaker, settled: Sequence[Settled], untaught: Sequence[Sequence[Facet]]
) -> list[tags.Lesson]:
    lessons: list[tags.Lesson] = []
    for _, batch in groupby(zip(settled, untaught, strict=True), key=lambda own: id(own[0].text.reading)):
        texts = list(batch)
        lessons += maker.lessons(texts[0][0].text.reading, texts)
    # A field that is never refused needs no weights.
    asked = {BEGINS, *(own.question for lesson in lessons for own in lesson.decisions if not own.answer)}
    return [
        lesson._replace(decisions=[own for own in lesson.decisions if own.question in asked])
        for lesson in lessons
    ]


def _definitions(settled: Sequence[Settled], model: FacetModel, naming: Naming) -> dict[str, Definition]:
    """Of the names that the counts lack. Coverage is that among the examples which list all their facets."""
    values: dict[str, list[tuple[Facet, int]]] = defaultdict(list)
    in_whole = Counter[str]()
    for text in settled:
        named = [
            own.facet
            for own in text.listed
            if own.facet and own.mentions[0].label not in names.NAMED_BY_THE_TEXT
        ]
        in_whole.update({facet.name for facet in named} if text.answer.only is None else ())
        for facet in named:
            if facet.name not in model.definitions and naming.in_schema(facet.name) == [facet.name]:
                values[facet.name].append((facet, 1))
    whole, definitions = max(1, sum(text.answer.only is None for text in settled)), {}
    for name, own in values.items():
        listings = min(model.listings, max(len(own), in_whole[name] * model.listings // whole))
        found = define(own, "attributes", listings)
        # A code that one listing has is its seller's business.
        uses = Counter(facet.value for facet, _ in own)
        public = [
            (facet, 1)
            for facet, _ in own
            if facet.unit == found.unit and (uses[facet.value] > 1 or not _may_be_code(facet.value))
        ]
        shown = define(public, "attributes", listings) if public else Definition(found.type, found.basis)
        definitions[name] = replace(found, values=shown.values, low=shown.low, high=shown.high)
    return definitions


def _may_be_code(value: FacetValue) -> bool:
    return sum(map(str.isdigit, str(value))) >= (1 if isinstance(value, str) else _DIGITS_OF_A_CODE)
