import { analysis, modelName } from "../lib/analysis.js";
import { get, poll, sleep } from "../lib/api.js";
import { watch } from "../lib/cluster.js";
import { fill, h } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { highlighted, legend } from "../lib/highlight.js";
import { icon } from "../lib/icons.js";
import { link, remember } from "../lib/route.js";
import { badge, card, empty, field, heading, loading, noListings, reportTo, select } from "../lib/ui.js";

const MAX_ROWS = 60;
const ARRIVAL_MS = 600;

export default function feed({ id, ...filters }, signal) {
  return id ? listing(id) : stream(filters, signal);
}

function lookUp(id) {
  const input = h("input", {
    type: "search",
    placeholder: "Look up an id",
    "aria-label": "Listing id",
    value: id,
  });
  function onsubmit(event) {
    event.preventDefault();
    location.hash = link("feed", { id: input.value.trim() });
  }
  return h("form.field", { onsubmit }, input, h("button", { "aria-label": "Look up" }, icon("search")));
}

function listing(id) {
  const result = h("div.stack", {}, h("div.card", {}, loading()));
  get("listing", { id }).then(
    (found) => fill(result, analysis(found)),
    (error) => fill(result, h("div.card", {}, empty("search", "Nothing to show", error.message))),
  );
  return [
    heading(`Listing ${id}`, h("a", { href: link("feed") }, "← Back to the live feed"), lookUp(id)),
    result,
  ];
}

function row({ id, domain, model, time, text, aspects, cut }, label) {
  const body =
    text == null
      ? h("p.muted", {}, "Kafka no longer holds this listing's text.")
      : highlighted(text, aspects);
  for (const aspect of body.querySelectorAll(".aspect"))
    aspect.classList.toggle("match", aspect.dataset.label === label);
  if (cut) body.append("… ", h("a", { href: link("feed", { id }) }, "show all"));
  const meta = [
    h("a", { href: link("feed", { id }) }, h("code", {}, id)),
    badge(domain),
    badge(modelName(model), model.provisional ? "warning" : "plain"),
    h("span.muted.end", {}, moment(time)),
  ];
  return h("article.row", { "data-id": id }, h("div.meta", {}, meta), body);
}

function stream({ domain = "", label = "" }, signal) {
  const problem = h("div");
  const rows = h("div.feed");
  const placeholder = h("div");
  const state = h("span.controls");
  const pause = h("button", { onclick: () => setPaused(!paused) });
  const [domainField, setDomains] = select("Domain", (value) => filter({ domain: value, label }));
  const labelInput = h("input", { type: "search", placeholder: "any, such as GARDEN", value: label });
  let paused, reading;

  function setPaused(value) {
    paused = value;
    fill(pause, paused ? [icon("play"), "Resume"] : [icon("pause"), "Pause"]);
    fill(state, h(paused ? "span.dot.plain" : "span.dot.ok"), paused ? "Paused" : "Live");
  }

  function filter(filters) {
    domain = filters.domain;
    label = filters.label.trim().toUpperCase();
    remember({ domain, label });
    reading?.abort();
    reading = new AbortController();
    fill(rows);
    fill(placeholder, loading());
    follow(AbortSignal.any([signal, reading.signal]));
  }

  function follow(following) {
    let after;
    const held = () => following.aborted || (paused && after);
    async function step() {
      if (held()) return;
      const { listings, cursor } = await get("feed", { domain, label, after });
      if (held()) return;
      after = cursor;
      if (!rows.children.length) return show(listings);
      // One at a time, since a page that is replaced at every poll cannot be read.
      for (const arrival of listings.reverse()) {
        while ((paused || rows.querySelector(":focus-visible, a:hover")) && !following.aborted)
          await sleep(ARRIVAL_MS);
        if (following.aborted) return;
        show([arrival]);
        rows.firstChild.classList.add("arriving");
        await sleep(ARRIVAL_MS);
      }
    }
    poll(following, 1000, step, reportTo(problem));
  }

  function show(listings) {
    const ids = new Set(listings.map(({ id }) => String(id)));
    for (const old of [...rows.children]) if (ids.has(old.dataset.id)) old.remove();
    rows.prepend(...listings.map((item) => row(item, label)));
    while (rows.children.length > MAX_ROWS) rows.lastChild.remove();
    const nothing =
      domain || label
        ? empty(
            "search",
            "No match yet",
            "None of the events sampled fits the filter. New ones that do will show here.",
          )
        : noListings("feed");
    fill(placeholder, !rows.children.length && nothing);
    fill(problem);
  }

  labelInput.addEventListener("change", () => filter({ domain, label: labelInput.value }));
  setDomains([["", "All"]], "");
  watch(signal, ({ domains }) => setDomains([["", "All"], ...domains.map(({ name }) => [name])], domain));
  setPaused(false);
  filter({ domain, label });
  return [
    heading(
      "Live feed",
      "The newest listings, with their aspects in place. A fast stream is sampled.",
      lookUp(),
    ),
    h("div.controls", {}, pause, domainField, field("Label", labelInput)),
    problem,
    card(state, legend(), placeholder, rows),
  ];
}
