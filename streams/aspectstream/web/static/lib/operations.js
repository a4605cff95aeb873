// The buttons that change the cluster, and a replay's progress.

import { post } from "./api.js";
import { refresh, watch } from "./cluster.js";
import { h, region } from "./dom.js";
import { moment, percent, plural } from "./format.js";
import { icon } from "./icons.js";
import { action, card, confirm, notice, toast } from "./ui.js";

const PHASES = {
  spellings: "Learning spellings, before counting",
  counts: "Counting phrases, before emitting events",
  events: "Emitting events, the last step",
};
const RECENT_SECONDS = 900;
// The replays whose end this tab tells of, however long they took.
const watched = new Set();

let isReplaying = false;

watch(null, ({ replay }) => {
  isReplaying = Boolean(replay?.running);
  // A hidden button would drop the focus.
  if (isReplaying) document.querySelector("main:has(.replay:focus)")?.focus({ preventScroll: true });
  for (const button of document.querySelectorAll("button.replay")) button.hidden = isReplaying;
});

async function change(path, body, message) {
  await post(path, body);
  await refresh();
  return message;
}

/** What to say of the pinned `domains` among those that were given new `versions`. */
const pinsOver = (versions, domains) =>
  domains
    .filter(({ name, pinned, model }) => pinned && Object.hasOwn(versions, name) && versions[name] !== model)
    .map(
      ({ name, model }) =>
        `${name} is pinned to version ${model}, which goes on serving. Unpin it to use version ${versions[name]}.`,
    );

export function induceButton(domain) {
  async function induce() {
    const { versions } = await post("induce", { domain });
    const made = Object.fromEntries(versions.map((entry) => [entry.domain, entry.version]));
    const pins = pinsOver(made, (await refresh()).domains);
    const outcome = versions.length ? `Induced ${domain ?? "every domain"}.` : "There was nothing to induce.";
    toast(pins.length ? "warning" : "ok", [outcome, ...pins].join(" "));
  }
  return action([icon("induce"), "Induce"], induce, {
    "data-key": `induce ${domain}`,
    title: "Learn a new model from the counts now",
  });
}

export const dismissButton = (id) =>
  action("Dismiss", () => change("dismiss", { id }), { "data-key": `dismiss ${id}` });

export const pinButton = (domain, version) =>
  action(
    [icon("pin"), "Pin"],
    () => change("pin", { domain, version }, `Pinned ${domain} to version ${version}.`),
    {
      "data-key": `pin ${domain} ${version}`,
      title: "Serve this version until it is unpinned",
    },
  );

export const unpinButton = (domain, version) =>
  action(
    [icon("pin"), "Unpin"],
    () => change("unpin", { domain }, `Unpinned ${domain}: its newest model serves.`),
    {
      "data-key": `pin ${domain} ${version}`,
    },
  );

export function replayButton(domain) {
  async function replay() {
    const { live, warnings } = await post("replay", { domain, dry_run: true });
    const about = `The input is read again, the models are learned afresh, and ${plural(live, "listing")} will be emitted again. The present models serve meanwhile.`;
    const body = h(
      "div.stack",
      {},
      h("p", {}, about),
      warnings.map((warning) => notice("warning", warning)),
    );
    if (await confirm(`Replay ${domain ?? "every domain"}?`, body, "Start replay")) {
      watched.add((await post("replay", { domain })).id);
      await refresh();
      return "The replay has started.";
    }
  }
  return action([icon("replay"), "Replay"], replay, {
    class: "replay",
    "data-key": `replay ${domain}`,
    hidden: isReplaying,
  });
}

function replayProgress(
  { id, domain, phase, running, done, total, started, error, cancelled, warnings },
  pins,
) {
  const what = domain ?? "every domain";
  if (running) {
    const bar = h("progress", { "aria-label": "Replay", max: total || 1, value: done });
    const cancel = action("Cancel replay", () => change("cancel-replay", {}), { "data-key": "cancel" });
    const input = `Each step reads all ${plural(total, "input record")}`;
    return card(
      `Replaying ${what}`,
      h("span.controls", {}, `${percent(done / (total || 1))} of this step`, cancel),
      h(
        "div.body",
        {},
        PHASES[phase],
        bar,
        total > 0 && h("p.aside", {}, input, domain ? ", to find this domain's live ones." : "."),
      ),
    );
  }
  const tone = error && !cancelled ? "error" : cancelled || pins.length || warnings.length ? "warning" : "ok";
  const end = cancelled ? "was cancelled." : error ? `failed. ${error}` : "is complete.";
  const sentences = [`The replay of ${what} that began at ${moment(started)} ${end}`, ...pins, ...warnings];
  return notice(tone, dismissButton(id), sentences.join(" "));
}

/** The running replay's progress, or how the last one ended. A failure stays until it is dismissed. */
export function replayPanel(signal) {
  const element = h("div", { role: "status" });
  const show = region(element, (replay, pins) => replay && replayProgress(replay, pins));
  watch(signal, ({ replay, domains, time }) => {
    if (!replay || replay.dismissed) return show(null);
    if (replay.running) watched.add(replay.id);
    const failed = replay.error && !replay.cancelled;
    const isRelevant = failed || watched.has(replay.id) || time - replay.started < RECENT_SECONDS;
    show(isRelevant && replay, pinsOver(replay.versions, domains));
  });
  return element;
}
