// The parts that every view is made of.

import { Unreachable } from "./api.js";
import { first } from "./cluster.js";
import { fill, h, region } from "./dom.js";
import { number } from "./format.js";
import { icon } from "./icons.js";

export const heading = (title, about, ...controls) =>
  h(
    "header.heading",
    {},
    h("div", {}, h("h1", {}, title), h("p", {}, about)),
    h("div.controls", {}, controls),
  );

export const card = (title, aside, ...body) =>
  h("section.card", {}, h("header", {}, h("h2", {}, title), aside && h("div.aside", {}, aside)), body);

/** The worker's messages put commands in backticks. */
export const message = (text) =>
  typeof text === "string"
    ? text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part))
    : text;

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, {}, text);
export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);
export const note = (...text) => h("p.note", {}, text);
export const footnote = (...text) => h("p.note.foot", {}, text);
export const notice = (tone, ...text) =>
  h(`div.notice.${tone}`, {}, icon(tone), h("div", {}, text.flat().map(message)));

export const loading = () =>
  h("div.skeleton", { role: "progressbar", "aria-label": "Loading" }, h("div"), h("div"), h("div"));

export const empty = (symbol, title, about, remedy) =>
  h("div.empty", {}, icon(symbol), h("h3", {}, title), h("p", {}, message(about)), remedy);

export function noListings(symbol) {
  const [about, code] = [h("span"), h("code", { hidden: true })];
  first.then(({ publishing: { topic, command } }) => {
    fill(
      about,
      `${command ? "Publish a file" : "Send one to this topic"}, and it shows here within seconds.`,
    );
    fill(code, command ?? topic).hidden = false;
  });
  return empty(symbol, "No listings yet", about, code);
}

export const meter = (share) =>
  h("span.meter", { "aria-hidden": "true" }, h("span", { style: { width: `${Math.min(share, 1) * 100}%` } }));

/** Rows of [name, count] as a bar chart. */
export function bars(rows) {
  const most = Math.max(1, ...rows.map(([, count]) => count));
  const bar = ([name, count]) =>
    h("li", {}, h("span", {}, name), meter(count / most), h("span.num", {}, number(count)));
  return h("ul.bars", {}, rows.map(bar));
}

/** A title that starts with # marks a column of numbers. */
export function table(titles, rows) {
  const cell = (tag) => (content, column) =>
    h(titles[column].startsWith("#") ? `${tag}.num` : tag, {}, content);
  const head = h("thead", {}, h("tr", {}, titles.map((title) => title.replace("#", "")).map(cell("th"))));
  const body = h(
    "tbody",
    {},
    rows.map((row) => h("tr", {}, row.map(cell("td")))),
  );
  return h("div.scroll", {}, h("table", {}, head, body));
}

/** A list to choose one row from, with one tab stop and the arrow keys. A row is [key, ...content]. */
export function picker(label, rows, chosen, choose) {
  const stop = rows.some(([key]) => key === chosen) ? chosen : rows[0]?.[0];
  const option = ([key, ...content]) => {
    const state = { "aria-selected": String(key === chosen), tabindex: key === stop ? 0 : -1 };
    return h("button", { role: "option", "data-key": key, ...state, onclick: () => choose(key) }, content);
  };
  function onkeydown(event) {
    const next = { ArrowDown: event.target.nextSibling, ArrowUp: event.target.previousSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  }
  return h("div.picker", { role: "listbox", "aria-label": label, onkeydown }, rows.map(option));
}

/** A select, and a function that gives it [value, text] options and the chosen value. */
export function select(label, onChange) {
  const element = h("select", { "aria-label": label, onchange: () => onChange(element.value) });
  const draw = region(element, (options) =>
    options.map(([value, text]) => h("option", { value }, text ?? value)),
  );
  function update(options, chosen) {
    draw(options);
    element.value = chosen;
  }
  return [field(label, element), update];
}

export const folded = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");

/** What was typed, without case or accents, and all that it may be the plural of. */
export function spellings(typed) {
  const word = folded(typed.trim());
  const stems = [word.replace(/(?<=..[^s])s$/, ""), word.replace(/(?<=..(?:[sxzo]|[cs]h))es$/, "")];
  return [word, ...stems, word.replace(/(?<=..)ies$/, "y"), word.replace(/(?<=..)ves$/, "f")];
}

export function searchBox(label, oninput) {
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
  const matches = (text) => spellings(input.value).some((typed) => folded(text).includes(typed));
  return { element: h("div.search", {}, input), matches };
}

export function toast(tone, text) {
  const element = notice(tone, text);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), tone === "ok" ? 5000 : 12_000);
}

/** For a button that another replaces under the pointer: the rest of a double click does nothing. */
export const singleClick = (handler) => (event) => event.detail > 1 || handler(event);

/** A button that is busy while `work` runs, and reports the sentence that it returns or its error. */
export function action(content, work, attributes) {
  const button = h("button", { ...attributes, onclick: singleClick(onclick) }, content);
  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      const outcome = await work();
      if (outcome) toast("ok", outcome);
    } catch (error) {
      toast("error", error.message);
    } finally {
      button.ariaBusy = null;
    }
  }
  return button;
}

/** Resolves once the dialog is closed. Leaving the page closes it, or it would act on what is out of sight. */
export function showModal(dialog) {
  const leave = () => dialog.close();
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", leave);
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      removeEventListener("hashchange", leave);
      dialog.remove();
      resolve();
    }),
  );
}

export function confirm(title, body, verb) {
  const answer = (value) => () => dialog.close(value);
  const cancel = h("button", { onclick: answer("") }, "Cancel");
  const agree = h("button.primary", { onclick: answer("yes") }, verb);
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("h2", {}, title),
    body,
    h("div.controls", {}, cancel, agree),
  );
  return showModal(dialog).then(() => dialog.returnValue === "yes");
}

/** An error handler that writes into `element`. The shell's banner already tells of a silent worker. */
export const reportTo = (element) => (error) =>
  fill(element, !(error instanceof Unreachable) && notice("error", error.message));
