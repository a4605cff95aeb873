import { get } from "../lib/api.js";
import { h, region } from "../lib/dom.js";
import { domainFrame } from "../lib/domains.js";
import { number, plural } from "../lib/format.js";
import { labeller } from "../lib/labelling.js";
import { contradictionCard, labelRow } from "../lib/labels.js";
import { newest } from "../lib/newest.js";
import { hypotheses } from "../lib/reasons.js";
import { reviewQueue } from "../lib/review.js";
import { link, remember } from "../lib/route.js";
import { badge, card, empty, footnote, heading, loading, note, picker, searchBox } from "../lib/ui.js";

const MAX_ROWS = 300;
const SHOWN_REASONS = 5;

function candidateList(rows, total, chosen, choose) {
  const row = ({ term, basis, frequency }) => [
    term,
    h("span", {}, term),
    basis === "labels" && badge(`${number(frequency)} labelled`, "accent"),
    basis === "weak" && h("span.num", {}, number(frequency)),
  ];
  return [
    picker("Candidates", [["", h("span", {}, "All candidates")], ...rows.map(row)], chosen, choose),
    !rows.length && note("No candidate matches."),
    rows.length < total &&
      footnote(`${number(rows.length)} of ${number(total)}. The search covers them all.`),
  ];
}

function evidence({ term, basis, positives, negatives }, domain) {
  if (basis === "weak")
    return `It has no labels. In the listings it was taken ${plural(positives, "time")} for a noun, which counts for a term, and ${plural(negatives, "time")} for a verb or part of an idiom, which counts against.`;
  if (basis === "labels")
    return [
      h("a", { href: link("labels", { domain, term }) }, "Its labels"),
      ` call it a term ${plural(positives, "time")}, and not a term ${plural(negatives, "time")}.`,
    ];
  const borrowed = term.includes(" ") ? `, so the uses of “${term.split(" ").at(-1)}” speak for it` : "";
  return `It has no labels and no examples of its own${borrowed}.`;
}

const further = (about, list) =>
  list.length > 0 && h("div.row.foot", {}, h("p.muted", {}, about), hypotheses(list));

function detail({ candidate, hypotheses: list, wordings, fallback }, domain) {
  const side = (wanted) =>
    hypotheses(
      list.filter(({ sign }) => sign === wanted),
      SHOWN_REASONS,
    );
  return card(
    `What the model knows of “${candidate.term}”`,
    list.length > 0 && "reasons for and against, with their weights",
    h("div.body", {}, h("p.muted", {}, evidence(candidate, domain)), side("+"), side("-")),
    further("A labelled wording decides alone, wherever it recurs.", wordings),
    further(
      "Where it has no firm reason of its own, these decide. They come from unlabelled uses.",
      fallback,
    ),
    list.length < candidate.hypotheses &&
      footnote(`The ${number(list.length)} strongest of ${plural(candidate.hypotheses, "reason")}.`),
  );
}

const unknown = (term) =>
  empty(
    "search",
    `There is no candidate “${term}”`,
    "This domain's model does not judge it. Choose one in the list.",
  );

function open(domain, signal, { term = "" }) {
  const [list, about, clashes] = [h("div", {}, loading()), h("div"), h("div")];
  const search = searchBox("Find a candidate", showList);
  const master = h("div.candidates", { onkeydown }, card("Candidates", "uses", search.element, list));
  const labels = labeller(domain, signal);
  const refresh = newest(() => ({ domain, term }), load, show);
  const queue = reviewQueue(domain, signal, labels, () => choose(term), master);
  const drawList = region(list, (rows, total, chosen) => candidateList(rows, total, chosen, choose));
  const drawAbout = region(about, (found, missing) =>
    missing ? h("div.card", {}, unknown(missing)) : found && detail(found, domain),
  );
  const drawClashes = region(
    clashes,
    (found) => found && contradictionCard(found, (stored) => labelRow(stored, labels, refresh)),
  );
  let candidates = new Map(),
    outdated = true;

  const matching = () => [...candidates.values()].filter((candidate) => search.matches(candidate.term));

  function showList() {
    const found = matching();
    const rows = found.filter((candidate, index) => index < MAX_ROWS || candidate.term === term);
    drawList(rows, found.length, term);
  }

  async function loadList() {
    outdated = false;
    const answer = await get("terms", { domain }).catch((error) => {
      outdated = true;
      throw error;
    });
    const sampled = [...candidates].filter(([, { sampled }]) => sampled);
    candidates = new Map(answer.candidates.map((candidate) => [candidate.term, candidate]));
    for (const [name, candidate] of sampled) if (!candidates.has(name)) candidates.set(name, candidate);
    showList();
  }

  async function load(asked) {
    if (outdated) await loadList();
    const listed = candidates.get(asked.term);
    return Promise.all([
      get("review", asked),
      listed && !listed.sampled && get("term", asked),
      get("contradictions", asked),
    ]);
  }

  function show([review, found, contradictions]) {
    // Labels of whole texts find terms that no model lists.
    for (const name of review.terms)
      if (!candidates.has(name)) candidates.set(name, { term: name, sampled: true });
    const missing = term && !candidates.has(term) ? term : null;
    showList();
    queue.set(review);
    queue.element.hidden = Boolean(missing);
    drawAbout(found || null, missing);
    drawClashes(contradictions);
  }

  function choose(value) {
    term = value;
    remember({ domain, term });
    showList();
    queue.set(null);
    queue.element.hidden = false;
    drawAbout();
    drawClashes();
    refresh().catch((error) => queue.set(null, error));
  }

  /** Typing in the list searches it, and Enter goes on to the question. */
  function onkeydown(event) {
    const input = search.element.querySelector("input");
    if (event.key === "Enter") {
      event.preventDefault();
      const typed = input.value.trim().toLowerCase();
      const best = typed ? (candidates.get(typed) ?? matching()[0])?.term : term;
      const wanted = event.target === input ? best : event.target.dataset.key;
      if (wanted == null) return;
      if (wanted !== term) choose(wanted);
      queue.focus();
    } else if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey && event.target !== input) {
      input.focus();
      input.select();
    }
  }

  function update() {
    outdated = true;
    return refresh();
  }

  const details = h(
    "div.stack",
    {},
    labels.pin,
    queue.element,
    labels.effect,
    clashes,
    about,
    queue.upcoming,
  );
  return { nodes: h("div.grid.master.review", {}, master, details), update };
}

export default function terms({ domain }, signal) {
  const [chooser, body] = domainFrame(domain, signal, "terms", open);
  return [
    heading(
      "Terms",
      "A term is a word used in its domain sense: “a local park”, but not “park your car”.",
      chooser,
    ),
    body,
  ];
}
