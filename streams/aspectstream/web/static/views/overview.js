import { chart, linear, logarithmic } from "../lib/chart.js";
import { watch } from "../lib/cluster.js";
import { fill, h, region } from "../lib/dom.js";
import { compact, duration, moment, number, plural } from "../lib/format.js";
import { induceButton, replayButton, replayProgress } from "../lib/operations.js";
import { link } from "../lib/route.js";
import { badge, card, heading, loading, noListings, notice, table } from "../lib/ui.js";

const NOTABLE_LAG = 100;
const CHARTS = [
  {
    title: "Records a second",
    series: [
      ["listings", "listings"],
      ["labels", "labels"],
      ["dead_letters", "dead letters"],
    ],
    format: compact,
    scale: linear,
  },
  {
    title: "Latency",
    series: [
      ["p50", "p50"],
      ["p95", "p95"],
      ["p99", "p99"],
    ],
    format: duration,
    scale: logarithmic,
  },
  { title: "Lag", series: [["lag", "records waiting"]], format: compact, scale: linear },
];

const tile = ([title, value, detail, tone = "calm"]) =>
  h(`div.card.tile.${tone}`, {}, title, h("b", {}, value), detail);

function figures({ history, lag, domains, workers, dead_letters: refused }) {
  const rate = history.at(-1)?.listings ?? 0;
  const timed = history.slice(-30).findLast((sample) => sample.p99 != null);
  const live = domains.reduce((sum, domain) => sum + domain.listings, 0);
  return [
    ["Throughput", compact(rate), "listings a second"],
    [
      "Latency, p99",
      timed ? duration(timed.p99) : "–",
      timed ? `median ${duration(timed.p50)}` : "no recent listings",
    ],
    ["Lag", number(lag), "records waiting"],
    ["Listings", number(live), `in ${plural(domains.length, "domain")}`],
    ["Dead letters", number(refused), "records refused", refused ? "warning" : "calm"],
    [
      "Workers",
      number(workers.length),
      `${workers.filter(({ state }) => state === "running").length} running`,
    ],
  ];
}

function domainTable(domains) {
  if (!domains.length) return noListings("overview");
  const row = ({ name, listings, labels, model, provisional, created, pinned }) => [
    h("a", { href: link("vocabulary", { domain: name }), "data-key": name }, name),
    number(listings),
    number(labels),
    h(
      "span.chips",
      {},
      model > 0 && badge(`v${model}`, "accent"),
      provisional && badge("provisional"),
      pinned && badge("pinned", "warning"),
    ),
    h("span.muted", {}, created ? moment(created) : "–"),
  ];
  return table(["Domain", "#Listings", "#Labels", "Model", "Induced"], domains.map(row));
}

function workerTable(workers) {
  const row = ({ id, state, leader, partitions, started }) => [
    h("code", {}, id),
    h("span.chips", {}, badge(state, state === "running" ? "ok" : "warning"), leader && badge("leader")),
    partitions.join(", ") || "–",
    h("span.muted", {}, moment(started)),
  ];
  return table(["Worker", "State", "Partitions", "Started"], workers.map(row));
}

function lagGrid(partitions) {
  const most = Math.max(NOTABLE_LAG, ...partitions.map(({ lag }) => lag));
  function cell({ partition, lag }) {
    const style = { background: `color-mix(in srgb, var(--accent) ${(lag / most) * 45}%, var(--sunken))` };
    return h(
      "span.cell",
      { style, title: `Partition ${partition}: ${plural(lag, "record")}` },
      h("small", {}, partition),
      compact(lag),
    );
  }
  const topics = [...Map.groupBy(partitions, ({ topic }) => topic)].sort(([a], [b]) => a.length - b.length);
  return topics.map(([topic, own]) => [h("code", {}, topic), h("div.chips", {}, own.map(cell))]);
}

export default function overview(_, signal) {
  const [problems, replay, tiles] = [h("div.stack", { role: "status" }), h("div"), h("div.tiles")];
  const [domains, workers, partitions] = [h("div"), h("div"), h("div.partitions")];
  const charts = CHARTS.map(chart);
  const [throughput, latency, lag] = charts.map(({ key, element }, index) =>
    card(CHARTS[index].title, key, element),
  );
  const page = h("div.stack", {}, h("div.card", {}, loading()));
  const grid = h(
    "div.grid.two",
    {},
    throughput,
    latency,
    card("Domains", null, domains),
    card("Workers", null, workers),
    lag,
    card("Lag by partition", "records waiting", partitions),
  );

  const showProblems = region(problems, (list) =>
    list.map(({ severity, message }) => notice(severity, message)),
  );
  const showReplay = region(replay, replayProgress);
  const showTiles = region(tiles, (list) => list.map(tile));
  const showDomains = region(domains, domainTable);
  const showWorkers = region(workers, workerTable);
  const showPartitions = region(partitions, lagGrid);

  watch(signal, (cluster) => {
    if (!page.contains(grid)) fill(page, problems, replay, tiles, grid);
    showProblems(cluster.problems);
    showReplay(cluster.replay);
    showTiles(figures(cluster));
    showDomains(cluster.domains);
    showWorkers(cluster.workers);
    showPartitions(cluster.partitions);
    for (const { update } of charts) update(cluster);
  });
  return [
    heading("Overview", "The whole cluster, over the last 15 minutes.", induceButton(), replayButton()),
    page,
  ];
}
