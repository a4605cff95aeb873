// The review queue: one key press publishes a label, and each new model shows what it changed.

import { hypotheses, verdict } from "./analysis.js";
import { get, post } from "./api.js";
import { fill, h, region } from "./dom.js";
import { number, percent, plural } from "./format.js";
import { marked } from "./highlight.js";
import { badge, card, empty, loading, toast } from "./ui.js";

const SHOWN = 6;

const passage = ({ text, validation: { start, end } }) => marked(text, [{ start, end, selector: "mark" }]);
const standing = ({ verdict: name, score }) => [verdict(name), h("span.muted", {}, percent(score))];

const waiting = (item) => h("div.row.brief", {}, h("div.meta", {}, standing(item.validation)), passage(item));

function outcome({ item, before, label, pending }) {
  const changed =
    before.verdict !== item.validation.verdict || percent(before.score) !== percent(item.validation.score);
  return h(
    "div.row.brief",
    {},
    h(
      "div.meta",
      {},
      standing(before),
      changed && ["→", standing(item.validation)],
      pending && h("span.muted", {}, "· waiting for the next model"),
      h(
        "span.end",
        {},
        label == null ? badge("unlabelled") : badge(`you said ${label ? "term" : "not a term"}`, "accent"),
      ),
    ),
    passage(item),
  );
}

export function reviewQueue(domain, signal) {
  const [question, upcoming, effects] = [h("div", {}, loading()), h("div"), h("div")];
  const count = h("span");
  // By occurrence id: this visit's answers, and the verdicts as they stood at its first answer.
  const answers = new Map();
  let before = new Map();
  const skipped = new Set();
  let items = [],
    term,
    version,
    current,
    loads = 0;

  const drawQuestion = region(question, (item) =>
    item
      ? ask(item)
      : empty("ok", "Nothing to review", "No unlabelled occurrence is among the listings sampled."),
  );
  const drawUpcoming = region(
    upcoming,
    (rest) => rest.length > 0 && card("Up next", "most doubtful first", rest.map(waiting)),
  );
  const drawEffects = region(
    effects,
    (rows, model) =>
      rows.length > 0 &&
      card(
        "Your labels and their effect",
        `${plural(answers.size, "label")} published · model v${model}`,
        rows.map(outcome),
      ),
  );

  function ask(item) {
    const button = (selector, text, key, onclick) =>
      h(selector, { onclick, "data-key": key, "aria-keyshortcuts": key }, text, h("kbd", {}, key));
    return h(
      "div.body.question",
      {},
      h(
        "div.meta",
        {},
        h("span", {}, "Is ", h("b", {}, `“${item.validation.term}”`), " a term here?"),
        h("span.end.muted", {}, "now"),
        standing(item.validation),
      ),
      passage(item),
      h(
        "div.controls",
        {},
        button("button.primary", "Term", "Y", () => answer(true)),
        button("button", "Not a term", "N", () => answer(false)),
        button("button", "Skip", "S", skip),
        answers.size > 0 && button("button.end", "Reverse last", "R", reverse),
      ),
      hypotheses(item.validation.hypotheses),
    );
  }

  function show() {
    const open = items.filter(({ id, labelled }) => !labelled && !answers.has(id) && !skipped.has(id));
    // The question must not change under the reader's finger when a new model reorders the queue.
    current = open.find(({ id }) => id === current?.id) ?? open[0];
    fill(count, `${number(open.length)} waiting`);
    drawQuestion(current ?? null, answers.size > 0);
    drawUpcoming(open.filter((item) => item !== current).slice(0, 3));
    const now = new Map(items.map((item) => [item.id, item]));
    const own = [...answers].reverse().map(([id, { item, label, model }]) => ({
      item: now.get(id) ?? item,
      before: item.validation,
      label,
      pending: model === version,
    }));
    const followed = items
      .filter(
        ({ id, validation }) =>
          !answers.has(id) && before.has(id) && before.get(id).verdict !== validation.verdict,
      )
      .map((item) => ({ item, before: before.get(item.id) }));
    drawEffects([...own.slice(0, SHOWN / 2), ...followed.slice(0, SHOWN)], version, answers.size);
  }

  async function publish(item, label) {
    const { id, lang, text, validation } = item;
    const earlier = answers.get(id);
    answers.set(id, { item, label, model: version });
    show();
    try {
      await post("labels", {
        id,
        domain,
        lang,
        text,
        term: validation.term,
        start: validation.start,
        end: validation.end,
        label,
      });
    } catch (error) {
      earlier ? answers.set(id, earlier) : answers.delete(id);
      toast("error", `The label was not published. ${error.message}`);
      show();
    }
  }

  function answer(label) {
    if (!current) return;
    if (!answers.size) before = new Map(items.map(({ id, validation }) => [id, validation]));
    publish(current, label);
  }

  function reverse() {
    const last = [...answers.values()].at(-1);
    if (last) publish(last.item, !last.label);
  }

  function skip() {
    if (current) skipped.add(current.id);
    show();
  }

  function onKey(event) {
    if (
      event.repeat ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      event.target.matches("input, select")
    )
      return;
    ({ y: () => answer(true), n: () => answer(false), s: skip, r: reverse })[event.key.toLowerCase()]?.();
  }

  async function load(wanted) {
    const turn = ++loads;
    if (wanted !== term) [term, current] = [wanted, null];
    const queue = await get("review", { domain, term });
    if (turn !== loads) return;
    ({ items, version } = queue);
    for (const { id, validation } of items) if (!before.has(id)) before.set(id, validation);
    show();
  }

  document.addEventListener("keydown", onKey, { signal });
  return { nodes: [card("Review queue", count, question), effects], upcoming, load };
}
