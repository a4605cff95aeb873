// The rows of the live feed: one for each id, and none that a later event has made untrue.

import { modelName } from "./analysis.js";
import { h } from "./dom.js";
import { facetValue, moment } from "./format.js";
import { highlighted } from "./highlight.js";
import { canTeach, teachable } from "./teaching.js";
import { badge, folded, spellings } from "./ui.js";

export const MAX_ROWS = 60;
const MAX_WAITING = 20;
const MAX_FACETS = 12;

const plainChips = (facets) =>
  h(
    "div.chips.facet-editor",
    {},
    facets
      .slice(0, MAX_FACETS)
      .map((facet) => h("span.facet-chip", {}, `${facet.name}\u00a0`, h("b", {}, facetValue(facet)))),
  );

function row(listing, label, whole) {
  const { id, domain, model, arrived, text, aspects, facets, cut, source } = listing;
  function marked() {
    if (text == null) return h("p.muted", {}, "Kafka no longer holds this listing's text.");
    const body = highlighted(text, aspects);
    for (const aspect of body.querySelectorAll(".aspect"))
      aspect.classList.toggle("match", spellings(label).includes(folded(aspect.dataset.label)));
    if (cut) body.append("… ", h("a", { href: whole }, "show all"));
    return body;
  }
  const { words, panel } = canTeach(listing)
    ? teachable(listing, { words: marked, of: [aspects, label], most: MAX_FACETS })
    : { words: marked(), panel: plainChips(facets) };
  const meta = [
    h("a", { href: whole }, h("code", {}, id)),
    badge(domain),
    badge(modelName(model), model.provisional ? "warning" : "plain"),
    h("span.muted.end", {}, moment(arrived)),
  ];
  return h("article.row", { "data-id": id, "data-source": source }, h("div.meta", {}, meta), words, panel);
}

/** Rows for `element`. `linkTo(id)` is the address of a listing in full. */
export function feedRows(element, label, linkTo) {
  // Arrivals that are yet to be shown, oldest first.
  let waiting = [];
  const made = (listing) => Object.assign(row(listing, label, linkTo(listing.id)), { listing });
  const all = () => [...element.children, ...waiting];

  function restart(listings) {
    waiting = [];
    element.replaceChildren(...listings.map(made));
  }

  function take({ listings, gone, updated }) {
    const ended = new Set(gone);
    const renewed = new Map(updated.map((listing) => [listing.source, made(listing)]));
    const successor = (old) => (ended.has(old.dataset.id) ? [] : [renewed.get(old.dataset.source) ?? old]);
    for (const old of [...element.children]) {
      const next = successor(old);
      if (next[0] !== old) old.replaceWith(...next);
    }
    waiting = [...waiting.flatMap(successor), ...listings.map(made).reverse()].slice(-MAX_WAITING);
    if (!element.children.length) element.append(...waiting.splice(0).reverse());
  }

  /** One at a time, since a page that is replaced at every poll cannot be read. */
  function admit() {
    if (!waiting.length) return;
    element.prepend(waiting.shift());
    element.firstChild.classList.add("arriving");
    while (element.children.length > MAX_ROWS) element.lastChild.remove();
  }

  const shown = () => [...element.children].map(({ listing }) => listing);
  return { restart, take, admit, shown, sources: () => all().map(({ dataset }) => dataset.source) };
}
