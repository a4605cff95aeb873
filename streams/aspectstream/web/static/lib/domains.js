import { watch } from "./cluster.js";
import { fill, h } from "./dom.js";
import { remember } from "./route.js";
import { loading, noListings, reportTo, select } from "./ui.js";

/**
 * The frame of a view about one domain: its chooser, and a body that `open(name, signal)` fills.
 * `open` returns {nodes, update}; `update` hears of the domain whenever its models change.
 */
export function domainFrame(wanted, signal, symbol, open) {
  const problem = h("div");
  const body = h("div.stack", {}, h("div.card", {}, loading()));
  const [chooser, setDomains] = select("Domain", choose);
  let domains = [], shown, seen, view, visit;

  function choose(name) {
    wanted = name;
    remember({ domain: name });
    show();
  }

  function show() {
    const domain = domains.find(({ name }) => name === wanted) ?? domains[0];
    chooser.hidden = !domain;
    if (!domain) return fill(body, h("div.card", {}, noListings(symbol)));
    wanted = domain.name;
    setDomains(domains.map(({ name }) => [name]), wanted);
    if (shown !== wanted) {
      visit?.abort();
      visit = new AbortController();
      view = open(wanted, AbortSignal.any([signal, visit.signal]));
      [shown, seen] = [wanted, null];
      fill(body, problem, view.nodes);
    }
    const state = `${domain.model} ${domain.latest} ${domain.pinned}`;
    if (state === seen) return;
    seen = state;
    view.update(domain).then(() => fill(problem), retryLater);
  }

  function retryLater(error) {
    seen = null;
    reportTo(problem)(error);
  }

  chooser.hidden = true;
  watch(signal, (overview) => {
    domains = overview.domains;
    show();
  });
  return [chooser, body];
}
