import { watch } from "./cluster.js";
import { fill, h } from "./dom.js";
import { induceButton } from "./operations.js";
import { current, remember } from "./route.js";
import { empty, loading, noListings, reportTo, select } from "./ui.js";

// A pause this long ends the typing of a name in a list.
const TYPING_MS = 1000;

const noModel = (domain, symbol) =>
  empty(symbol, "No model yet", "The first is induced once enough listings have come.", induceButton(domain));

export const unknownDomain = (name) =>
  empty("search", `There is no domain “${name}”`, "Choose one above. Letter case matters.");

/** A chooser's options. One that the address names is among them, or the chooser would show another. */
export const domainOptions = (domains, chosen) => [
  ...domains.map(({ name }) => [name]),
  ...(!chosen || domains.some(({ name }) => name === chosen) ? [] : [[chosen, `${chosen} (unknown)`]]),
];

/** Once a domain is picked, letters belong to the page. Arrows, and the rest of a name, may still pick another. */
function yieldLetters(chooser) {
  const leave = () => chooser.closest("main").focus();
  let isStepping,
    isPicked,
    typed = -Infinity;
  chooser.addEventListener("keydown", (event) => {
    const { key, altKey, ctrlKey, metaKey, timeStamp } = event;
    isStepping = !altKey && !/^( |Enter)$/.test(key);
    if (!/^\S$/u.test(key) || altKey || ctrlKey || metaKey) return;
    if (isPicked && timeStamp - typed > TYPING_MS) {
      event.preventDefault();
      leave();
    } else typed = timeStamp;
  });
  chooser.addEventListener("pointerdown", () => (isStepping = false));
  chooser.addEventListener("change", () => (isStepping ? (isPicked = true) : leave()));
  chooser.addEventListener("focusout", () => (isPicked = false));
}

/**
 * The frame of a view about one domain: its chooser, and a body that `open(name, signal, parameters)` fills.
 * `open` returns {nodes, update}; `update` hears of the domain whenever its models change.
 */
export function domainFrame(wanted, signal, symbol, open) {
  const problem = h("div");
  const body = h("div.stack", {}, h("div.card", {}, loading()));
  const [chooser, setDomains] = select("Domain", choose);
  let domains = [],
    shown,
    seen,
    view,
    visit;

  function choose(name) {
    wanted = name;
    // A head, a term or a version belongs to the domain that is left.
    remember({ domain: name }, {});
    show();
  }

  function show() {
    wanted ||= domains[0]?.name;
    const domain = domains.find(({ name }) => name === wanted);
    chooser.hidden = !domains.length;
    setDomains(domainOptions(domains, wanted), wanted);
    const state = JSON.stringify([
      chooser.hidden,
      domain?.name,
      domain?.model,
      domain?.latest,
      domain?.pinned,
    ]);
    if (state === seen) return;
    seen = state;
    if (shown !== wanted || !domain?.model) {
      visit?.abort();
      shown = null;
      if (!domain?.model) return fill(body, h("div.card", {}, lacking(domain)));
      visit = new AbortController();
      view = open(wanted, AbortSignal.any([signal, visit.signal]), current().parameters);
      shown = wanted;
      fill(body, problem, view.nodes);
    }
    view.update(domain).then(() => fill(problem), retryLater);
  }

  function lacking(domain) {
    if (domain) return noModel(wanted, symbol);
    return domains.length ? unknownDomain(wanted) : noListings(symbol);
  }

  function retryLater(error) {
    seen = null;
    reportTo(problem)(error);
  }

  yieldLetters(chooser);
  chooser.hidden = true;
  watch(signal, (overview) => {
    domains = overview.domains;
    show();
  });
  return [chooser, body];
}
