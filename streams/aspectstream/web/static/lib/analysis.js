// One listing in full: its highlights, its aspects as trees, and its verdicts with their hypotheses.

import { h } from "./dom.js";
import { number, percent, plural, quantity, remarkableStatus } from "./format.js";
import { highlighted, legend } from "./highlight.js";
import { badge, card, note, notice } from "./ui.js";

const VERDICTS = {
  term: ["✓ term", "ok"],
  non_term: ["✕ not a term", "error"],
  undetermined: ["? undetermined", "plain"],
};

export const verdict = (name) => badge(...VERDICTS[name]);
export const modelName = ({ version, provisional }) => (provisional ? "provisional" : `model v${version}`);

export function hypotheses(list, shown = 3) {
  const row = ({ sign, attributes, support, counterexamples, stability, weight }) =>
    h(
      "li",
      {},
      sign === "+" ? badge("for", "ok") : badge("against", "error"),
      h(
        "span.chips",
        {},
        attributes.map((attribute) => h("code", {}, attribute)),
      ),
      h(
        "span.muted.num",
        { title: weight != null && `Weight in the verdict: ${weight.toFixed(2)}` },
        `support ${number(support)}`,
        counterexamples > 0 && ` · ${plural(counterexamples, "exception")}`,
        ` · stability ${stability.toFixed(2)}`,
      ),
    );
  const rows = (part) => h("ul.hypotheses", {}, part.map(row));
  const rest = list.slice(shown);
  return [
    list.length > 0 && rows(list.slice(0, shown)),
    rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), rows(rest)),
  ];
}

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

const tree = (aspect) =>
  h(
    "div.tree.row",
    {},
    h(
      "div.meta",
      {},
      h("span.label", {}, aspect.label),
      remarkableStatus(aspect) && badge(remarkableStatus(aspect), aspect.negated ? "error" : "warning"),
      h("span.muted.end", {}, `score ${aspect.score.toFixed(2)}`),
    ),
    branches(aspect),
    h("div.pattern", {}, h("span.muted", {}, "pattern "), h("code", {}, aspect.pattern)),
  );

const judgement = (validation) =>
  h(
    "div.row.judgement",
    {},
    h(
      "div.meta",
      {},
      h("b", {}, validation.text),
      verdict(validation.verdict),
      h("span.muted.end", {}, `${percent(validation.score)} term · basis: ${validation.basis}`),
    ),
    hypotheses(validation.hypotheses),
  );

const facetValue = (facet) =>
  typeof facet.value === "string" || typeof facet.value === "boolean" ? String(facet.value) : quantity(facet);

const facetRow = (facet) =>
  h(
    "div.row.facet",
    {},
    h(
      "div.meta",
      {},
      h("span", {}, facet.name),
      h("b", {}, facetValue(facet)),
      facet.contradicts && badge("its field differs", "warning"),
      h("span.muted.end", {}, `“${facet.text}” · ${facet.basis} · score ${facet.score.toFixed(2)}`),
    ),
  );

export function analysis({ text, domain, model, aspects, facets, validations, note: remark }) {
  return [
    model.provisional &&
      notice("warning", `“${domain}” has no learned patterns yet, so the fitted reader answered alone.`),
    remark && notice("warning", remark),
    card(`${domain} · ${modelName(model)}`, legend(), h("div.body", {}, highlighted(text, aspects))),
    facets.length > 0 && card("Facets", number(facets.length), facets.map(facetRow)),
    h(
      "div.grid.two",
      {},
      card(
        "Aspects",
        number(aspects.length),
        aspects.length ? aspects.map(tree) : note("No aspect was found."),
      ),
      card(
        "Term verdicts",
        number(validations.length),
        validations.length ? validations.map(judgement) : note("No candidate term occurs in this text."),
      ),
    ),
  ];
}
