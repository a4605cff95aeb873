import { hypotheses } from "../lib/analysis.js";
import { get } from "../lib/api.js";
import { h, region } from "../lib/dom.js";
import { domainFrame } from "../lib/domains.js";
import { number, percent, plural } from "../lib/format.js";
import { reviewQueue } from "../lib/review.js";
import { remember } from "../lib/route.js";
import { card, heading, loading, meter, note, notice, picker, reportTo, searchBox } from "../lib/ui.js";

const MAX_ROWS = 300;
const BASES = {
  labels: "its own labels",
  weak: "weak examples from the stream",
};

function candidateList(candidates, chosen, choose) {
  const row = ({ term, degree, basis }) => [
    term,
    h("span", {}, basis === "labels" ? h("b", {}, term) : term),
    meter(degree),
    h("span.num", {}, percent(degree)),
  ];
  return picker(
    "Candidates",
    [["", h("span", {}, "All candidates")], ...candidates.map(row)],
    chosen,
    choose,
  );
}

function detail({ candidate, hypotheses: list }) {
  const { term, degree, category, basis, positives, negatives, contradictions } = candidate;
  const examples = `${plural(positives, "example")} for and ${number(negatives)} against, from ${BASES[basis]}.`;
  return card(
    `Hypotheses of “${term}”`,
    number(candidate.hypotheses),
    h(
      "div.body",
      {},
      h("p.muted", {}, `Degree ${percent(degree)}, ${category}: ${examples}`),
      contradictions
        .slice(0, 3)
        .map((ids) => notice("warning", `These labels contradict each other: ${ids.join(", ")}.`)),
      ["+", "-"].map((wanted) =>
        hypotheses(
          list.filter(({ sign }) => sign === wanted),
          5,
        ),
      ),
    ),
  );
}

function open(domain, signal, { term = "" }) {
  const [list, about] = [h("div", {}, loading()), h("div")];
  const search = searchBox("Find a candidate", showList);
  const queue = reviewQueue(domain, signal);
  const drawList = region(list, (rows, chosen) =>
    rows.length ? candidateList(rows, chosen, choose) : note("No candidates."),
  );
  const drawDetail = region(about, (found) => found && detail(found));
  let candidates = [];

  function showList() {
    drawList(candidates.filter((candidate) => search.matches(candidate.term)).slice(0, MAX_ROWS), term);
  }

  async function showTerm() {
    const asked = term;
    const [found] = await Promise.all([asked && get("term", { domain, term }), queue.load(term)]);
    if (asked === term) drawDetail(found || null);
  }

  function choose(value) {
    term = value;
    remember({ domain, term });
    showList();
    showTerm().catch(reportTo(about));
  }

  async function update() {
    ({ candidates } = await get("terms", { domain }));
    if (!candidates.some((candidate) => candidate.term === term)) term = "";
    showList();
    await showTerm();
  }

  const master = card("Candidates", "degree", search.element, list);
  return {
    nodes: h("div.grid.master", {}, master, h("div.stack", {}, queue.nodes, about, queue.upcoming)),
    update,
  };
}

export default function terms({ domain }, signal) {
  const [chooser, body] = domainFrame(domain, signal, "terms", open);
  return [
    heading(
      "Terms",
      "Is a word used in its domain sense? Answer the doubtful cases, and the verdicts follow.",
      chooser,
    ),
    body,
  ];
}
