// One listing in full: its highlights, its facets, its aspects as trees, and its verdicts with their reasons.

import { h } from "./dom.js";
import { facetValue, number, quantity, remarkableStatus } from "./format.js";
import { excerpt, highlighted, legend, marked } from "./highlight.js";
import { reasons, standing } from "./reasons.js";
import { canTeach, teachable } from "./teaching.js";
import { badge, card, footnote, note, notice } from "./ui.js";

export { hypotheses, verdict } from "./reasons.js";

const MAX_ROWS = 200;
const STATUSES = {
  absent: "the item lacks it",
  needed: "the item needs one",
  possible: "it could be added",
  faulty: "it is there, with a fault",
  nearby: "it is only close by",
};
const TAGS = {
  JJ: "adjective",
  JJR: "comparative",
  JJS: "superlative",
  NN: "noun",
  NNS: "plural noun",
  NNP: "name",
  CD: "number",
  RB: "adverb",
  VBG: "verb in -ing",
  VBN: "verb like “fitted”",
  VBD: "verb in the past",
};
const SOURCES = {
  induced: "found with no labels",
  schema: "named by your schema",
  attributes: "learned from examples or sellers' fields",
};

export const modelName = ({ version, provisional }) => (provisional ? "provisional" : `model v${version}`);

/** The first rows of a list, and a word on the others. */
const capped = (list, row) => [
  list.slice(0, MAX_ROWS).map(row),
  list.length > MAX_ROWS &&
    footnote(`The first ${MAX_ROWS} of ${number(list.length)}. A shorter text shows all.`),
];

function branches({ head, modifiers }) {
  const branch = (role, ...content) => h("li", {}, h("span.role", {}, role), content);
  const modifier = (part) =>
    part.aspect
      ? branch(part.type, h("span.label", {}, part.aspect.label), branches(part.aspect))
      : branch(
          part.type,
          h(`span.${part.type}`, {}, part.text),
          part.value != null && badge(`= ${quantity(part)}`),
        );
  return h("ul", {}, branch("head", h("b.head", {}, head.text)), modifiers.map(modifier));
}

function status(aspect) {
  const name = remarkableStatus(aspect);
  if (!name) return badge("present", "ok");
  return [badge(name, aspect.negated ? "error" : "warning"), h("span.muted", {}, STATUSES[name])];
}

const tree = (aspect) =>
  h(
    "div.tree.row",
    {},
    h(
      "div.meta",
      {},
      h("span.label", {}, aspect.label),
      status(aspect),
      h("span.muted.end", {}, `score ${aspect.score.toFixed(2)}`),
    ),
    branches(aspect),
    h("div.pattern", {}, h("span.muted", {}, "pattern "), h("code", {}, aspect.pattern)),
  );

function patternKey(aspects) {
  const used = new Set(aspects.flatMap(({ pattern }) => pattern.split(/\W+/)));
  const tags = Object.entries(TAGS).filter(([tag]) => used.has(tag));
  return footnote(
    "A pattern lists the modifiers that this domain puts before a head.",
    tags.map(([tag, name]) => ` ${tag} is any ${name}.`),
  );
}

/** The text with a numbered mark for each verdict, and under the same number its reasons. */
function verdicts(text, validations) {
  const characters = Array.from(text);
  const rows = [];
  function judgement(validation, index) {
    const title = [h("span.index", {}, index + 1), h("b", {}, validation.text), standing(validation)];
    const place = excerpt(characters, validation.start, validation.end);
    const body = [h("div.meta", {}, title), place, reasons(validation)];
    return (rows[index] = h("div.row.judgement", { tabindex: -1 }, body));
  }
  function mark({ start, end, verdict: name }, index) {
    function onclick(event) {
      event.stopPropagation();
      rows[index].focus();
    }
    return {
      start,
      end,
      depth: 0,
      selector: `mark.${name}`,
      attributes: { "data-index": index + 1, onclick },
    };
  }
  const marks = validations.slice(0, MAX_ROWS).map(mark);
  return [marked(text, marks, "p.row.verdicts"), capped(validations, judgement)];
}

const verdictKey = () =>
  h(
    "div.legend",
    { role: "group", "aria-label": "Key to the verdicts" },
    h("mark.term", {}, "term"),
    h("mark.non_term", {}, "not a term"),
    h("mark.undetermined", {}, "undetermined"),
  );

const facetTile = (facet, removeButton) =>
  h(
    "div.facet",
    {},
    h("span.muted", {}, facet.name),
    h("b", {}, facetValue(facet)),
    h("q", {}, facet.text),
    h(
      "span.muted",
      {},
      facet.implied
        ? "implied by a correction"
        : `${SOURCES[facet.basis]}, score ${facet.score.toFixed(2)}`,
    ),
    facet.contradicts && badge("its seller's field differs", "warning"),
    removeButton,
  );

/** The text and the facets of a listing that cannot be taught. */
const plain = (words, facets) => ({
  words,
  panel: facets.length
    ? h(
        "div.facet-editor",
        {},
        h(
          "div.chips",
          {},
          facets.slice(0, MAX_ROWS).map((facet) => facetTile(facet)),
        ),
      )
    : h("p.muted", {}, "No facet was found."),
});

export function analysis(listing) {
  const { text, domain, model, aspects, facets, validations, note: remark } = listing;
  const look = { words: () => highlighted(text, aspects), of: aspects, facet: facetTile, most: MAX_ROWS };
  const { words, panel } = canTeach(listing) ? teachable(listing, look) : plain(look.words(), facets);
  return [
    model.provisional &&
      notice("warning", `“${domain}” has no learned patterns yet, so the fitted reader answered alone.`),
    remark && notice("warning", remark),
    card(`${domain} · ${modelName(model)}`, legend(), h("div.body", {}, words)),
    card(
      "Facets",
      canTeach(listing) && "Remove a wrong one, or select the words of a missing one.",
      h("div.body.facet-tiles", {}, panel),
    ),
    h(
      "div.grid.two.readings",
      {},
      card(
        "Aspects",
        number(aspects.length),
        aspects.length ? [capped(aspects, tree), patternKey(aspects)] : note("No aspect was found."),
      ),
      card(
        "Term verdicts",
        validations.length > 0 && verdictKey(),
        validations.length ? verdicts(text, validations) : note("No candidate term occurs in this text."),
      ),
    ),
  ];
}
