// The dialogs that make corrections. Each tells the effect first, and resolves to the correction or to nothing.

import { post } from "./api.js";
import { checklist } from "./checklist.js";
import { fill, h } from "./dom.js";
import { facetValue, number, plural } from "./format.js";
import { link } from "./route.js";
import { notice, showModal, toast } from "./ui.js";

const TYPING_MS = 300;
const PARTS_SHOWN = 2;

export const shownName = (kind, name) => (kind === "head" ? name.toUpperCase() : `“${name}”`);
const tidy = (text) => text.trim().replace(/\s+/g, " ");

export function whyHeld(held, domain) {
  const models = h("a", { href: link("models", { domain }) }, "Models");
  return held === "pin"
    ? ["A pinned model serves, so no event changes until it is unpinned under ", models, "."]
    : ["An imported model serves, so no event changes until a new one is induced under ", models, "."];
}

function extent({ changed, sampled, total }) {
  if (sampled >= total) return [h("b", {}, `Changes ${plural(changed, "listing")}`), ` of ${number(total)}.`];
  if (!sampled) return "Kafka no longer holds the newest listings' texts, so the effect cannot be counted.";
  const scaled = Number(((changed * total) / sampled).toPrecision(2));
  return [
    h("b", {}, `Changes ${number(changed)} of the newest ${plural(sampled, "listing")}`),
    changed
      ? `: about ${number(scaled)} of all ${number(total)}.`
      : `. Older ones among the ${number(total)} may change.`,
  ];
}

function example({ lost, gained }) {
  const part = (tag) => (own) =>
    h(tag, {}, h("b", {}, own.label ?? `${own.name} ${facetValue(own)}`), ` “${own.text}”`);
  return h(
    "li",
    {},
    lost.slice(0, PARTS_SHOWN).map(part("del")),
    gained.slice(0, PARTS_SHOWN).map(part("ins")),
  );
}

const loss = ({ lost_values: lost, values }) =>
  lost > 0 &&
  notice(
    "warning",
    h("b", {}, `Loses ${number(lost)} of its ${plural(values, "value")}`),
    " in these listings. They do not fit the other facet's type, or give way to its own value.",
  );

/** A choice among ways, each with the fields that it needs. Typing in a field chooses its way. */
function ways(chosen, rows) {
  const radios = new Map();
  const row = ([key, label, ...fields]) => {
    radios.set(key, h("input", { type: "radio", name: "way", checked: key === chosen }));
    const oninput = () => (radios.get(key).checked = true);
    return h("div.way", { oninput }, h("label", {}, radios.get(key), label), fields);
  };
  return { nodes: rows.map(row), is: (key) => radios.get(key).checked };
}

let lists = 0;

/** An input, and the list of its suggestions. */
function suggesting(label, options, attributes) {
  const list = h("datalist", { id: `suggestions-${++lists}` });
  const suggest = (values) =>
    fill(
      list,
      values.map((value) => h("option", { value })),
    );
  suggest(options);
  const input = h("input", { list: list.id, "aria-label": label, autocomplete: "off", ...attributes });
  return { nodes: [input, list], input, suggest, value: () => tidy(input.value) };
}

/** `draft` gives {verb, request}, with a `hint` if the request is not whole yet. */
function ask(domain, title, body, draft) {
  const [effect, agree] = [h("div.effect", { role: "status" }), h("button.primary", { type: "submit" })];
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const form = h("form", { onsubmit, oninput }, h("h2", {}, title), body, effect);
  form.append(h("div.controls", {}, cancel, agree));
  const dialog = h("dialog.correction", { "aria-label": title }, form);
  let turn = 0,
    asked,
    made;

  function oninput() {
    const { verb, request, hint } = draft();
    if (asked === (asked = JSON.stringify(request))) return;
    const own = ++turn;
    agree.disabled = true;
    fill(agree, verb);
    fill(effect, h("p.muted", {}, hint || "Counting…"));
    const fail = (error) => own === turn && fill(effect, notice("error", error.message));
    if (!hint) setTimeout(() => count(own, request).catch(fail), TYPING_MS);
  }

  async function count(own, request) {
    let found;
    while (own === turn && dialog.open && !found?.whole)
      found = await post("corrections", { domain, ...request, dry_run: true });
    if (own !== turn || !dialog.open) return;
    agree.disabled = false;
    fill(
      effect,
      h("p", {}, extent(found)),
      loss(found),
      h("ul", {}, found.examples.map(example)),
      found.held && notice("warning", whyHeld(found.held, domain)),
    );
  }

  async function onsubmit(event) {
    event.preventDefault();
    agree.disabled = true;
    try {
      made = await post("corrections", { domain, ...draft().request });
      dialog.close();
    } catch (error) {
      agree.disabled = false;
      dialog.open ? fill(effect, notice("error", error.message)) : toast("error", error.message);
    }
  }

  const closed = showModal(dialog);
  oninput();
  return closed.then(() => made);
}

/** Of a head or a facet. `names` are those that it could merge with, and `into` is filled in. */
export function askName(domain, kind, name, names, into) {
  const others = names.filter((own) => own !== name);
  const target = suggesting("New name", others, { autofocus: true, value: into });
  const way = ways("name", [
    ["name", "Rename, or merge into", target.nodes],
    ["block", "Block: leave it out of every event"],
  ]);
  function draft() {
    if (way.is("block")) return { verb: "Block", request: { kind, name } };
    const into = kind === "head" ? target.value().toLowerCase() : target.value();
    return {
      verb: others.some((own) => own.toLowerCase() === into.toLowerCase()) ? "Merge" : "Rename",
      request: { kind, name, into },
      hint: !into && "Type a name, to see what would change.",
    };
  }
  return ask(domain, `Correct the ${kind} ${shownName(kind, name)}`, way.nodes, draft);
}

/** `valuesOf(name)` lists a facet's values as {key, written, count}. That of `key` is ticked. */
export function askValues(domain, name, key, names, valuesOf) {
  const values = valuesOf(name);
  const list = checklist(
    "Find or add a value",
    values.map((own) => ({ id: own.written, text: own.key, count: own.count })),
    values.filter((own) => own.key === key).map((own) => own.written),
  );
  const spelt = (facet) => valuesOf(facet).map((own) => own.written);
  const into = suggesting("The value to merge into", spelt(name));
  const implied = suggesting("The implied value", [], { placeholder: "value" });
  const facet = suggesting("The implied facet", names, {
    placeholder: "facet",
    oninput: () => implied.suggest(spelt(facet.value())),
  });
  const way = ways("drop", [
    ["drop", `Drop: it is no ${name}`],
    ["merge", "Merge into", into.nodes],
    ["imply", "It implies", facet.nodes, "=", implied.nodes],
  ]);
  function draft() {
    const request = { kind: "value", name, values: list.ticked() };
    const unticked = !request.values.length && "Tick the values to correct.";
    if (way.is("drop")) return { verb: "Drop", request, hint: unticked };
    if (way.is("merge")) {
      const hint = unticked || (!into.value() && "Type the value that they become.");
      return { verb: "Merge", request: { ...request, into: into.value() }, hint };
    }
    const hint = unticked || (!(facet.value() && implied.value()) && "Type a facet and its value.");
    return { verb: "Imply", request: { ...request, implies: { [facet.value()]: implied.value() } }, hint };
  }
  return ask(domain, `Correct values of “${name}”`, [list.element, way.nodes], draft);
}

/** `facets` are rows of a checklist. `kept` are the names of the "keep only" that holds, if one does. */
export function askFacets(domain, facets, kept) {
  const list = checklist("Find or add a facet", facets, kept);
  const way = ways("keep", [
    ["keep", "Keep only these: all others stay out, later ones too"],
    ["block", "Block these"],
  ]);
  function draft() {
    const names = list.ticked();
    return {
      verb: `${way.is("keep") ? "Keep only" : "Block"} ${plural(names.length, "facet")}`,
      request: { kind: way.is("keep") ? "keep" : "facet", names },
      hint: !names.length && "Tick some facets, to see what would change.",
    };
  }
  return ask(domain, "Choose facets", [list.element, way.nodes], draft);
}
